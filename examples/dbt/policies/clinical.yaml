apiVersion: govlint/v1
kind: DataPolicy
metadata:
  name: clinical-notes
  version: 1.0.0
  description: What a vet writes down stays in the practice.
  businessContext:
    steward: privacy@example.com
spec:
  selector:
    taxonomyTypes: [health]
  accessControl:
    allowedRoles: [analyst, front_desk]
