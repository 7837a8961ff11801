dialect: postgres
catalog: [catalog.yaml, schema.sql]
default_schema: public
contexts:
  - {paths: [etl], role: loader}
  - {paths: [jobs], role: marketing}
