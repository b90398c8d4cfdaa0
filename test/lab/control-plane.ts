import { generateKeyPairSync } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Api } from './api.ts';
import type { Authority } from './certificates.ts';
import { freePort, isListening, LOOPBACK } from './ports.ts';
import { type Daemon, startDaemon } from './processes.ts';
import { isAvailable, programPath } from './programs.ts';

/** A name in the API server's certificate that no resolver knows: for `tls-server-name` and proxies. */
export const SERVER_NAME = 'api.lab.test';

/** What the processes of one control plane share. */
export interface Site {
  folder: string;
  minor: number;
  ca: Authority;
  adminToken: string;
}

export interface Etcd {
  port: number;
  daemon: Daemon;
}

export interface ApiServer {
  port: number;
  url: string;
  auditLog: string;
  readonly daemon: Daemon;
  /** Kills it and starts it again on the same port; resolves when it is ready. */
  restart(signal?: NodeJS.Signals): Promise<void>;
}

const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  rules: [{ level: 'None', users: ['system:apiserver'] }, { level: 'Metadata' }],
};

export async function writeSiteFiles({ folder, ca, adminToken }: Site): Promise<void> {
  const serving = await ca.server([LOOPBACK, 'localhost', SERVER_NAME]);
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const files = {
    'ca.crt': ca.cert,
    'serving.crt': serving.cert,
    'serving.key': serving.key,
    'service-accounts.key': privateKey.export({ type: 'sec1', format: 'pem' }),
    'tokens.csv': `${adminToken},admin,admin-uid,system:masters\n`,
    'audit-policy.json': JSON.stringify(AUDIT_POLICY),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
}

export async function startEtcd({ folder }: Site, flags: readonly string[]): Promise<Etcd> {
  const port = await freePort();
  const client = `http://${LOOPBACK}:${port}`;
  const peer = `http://${LOOPBACK}:${await freePort()}`;
  const args = [
    `--data-dir=${join(folder, 'etcd')}`,
    '--unsafe-no-fsync',
    '--heartbeat-interval=20',
    '--election-timeout=200',
    // kubeadm sets 5 s. With an old etcd, only these notices keep the watch cache's counts of objects fresh.
    `--experimental-watch-progress-notify-interval=${isAvailable('current-etcd') ? 5 : 1}s`,
    `--listen-client-urls=${client}`,
    `--advertise-client-urls=${client}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
  ];
  const daemon = startDaemon(programPath('etcd'), [...args, ...flags], join(folder, 'etcd.log'));
  await daemon.waitUntil(() => isListening(port));
  return { port, daemon };
}

export async function startApiServer(
  site: Site,
  etcdPort: number,
  flags: readonly string[],
  audit: boolean,
): Promise<ApiServer> {
  const { folder, minor } = site;
  const file = (name: string): string => join(folder, name);
  const port = await freePort();
  const url = `https://${LOOPBACK}:${port}`;
  const auditLog = file(`audit-${port}.log`);
  const args = [
    `--etcd-servers=http://${LOOPBACK}:${etcdPort}`,
    `--bind-address=${LOOPBACK}`,
    `--advertise-address=${LOOPBACK}`,
    `--secure-port=${port}`,
    '--endpoint-reconciler-type=none',
    '--enable-aggregator-routing',
    '--service-cluster-ip-range=127.1.0.0/16',
    '--kubelet-preferred-address-types=InternalIP',
    '--authorization-mode=RBAC',
    `--token-auth-file=${file('tokens.csv')}`,
    `--client-ca-file=${file('ca.crt')}`,
    `--tls-cert-file=${file('serving.crt')}`,
    `--tls-private-key-file=${file('serving.key')}`,
    `--service-account-issuer=https://${SERVER_NAME}`,
    `--service-account-key-file=${file('service-accounts.key')}`,
    `--service-account-signing-key-file=${file('service-accounts.key')}`,
    ...(audit
      ? [`--audit-policy-file=${file('audit-policy.json')}`, `--audit-log-path=${auditLog}`, '--audit-log-maxsize=2000']
      : []),
    // An old etcd cannot serve streaming lists.
    ...(minor >= 31 ? [`--feature-gates=WatchList=${isAvailable('current-etcd')}`] : []),
    ...(minor < 22 ? ['--insecure-port=0'] : []),
    ...flags,
  ];
  const launch = async (): Promise<Daemon> => {
    // Collecting garbage less often takes a third off the CPU time of a start.
    const started = startDaemon(programPath('kube-apiserver'), args, file(`kube-apiserver-${port}.log`), {
      GOGC: '300',
    });
    const api = new Api(url, site.ca.cert, site.adminToken);
    const isOk = async (path: string): Promise<boolean> => (await api.request('GET', path)).status === 200;
    await started.waitUntil(async () => (await isOk('/readyz')) && (await isOk('/api/v1/namespaces/default')));
    api.close();
    return started;
  };
  let daemon = await launch();
  return {
    port,
    url,
    auditLog,
    get daemon() {
      return daemon;
    },
    async restart(signal) {
      await daemon.stop(signal);
      daemon = await launch();
    },
  };
}

export function startControllerManager({ folder, minor }: Site, kubeconfig: string, flags: readonly string[]): Daemon {
  const args = [
    `--kubeconfig=${kubeconfig}`,
    '--secure-port=0',
    '--kube-api-qps=500',
    '--kube-api-burst=1000',
    `--root-ca-file=${join(folder, 'ca.crt')}`,
    `--service-account-private-key-file=${join(folder, 'service-accounts.key')}`,
    `--flex-volume-plugin-dir=${join(folder, 'volume-plugins')}`,
    ...(minor < 22 ? ['--port=0'] : []),
  ];
  return startDaemon(
    programPath('kube-controller-manager'),
    [...args, ...flags],
    join(folder, 'kube-controller-manager.log'),
  );
}

export function startScheduler({ folder, minor }: Site, kubeconfig: string, flags: readonly string[]): Daemon {
  const args = [`--kubeconfig=${kubeconfig}`, '--secure-port=0', ...(minor < 22 ? ['--port=0'] : [])];
  return startDaemon(programPath('kube-scheduler'), [...args, ...flags], join(folder, 'kube-scheduler.log'));
}
