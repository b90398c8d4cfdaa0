import { diagnoseAll } from '../../../src/diagnoses/diagnose.ts';
import { connectionFacts } from '../../../src/run/connection-facts.ts';
import { auditSpec } from '../../../src/sources/audit/spec.ts';
import { CHECKS, CONNECTION_SEES } from '../../../src/sources/list.ts';
import { loadSpec } from '../../../src/sources/load/spec.ts';
import { explainSpec } from '../../../src/sources/logs/spec.ts';
import { reportOn, settingWith } from '../diagnose.ts';
import { audit } from '../sources/audit/events.ts';
import { explain } from '../sources/logs/explain-text.ts';
import { AUDIT } from './audit.ts';
import { CHECK_CELLS, CONNECTION } from './checks.ts';
import { LOGS } from './logs.ts';
import { LIVE_ONLY, METRICS, PROMETHEUS_ONLY } from './metrics.ts';
import { readFiles, readLive, readPrometheus } from './read-metrics.ts';

const ROUTE = { address: 'https://api.example.com', target: { server: new URL('https://api.example.com') } };
const SOUND = { requests: 20, rejected: 0, unanswered: 0, isSilent: false };

function readConnection({ unreachable, ...health }) {
  const facts = connectionFacts({ route: ROUTE, health: { ...SOUND, ...health } }, unreachable);
  return reportOn({ connection: { result: {}, findings: diagnoseAll('connection', facts, settingWith()) } });
}

/** The columns of the grid: what each source declares, its input for each code, and how it is read. */
export const SOURCES = [
  { name: 'connection', sees: CONNECTION_SEES, cells: CONNECTION, read: readConnection },
  ...CHECKS.filter((spec) => spec !== loadSpec).map(({ name, sees }) => ({
    name,
    sees,
    cells: CHECK_CELLS[name] ?? {},
    read: (cell) => cell(),
  })),
  { name: 'load', sees: loadSpec.sees, cells: { ...METRICS, ...LIVE_ONLY }, read: readLive },
  { name: 'files', sees: loadSpec.history.sees, cells: METRICS, read: readFiles },
  {
    name: 'prometheus',
    sees: loadSpec.history.seesInPrometheus,
    cells: { ...METRICS, ...PROMETHEUS_ONLY },
    read: readPrometheus,
  },
  { name: 'explain', sees: explainSpec.sees, cells: LOGS, read: explain },
  { name: 'audit', sees: auditSpec.sees, cells: AUDIT, read: (events) => audit([events]) },
];
