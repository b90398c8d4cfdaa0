storage:
  id: crd-count-high/cluster
  code: crd-count-high
  severity: warning
  subject: cluster
  namespace: null
  confidence: measured
  measure:
    value: 900
    unit: definitions
    threshold: 750
  summary: There are 900 custom resource definitions.
  evidence: []
  fixes:
    - description: Install only the kinds that you use, as with Crossplane's provider families, and uninstall operators whose kinds are all empty. Deleting a CRD deletes its objects.
