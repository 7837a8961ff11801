apiVersion: govlint/v1
kind: DataPolicy
metadata:
  name: contact-details
  version: 1.2.0
  description: Only the people who write to customers see their email addresses and phone numbers.
  businessContext:
    steward: privacy@example.com
spec:
  selector:
    taxonomyTypes: [pii.contact]
  accessControl:
    masking:
      type: hash
      exemptRoles: [support_agent, privacy_admin]
      satisfiedBy: [mask_email, sha256]
      allowIn: [join, count]
      rewrite: "encode(sha256(convert_to({}, 'UTF8')), 'hex')"
tests:
  - {name: analysts may count addresses, sql: SELECT count(DISTINCT email) FROM customers, role: analyst, expect: pass}
  - {name: analysts may not list them, sql: SELECT email FROM customers, role: analyst, expect: fail}
  - {name: support may, sql: SELECT email FROM customers, role: support_agent, expect: pass}
