watch:
  id: watch-cut/https://lb:6443
  code: watch-cut
  severity: warning
  subject: https://lb:6443
  namespace: null
  confidence: measured
  measure:
    value: 60
    unit: s
    threshold: 240
  summary: The path to the API server cuts quiet watches after 60 s, though kubectl survives it.
  evidence:
    - 10 watches, started at different times, all ended at the same age. A restart would have ended them at the same moment.
    - HTTP/2 PINGs keep a watch alive if they come sooner than that. TCP keep-alive does not.
    - "Hurt: Python, .NET and Node."
    - "Bookmarks may spare fabric8, kube-rs and client-go's informers: one comes about every 60 s, once any object of the watched kind has changed."
  fixes:
    - description: "If it is an AWS Classic Load Balancer, where this limit is usual: set the attribute ConnectionSettings.IdleTimeout to 3900."
    - description: 'If it is HAProxy: set "timeout client 65m" and "timeout server 65m".'
    - description: "Or have clients end each watch in time, and resume it. Python: timeout_seconds=48 in a loop, as it turns reconnecting off; fabric8 7: withTimeoutSeconds(48L); .NET: timeoutSeconds: 48; Node: timeoutSeconds: 48; kube-rs: watcher::Config::timeout(48)."
    - description: "Or have them ping sooner. Java: setPingInterval(Duration.ofSeconds(30))."
    - description: After changing the path, check that the limit is gone
      command: kubectl apipressure watch --duration 80s --context=prod
      risk: none
explain:
  id: watch-cut/the API server
  code: watch-cut
  severity: warning
  subject: the API server
  namespace: null
  confidence: measured
  measure:
    value: 1
    unit: occurrences
    threshold: null
  summary: "The path to the API server cuts watches or streams: the connection is closed in mid-response."
  evidence:
    - "line 5: IncompleteRead"
    - It was still going on where the log ends.
  fixes:
    - description: Confirm it and measure the limit, from the client's network
      command: kubectl apipressure watch
      risk: none
    - description: Raise the idle timeout of the balancer or proxy, or set the watch's timeoutSeconds below it and watch again when it ends.
