import { createHash } from 'node:crypto';
import {
  flowControlVersion,
  minorOf,
  OWN_LIMIT,
  serviceAccountOf,
  splitResource,
} from '../../text/kubernetes-names.ts';
import { type Command, change, kubectl, type Step } from '../fix.ts';

/** The requests that a FlowSchema takes. */
export interface Flow {
  users: readonly string[];
  resource: string;
  verbs: readonly string[];
}

/** Seats limit how many requests run at once, and not their rate, so only `block` stops a client that sends one at a time. */
export type Restraint = 'queue' | 'limit' | 'block';

/** From this version a priority level may have no share of the seats. */
export const FIRST_WITH_ZERO_SHARES = 30;

/**
 * `shares` stand against 245 for the default levels together. `precedence` is ahead of every schema that Kubernetes
 * suggests, but for the exempt one and health probes; where two of these overlap, the stricter wins.
 */
const LEVELS: Record<Restraint, { shares: number; response: string; precedence: number }> = {
  queue: { shares: 5, response: '{type: Queue, queuing: {queues: 8, handSize: 2}}', precedence: 52 },
  // A level that rejects admits one request at a time, even with no seat.
  limit: { shares: 0, response: '{type: Reject}', precedence: 51 },
  block: {
    shares: 0,
    response: '{type: Queue, queuing: {queues: 1, handSize: 1, queueLengthLimit: 1}}',
    precedence: 50,
  },
};

/** The subresources that are written in loops. Flow control has no wildcard for those of one resource. */
const SUBRESOURCES = ['status', 'scale'];

/** The server refuses a FlowSchema with any other verb. */
const VERBS = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete', 'deletecollection', 'proxy'];

/** Whether a FlowSchema can take these requests and no others. A log may hold any text, and "*" would mean everyone. */
export function isMatchable({ users, resource, verbs }: Flow): boolean {
  return /^[a-z\d][\w./-]*$/i.test(resource) && verbs.every((verb) => VERBS.includes(verb)) && !users.includes('*');
}

function subjectOf(user: string): string {
  const account = serviceAccountOf(user);
  return account
    ? `{kind: ServiceAccount, serviceAccount: {namespace: "${account.namespace}", name: "${account.name}"}}`
    : `{kind: User, user: {name: ${JSON.stringify(user)}}}`;
}

/** Each flow and restraint has objects of its own, so that no fix overwrites or undoes another. */
function nameOf({ users, resource, verbs }: Flow, restraint: Restraint): string {
  const owner = users[0]?.split(':').at(-1)?.slice(0, 24);
  const digest = createHash('sha256')
    .update(JSON.stringify([users.toSorted(), resource, verbs]))
    .digest('hex');
  const name = `${OWN_LIMIT.prefix}${restraint}-${owner}-${digest.slice(0, 6)}`;
  return name.toLowerCase().replace(/[^a-z0-9]+/g, '-');
}

function ruleFor({ resource, verbs }: Flow): string {
  const { plural, group } = splitResource(resource);
  const isEvents = plural === 'events' && ['', 'events.k8s.io'].includes(group);
  const groups = isEvents ? ['', 'events.k8s.io'] : [group];
  const subresources = verbs.includes('update') && !isEvents ? SUBRESOURCES.map((name) => `${plural}/${name}`) : [];
  const resources = new Set([plural, ...subresources, resource.replace(/\.[^/]*/, '')]);
  return `{verbs: [${verbs.join(', ')}], apiGroups: ${JSON.stringify(groups)},
       resources: ${JSON.stringify([...resources])}, namespaces: ["*"], clusterScope: true}`;
}

function manifestFor(flow: Flow, restraint: Restraint, serverVersion: string | null): string {
  const minor = minorOf(serverVersion) ?? Infinity;
  const apiVersion = `flowcontrol.apiserver.k8s.io/${flowControlVersion(serverVersion)}`;
  const name = nameOf(flow, restraint);
  const metadata = `{name: ${name},\n  labels: {${OWN_LIMIT.label.replace('=', ': ')}}}`;
  const { shares, response, precedence } = LEVELS[restraint];
  const allowed = Math.max(shares, minor >= FIRST_WITH_ZERO_SHARES ? 0 : 1);
  const seats =
    minor >= 26
      ? `nominalConcurrencyShares: ${allowed}, borrowingLimitPercent: 0`
      : `assuredConcurrencyShares: ${allowed}`;
  return `apiVersion: ${apiVersion}
kind: PriorityLevelConfiguration
metadata: ${metadata}
spec:
  type: Limited
  limited: {${seats},
    limitResponse: ${response}}
---
apiVersion: ${apiVersion}
kind: FlowSchema
metadata: ${metadata}
spec:
  priorityLevelConfiguration: {name: ${name}}
  matchingPrecedence: ${precedence}
  distinguisherMethod: {type: ByUser}
  rules:
  - subjects:
${flow.users.map((user) => `    - ${subjectOf(user)}`).join('\n')}
    resourceRules:
    - ${ruleFor(flow)}`;
}

export function removeLimit(name: string): Command {
  return kubectl`delete flowschema,prioritylevelconfiguration ${name} --ignore-not-found`;
}

/** A priority level of their own for these requests, in the server's API version. */
export function flowSchemaFix(description: string, flow: Flow, restraint: Restraint): Step {
  const apply: Command = ({ serverVersion, commands }) => {
    const manifest = manifestFor(flow, restraint, serverVersion);
    return `${commands.kubectl('apply', '-f', '-')} <<'EOF'\n${manifest}\nEOF`;
  };
  return change(description, apply, removeLimit(nameOf(flow, restraint)));
}
