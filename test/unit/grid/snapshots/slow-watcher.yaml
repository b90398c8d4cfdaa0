load:
  id: slow-watcher/pods
  code: slow-watcher
  severity: warning
  subject: pods
  namespace: null
  confidence: measured
  measure:
    value: 48
    unit: watches/min
    threshold: 3
  summary: The API server dropped 8 watches of pods for not keeping up.
  evidence:
    - That was in 10 s, with 40 watches open at the end.
    - Each must watch again, and list again if it has fallen too far behind. Where many go at once, the API server itself is short of CPU.
  fixes:
    - description: Find the client whose watches end early, from the API server's audit log
      command: kubectl apipressure audit /var/log/kubernetes/audit/audit.log --context prod
      risk: none
    - description: "Give that client more CPU, take slow work out of the loop that reads its watch, or have it watch less: by a selector, or as metadata."
files:
  id: slow-watcher/pods
  code: slow-watcher
  severity: warning
  subject: pods
  namespace: null
  confidence: measured
  measure:
    value: 48
    unit: watches/min
    threshold: 3
  summary: The API server dropped 8 watches of pods for not keeping up between 09:59:50 and 10:00:00 UTC.
  evidence:
    - That was in 10 s, with 40 watches open at the end.
    - Each must watch again, and list again if it has fallen too far behind. Where many go at once, the API server itself is short of CPU.
  fixes:
    - description: See whether it goes on, and who writes pods
      command: kubectl apipressure load
      risk: none
    - description: Find the client whose watches end early, from the API server's audit log
      command: kubectl apipressure audit /var/log/kubernetes/audit/audit.log
      risk: none
    - description: "Give that client more CPU, take slow work out of the loop that reads its watch, or have it watch less: by a selector, or as metadata."
prometheus:
  id: slow-watcher/pods
  code: slow-watcher
  severity: warning
  subject: pods
  namespace: null
  confidence: measured
  measure:
    value: 48
    unit: watches/min
    threshold: 3
  summary: The API server dropped 8 watches of pods for not keeping up between 09:59:50 and 10:00:00 UTC.
  evidence:
    - That was in 10 s, with 40 watches open at the end.
    - Each must watch again, and list again if it has fallen too far behind. Where many go at once, the API server itself is short of CPU.
  fixes:
    - description: See whether it goes on, and who writes pods
      command: kubectl apipressure load
      risk: none
    - description: Find the client whose watches end early, from the API server's audit log
      command: kubectl apipressure audit /var/log/kubernetes/audit/audit.log
      risk: none
    - description: "Give that client more CPU, take slow work out of the loop that reads its watch, or have it watch less: by a selector, or as metadata."
explain:
  id: slow-watcher/pods
  code: slow-watcher
  severity: warning
  subject: pods
  namespace: null
  confidence: measured
  measure:
    value: 16
    unit: watches/min
    threshold: 3
  summary: The API server dropped 16 watches of pods for not keeping up.
  evidence:
    - "line 1: Forcing pods watcher close due to unresponsiveness"
    - Seen 16 times, from Mar 29 12:15:09 to Mar 29 12:16:01, every 20 s.
    - It was still going on where the log ends.
    - Each must watch again, and list again if it has fallen too far behind. Where many go at once, the API server itself is short of CPU.
  fixes:
    - description: See whether it goes on, and who writes pods
      command: kubectl apipressure load
      risk: none
    - description: Find the client whose watches end early, from the API server's audit log
      command: kubectl apipressure audit /var/log/kubernetes/audit/audit.log
      risk: none
    - description: "Give that client more CPU, take slow work out of the loop that reads its watch, or have it watch less: by a selector, or as metadata."
