apiVersion: govlint/v1
kind: DataPolicy
metadata:
  name: contact-details
spec:
  selector:
    taxonomyTypes: [pii.contact]
  accessControl:
    masking:
      type: hash
      exemptRoles: [loader]
      satisfiedBy: [md5]
      allowIn: [join, count]
---
apiVersion: govlint/v1
kind: DataPolicy
metadata:
  name: circulation
spec:
  selector:
    tables: [patrons, loans, reminder_list]
  classification:
    sensitivity: internal
    category: operations
