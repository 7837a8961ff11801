// Package templates holds the policies that govlint ships: the starting points that
// govlint init writes, and the one that stands in for a project that has none.
package templates

import (
	"embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/parser"
)

// A Template is a policy to start from.
type Template struct {
	// Name is also the policy's metadata.name.
	Name, Summary string
	// Classes are the taxonomy types that it selects.
	Classes []string
}

// The templates that mask. No two of them select the same class.
const (
	PersonalData = "personal-data"
	PaymentCards = "payment-cards"
	HealthData   = "health-data"
)

// List returns every template.
func List() []Template {
	personal := []string{"pii", "health", "financial.credit_card", "financial.bank_account", "financial.salary"}
	return []Template{
		{PersonalData, "Personal data and secrets are hashed before they are shown.", []string{
			"pii", "secret", "sensitive", "financial.bank_account", "financial.salary", "technical.ip_address", "technical.device_id",
		}},
		{PaymentCards, "Card numbers are hashed, and kept from marketing, sharing and models.", []string{"financial.credit_card"}},
		{HealthData, "Health data is hashed for all but clinicians, and kept from marketing and training.", []string{"health"}},
		{"no-ai-training", "No model is trained on personal data, and one sees it only anonymized.", slices.Concat(personal, []string{"secret"})},
		{"cross-border-transfer", "Personal data needs approval to leave the listed jurisdictions.", personal},
		{"retention", "Personal data is kept for a set time, and then anonymized.", personal},
	}
}

// Names lists the templates' names.
func Names() []string {
	var names []string
	for _, t := range List() {
		names = append(names, t.Name)
	}
	return names
}

// Named finds a template.
func Named(name string) (Template, error) {
	i := slices.Index(Names(), strings.ToLower(name))
	if i < 0 {
		return Template{}, fmt.Errorf("no template is named %q%s", name, yamlfile.Suggest(name, Names()))
	}
	return List()[i], nil
}

//go:embed policies
var policies embed.FS

const header = `# A starting point, not legal advice: fit the classes, roles and purposes to your own duties.
apiVersion: govlint/v1
kind: DataPolicy
metadata:
  name: %s
  description: %s
  # businessContext: {steward: privacy@example.com} # findings say whom to ask
spec:
  selector:
    # Columns get these classes in the catalog, or from dbt marks.
    taxonomyTypes: [%s]
`

// Text returns the template as a policy file, whose mask uses a dialect's own functions.
func (t Template) Text(dialect parser.Dialect) string {
	rules, err := policies.ReadFile("policies/" + t.Name + ".yaml")
	if err != nil {
		panic(err) // only List makes templates
	}
	hash := hashes[dialect]
	return fmt.Sprintf(header, t.Name, t.Summary, strings.Join(t.Classes, ", ")) + strings.NewReplacer(
		"\r\n", "\n", "$functions", hash.functions, "$dialect", dialect.String(), "$rewrite", strconv.Quote(hash.rewrite),
	).Replace(string(rules))
}

// hashes gives each dialect's hash functions, and an expression that hashes a column of any plain type.
var hashes = [...]struct{ functions, rewrite string }{
	parser.Postgres:   {"sha256, sha512, md5, digest, hmac", "encode(sha256(convert_to({}::text, 'UTF8')), 'hex')"},
	parser.MySQL:      {"sha2, sha1, md5", "sha2({}, 256)"},
	parser.Snowflake:  {"sha2, sha2_hex, sha1, md5, md5_hex", "sha2({}::varchar, 256)"},
	parser.BigQuery:   {"sha256, sha512, sha1, md5, farm_fingerprint", "to_hex(sha256(cast({} AS string)))"},
	parser.Databricks: {"sha2, sha1, md5", "sha2(cast({} AS string), 256)"},
	parser.Redshift:   {"sha2, sha1, md5", "sha2({}::varchar(max), 256)"},
	parser.DuckDB:     {"sha256, sha1, md5", "sha256({}::varchar)"},
	parser.Trino:      {"sha256, sha512, md5, hmac_sha256", "to_hex(sha256(to_utf8(cast({} AS varchar))))"},
	parser.TSQL:       {"hashbytes", "hashbytes('SHA2_256', cast({} AS nvarchar(max)))"},
}
