load:
  id: kms-down/vault
  code: kms-down
  severity: critical
  subject: vault
  namespace: null
  confidence: measured
  measure:
    value: 12
    unit: failures
    threshold: null
  summary: The KMS plugin "vault" fails, and 12 objects could not be encrypted or decrypted.
  evidence:
    - 4 of 4 calls to the plugin failed.
  fixes:
    - description: "Do not restart the API servers: they hold the only keys that still work without the plugin."
    - description: Ask the API server what it makes of the plugin
      command: kubectl --context prod get --raw /readyz/kms-providers
      risk: none
    - description: Read the plugin's log on the control plane nodes. Check that its key is enabled, and that its credentials and its route to the key service work. On a managed cluster, check the key and its policy in the cloud's console.
files:
  id: kms-down/vault
  code: kms-down
  severity: critical
  subject: vault
  namespace: null
  confidence: measured
  measure:
    value: 12
    unit: failures
    threshold: null
  summary: The KMS plugin "vault" fails, and 12 objects could not be encrypted or decrypted between 09:59:50 and 10:00:00 UTC.
  evidence:
    - 4 of 4 calls to the plugin failed.
  fixes:
    - description: "Do not restart the API servers: they hold the only keys that still work without the plugin."
    - description: Ask the API server what it makes of the plugin
      command: kubectl get --raw /readyz/kms-providers
      risk: none
    - description: Read the plugin's log on the control plane nodes. Check that its key is enabled, and that its credentials and its route to the key service work. On a managed cluster, check the key and its policy in the cloud's console.
prometheus:
  id: kms-down/vault
  code: kms-down
  severity: critical
  subject: vault
  namespace: null
  confidence: measured
  measure:
    value: 12
    unit: failures
    threshold: null
  summary: The KMS plugin "vault" fails, and 12 objects could not be encrypted or decrypted between 09:59:50 and 10:00:00 UTC.
  evidence:
    - 4 of 4 calls to the plugin failed.
  fixes:
    - description: "Do not restart the API servers: they hold the only keys that still work without the plugin."
    - description: Ask the API server what it makes of the plugin
      command: kubectl get --raw /readyz/kms-providers
      risk: none
    - description: Read the plugin's log on the control plane nodes. Check that its key is enabled, and that its credentials and its route to the key service work. On a managed cluster, check the key and its policy in the cloud's console.
