load:
  id: throttle-left-over/apipressure-limit-operator
  code: throttle-left-over
  severity: info
  subject: apipressure-limit-operator
  namespace: null
  confidence: measured
  measure: null
  summary: FlowSchema apipressure-limit-operator, from an earlier fix, is still in place and had no request in 10 s.
  evidence: []
  fixes:
    - description: Once its client is mended, remove the limit
      command: kubectl --context prod delete flowschema,prioritylevelconfiguration apipressure-limit-operator --ignore-not-found
      risk: destructive
