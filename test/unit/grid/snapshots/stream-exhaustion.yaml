jobs:
  id: stream-exhaustion/worker-1
  code: stream-exhaustion
  severity: critical
  subject: worker-1
  namespace: null
  confidence: inferred
  measure:
    value: 260
    unit: watches
    threshold: 250
  culprit:
    object:
      resource: nodes
      namespace: null
      name: worker-1
  summary: The kubelet on worker-1 (v1.13.5) needs 260 watches, and its connection has 250 streams.
  evidence:
    - "Its pods name 260 ConfigMaps. Watches kept only for finished pods: 250."
    - 'A kubelet with no stream left cannot report its status: it logs "no cached connection was available", and the node goes NotReady.'
  fixes:
    - description: On such a node, delete the finished pods or move others off it. See them
      command: kubectl --context prod get pods -A --field-selector spec.nodeName=worker-1
      risk: none
    - description: "For good, upgrade the client: current ones, and kubelets from 1.14, open more connections. Or set the kubelet's configMapAndSecretChangeDetectionStrategy to Cache, or raise the API server's --http2-max-streams-per-connection."
explain:
  id: stream-exhaustion/https://192.0.2.10:6443
  code: stream-exhaustion
  severity: critical
  subject: https://192.0.2.10:6443
  namespace: null
  confidence: measured
  measure:
    value: 1
    unit: occurrences
    threshold: null
  summary: "A client has used up the HTTP/2 streams of its connection to the API server: it can send no more requests."
  evidence:
    - "line 1: no cached connection was available"
    - The log names resource nodes; server https://192.0.2.10:6443.
    - It was still going on where the log ends.
    - 'A kubelet with no stream left cannot report its status: it logs "no cached connection was available", and the node goes NotReady.'
  fixes:
    - description: A kubelet before 1.14 keeps a watch for each ConfigMap of a finished pod. See what has piled up
      command: kubectl apipressure check --only jobs,configmaps
      risk: none
    - description: On such a node, delete the finished pods or move others off it. See them
      command: kubectl get pods -A --field-selector status.phase=Succeeded
      risk: none
    - description: "For good, upgrade the client: current ones, and kubelets from 1.14, open more connections. Or set the kubelet's configMapAndSecretChangeDetectionStrategy to Cache, or raise the API server's --http2-max-streams-per-connection."
