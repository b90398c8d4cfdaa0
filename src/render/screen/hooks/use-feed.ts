import { useEffect, useState } from 'react';
import { type Feed, isPending, type Presentation } from '../../../report/presentation.ts';

/** The probes time things on this event loop, and ink needs some 30 ms for a large frame, so progress is drawn seldom. */
const PROGRESS_INTERVAL_MS = 500;
/** A result is drawn at once, or nearly: those that arrive together share a frame. */
const RESULT_DELAY_MS = 20;

const pendingIn = ({ sections }: Presentation): number => sections.filter(isPending).length;

/** What a run has to show. */
export function useFeed(feed: Feed): Presentation {
  const [shown, setShown] = useState(() => feed.snapshot());
  useEffect(() => {
    const timers = new Map<number, NodeJS.Timeout>();
    const onChange = (): void => {
      const now = feed.snapshot();
      const isResult = now.report !== shown.report || pendingIn(now) !== pendingIn(shown);
      const delay = isResult ? RESULT_DELAY_MS : PROGRESS_INTERVAL_MS;
      if (now !== shown && !timers.has(delay))
        timers.set(
          delay,
          setTimeout(() => setShown(feed.snapshot()), delay),
        );
    };
    onChange();
    const unsubscribe = feed.subscribe(onChange);
    return () => {
      unsubscribe();
      timers.forEach(clearTimeout);
    };
  }, [feed, shown]);
  return shown;
}
