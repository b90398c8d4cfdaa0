explain:
  id: etcd-down/192.0.2.21:2379
  code: etcd-down
  severity: critical
  subject: 192.0.2.21:2379
  namespace: null
  confidence: measured
  measure:
    value: 4
    unit: occurrences
    threshold: null
  summary: "etcd at 192.0.2.21:2379 is down: no connection to it can be made."
  evidence:
    - "line 3: Error while dialing dial tcp 192.0.2.21:2379: connect: connection refused"
    - Seen 4 times, from Mar 28 07:51:30 to Mar 28 07:51:46.
    - The log names server 192.0.2.21:2379.
    - It was still going on where the log ends.
  fixes:
    - description: See whether the API server reaches it now
      command: kubectl apipressure load
      risk: none
    - description: On its node, see whether it runs, and read its log with "crictl logs"
      command: sudo crictl ps -a --name etcd
      risk: none
    - description: On an etcd member (with etcd's certificate flags), look for one that is slow or has lost its leader
      command: etcdctl endpoint status --cluster -w table
      risk: none
    - description: If it runs, check the API server's --etcd-servers, and the firewall before ports 2379 and 2380.
audit:
  id: etcd-down/etcd
  code: etcd-down
  severity: critical
  subject: etcd
  namespace: null
  confidence: measured
  measure:
    value: 20
    unit: occurrences
    threshold: null
  summary: "etcd is down: a member's data is damaged."
  evidence:
    - It may have begun before what was read. It was still going on at the end.
    - It failed create pods (20).
  fixes:
    - description: See whether the API server reaches it now
      command: kubectl apipressure load
      risk: none
    - description: On its node, see whether it runs, and read its log with "crictl logs"
      command: sudo crictl ps -a --name etcd
      risk: none
    - description: On an etcd member (with etcd's certificate flags), look for one that is slow or has lost its leader
      command: etcdctl endpoint status --cluster -w table
      risk: none
    - description: Copy its data folder first. If the other members have a quorum, remove this one and add it again empty; if not, restore a snapshot.
  incidents:
    - from: 2026-01-05T10:00:00Z
      to: 2026-01-05T10:00:19Z
      severity: critical
      summary: "etcd is down: a member's data is damaged."
