jobs:
  id: jobs-piled-up/cluster
  code: jobs-piled-up
  severity: warning
  subject: cluster
  namespace: null
  confidence: measured
  measure:
    value: 300
    unit: Jobs
    threshold: 250
  culprit:
    namespace: reports
  summary: 300 finished Jobs have piled up in "reports", and nothing is removing them.
  evidence:
    - "Why 300 stay: no TTL and no owner, as in reports/export-*."
    - Finished Jobs hold 300 pods. The oldest finished 2 d ago, and the pile grows by 150 a day.
    - They cost etcd storage, API server memory and list time, but put no kubelet at risk.
  fixes:
    - description: See what a clean-up would delete, then add --yes
      command: kubectl apipressure clean jobs -n reports --context prod
      risk: none
    - description: For good, set spec.ttlSecondsAfterFinished (86400 keeps a day) in whatever creates export-*.
