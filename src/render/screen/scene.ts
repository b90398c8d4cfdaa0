import { checkPage } from './pages/check.ts';
import { overviewPage } from './pages/overview.ts';
import type { Entry, Page, PageBuilder, PageContext } from './pages/page.ts';
import { isSortable } from './pages/sort.ts';
import { triagePage } from './pages/triage.ts';
import { rankOf, select, type Viewport, viewportOf } from './scroll.ts';
import type { State, View, World } from './state.ts';

/** With fewer rows than this between the tabs and the footer, the list has them all. */
const LEAST_FOR_PREVIEW = 10;
const LIST_SHARE = 0.42;

/** The current page, and the part of it that is in view. Both keys and drawing go by it. */
export interface Scene extends World {
  trail: View[];
  view: View;
  page: Page;
  /** The rows for the page's entries. */
  height: number;
  /** The rows under the triage list, for the selected finding. */
  previewHeight: number;
  viewport: Viewport;
}

const FIRST_VIEW: View = {
  build(context) {
    const section = context.presentation.sections[context.tab - 1];
    if (section) return checkPage(section, context);
    return context.presentation.overview ? overviewPage(context) : triagePage(context);
  },
  filter: '',
  top: 0,
};

export const trailOf = ({ tab, trails }: State): View[] => trails[tab] ?? [FIRST_VIEW];

let latest: { inputs: unknown[]; page: Page } | undefined;

/** The latest page is kept, so that moving about in it costs the same however long it is. */
function pageFor(build: PageBuilder, context: PageContext): Page {
  const inputs = [build, ...Object.values(context)];
  if (!latest?.inputs.every((input, index) => input === inputs[index])) latest = { inputs, page: build(context) };
  return latest.page;
}

export function sceneOf(state: State, world: World): Scene {
  const { canvas, bodyRows } = world;
  const opened = world.presentation.fleet?.find(({ context }) => context === state.cluster?.context);
  const presentation = opened?.presentation ?? world.presentation;
  const trail = trailOf(state);
  const view = trail.at(-1) ?? FIRST_VIEW;
  const { tab, copied, sorts } = state;
  const page = pageFor(view.build, {
    presentation,
    canvas,
    filter: view.filter.trim(),
    tab,
    copied,
    sorts,
    height: bodyRows,
  });
  const rows = Math.max(1, bodyRows - (page.title ? 1 : 0));
  const isList = page.kind === 'triage';
  const isSplit = isList && rows >= LEAST_FOR_PREVIEW;
  const height = isSplit ? Math.min(Math.max(1, page.entries.length), Math.round(rows * LIST_SHARE)) : rows;
  // Rows come, go and change their order during a run.
  const mustFollow = isList || (view.follows && !viewportOf(page, view, height).selected);
  const position = mustFollow ? select(page, rankOf(page, view.cursor), view.top, height) : view;
  return {
    ...world,
    presentation,
    trail,
    view,
    page,
    height,
    previewHeight: rows - height,
    viewport: viewportOf(page, position, height),
  };
}

/** The row whose table `o` sorts: the selected one, or else the first that can be sorted. */
export function sortTarget({ page, viewport: { selected } }: Scene): Entry | undefined {
  const canSort = (entry: Entry | undefined): boolean => entry?.block !== undefined && isSortable(entry.block);
  return canSort(selected) ? selected : page.entries.find(canSort);
}
