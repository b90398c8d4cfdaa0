load:
  id: apiserver-restarted/api-2
  code: apiserver-restarted
  severity: info
  subject: api-2
  namespace: null
  confidence: measured
  measure:
    value: 120
    unit: s
    threshold: 900
  summary: API server api-2 started 2 min ago, and another has run for 24 h.
  evidence: []
  fixes:
    - description: See why it last ended, such as OOMKilled. On a managed cluster, look for an upgrade or ask the provider
      command: kubectl --context prod -n kube-system get pods -l component=kube-apiserver -o 'custom-columns=POD:.metadata.name,LAST:.status.containerStatuses[0].lastState.terminated.reason'
      risk: none
files:
  id: apiserver-restarted/api-2-after.txt
  code: apiserver-restarted
  severity: info
  subject: api-2-after.txt
  namespace: null
  confidence: measured
  measure:
    value: 120
    unit: s
    threshold: 900
  summary: API server api-2-after.txt started 2 min ago, and another has run for 24 h.
  evidence: []
  fixes:
    - description: See why it last ended, such as OOMKilled. On a managed cluster, look for an upgrade or ask the provider
      command: kubectl -n kube-system get pods -l component=kube-apiserver -o 'custom-columns=POD:.metadata.name,LAST:.status.containerStatuses[0].lastState.terminated.reason'
      risk: none
prometheus:
  id: apiserver-restarted/api-2
  code: apiserver-restarted
  severity: info
  subject: api-2
  namespace: null
  confidence: measured
  measure:
    value: 120
    unit: s
    threshold: 900
  summary: API server api-2 started 2 min ago, and another has run for 24 h.
  evidence: []
  fixes:
    - description: See why it last ended, such as OOMKilled. On a managed cluster, look for an upgrade or ask the provider
      command: kubectl -n kube-system get pods -l component=kube-apiserver -o 'custom-columns=POD:.metadata.name,LAST:.status.containerStatuses[0].lastState.terminated.reason'
      risk: none
