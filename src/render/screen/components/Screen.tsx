import { Box, Text } from 'ink';
import { type ReactElement, useMemo } from 'react';
import type { Feed } from '../../../report/presentation.ts';
import { canvasOf } from '../../draw/canvas.ts';
import { useKeys } from '../hooks/use-keys.ts';
import { type Host, useSession } from '../hooks/use-session.ts';
import { useHeight, useSize } from '../hooks/use-size.ts';
import { GUTTER } from '../pages/page.ts';
import { sceneOf } from '../scene.ts';
import type { World } from '../state.ts';
import { Footer } from './Footer.tsx';
import { Header } from './Header.tsx';
import { PageView } from './PageView.tsx';
import { Preview } from './Preview.tsx';
import { Tabs } from './Tabs.tsx';

const SMALLEST = { columns: 24, rows: 7 };
const WIDEST_PROSE = 100;

export function Screen({ host, first }: { host: Host; first: Feed }): ReactElement {
  const { columns, rows, repaint } = useSize(host.terminal);
  const [body, bodyRows] = useHeight();
  const { state, presentation, press } = useSession(host, first);
  // The last column stays empty: ink erases the rest of each line, and some terminals then erase that column too.
  const width = Math.max(1, columns - 1);
  const canvas = useMemo(
    () => canvasOf(width - GUTTER, host.colour, Math.min(width - GUTTER, WIDEST_PROSE)),
    [width, host],
  );
  const world: World = { presentation, canvas, bodyRows: bodyRows ?? 0, repeatable: host.repeatable };
  const isTooSmall = columns < SMALLEST.columns || rows < SMALLEST.rows;
  useKeys((key) => {
    if (key === 'ctrl-l') repaint();
    else if (!isTooSmall || key === 'q' || key === 'ctrl-c') press(key, world);
  });
  if (isTooSmall) {
    return (
      <Box width={columns} height={rows} overflow="hidden">
        <Text>Too small to draw. Enlarge the window, or press q to quit.</Text>
      </Box>
    );
  }
  const scene = sceneOf(state, world);
  return (
    // The first frame only measures the body, and is not shown.
    <Box height={bodyRows === undefined ? 0 : rows} overflow="hidden">
      <Box flexDirection="column" width={width} height={rows} flexShrink={0}>
        <Header world={scene} rows={rows} />
        <Tabs current={state.tab} world={scene} />
        <Box ref={body} flexDirection="column" flexGrow={1} flexBasis={0} overflowY="hidden">
          <PageView {...scene} />
          {scene.previewHeight > 0 && <Preview {...scene} />}
        </Box>
        <Footer state={state} scene={scene} />
      </Box>
    </Box>
  );
}
