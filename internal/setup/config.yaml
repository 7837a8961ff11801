# Every key is optional. govlint policy validate checks this file, the catalog and the policies.
{{if .Dialect}}dialect: {{.Dialect}}{{else}}# dialect: postgres # set this if your SQL is for another engine{{end}}
{{- if .Catalog}}
catalog: # DDL gives the columns and views, and YAML says what they hold
{{- range .Catalog}}
  - {{.}}
{{- end}}
{{- end}}

rules:
  ungoverned-table: note

{{if .DBT -}}
# Who reads which models. Any other is read by anyone, unless it is staging or other plumbing that models read.
# contexts:
#   - paths: [models/marts]
#     audience: {role: analyst}
#   - tags: [restricted]
#     audience: {role: privacy_admin}
{{- else -}}
# Who runs which SQL, and why. Without this, SQL is judged for a caller with no role.
# contexts:
#   - paths: [reports]
#     role: analyst
#     purpose: analytics.reporting
{{- end}}
