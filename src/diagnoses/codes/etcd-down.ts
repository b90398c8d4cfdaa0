import { defineDiagnosis } from '../diagnosis.ts';
import { describeErrors, type Errors } from '../facts/errors.ts';
import { look, runCheck } from '../fix.ts';
import { MEMBER_STATUS } from '../fixes/etcd.ts';
import { OUTAGE_SYMPTOMS } from '../symptoms.ts';

export const etcdDown = defineDiagnosis({
  title: 'etcd is down',
  meaning: 'etcd is not running, cannot be reached or has no quorum. The API server cannot start or serve without it.',
  subject: "the member's address, or etcd",
  rule: 'Critical where connections to it fail, or a member cannot start or is damaged; a warning where only a peer is unreachable. Info beside etcd-full.',
  causes: ['etcd-slow', 'api-not-ready', ...OUTAGE_SYMPTOMS],
  takes: ['etcd-failures'],
  diagnose(fact: Errors<'etcd-failures'>) {
    const { trouble, names } = fact;
    return {
      severity: trouble === 'peer-unreachable' ? 'warning' : 'critical',
      subject: names.server ?? 'etcd',
      ...describeErrors(`etcd${names.server ? ` at ${names.server}` : ''} is down`, fact),
      yieldsTo: (code) => code === 'etcd-full',
      confirm: runCheck('load', 'See whether the API server reaches it now'),
      fixes: [
        look('On its node, see whether it runs, and read its log with "crictl logs"', 'sudo crictl ps -a --name etcd'),
        MEMBER_STATUS,
        trouble === 'etcd-damaged'
          ? 'Copy its data folder first. If the other members have a quorum, remove this one and add it again empty; if not, restore a snapshot.'
          : "If it runs, check the API server's --etcd-servers, and the firewall before ports 2379 and 2380.",
      ],
    };
  },
});
