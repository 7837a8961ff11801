dialect: duckdb

rules:
  ungoverned-table: note

contexts:
  - paths: [models/marts]
    audience: {role: analyst}
  - paths: [models/marts/reminders.sql]
    audience: {role: front_desk}
  - tags: [external]
    audience: {role: partner}

dbt:
  marks:
    - {meta: data_class, value: clinical, class: health.diagnosis}
