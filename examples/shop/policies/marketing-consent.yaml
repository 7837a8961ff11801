apiVersion: govlint/v1
kind: DataPolicy
metadata:
  name: marketing-consent
  version: 2.0.0
  description: Customers are advertised to only if they have opted in.
  businessContext:
    steward: privacy@example.com
spec:
  selector:
    columns: [customers.email, customers.phone]
  consentRequirements:
    rules:
      - purposeKey: marketing.advertising
        basisColumn: marketing_opt_in
        requirement: The customer has opted in.
