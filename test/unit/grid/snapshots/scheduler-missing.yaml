schedulers:
  id: scheduler-missing/gpu
  code: scheduler-missing
  severity: warning
  subject: gpu
  namespace: ml
  confidence: inferred
  measure:
    value: 1
    unit: pods
    threshold: null
  summary: 1 pod waits for scheduler "gpu", which does not seem to be running.
  evidence:
    - Pod ml/worker has waited 10 min, and no scheduler has looked at it.
    - No pod in the cluster serves that name, and it has no Lease.
  fixes:
    - description: "Install or start that scheduler, or hand the pods to the default one: set spec.schedulerName where they are made, and create them again."
    - description: List the waiting pods
      command: kubectl --context prod get pods -n ml --field-selector spec.nodeName=,spec.schedulerName=gpu
      risk: none
