import { durationBetween } from '../../text/durations.ts';
import type { CheckSpec } from '../contract.ts';

const verbs = ['list', 'watch'];

export const watchSpec: CheckSpec = {
  name: 'watch',
  title: 'Watches',
  summary: 'find out whether watches survive the network path',
  sees: ['watch-cut'],
  turn: 'at-once',
  flags: [
    {
      syntax: '--duration <duration>',
      description: 'how long to keep quiet watches open; a clear verdict ends it sooner',
      parse: durationBetween('2s', '2h'),
      default: '7m',
      underCheck: { syntax: '--watch-duration <duration>', default: '75s' },
    },
    {
      syntax: '--compare <url>',
      description: 'also watch through this address, such as one API server reached directly',
    },
  ],
  examples: [
    ['watch', 'Look for any timeout of up to 7 minutes'],
    ['watch --duration 75s', 'Only the short ones, such as 50 s and 60 s'],
    ['watch --compare https://10.0.0.11:6443', 'Show that the fault lies before that API server'],
  ],
  permissions: [
    { group: '', resources: ['pods', 'configmaps'], verbs, purpose: 'hold watches that select nothing' },
    { group: 'batch', resources: ['jobs'], verbs, purpose: 'hold watches that select nothing' },
    { group: 'coordination.k8s.io', resources: ['leases'], verbs, purpose: 'hold one watch with real traffic' },
    { urls: ['/version'], purpose: 'keep a connection busy on a path without HTTP/2' },
  ],
  load: async () => (await import('./check.ts')).watchCheck,
};
