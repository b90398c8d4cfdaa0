load:
  id: etcd-slow/etcd
  code: etcd-slow
  severity: critical
  subject: etcd
  namespace: null
  confidence: measured
  measure:
    value: 2
    unit: s
    threshold: 0.1
  summary: etcd takes 2.0 s to answer the API server.
  evidence:
    - 40 of 40 reads and writes of one object waited over 1.0 s for etcd.
    - A healthy etcd answers in a few milliseconds. Every write waits for it, leases too.
  fixes:
    - description: On an etcd member (with etcd's certificate flags), look for one that is slow or has lost its leader
      command: etcdctl endpoint status --cluster -w table
      risk: none
    - description: Look in its log for "slow fdatasync" (the disk) and "took too long" (CPU, or large lists). On a managed cluster, send these figures to the provider.
files:
  id: etcd-slow/etcd
  code: etcd-slow
  severity: critical
  subject: etcd
  namespace: null
  confidence: measured
  measure:
    value: 2
    unit: s
    threshold: 0.1
  summary: etcd takes 2.0 s to answer the API server between 09:59:50 and 10:00:00 UTC.
  evidence:
    - 40 of 40 reads and writes of one object waited over 1.0 s for etcd.
    - A healthy etcd answers in a few milliseconds. Every write waits for it, leases too.
  fixes:
    - description: Confirm it, and see etcd's latency and what loads it
      command: kubectl apipressure load
      risk: none
    - description: On an etcd member (with etcd's certificate flags), look for one that is slow or has lost its leader
      command: etcdctl endpoint status --cluster -w table
      risk: none
    - description: Look in its log for "slow fdatasync" (the disk) and "took too long" (CPU, or large lists). On a managed cluster, send these figures to the provider.
prometheus:
  id: etcd-slow/etcd
  code: etcd-slow
  severity: critical
  subject: etcd
  namespace: null
  confidence: measured
  measure:
    value: 2
    unit: s
    threshold: 0.1
  summary: etcd takes 2.0 s to answer the API server between 09:59:50 and 10:00:00 UTC.
  evidence:
    - 40 of 40 reads and writes of one object waited over 1.0 s for etcd.
    - A healthy etcd answers in a few milliseconds. Every write waits for it, leases too.
  fixes:
    - description: Confirm it, and see etcd's latency and what loads it
      command: kubectl apipressure load
      risk: none
    - description: On an etcd member (with etcd's certificate flags), look for one that is slow or has lost its leader
      command: etcdctl endpoint status --cluster -w table
      risk: none
    - description: Look in its log for "slow fdatasync" (the disk) and "took too long" (CPU, or large lists). On a managed cluster, send these figures to the provider.
explain:
  id: etcd-slow/etcd
  code: etcd-slow
  severity: warning
  subject: etcd
  namespace: null
  confidence: measured
  measure:
    value: 5.308
    unit: s
    threshold: 0.1
  summary: "etcd is slow: the API server waits for it (up to 5.3 s)."
  evidence:
    - 'line 3: "Txn call completed" 5308ms'
    - It was still going on where the log ends.
    - 1 request waited over 1.0 s for etcd.
    - A healthy etcd answers in a few milliseconds. Every write waits for it, leases too.
  fixes:
    - description: Confirm it, and see etcd's latency and what loads it
      command: kubectl apipressure load
      risk: none
    - description: On an etcd member (with etcd's certificate flags), look for one that is slow or has lost its leader
      command: etcdctl endpoint status --cluster -w table
      risk: none
    - description: Look in its log for "slow fdatasync" (the disk) and "took too long" (CPU, or large lists). On a managed cluster, send these figures to the provider.
audit:
  id: etcd-slow/etcd
  code: etcd-slow
  severity: critical
  subject: etcd
  namespace: null
  confidence: measured
  measure:
    value: 20
    unit: requests
    threshold: null
  summary: '20 requests failed with "etcdserver: request timed out" at 2026-01-05 10:00:00 to 10:00:19 UTC.'
  evidence:
    - It may have begun before what was read. It was still going on at the end.
    - "Most often: create pods (20)."
    - A healthy etcd answers in a few milliseconds. Every write waits for it, leases too.
  fixes:
    - description: Confirm it, and see etcd's latency and what loads it
      command: kubectl apipressure load
      risk: none
    - description: On an etcd member (with etcd's certificate flags), look for one that is slow or has lost its leader
      command: etcdctl endpoint status --cluster -w table
      risk: none
    - description: Look in its log for "slow fdatasync" (the disk) and "took too long" (CPU, or large lists). On a managed cluster, send these figures to the provider.
  incidents:
    - from: 2026-01-05T10:00:00Z
      to: 2026-01-05T10:00:19Z
      severity: critical
      summary: '20 requests failed with "etcdserver: request timed out" at 2026-01-05 10:00:00 to 10:00:19 UTC.'
