import { compact } from '../../collections.ts';
import { formatBytes, formatCount, plural } from '../../text/quantities.ts';
import { defineDiagnosis, type Seen, type Verdict } from '../diagnosis.ts';
import { destroy, look, runCheck } from '../fix.ts';
import { FAILED_WRITE_SYMPTOMS } from '../symptoms.ts';

/** How full etcd is, and whether it still takes writes. */
export interface EtcdSpace extends Seen<'etcd-space'> {
  /** The size of its file, free pages included. */
  databaseBytes: number | null;
  quotaBytes: number | null;
  /** Requests that were answered with "database space exceeded". */
  refused: number;
  /** Its NOSPACE alarm is raised. */
  hasAlarm?: boolean;
  /** Writes that failed because the disk under it has no space left. */
  diskFull?: number;
  /** Where nearly every write that reached etcd failed there at once, while reads did not. */
  failingWrites?: { failed: number; count: number };
}

export const DEFAULT_QUOTA_BYTES = 2 * 1024 ** 3;
const ON_EKS =
  'EKS applies its quota to the size in use, which may be far smaller: see etcd_mvcc_db_total_size_in_use_in_bytes in CloudWatch.';
const CONFIRM = runCheck('load', 'See whether writes still fail');

/** etcdctl gives up after 5 s by default, and a full database takes minutes. */
const PATIENTLY = '--command-timeout=10m';

const FREE_SPACE = [
  destroy(
    "On an etcd member (with etcd's certificate flags), take a snapshot and drop the history",
    `etcdctl snapshot save before-compaction.db && etcdctl compact ${PATIENTLY} --physical "$(etcdctl endpoint status -w fields | awk '/"Revision"/ {print $3; exit}')"`,
  ),
  destroy('On one member at a time, since it blocks that member, give the space back', `etcdctl defrag ${PATIENTLY}`),
];

const WHEN_NEARLY_FULL = [
  runCheck('storage', 'While writes still work, stop the writer and delete what has piled up. See what that is'),
  FREE_SPACE,
];

/** In the order of etcd's own maintenance guide. Over its quota, etcd refuses the API server's compaction. */
const WHEN_FULL = [
  runCheck('storage', 'See what fills it, and stop whatever writes that'),
  'Delete what has piled up. From etcd 3.4.20 and 3.5.7 that works even now, but not for pods or objects with finalizers. It frees no space before the next steps.',
  FREE_SPACE,
  destroy(
    'Once every member is under its quota, allow writes. If live objects alone exceed it, first raise --quota-backend-bytes',
    'etcdctl alarm disarm',
  ),
  'Delete what could not be deleted before; then compact and defragment again. On a managed cluster only the provider can reach etcd: stop the writer, delete what you can, and open a ticket.',
];

function verdictOnDisk(failures: number): Verdict {
  return {
    severity: 'critical',
    subject: 'etcd',
    summary: 'The disk under etcd has no space left',
    measure: { value: failures, unit: 'occurrences' },
    explanation: ['This is not its quota. Do not defragment yet: that needs room for a second copy of the database.'],
    confirm: CONFIRM,
    fixes: [
      look(
        "On that member's node, see which disk is full, of bytes or of inodes",
        'df -h /var/lib/etcd && df -i /var/lib/etcd',
      ),
      "Grow the disk, or remove logs, images and old backups from it. Delete nothing under etcd's member/ folder.",
      'Then restart the member, if it has stopped.',
    ],
  };
}

export const etcdFull = defineDiagnosis({
  title: 'etcd is near or at its quota',
  meaning: 'At its quota etcd refuses to create or change anything, until space is freed and its alarm is disarmed.',
  subject: 'etcd',
  rule: 'Critical where a reply or a log says "database space exceeded", its NOSPACE alarm is raised, its disk is full, or etcd fails nearly every write while most reads work, unless its file is under half of --etcd-quota. Otherwise a warning when its file has `warningPercent` of --etcd-quota, and except on EKS critical from `criticalPercent`; without that flag only info, against etcd\'s default of 2 GiB.',
  thresholds: {
    warningPercent: { default: 80, about: 'The percentage of the quota, for a warning' },
    criticalPercent: { default: 95, about: 'The percentage of the quota, for a critical finding' },
  },
  causes: FAILED_WRITE_SYMPTOMS,
  takes: ['etcd-space'],
  diagnose(fact: EtcdSpace, { warningPercent, criticalPercent }, { platform }) {
    const { databaseBytes, quotaBytes, refused, failingWrites, hasAlarm, diskFull } = fact;
    if (diskFull) return verdictOnDisk(diskFull);
    const quota = quotaBytes ?? DEFAULT_QUOTA_BYTES;
    const percent = (100 * (databaseBytes ?? 0)) / quota;
    // Far below a quota that is known, writes fail for another reason.
    const failing = quotaBytes && databaseBytes && percent < 50 ? undefined : failingWrites;
    const isFull = refused > 0 || hasAlarm || failing !== undefined;
    if (!isFull && percent < warningPercent) return undefined;
    const isEks = platform === 'eks';
    const fill = `${Math.round(percent)}% of ${quotaBytes ? 'its' : 'the default'} quota of ${formatBytes(quota)}`;
    const [summary = '', ...others] = compact([
      refused > 0 && `etcd reached its quota and refused ${plural(refused, 'write')}`,
      hasAlarm && "etcd's NOSPACE alarm is raised, so it refuses writes",
      failing &&
        `etcd is full: ${formatCount(failing.failed)} of ${formatCount(failing.count)} writes failed there, while reads did not`,
      databaseBytes &&
        `etcd's database file is ${formatBytes(databaseBytes)}${percent >= warningPercent ? `, ${fill}` : ''}`,
    ]);
    const isAtQuota = quotaBytes !== null && percent >= criticalPercent && !isEks;
    return {
      severity: isFull || isAtQuota ? 'critical' : quotaBytes ? 'warning' : 'info',
      subject: 'etcd',
      inferred: refused === 0 && !hasAlarm && (quotaBytes === null || isEks),
      summary,
      measure:
        databaseBytes === null || (isFull && !quotaBytes)
          ? { value: refused || (failing?.failed ?? 0), unit: 'requests' }
          : { value: percent, unit: '%', threshold: warningPercent },
      explanation: [
        ...others.map((other) => `${other}.`),
        databaseBytes && `That is the file size, free pages included.${isEks ? ` ${ON_EKS}` : ''}`,
        databaseBytes && !quotaBytes && 'The API server does not report the quota: give it with --etcd-quota.',
        'At the quota, etcd refuses to create or change anything, until space is freed and its alarm is disarmed.',
      ],
      confirm: CONFIRM,
      fixes: isFull ? WHEN_FULL : WHEN_NEARLY_FULL,
    };
  },
});
