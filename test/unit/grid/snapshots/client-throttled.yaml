explain:
  id: client-throttled/this client
  code: client-throttled
  severity: warning
  subject: this client
  namespace: null
  confidence: inferred
  measure:
    value: 1
    unit: occurrences
    threshold: null
  summary: "Probably: The client's own rate limit holds it back, not the API server: requests run out of time before they are sent."
  evidence:
    - "line 2: would exceed context deadline"
    - It was still going on where the log ends.
  fixes:
    - description: Confirm that the API server has room for more
      command: kubectl apipressure load
      risk: none
    - description: Raise the client's QPS and burst (client-go's defaults are 5 and 10), often --kube-api-qps and --kube-api-burst.
