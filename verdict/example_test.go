package verdict_test

import (
	"fmt"
	"log"
	"time"

	"github.com/govlint/govlint/parser"
	"github.com/govlint/govlint/resolve"
	"github.com/govlint/govlint/verdict"
)

func Example() {
	policies, err := verdict.ParsePolicies("email.yaml", `
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: email-masking}
spec:
  selector: {columns: [shop.public.customers.email]}
  accessControl:
    masking: {type: hash, satisfiedBy: [sha256]}
`)
	if err != nil {
		log.Fatal(err)
	}
	publication, err := verdict.Compile(policies, verdict.Options{})
	if err != nil {
		log.Fatal(err)
	}
	parsed := parser.Parse(parser.Postgres, "SELECT id, email FROM customers")
	statements := resolve.Statements(parsed, resolve.Options{Catalog: publication.Catalog()})
	result, err := publication.Check(statements, verdict.Context{Role: "analyst", Now: time.Now()})
	if err != nil {
		log.Fatal(err)
	}
	for _, v := range result.Violations() {
		fmt.Println(v.Verdict, v.Rule+":", v.Message)
	}
	// Output: warn mask-required: column customers.email must be masked
}
