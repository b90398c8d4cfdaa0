controllers:
  id: apiservice-down/v1beta1.metrics.k8s.io
  code: apiservice-down
  severity: warning
  subject: v1beta1.metrics.k8s.io
  namespace: null
  confidence: measured
  measure: null
  summary: APIService v1beta1.metrics.k8s.io is unavailable (MissingEndpoints).
  evidence:
    - Until it is back, discovery fails for its group and deleted namespaces stay Terminating.
  fixes:
    - description: See what it points to
      command: kubectl --context prod describe apiservice v1beta1.metrics.k8s.io
      risk: none
load:
  id: apiservice-down/v1beta1.metrics.k8s.io
  code: apiservice-down
  severity: warning
  subject: v1beta1.metrics.k8s.io
  namespace: null
  confidence: measured
  measure: null
  summary: APIService v1beta1.metrics.k8s.io has been unavailable for 10 min (MissingEndpoints).
  evidence:
    - Until it is back, discovery fails for its group and deleted namespaces stay Terminating.
  fixes:
    - description: See whether its Service has ready pods
      command: kubectl --context prod -n kube-system describe service metrics-server
      risk: none
files:
  id: apiservice-down/v1beta1.metrics.k8s.io
  code: apiservice-down
  severity: warning
  subject: v1beta1.metrics.k8s.io
  namespace: null
  confidence: measured
  measure: null
  summary: APIService v1beta1.metrics.k8s.io is unavailable.
  evidence:
    - Until it is back, discovery fails for its group and deleted namespaces stay Terminating.
  fixes:
    - description: Confirm it
      command: kubectl apipressure load
      risk: none
    - description: See what it points to
      command: kubectl describe apiservice v1beta1.metrics.k8s.io
      risk: none
prometheus:
  id: apiservice-down/v1beta1.metrics.k8s.io
  code: apiservice-down
  severity: warning
  subject: v1beta1.metrics.k8s.io
  namespace: null
  confidence: measured
  measure: null
  summary: APIService v1beta1.metrics.k8s.io is unavailable.
  evidence:
    - Until it is back, discovery fails for its group and deleted namespaces stay Terminating.
  fixes:
    - description: Confirm it
      command: kubectl apipressure load
      risk: none
    - description: See what it points to
      command: kubectl describe apiservice v1beta1.metrics.k8s.io
      risk: none
explain:
  id: apiservice-down/v1beta1.metrics.k8s.io
  code: apiservice-down
  severity: warning
  subject: v1beta1.metrics.k8s.io
  namespace: null
  confidence: measured
  measure: null
  summary: APIService v1beta1.metrics.k8s.io is unavailable (the API server gets no answer from the service behind it).
  evidence:
    - "line 1: failing or missing response from"
    - 'line 2: loading OpenAPI spec for "v1beta1.metrics.k8s.io" failed with: failed to retrieve openAPI spec, http error: ResponseCode: 503'
    - Seen 2 times, from Sep 5 14:48:05 to Sep 5 14:48:06.
    - It was still going on where the log ends.
    - Until it is back, discovery fails for its group and deleted namespaces stay Terminating.
  fixes:
    - description: Confirm it
      command: kubectl apipressure load
      risk: none
    - description: See what it points to
      command: kubectl describe apiservice v1beta1.metrics.k8s.io
      risk: none
