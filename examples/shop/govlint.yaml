dialect: postgres
catalog: [catalog.yaml, schema.sql]
default_database: shop
default_schema: public

rules:
  ungoverned-table: note

suppressible: [opaque-sql]

contexts:
  - paths: [reports, rejected]
    role: analyst
    purpose: analytics.reporting
  - paths: [finance]
    role: finance
    purpose: analytics.reporting
  - paths: [support]
    role: support_agent
    purpose: operations.support
  - paths: [marketing]
    role: marketer
    purpose: marketing.advertising
  - paths: [rejected/train_reply_model.sql]
    purpose: ai.training

audit:
  logins:
    - {names: ["bi_*"], role: analyst}
