apiVersion: govlint/v1
kind: DataPolicy
metadata:
  name: support-tickets
  version: 1.1.0
  description: No model is trained on tickets.
  businessContext:
    steward: support@example.com
spec:
  selector:
    tables: [support_tickets]
  aiGovernance:
    allowTraining: false
    allowInference: true
---
apiVersion: govlint/v1
kind: DataPolicy
metadata:
  name: team-tickets
  description: Support agents see their own team's tickets.
  businessContext:
    steward: support@example.com
spec:
  enforcementMode: monitor # on trial, so SQL that breaks it only warns
  selector:
    tables: [support_tickets]
  rowFilter:
    rules:
      - roles: [support_agent]
        expression: team = current_setting('shop.team')
