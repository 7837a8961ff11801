# File names choose what is reported, never what is loaded, so one process at a time is enough.
# verbose shows the warnings of a commit that passes.
- id: govlint
  name: govlint
  description: Check SQL, in files, models, Python and notebooks, against data policies. Builds govlint from source.
  entry: govlint check
  language: golang
  files: &inputs '(?i)\.((p|pg|plpg|my|t|bq|spark|snow)?sql|ddl|dml|hql|prc|sproc|vw|viw|udf|fnc|trg)(\.(j2|jinja2?|tmpl|tpl|template))?$|\.(sqlx|py|ipynb|ya?ml|csv|baseline|dbtignore)$|(^|/)((definitions|includes)/.*\.js|dataform\.json)$'
  require_serial: true
  verbose: true

- id: govlint-system
  name: govlint
  description: The same check, with the govlint that is on PATH.
  entry: govlint check
  language: system
  files: *inputs
  require_serial: true
  verbose: true

- id: govlint-project
  name: govlint (whole project)
  description: Check the whole project when any YAML file changes. Builds govlint from source.
  entry: govlint check
  language: golang
  files: '(?i)\.(ya?ml|baseline)$'
  pass_filenames: false
  verbose: true
