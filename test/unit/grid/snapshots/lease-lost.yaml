explain:
  id: lease-lost/tuner
  code: lease-lost
  severity: critical
  subject: tuner
  namespace: ops
  confidence: measured
  measure:
    value: 1
    unit: occurrences
    threshold: null
  summary: "A leader lost Lease tuner: it could not renew in time, and stopped leading."
  evidence:
    - "line 2: failed to renew lease ops/tuner"
    - The log names namespace ops.
    - It was still going on where the log ends.
  fixes:
    - description: See whether the API server or etcd was too slow for it
      command: kubectl apipressure load
      risk: none
    - description: See who holds it now
      command: kubectl -n ops get lease tuner
      risk: none
