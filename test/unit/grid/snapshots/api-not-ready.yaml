load:
  id: api-not-ready/https://api.example.com
  code: api-not-ready
  severity: critical
  subject: https://api.example.com
  namespace: null
  confidence: measured
  measure:
    value: 1
    unit: checks
    threshold: null
  summary: "The API server is not ready: /readyz fails on etcd."
  evidence:
    - Balancers send no new connections to an API server that is not ready.
  fixes:
    - description: Ask the failing part why, or read the server's log
      command: kubectl --context prod get --raw /readyz/etcd
      risk: none
