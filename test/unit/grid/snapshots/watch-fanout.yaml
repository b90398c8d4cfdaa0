load:
  id: watch-fanout/configmaps
  code: watch-fanout
  severity: warning
  subject: configmaps
  namespace: null
  confidence: measured
  measure:
    value: 900
    unit: events/s
    threshold: 500
  summary: "Each change to configmaps goes to 900 watchers: 900 events and 0 B a second."
  evidence:
    - "In 10 s: 10 changes, 9,000 events sent, and 900 open watches."
  fixes:
    - description: Name the watchers, from the API server's audit log
      command: kubectl apipressure audit /var/log/kubernetes/audit/audit.log --context prod
      risk: none
    - description: Have each watch only what it needs, by a field or label selector or as metadata, and slow whatever makes the changes.
files:
  id: watch-fanout/configmaps
  code: watch-fanout
  severity: warning
  subject: configmaps
  namespace: null
  confidence: measured
  measure:
    value: 900
    unit: events/s
    threshold: 500
  summary: "Each change to configmaps goes to 900 watchers: 900 events and 0 B a second between 09:59:50 and 10:00:00 UTC."
  evidence:
    - "In 10 s: 10 changes, 9,000 events sent, and 900 open watches."
  fixes:
    - description: See whether it is still going on
      command: kubectl apipressure load
      risk: none
    - description: Name the watchers, from the API server's audit log
      command: kubectl apipressure audit /var/log/kubernetes/audit/audit.log
      risk: none
    - description: Have each watch only what it needs, by a field or label selector or as metadata, and slow whatever makes the changes.
prometheus:
  id: watch-fanout/configmaps
  code: watch-fanout
  severity: warning
  subject: configmaps
  namespace: null
  confidence: measured
  measure:
    value: 900
    unit: events/s
    threshold: 500
  summary: "Each change to configmaps goes to 900 watchers: 900 events and 0 B a second between 09:59:50 and 10:00:00 UTC."
  evidence:
    - "In 10 s: 10 changes, 9,000 events sent, and 900 open watches."
  fixes:
    - description: See whether it is still going on
      command: kubectl apipressure load
      risk: none
    - description: Name the watchers, from the API server's audit log
      command: kubectl apipressure audit /var/log/kubernetes/audit/audit.log
      risk: none
    - description: Have each watch only what it needs, by a field or label selector or as metadata, and slow whatever makes the changes.
