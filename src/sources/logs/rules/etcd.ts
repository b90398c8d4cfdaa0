import { DURATION, NOT_FOREIGN, regex, type Wording } from '../../../troubles/wording.ts';

const MEMBER = /[\da-f]{12,16}/;
const TOOK = regex`(?:\W{1,4}(?:took\W{1,4})?${DURATION})?`;
const NO_CONNECTION =
  /connection refused|no route to host|i\/o timeout|no such host|network is unreachable|actively refused/;

const DOWN: Wording[] = [
  {
    trouble: 'quota-alarm',
    pattern:
      /alarm:NOSPACE|NOSPACE alarm(?! (?:is |was )?(?:disarm|deactivat|cleared))|ALARM NOSPACE|etcdserver: no space/i,
  },
  {
    trouble: 'etcd-unreachable',
    pattern: regex`(?:Error while dialing|Unable to create storage backend|error creating storage factory).{0,330}?${NO_CONNECTION}`,
    during: ['etcd'],
    says: 'no connection to it can be made',
  },
  {
    trouble: 'etcd-unreachable',
    pattern:
      /(?:Unable to create storage backend|error creating storage factory|Error creating leases).{0,400}?context deadline exceeded/i,
    says: 'the API server cannot start without it',
  },
  {
    trouble: 'etcd-unreachable',
    pattern: /Failed to start etcd|etcd\.service: Failed with result(?! 'oom-kill')/i,
    during: NOT_FOREIGN,
    says: 'it has stopped, or fails to start',
  },
  {
    trouble: 'etcd-unreachable',
    pattern: /failed to publish local member to cluster through raft|etcdserver: publish error/i,
    during: NOT_FOREIGN,
    says: 'a member that starts finds no quorum',
  },
  {
    trouble: 'etcd-unreachable',
    pattern:
      /etcd cluster is (?:unavailable or misconfigured|not healthy)|Failed to test (?:data store|etcd) connection|is unhealthy: failed to commit proposal|etcd failed: reason withheld/i,
    during: NOT_FOREIGN,
    says: 'its health check fails',
    confidence: 'guess',
    caveat: 'a slow etcd fails the check too.',
  },
  {
    trouble: 'etcd-damaged',
    pattern:
      /failed to recover v3 backend from snapshot|recovering backend from snapshot error|failed to find database snapshot file|wal(?:pb)?: crc mismatch|alarm:CORRUPT/i,
    during: NOT_FOREIGN,
    says: "a member's data is damaged",
  },
  {
    trouble: 'etcd-damaged',
    pattern:
      /freepages: failed to get all reachable pages|Was the raft log corrupted|cannot fetch cluster info from peer urls|failed to open database(?=.{0,400}member\/snap)|member [\da-f]{12,16} has already been bootstrapped/i,
    during: NOT_FOREIGN,
    says: 'a member cannot start from its data',
  },
  {
    trouble: 'peer-unreachable',
    pattern: regex`(?:prober detected unhealthy status|health check for peer|failed to reach the peer).{0,330}?${NO_CONNECTION}`,
    during: NOT_FOREIGN,
    says: 'a member cannot be reached by its peers',
    confidence: 'likely',
  },
];

const ELECTIONS: Wording[] = [
  {
    trouble: 'leader-changed',
    pattern: regex`(?:lost leader|changed leader from) ${MEMBER}(?: to ${MEMBER})? at term \d{1,9}`,
    during: NOT_FOREIGN,
    says: 'its members lose their leader',
  },
  {
    trouble: 'election',
    pattern: regex`(?<=${MEMBER} )is starting a new election at term \d{1,9}`,
    during: NOT_FOREIGN,
    says: 'one election follows another',
  },
  {
    trouble: 'no-leader',
    pattern: regex`(?<=${MEMBER} )stepped down to follower since quorum is not active`,
    during: NOT_FOREIGN,
    says: 'its leader lost touch with the majority',
  },
];

const RANGE =
  /key:"\/[\w.-]{1,40}\/(?<resource>(?:[a-z\d-]{1,63}\.[a-z\d.-]{1,190}\/)?[a-z]{2,50})\/(?:[\w.-]{1,63}\/)?" range_end:/;
const MEGABYTES = /range_response_count:\d{1,9} size:(?<bytes>\d{7,12})/;

/** Replies of a megabyte or more, which take long in a healthy etcd too. */
const LARGE_RANGES: Wording[] = [
  { trouble: 'large-range', pattern: regex`apply request took too long${TOOK}.{0,120}?${RANGE}.{0,400}?${MEGABYTES}` },
  { trouble: 'large-range', pattern: regex`${RANGE}.{0,400}?${MEGABYTES}" took too long \(${DURATION}\)` },
  {
    trouble: 'harmless',
    pattern: regex`took too long(?:(?=.{0,900}size:\d{7})|(?<=size:\d{7}.{0,20}))(?:(?=.{0,600}range_end:)|(?<=range_end:.{0,600}))`,
    says: 'a page of a large list, which takes long in a healthy etcd too',
  },
];

const COMPACTIONS: Wording[] = [
  // Another server was first.
  {
    trouble: 'unrelated',
    pattern: /compact failed.{0,200}?(?:has been compacted|a future revision|context canceled)/i,
  },
  {
    trouble: 'compaction-failed',
    pattern: /etcd: endpoint \(.{0,400}?\) compact failed|failed auto (?:periodic |revision )?compaction/i,
    during: NOT_FOREIGN,
    says: 'requests to compact end in an error',
  },
  {
    trouble: 'sql-compaction-failed',
    pattern:
      /Compact failed: failed to (?:record compact|compact to|get (?:compact|current)) revision|Compact failed: failed to begin transaction|failed to compact to revision/i,
    says: "kine's transaction does not finish",
  },
];

const SLOW: Wording[] = [
  {
    trouble: 'slow-disk',
    pattern: regex`(?:slow fdatasync|wal: sync duration of)${TOOK}`,
    says: 'its disk is slow to sync',
  },
  { trouble: 'etcd-timeout', pattern: /timed out waiting for read index response/i, says: 'requests to it time out' },
  {
    trouble: 'etcd-delay',
    pattern: regex`(?:apply request took too long|apply entries took too long)${TOOK}`,
    says: 'requests take too long to apply',
  },
  {
    trouble: 'etcd-delay',
    pattern: regex`took too long \(${DURATION}\) to execute`,
    says: 'requests take too long to apply',
  },
  {
    trouble: 'etcd-delay',
    pattern: /failed to send out heartbeat on time|leader is overloaded likely from slow disk/i,
    says: 'its leader misses heartbeats, most often from a slow disk',
  },
  {
    trouble: 'etcd-delay',
    pattern: /waiting for ReadIndex response took too long|etcdserver: server is likely overloaded/i,
    says: 'its members are slow to agree',
  },
  {
    trouble: 'etcd-delay',
    pattern: regex`(?:before linearized reading|process raft request|read index received)\W{1,5}duration: ${DURATION}`,
    says: 'its members are slow to agree',
  },
  {
    trouble: 'etcd-delay',
    pattern: regex`(?:Txn call (?:completed|succeeded|finished)|Transaction committed|latency\.k8s\.io/etcd)\W{1,4}${DURATION}`,
    says: 'the API server waits for it',
  },
  {
    trouble: 'etcd-delay',
    // Admission runs while the transaction is prepared.
    pattern: regex`(?:GuaranteedUpdate etcd3|Create etcd3)(?!.{0,900}(?:webhook|Transaction prepared" \d{4})).{0,400}?total time: ${DURATION}`,
    says: 'the API server waits for it',
    confidence: 'likely',
  },
  {
    trouble: 'etcd-delay',
    // In a read of one object, all before this step is the wait for the store.
    pattern: regex`About to write a response" (?<=: "Get" .{0,900})${DURATION}`,
    says: 'the API server waits for it',
    confidence: 'likely',
  },
  {
    trouble: 'etcd-delay',
    pattern: regex`(?:Object stored in database|Write to database call (?:succeeded|finished))\W{1,4}${DURATION}`,
    says: 'writes are slow to be stored',
    confidence: 'guess',
    caveat: 'that step of a trace includes admission webhooks.',
  },
  {
    trouble: 'etcd-delay',
    pattern:
      /retrying of unary invoker failed.{0,400}?DeadlineExceeded(?!.{0,400}(?:connection error|handshake|no such host))/i,
    during: NOT_FOREIGN,
    says: "the API server's calls to it time out",
    confidence: 'likely',
  },
  {
    trouble: 'etcd-delay',
    pattern: /(?:etcd failed|etcd-readiness failed|getting data from etcd): context deadline exceeded/i,
    says: "it does not answer the API server's health check in time",
    confidence: 'likely',
  },
];

/** kine and k8s-dqlite, which stand in for etcd in k3s and MicroK8s. */
const SQL_STORES: Wording[] = [
  {
    trouble: 'etcd-delay',
    pattern: regex`Slow SQL \(started: .{0,80}?total time: ${DURATION}`,
    says: 'the SQL store that stands in for it is slow',
  },
  {
    trouble: 'etcd-timeout',
    pattern:
      /(?:error while range on|error in txn|failed to (?:list|get) \/registry|Compact failed|query \(try:|exec \(try:).{0,300}?(?:context deadline exceeded|database is locked|checkpoint in progress|i\/o timeout|Lock wait timeout)(?<=(?:\/registry|kine|dqlite|k3s|\(try:|level=error msg="(?:error in txn|Compact)).{0,500})/i,
    says: 'queries time out in the SQL store that stands in for it',
  },
  {
    trouble: 'etcd-timeout',
    pattern: /database is locked(?<=(?:kine|dqlite|kubelite|code = Unknown|apiserver received).{0,400})/i,
    says: 'the SQL store that stands in for it stays locked',
  },
];

export const ETCD_RULES: readonly Wording[] = [
  ...DOWN,
  ...ELECTIONS,
  ...LARGE_RANGES,
  ...SLOW,
  ...SQL_STORES,
  ...COMPACTIONS,
];
