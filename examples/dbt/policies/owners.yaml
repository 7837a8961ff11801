apiVersion: govlint/v1
kind: DataPolicy
metadata:
  name: owner-details
  version: 1.0.0
  description: Only the front desk sees who a pet's owner is.
  businessContext:
    steward: privacy@example.com
spec:
  selector:
    taxonomyTypes: [pii]
  accessControl:
    masking:
      type: hash
      exemptRoles: [front_desk]
      satisfiedBy: [pseudonym] # a macro
      allowIn: [count, join]
