import { defineDiagnosis } from '../diagnosis.ts';
import { destroy, look, runCheck } from '../fix.ts';
import { OUTAGE_SYMPTOMS } from '../symptoms.ts';

const RENEW = [
  look(
    'On each control-plane node, see which have expired (on k3s, "k3s certificate check")',
    'sudo kubeadm certs check-expiration',
  ),
  destroy('Renew them, restart the control plane, and hand out the new admin.conf', 'sudo kubeadm certs renew all'),
];

export const certExpired = defineDiagnosis({
  title: 'A certificate of the cluster has expired',
  meaning:
    "The API server, etcd, a kubelet or a client presents a certificate outside its dates, so the other side refuses it. kubeadm's and k3s's last one year.",
  subject: 'the server, where the log names it',
  rule: "From a log. Critical. A webhook's own certificate gives webhook-unreachable.",
  causes: ['etcd-down', 'etcd-slow', 'etcd-elections', 'apiservice-down', ...OUTAGE_SYMPTOMS],
  diagnoseLog: ({ shown }) => ({
    opening: 'A certificate is not valid',
    confirm: runCheck('load', 'See whether the API server can be reached from here'),
    fixes: [
      !shown.includes('clock') && !shown.includes('kubelet') && RENEW,
      shown.includes('kubelet') &&
        'Give that kubelet a new kubelet.conf ("kubeadm kubeconfig user"), or join its node again.',
      shown.includes('client') && "If the control plane's are valid, it is a kubelet's, or one in an old kubeconfig.",
      look('Check the clock on both sides', 'timedatectl'),
    ],
  }),
});
