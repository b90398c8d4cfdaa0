explain:
  id: exec-format//usr/local/bin/docker-entrypoint.sh
  code: exec-format
  severity: critical
  subject: /usr/local/bin/docker-entrypoint.sh
  namespace: null
  confidence: measured
  measure:
    value: 1
    unit: occurrences
    threshold: null
  summary: "/usr/local/bin/docker-entrypoint.sh cannot run on this machine: it was built for another CPU or system, or is a script without a #! line."
  evidence:
    - "line 1: exec format error"
    - The log names file /usr/local/bin/docker-entrypoint.sh.
    - The log ends with it.
    - An error page that was saved in place of a download fails in the same way.
  fixes:
    - description: Compare its OS and CPU with those of the nodes
      command: kubectl get nodes -L kubernetes.io/os,kubernetes.io/arch
      risk: none
    - description: If it is a scheduler, confirm it and see the pods that it strands
      command: kubectl apipressure schedulers
      risk: none
