apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: contact}
spec:
  selector: {columns: [members.email]}
  accessControl:
    masking:
      type: hash
      exemptRoles: [desk]
      satisfiedBy: [sha256, sha2]
      allowIn: [join, count]
      rewrite:
        postgres: "left(encode(sha256(convert_to({}, 'UTF8')), 'hex'), 6)"
        mysql: "left(sha2({}, 256), 6)"
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: phones}
spec:
  selector: {columns: [members.phone]}
  accessControl:
    masking: {type: full, exemptRoles: [desk]}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: payroll, businessContext: {steward: hr@example.com}}
spec:
  selector: {columns: [members.ssn], tables: [staff]}
  accessControl: {allowedRoles: [hr]}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: own-club}
spec:
  selector: {tables: [lockers]}
  rowFilter:
    rules:
      - {roles: [coach], expression: "club_id IN (SELECT club_id FROM staff WHERE login = {caller.login})"}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: injuries, businessContext: {steward: health@example.com}}
spec:
  selector: {tables: [injuries]}
  usage: {permittedUses: [operations.support]}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: consent}
spec:
  selector: {tables: [members]}
  consentRequirements:
    rules: [{purposeKey: marketing.advertising, basisColumn: opted_in}]
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: recent-visits}
spec:
  selector: {tables: [visits]}
  accessWindows:
    timeColumn: seen_at
    rules: [{purposeKey: operations.support, type: rolling, lookbackDays: 30}]
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: internal}
spec:
  selector: {tables: [members, plans, mailing, all_lockers]}
  classification: {sensitivity: internal, category: operations}
