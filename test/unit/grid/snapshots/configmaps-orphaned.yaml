configmaps:
  id: configmaps-orphaned/cluster
  code: configmaps-orphaned
  severity: warning
  subject: cluster
  namespace: null
  confidence: measured
  measure:
    value: 300
    unit: ConfigMaps
    threshold: 250
  summary: No reference was found to 300 ConfigMaps in "reports".
  evidence:
    - "reports/export-*: 300 orphaned, last written 24 h ago."
  fixes:
    - description: "A program can read a ConfigMap by name and leave no reference: label those apipressure/keep=true. See what a clean-up would delete"
      command: kubectl apipressure clean configmaps -n reports --context prod
      risk: none
