apiVersion: govlint/v1
kind: DataPolicy
metadata:
  name: payments-access
  version: 1.0.0
  description: Payments are for the finance team.
  businessContext:
    steward: finance@example.com
spec:
  selector:
    tables: [payments]
  accessControl:
    allowedRoles: [finance]
---
apiVersion: govlint/v1
kind: DataPolicy
metadata:
  name: card-numbers
  version: 1.0.0
  description: Nobody reads a card number, not even finance.
  businessContext:
    steward: finance@example.com
spec:
  selector:
    columns: [payments.card_number]
  accessControl:
    masking:
      type: tokenize
      satisfiedBy: [vault.tokenize]
      rewrite: "vault.tokenize({})"
