import { defineDiagnosis } from '../diagnosis.ts';
import { describeErrors, type Errors, severityByCount } from '../facts/errors.ts';
import { runCheck } from '../fix.ts';
import { MEMBER_STATUS } from '../fixes/etcd.ts';

export const etcdElections = defineDiagnosis({
  title: 'etcd keeps losing its leader',
  meaning: 'During each election etcd takes no writes and no consistent reads, so requests time out and Leases expire.',
  subject: 'etcd',
  rule: 'Critical from `minimumCount` errors about a missing or changed leader; fewer are a warning in an excerpt. Elections that members start count from `electionsPerMinute`. Info beside a slow disk, and a warning is info beside any etcd-slow.',
  thresholds: {
    minimumCount: { default: 2, about: 'The fewest errors about a lost leader that are critical' },
    electionsPerMinute: { default: 3, about: 'The fewest elections that members start within a minute' },
  },
  causes: ['etcd-slow', 'apiserver-unresponsive', 'api-slow', 'api-not-ready', 'lease-lost'],
  takes: ['leader-errors'],
  diagnose(fact: Errors<'leader-errors'>, { minimumCount, electionsPerMinute }) {
    // Every member holds one election as it starts.
    if (fact.trouble === 'election' && (fact.perMinute ?? 0) < electionsPerMinute) return undefined;
    const severity = severityByCount(fact, minimumCount);
    if (!severity) return undefined;
    return {
      severity,
      subject: 'etcd',
      ...describeErrors('etcd has no stable leader', fact),
      yieldsTo: (code, other) =>
        code === 'etcd-slow' && (severity !== 'critical' || other.about?.storage?.includes('disk') === true),
      confirm: runCheck('load', 'See whether etcd answers in time now'),
      fixes: [
        MEMBER_STATUS,
        'Find why heartbeats are late: a slow disk ("slow fdatasync" in its log), a member short of CPU, or loss on port 2380. With most members down, no election can succeed.',
        'If members are far apart, raise --heartbeat-interval to their round-trip time, and --election-timeout to ten times that.',
      ],
    };
  },
});
