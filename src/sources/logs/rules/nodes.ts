import { ADDRESS, CLUSTER_CALLS, regex, type Wording } from '../../../troubles/wording.ts';

// The kernel keeps 15 characters of a process's name.
const COMPONENT =
  /(?<component>kube-apiserver|kube-controller(?:-manager)?|kube-scheduler|k3s-server|k3s|rke2-server|kubelite|k8s-dqlite|etcd)/;

const killed = (pattern: RegExp, confidence?: 'likely'): Wording => ({
  trouble: 'out-of-memory',
  pattern,
  says: 'the kernel killed it',
  confidence,
});

const MEMORY: Wording[] = [
  killed(regex`(?:Killed process|Kill process) \d{1,8}(?:, UID \d{1,6},)? \(${COMPONENT}\)`),
  killed(regex`oom-kill:constraint.{0,700}?,task=${COMPONENT},`),
  killed(regex`OOM encountered, victim process: ${COMPONENT},`),
  killed(regex`${COMPONENT}\.service: .{0,40}?(?:killed by the OOM killer|Failed with result 'oom-kill')`),
  killed(regex`${COMPONENT}-(?!operator|backup|defrag|\d{1,2} )[\w.-]{1,80} \d/\d OOMKilled`),
  killed(
    /OOMKilled(?<=(?:Name|container)\W{1,3}(?<component>kube-(?:apiserver|controller-manager|scheduler)).{0,3000})/i,
    'likely',
  ),
  // As people and alerts put it.
  killed(
    regex`(?:${COMPONENT}|api[ -]?server) (?:(?:pods?|container|process|is|are|was|were|gets?|got|keeps?|has been|being|getting) ){0,3}(?:OOMKilled|OOM-killed|killed by (?:the )?OOM.?killer|(?:r[au]ns?|running) out of memory)`,
    'likely',
  ),
  {
    trouble: 'out-of-memory',
    pattern:
      /(?:runtime: out of memory|runtime: cannot allocate memory)(?=.{0,4000}?(?:k8s\.io\/apiserver\/pkg\/(?:storage|endpoints|registry)|etcd\/(?:server|etcdserver|mvcc)))/,
    says: 'it crashed when it could allocate no more',
  },
];

const STAMP = /[\dT:+-]{19,25}Z?/;
const EXPIRED =
  /certificate has expired|tls: expired certificate|CertificateExpiredException|CERT_HAS_EXPIRED|certificate expired/;
const SINCE = regex`(?: or is not yet valid(?:: current time ${STAMP} is after ${STAMP})?)?`;
// The certificate of a webhook or an aggregated API is that service's trouble.
const CONTROL_PLANE = CLUSTER_CALLS.filter((call) => call !== 'service');

const CERTIFICATES: Wording[] = [
  {
    trouble: 'certificate-early',
    pattern: regex`certificate has expired or is not yet valid: current time ${STAMP} is before ${STAMP}`,
    during: CONTROL_PLANE,
    says: 'it is not valid yet, so a clock is wrong',
  },
  {
    trouble: 'client-expired',
    pattern: regex`${EXPIRED}(?<=Unable to authenticate the request.{0,300})${SINCE}`,
    says: 'the API server refuses a client whose certificate has expired',
  },
  { trouble: 'certificate-expired', pattern: regex`${EXPIRED}${SINCE}`, during: CONTROL_PLANE, says: 'it has expired' },
  {
    trouble: 'kubelet-expired',
    pattern: /existing bootstrap client certificate.{0,100}?is expired/i,
    says: "the kubelet's client certificate has expired",
  },
];

const BINARIES: Wording[] = [
  // A kernel module that does not fit the kernel is refused in the same words.
  { trouble: 'unrelated', pattern: /(?:modprobe|insmod|could not insert).{0,200}?exec format error/i },
  {
    trouble: 'exec-format',
    pattern: /exec format error|\bENOEXEC|bad CPU type in executable/i,
    says: 'it was built for another CPU or system, or is a script without a #! line',
    caveat: 'An error page that was saved in place of a download fails in the same way.',
  },
  {
    trouble: 'exec-format',
    pattern: /(?<!sh: (?:\/usr)?\/bin\/(?:ba)?sh: )cannot execute binary file/i,
    says: 'it was built for another CPU or system',
  },
  {
    trouble: 'exec-format',
    pattern: /(?:__PAGEZERO|__LINKEDIT|\/usr\/lib\/dyld|\d: \W?ELF).{0,200}?(?:: not found|syntax error)/,
    says: 'the kernel refused it, and a shell then read the binary as a script',
    confidence: 'likely',
  },
  {
    trouble: 'exec-format',
    pattern:
      /(?<=\/s?bin\/[\w-]{1,80}: (?:line )?1: .{0,120})syntax error: (?:unexpected "[()]"|(?:"[()]"|word) unexpected)/i,
    says: 'a shell seems to have read a binary as a script',
    confidence: 'guess',
    caveat: 'a script with a mistake in its first line fails in the same way.',
  },
];

const DESCRIPTORS: Wording[] = [
  // inotify has a limit of its own, and reports it in the same words.
  { trouble: 'unrelated', pattern: /too many open files(?<=(?:inotify|fsnotify|watcher|cAdvisor).{0,200})/i },
  {
    trouble: 'no-descriptors',
    pattern: regex`accept tcp (?<server>${ADDRESS}): accept4?: too many open files`,
    during: CLUSTER_CALLS,
    says: 'it cannot accept connections',
  },
  { trouble: 'no-descriptors', pattern: /too many open files/i, during: CLUSTER_CALLS, says: 'it can open no more' },
  {
    trouble: 'no-descriptors',
    pattern: /exceed file descriptor usage limitation/i,
    says: 'etcd closes new connections',
  },
  {
    trouble: 'few-descriptors',
    pattern: /80%{1,2} of (?:the file descriptor limit is|file descriptors are) used/i,
    says: 'etcd uses 80% of its limit',
  },
];

const TUNNELS: Wording[] = [
  {
    trouble: 'no-konnectivity',
    pattern: /cannot connect once/i,
    says: 'a Konnectivity agent cannot reach its server',
  },
  {
    trouble: 'tunnel-dropped',
    pattern: /Remotedialer proxy error|tunnel disconnect(?<=(?:remotedialer|rancher|k3s|rke2|cattle|wss:).{0,400})/i,
    says: "an agent's connection to the server keeps failing",
    confidence: 'likely',
  },
  {
    trouble: 'no-tunnel',
    pattern:
      /(?:error dialing backend|Error from server: Get).{0,330}?(?:i\/o timeout|timed out|deadline exceeded|: EOF|closed|no route to host)/i,
    during: ['kubelet'],
    says: 'it cannot connect to a kubelet',
    confidence: 'guess',
    caveat: 'a node that is down, or a firewall before port 10250, gives the same error.',
  },
];

export const NODE_RULES: readonly Wording[] = [...MEMORY, ...CERTIFICATES, ...BINARIES, ...DESCRIPTORS, ...TUNNELS];
