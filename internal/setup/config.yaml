# Every key is optional. govlint policy validate checks this file, the catalog and the policies.
{{if .Dialect}}dialect: {{.Dialect}}{{else}}# dialect: postgres # set this if govlint takes your SQL for another engine's{{end}}
{{- if .Catalog}}
catalog: # DDL gives the columns and views, and YAML says what they hold
{{- range .Catalog}}
  - {{yaml .}}
{{- end}}
{{- end}}

rules:
  ungoverned-table: note

{{if .Exclusions -}}
# Some SQL in these folders cannot be checked. Uncomment those whose SQL never runs as it stands.
# exclude:
{{- range .Exclusions}}
#   - {{yaml .Folder}}
{{- end}}

{{end -}}
{{if .Models -}}
# Who reads which models. Any other is read by anyone, unless it is staging or other plumbing that models read.
{{- else -}}
# Who runs which SQL, and why. Without this, SQL is judged for a caller with no role.
{{- end}}
{{- if .OtherDialects}}
contexts:
{{- range $dialect, $paths := .OtherDialects}}
  - paths: {{yaml $paths}}
    dialect: {{$dialect}}
{{- end}}
{{- end}}
{{- if .Audiences}}
# These are proposals: uncomment those that are right. A role sees raw values only if a policy lists it in exemptRoles.
{{- if not .OtherDialects}}
# contexts:
{{- end}}
{{- range .Audiences}}
#   - {{if .Exposures}}exposures: {{yaml .Exposures}}{{else}}paths: {{yaml .Paths}}{{end}}
#     {{if .OfModels}}audience: {role: {{yaml .Role}}}{{else}}role: {{yaml .Role}}{{end}} # {{yaml .Why}}
{{- end}}
{{- else if .OtherDialects}}
{{- else if .Models}}
# contexts:
#   - paths: [models/marts]
#     audience: {role: analyst}
#   - tags: [restricted]
#     audience: {role: privacy_admin}
{{- else}}
# contexts:
#   - paths: [reports]
#     role: analyst
#     purpose: analytics.reporting
{{- end}}
