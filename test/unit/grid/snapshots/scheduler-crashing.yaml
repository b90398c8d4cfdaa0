schedulers:
  id: scheduler-crashing/gpu
  code: scheduler-crashing
  severity: critical
  subject: gpu
  namespace: infra
  confidence: measured
  measure:
    value: 1
    unit: pods
    threshold: null
  summary: Scheduler "gpu" is in CrashLoopBackOff and strands 1 pod.
  evidence:
    - "Pod infra/gpu-1: CrashLoopBackOff, 5 restarts, last exit code 1."
    - It runs gpu on node n1.
    - Pod ml/worker has waited 10 min, and no scheduler has looked at it.
  fixes:
    - description: Read the whole log
      command: kubectl --context prod -n infra logs gpu-1 -c main --previous
      risk: none
