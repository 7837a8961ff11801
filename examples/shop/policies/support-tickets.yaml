apiVersion: govlint/v1
kind: DataPolicy
metadata:
  name: support-tickets
  version: 1.1.0
  description: Agents see their own team's tickets, and no model is trained on any.
  businessContext:
    steward: support@example.com
spec:
  selector:
    tables: [support_tickets]
  rowFilter:
    rules:
      - roles: [support_agent]
        expression: team = current_setting('shop.team')
  aiGovernance:
    allowTraining: false
    allowInference: true
