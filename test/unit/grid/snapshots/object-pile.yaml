storage:
  id: object-pile/reports.scan.example.com
  code: object-pile
  severity: warning
  subject: reports.scan.example.com
  namespace: null
  confidence: measured
  measure:
    value: 25000
    unit: objects
    threshold: 20000
  summary: 25,000 reports.scan.example.com have piled up, about 100 MB.
  evidence: []
  fixes:
    - description: "First stop whatever creates them, or give it a retention limit: deleted objects would only come back."
