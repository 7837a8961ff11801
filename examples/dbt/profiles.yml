# For dbt itself. govlint never opens this file.
clinic:
  target: dev
  outputs:
    dev: {type: duckdb, path: ":memory:"}
