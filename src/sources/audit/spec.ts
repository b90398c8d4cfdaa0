import { parseMoment } from '../../text/timestamps.ts';
import type { LogReaderSpec } from '../log-contract.ts';

export const auditSpec: LogReaderSpec = {
  name: 'audit',
  title: 'Audit log',
  summary: 'find who loads the API server, from its audit log',
  sees: [
    'etcd-down',
    'etcd-full',
    'etcd-elections',
    'etcd-slow',
    'auth-slow',
    'etcd-throttled',
    'kms-down',
    'tunnel-down',
    'webhook-unreachable',
    'webhook-slow',
    'conversion-webhook-down',
    'list-too-large',
    'object-too-large',
    'resource-version-too-large',
    'relist-storm',
    'costly-lister',
    'write-conflict',
    'hot-writer',
    'event-flood',
    'watch-loop',
    'auth-flood',
    'request-flood',
    'apf-throttled',
    'api-slow',
    'api-errors',
  ],
  examples: [
    ['audit /var/log/kubernetes/audit/', 'Read a folder of rotated logs, gzipped or not'],
    ['audit audit.log --since 2026-01-05T10:00Z --until 2026-01-05T10:30Z', 'Look at half an hour'],
    ['audit < events.json', 'Read an export from EKS, AKS or GKE'],
  ],
  flags: [
    {
      syntax: '--since <time>',
      description: 'only requests from this time on: RFC 3339 (UTC without a zone), or a duration back from now',
      parse: (text) => parseMoment(text),
    },
    {
      syntax: '--until <time>',
      description: 'only requests before this time, written in the same way',
      parse: (text) => parseMoment(text),
    },
  ],
  load: async () => (await import('./reader.ts')).auditReader,
};
