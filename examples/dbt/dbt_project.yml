name: clinic
version: "1.0.0"
profile: clinic

vars:
  visit_kinds: [checkup, vaccination, emergency]

models:
  clinic:
    staging:
      +materialized: view
    intermediate:
      +materialized: ephemeral
    marts:
      +materialized: table
      +schema: marts
    partners:
      +materialized: table
      +schema: partners
      +tags: [external]
