controllers:
  id: namespace-stuck/old-team
  code: namespace-stuck
  severity: warning
  subject: old-team
  namespace: old-team
  confidence: measured
  measure:
    value: 7200
    unit: s
    threshold: 600
  summary: Namespace old-team has been Terminating for 2 h, held by the finalizer example.com/hold on topics.example.com.
  evidence: []
  fixes:
    - description: See what is left. Start or repair the controller that owns each finalizer, so that it can clean up
      command: kubectl --context prod -n old-team get topics.example.com -o custom-columns=KIND:.kind,NAME:.metadata.name,FINALIZERS:.metadata.finalizers
      risk: none
    - description: Read its conditions
      command: kubectl --context prod get namespace old-team -o 'jsonpath={.status.conditions}'
      risk: none
    - description: "Only if that controller is gone for good, remove the finalizer from the objects. Whatever it would have cleaned up, such as disks or load balancers, is left behind. Leave the namespace's own finalizer alone: without it the objects stay in etcd, unseen."
