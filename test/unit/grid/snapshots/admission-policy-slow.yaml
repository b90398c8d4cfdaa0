load:
  id: admission-policy-slow/policies
  code: admission-policy-slow
  severity: warning
  subject: policies
  namespace: null
  confidence: measured
  measure:
    value: 94.286
    unit: "%"
    threshold: 25
  share: 0.943
  summary: ValidatingAdmissionPolicies held 10 writes of configmaps for over 100 ms; suspect unique-values.
  evidence:
    - They took 94% of the server's time.
    - The metrics name no policy. The suspects are those that match these writes.
  fixes:
    - description: Look for loops within loops, and for patterns matched against long values
      command: kubectl --context prod get validatingadmissionpolicies unique-values -o yaml
      risk: none
    - description: "Narrow the policy with matchConditions, and compute what repeats once, in its variables. Changing its binding to Warn or Audit saves nothing: it is still evaluated."
files:
  id: admission-policy-slow/policies
  code: admission-policy-slow
  severity: warning
  subject: policies
  namespace: null
  confidence: measured
  measure:
    value: 94.286
    unit: "%"
    threshold: 25
  share: 0.943
  summary: ValidatingAdmissionPolicies held 10 writes of configmaps for over 100 ms between 09:59:50 and 10:00:00 UTC.
  evidence:
    - They took 94% of the server's time.
  fixes:
    - description: See which policies match the slow writes
      command: kubectl apipressure load
      risk: none
    - description: Look for loops within loops, and for patterns matched against long values
      command: kubectl get validatingadmissionpolicies -o yaml
      risk: none
    - description: "Narrow the policy with matchConditions, and compute what repeats once, in its variables. Changing its binding to Warn or Audit saves nothing: it is still evaluated."
prometheus:
  id: admission-policy-slow/policies
  code: admission-policy-slow
  severity: warning
  subject: policies
  namespace: null
  confidence: measured
  measure:
    value: 94.286
    unit: "%"
    threshold: 25
  share: 0.943
  summary: ValidatingAdmissionPolicies held 10 writes of configmaps for over 100 ms between 09:59:50 and 10:00:00 UTC.
  evidence:
    - They took 94% of the server's time.
  fixes:
    - description: See which policies match the slow writes
      command: kubectl apipressure load
      risk: none
    - description: Look for loops within loops, and for patterns matched against long values
      command: kubectl get validatingadmissionpolicies -o yaml
      risk: none
    - description: "Narrow the policy with matchConditions, and compute what repeats once, in its variables. Changing its binding to Warn or Audit saves nothing: it is still evaluated."
