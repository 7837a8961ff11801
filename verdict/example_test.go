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
	for _, v := range result.Violations {
		fmt.Println(v.Verdict, v.Rule, v.Policy+":", v.Message)
	}
	// Output: fail mask-required email-masking: column customers.email must be masked
}

func ExamplePublication_Authorize() {
	policies, err := verdict.ParsePolicies("ai.yaml", `
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: no-training}
spec:
  selector: {collections: [support]}
  aiGovernance: {allowTraining: false}
`)
	if err != nil {
		log.Fatal(err)
	}
	tickets := &resolve.Table{Database: "shop", Schema: "public", Name: "tickets"}
	publication, err := verdict.Compile(policies, verdict.Options{
		Catalog:     resolve.NewCatalog(tickets),
		Collections: map[string][]string{"support": {"tickets", "chats"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(policies[0].Name(), "has", len(publication.Warnings()), "warning")
	for _, use := range []string{"train a model", "export them"} {
		answer, err := publication.Authorize(tickets.Ref(""), verdict.Context{Use: use, Now: time.Now()})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %q\n", use, answer.Decision)
	}
	// Output:
	// no-training has 1 warning
	// train a model: "deny"
	// export them: ""
}
