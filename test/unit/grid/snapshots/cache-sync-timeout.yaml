explain:
  id: cache-sync-timeout/configmaps
  code: cache-sync-timeout
  severity: critical
  subject: configmaps
  namespace: null
  confidence: measured
  measure:
    value: 2
    unit: occurrences
    threshold: null
  summary: "A controller gave up on its cache of configmaps: its first list did not finish in time."
  evidence:
    - "line 3: Could not wait for Cache to sync"
    - "line 7: failed to wait for tenant caches to sync"
    - Seen 2 times, at Sep 1 14:32:02 UTC.
    - The log names resource configmaps.
    - It was still going on where the log ends.
  fixes:
    - description: See how much it has to list
      command: kubectl apipressure storage
      risk: none
    - description: Rule out a missing permission, which ends in the same way
      command: kubectl auth can-i list configmaps -A --as system:serviceaccount:NAMESPACE:NAME
      risk: none
    - description: Cache less, by namespace, label or metadata only, or allow longer (CacheSyncTimeout in controller-runtime, 2 minutes by default).
