import type { Tone } from '../../report/blocks.ts';
import type { Key } from './hooks/use-keys.ts';
import { commandFixes, fixesPage } from './pages/fixes.ts';
import { helpPage } from './pages/help.ts';
import { canFilter, firstRowKey, type PageBuilder } from './pages/page.ts';
import { cycleSort, isSortable } from './pages/sort.ts';
import { type Scene, sceneOf, sortTarget, trailOf } from './scene.ts';
import { jump, leaf, type Position, rankOf, select, step, viewportOf } from './scroll.ts';
import { INITIAL_STATE, type State, type View, type World } from './state.ts';

interface Reaction {
  state: State;
  /** What a key asks of the world outside the screen. None of these reaches the cluster, but for a new run. */
  effect?: 'quit' | 'interrupt' | 'rerun' | 'save' | 'copy';
}

const LONGEST_FILTER = 253;

const SYNONYMS: Record<Key, Key[]> = {
  downArrow: ['j', 'ctrl-n'],
  upArrow: ['k', 'ctrl-p'],
  pageDown: [' ', 'ctrl-f'],
  pageUp: ['ctrl-b'],
  home: ['g'],
  end: ['G'],
  tab: ['l', 'rightArrow'],
  'shift-tab': ['h', 'leftArrow'],
  escape: ['backspace'],
};

export const say = (state: State, text: string, tone: Tone = 'info'): State => ({ ...state, message: { text, tone } });

const withTrail = (state: State, trail: View[]): State => ({
  ...state,
  trails: { ...state.trails, [state.tab]: trail },
});

function withView(state: State, change: Partial<View>): State {
  return withTrail(
    state,
    trailOf(state).map((view, index, { length }) => (index === length - 1 ? { ...view, ...change } : view)),
  );
}

/** What one key does. */
export function reduce(before: State, pressed: Key, world: World): Reaction {
  const state = { ...before, message: undefined };
  if (pressed === 'ctrl-c') return { state, effect: 'interrupt' };
  if (state.typingFilter) return { state: typeFilter(state, pressed, world) };
  const key = Object.keys(SYNONYMS).find((name) => SYNONYMS[name]?.includes(pressed)) ?? pressed;
  if (key === 'q' || key === 's') return { state, effect: key === 'q' ? 'quit' : 'save' };
  if (key === 'r') return rerun(state, world);
  const scene = sceneOf(state, world);
  if (scene.page.kind === 'fixes' && /^(return|c|[1-9])$/.test(key)) return choose(state, key, scene);
  return key === 'c' ? copy(state, scene) : { state: move(state, key, scene) ?? navigate(state, key, scene) };
}

function move(state: State, key: Key, { page, view, viewport, height }: Scene): State | undefined {
  const from = { cursor: view.cursor, top: viewport.top };
  const direction = /^(downArrow|pageDown|end)$/.test(key) ? 1 : -1;
  const to = (position: Position): State =>
    withView(state, { ...position, follows: viewportOf(page, position, height).selected !== undefined });
  if (key === 'downArrow' || key === 'upArrow') return to(step(page, from, direction, height));
  if (key === 'pageDown' || key === 'pageUp') return to(leaf(page, from, direction, height));
  return key === 'end' || key === 'home' ? to(jump(page, direction, height)) : undefined;
}

function typeFilter(state: State, key: Key, world: World): State {
  const filter = trailOf(state).at(-1)?.filter ?? '';
  const filtered = (text: string): State => withView(state, { filter: text, cursor: undefined, top: 0 });
  if (key === 'return') return { ...state, typingFilter: false };
  if (key === 'escape' || (key === 'backspace' && filter === '')) return { ...filtered(''), typingFilter: false };
  if (key === 'backspace') return filtered(filter.replace(/.$/u, ''));
  if (key === 'ctrl-u') return filtered('');
  if (key === 'ctrl-w') return filtered(filter.replace(/\S*\s*$/, ''));
  if (/^[^\p{Cc}\p{Bidi_Control}]$/u.test(key)) return filter.length < LONGEST_FILTER ? filtered(filter + key) : state;
  return move(state, key, sceneOf(state, world)) ?? state;
}

function navigate(state: State, key: Key, scene: Scene): State {
  const { view, page, trail, viewport } = scene;
  const { opens } = viewport.selected ?? {};
  const tabs = scene.presentation.sections.length + 1;
  // A tab is found again at its first page, with the selection and the filter that it had there.
  const toTab = (tab: number): State => ({ ...withTrail(state, trail.slice(0, 1)), tab });
  const back = (): State => {
    if (trail.length > 1) return withTrail(state, trail.slice(0, -1));
    return state.tab === 0 && state.cluster ? state.cluster.outer : { ...state, tab: 0 };
  };
  if (key === 'tab' || key === 'shift-tab') return toTab((state.tab + (key === 'tab' ? 1 : tabs - 1)) % tabs);
  if (/^[1-9]$/.test(key) && Number(key) <= tabs) return toTab(Number(key) - 1);
  if (key === 'return' && opens) {
    if ('cluster' in opens) return { ...INITIAL_STATE, cluster: { context: opens.cluster, outer: pin(state, scene) } };
    return 'tab' in opens ? toTab(opens.tab) : push(state, scene, opens.build, opens.filter);
  }
  if (key === 'o') return sort(state, scene);
  if (key === 'escape') return view.filter ? clearFilter(state, scene) : back();
  if (key === '?') return page.kind === 'help' ? back() : push(state, scene, helpPage);
  if (key !== '/') return state;
  return canFilter(page)
    ? { ...state, typingFilter: true }
    : say(state, 'There are no rows to filter here. Esc goes back.');
}

function sort(state: State, scene: Scene): State {
  const { block, key = '' } = sortTarget(scene) ?? {};
  if (!block || !isSortable(block)) return say(state, 'There is no table to sort here.');
  return withView(
    { ...state, sorts: cycleSort(block, state.sorts) },
    { cursor: firstRowKey(key), top: 0, follows: true },
  );
}

/** So that Esc returns to the selected row, even if worse ones have arrived above it. */
function pin(state: State, { viewport: { selected } }: Scene): State {
  return selected ? withView(state, { cursor: selected.key, follows: true }) : state;
}

function push(state: State, scene: Scene, build: PageBuilder, filter: string = ''): State {
  return withTrail(state, [...trailOf(pin(state, scene)), { build, filter, top: 0 }]);
}

function clearFilter(state: State, scene: Scene): State {
  const cleared = withView(state, { filter: '' });
  const { page, height } = sceneOf(cleared, scene);
  return withView(cleared, select(page, rankOf(page, scene.viewport.selected?.key), 0, height));
}

function rerun(state: State, { repeatable }: World): Reaction {
  if (!repeatable) return { state: say(state, 'Nothing to run again: this is not a live cluster.') };
  return {
    state: say({ ...(state.cluster?.outer ?? state), trails: {} }, 'Running the checks again.'),
    effect: 'rerun',
  };
}

function copying(state: State, copied: string, text: string): Reaction {
  return { state: say({ ...state, copied }, text, 'good'), effect: 'copy' };
}

/** The first command is copied at once. Where there are others, they are shown to choose from. */
function copy(state: State, scene: Scene): Reaction {
  const findings = scene.viewport.selected?.findings ?? scene.page.findings;
  const [first, ...others] = commandFixes(findings);
  if (!first)
    return { state: say(state, findings.length > 0 ? 'No fix here is a command.' : 'There is no fix to copy here.') };
  if (others.length === 0) return copying(state, first.command, `Copied: ${first.command.replace(/\n.*/s, ' …')}`);
  const choosing = push(state, scene, (context) => fixesPage(findings, context));
  return copying(choosing, first.command, `Copied command 1 of ${others.length + 1}. Choose another, or press esc.`);
}

function choose(state: State, key: Key, { page, viewport, height }: Scene): Reaction {
  const rank = /\d/.test(key) ? Number(key) - 1 : viewport.rank;
  const fix = commandFixes(page.findings)[rank];
  if (!fix) return { state };
  const chosen = withView(state, select(page, rank, viewport.top, height));
  return copying(chosen, fix.command, `Copied command ${rank + 1} of ${page.selectable.length}.`);
}
