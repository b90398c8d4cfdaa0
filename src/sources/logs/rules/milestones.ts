import { anyOf, type Wording } from '../../../troubles/wording.ts';

/** What the API server, etcd, the kubelet, the controllers, k3s and RKE2 say as they start and stop. */
export const MILESTONE_RULES: readonly Wording[] = [
  {
    trouble: 'exited',
    pattern:
      /Main process exited, code=(?:killed|dumped|exited, status=[1-9])|"command failed" err|level=fatal|"level":"fatal"|PostStartHook "[^"]{1,80}" failed/i,
  },
  {
    trouble: 'started',
    pattern: anyOf(
      /external host was not specified|\] Version: v1\.|"Golang settings"|"Starting" version=|Starting Kubernetes Scheduler|Generated self-signed cert in-memory/,
      /Kubelet version|Started kubelet|Starting k3s v|Starting rke2 v|Running kube-apiserver --|Starting Lightweight Kubernetes/,
      /starting an etcd server|starting etcd server|etcdmain: etcd Version|restarting local member|restarting member [\da-f]/,
    ),
  },
  {
    trouble: 'stopping',
    pattern: anyOf(
      /\[graceful-termination\]|Shutting down kubernetes service endpoint reconciler|Shutting down DynamicServingCertificateController/,
      /received signal; shutting down|received terminated signal|closing etcd server|Stopping Lightweight Kubernetes/,
    ),
  },
  {
    trouble: 'ready',
    pattern: anyOf(
      /Caches are synced|all system priority classes are created|successfully acquired lease|Successfully registered node|just became ready/,
      /ready to serve client requests|is up and running(?<=(?:k3s|rke2).{0,24})|Kube API server is now running|etcd data store connection OK/,
    ),
  },
];
