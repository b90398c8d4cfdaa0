webhooks:
  id: webhook-risky/validating/quota/quota.example.com
  code: webhook-risky
  severity: warning
  subject: quota.example.com
  namespace: null
  confidence: measured
  measure: null
  summary: "quota.example.com is a risk: it may hold up a pod's creation for 30 s."
  evidence:
    - It is a validating webhook in configuration "quota", and fails open after 30 s.
    - fabric8 clients (Flink, Spark) give up after 10 s, before any error could name it.
  fixes:
    - description: Cut timeoutSeconds to 3; requests then skip this webhook whenever it takes longer
      command: kubectl --context=prod patch validatingwebhookconfiguration quota -p '{"webhooks":[{"name":"quota.example.com","timeoutSeconds":3}]}'
      risk: reversible
      undo: kubectl --context=prod patch validatingwebhookconfiguration quota -p '{"webhooks":[{"name":"quota.example.com","timeoutSeconds":30}]}'
