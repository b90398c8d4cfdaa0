load:
  id: node-heartbeats-late/nodes
  code: node-heartbeats-late
  severity: critical
  subject: nodes
  namespace: null
  confidence: measured
  measure:
    value: 4
    unit: nodes
    threshold: 3
  summary: 4 of 6 nodes have not renewed their Lease for 20 s or more.
  evidence:
    - From the Leases in kube-node-lease.
    - "The longest silent: node-0, node-1, node-2 and 1 more."
    - 3 are past 40 s, so evictions are near.
  fixes:
    - description: See whether the late nodes share a zone or a pool
      command: kubectl --context prod get nodes -L topology.kubernetes.io/zone --chunk-size=250
      risk: none
    - description: 'If they do, check their route to the API server and its balancer. If not, look for "Failed to update lease" in the log of a kubelet. Do not drain or delete them: their pods may still be serving.'
