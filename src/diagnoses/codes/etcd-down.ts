import { defineDiagnosis } from '../diagnosis.ts';
import { look, runCheck } from '../fix.ts';
import { MEMBER_STATUS } from '../fixes/etcd.ts';
import { OUTAGE_SYMPTOMS } from '../symptoms.ts';

export const etcdDown = defineDiagnosis({
  title: 'etcd is down',
  meaning: 'etcd is not running, cannot be reached or has no quorum. The API server cannot start or serve without it.',
  subject: "the member's address, or etcd",
  rule: 'From a log. Critical where connections to it fail or a member cannot start; a warning where only one peer is unreachable.',
  causes: ['etcd-slow', 'api-not-ready', ...OUTAGE_SYMPTOMS],
  diagnoseLog: ({ names, shown }) => ({
    opening: `etcd${names.server ? ` at ${names.server}` : ''} is down`,
    explainedBy: ['etcd-full'],
    confirm: runCheck('load', 'See whether the API server reaches it now'),
    fixes: [
      look('On its node, see whether it runs, and read its log with "crictl logs"', 'sudo crictl ps -a --name etcd'),
      MEMBER_STATUS,
      shown.includes('data')
        ? 'Copy its data folder first. If the other members have a quorum, remove this one and add it again empty; if not, restore a snapshot.'
        : "If it runs, check the API server's --etcd-servers, and the firewall before ports 2379 and 2380.",
    ],
  }),
});
