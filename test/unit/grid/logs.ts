import { SAMPLES, sample } from '../sources/logs/explain-text.ts';
import { requestLine } from '../sources/logs/lines.ts';

const isNamedForItsCause = ({ file, cause }) => file.startsWith(cause) && cause !== 'none';

/** A log for each code: the first sample that is named for it, unless another is given here. */
export const LOGS = {
  ...Object.fromEntries(
    SAMPLES.filter(isNamedForItsCause)
      .toReversed()
      .map(({ cause, text }) => [cause, text]),
  ),
  'watch-loop': Array.from({ length: 200 }, (_, index) => requestLine({ at: index / 10, verb: 'WATCH' })).join(''),
  'webhook-slow': sample('incident-2.log'),
  'webhook-unreachable':
    'Error from server (InternalError): Internal error occurred: failed calling webhook "quota.example.com": failed to call webhook: Post "https://quota.quota-system.svc:443/validate?timeout=10s": dial tcp 192.0.2.9:443: connect: connection refused\n',
};
