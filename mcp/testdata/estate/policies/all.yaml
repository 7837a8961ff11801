# Between them, these reach every state, condition and projection of the tools.
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: email-mask}
spec:
  selector: {taxonomyTypes: [pii.contact]}
  classification: {sensitivity: confidential, category: pii, subcategory: contact}
  accessControl:
    masking: {type: partial, exemptRoles: [support], config: {keep: 2}}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata:
  name: customer-use
  businessContext: {domain: sales, owner: growth, steward: privacy@example.com}
spec:
  selector: {tables: [customers]}
  compliance: {regulations: [GDPR]}
  aiGovernance: {allowTraining: false, allowInference: true, requiresAnonymization: true, restrictions: [No outside vendors.]}
  consentRequirements:
    rules: [{purposeKey: marketing.advertising, basisColumn: opted_in}]
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: order-use}
spec:
  selector: {tables: [orders]}
  usage: {permittedUses: [analytics, care.delivery], prohibitedUses: [marketing]}
  retention: {period: 7y, trigger: placed_at, action: archive}
  transferGovernance:
    defaultEffect: deny
    rules: [{effect: conditional, operations: [export], requiresApproval: true, requiredRole: privacy}]
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: payroll-access}
spec:
  selector: {tables: [payroll]}
  accessControl: {allowedRoles: [hr]}
  rowFilter:
    rules: [{roles: [hr], expression: salary < 100000}]
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: tickets-for-training}
spec:
  selector: {tables: [tickets]}
  aiGovernance: {allowTraining: true}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: tickets-not-for-training}
spec:
  selector: {tables: [tickets]}
  aiGovernance: {allowTraining: false}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: recent-visits}
spec:
  selector: {tables: [visits]}
  accessWindows:
    actorRoles: [analyst]
    timeColumn: seen_at
    rules: [{purposeKey: analytics.reporting, type: rolling, lookbackDays: 30}]
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: old-archive}
spec:
  selector: {tables: [archive]}
  validity: {effectiveFrom: "2019-01-01T00:00:00Z", effectiveUntil: "2020-01-01T00:00:00Z"}
  accessControl: {allowedRoles: [analyst]}
---
apiVersion: metatate.io/v1
kind: DataPolicy
metadata: {name: survey-answers}
spec:
  selector: {columns: [shop.public.surveys.answers]}
  accessControl:
    masking: {type: full}
