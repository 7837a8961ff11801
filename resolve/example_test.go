package resolve_test

import (
	"fmt"

	"github.com/govlint/govlint/parser"
	"github.com/govlint/govlint/resolve"
)

func ExampleStatements() {
	catalog := resolve.NewCatalog(&resolve.Table{
		Schema: "crm", Name: "people", Columns: []resolve.Column{{Name: "id"}, {Name: "email"}, {Name: "phone"}},
	})
	parsed := parser.Parse(parser.Snowflake, "WITH p AS (SELECT * FROM people) SELECT email FROM p WHERE id = 7")
	for _, read := range resolve.Statements(parsed, resolve.Options{Catalog: catalog})[0].Reads {
		fmt.Println(read.Ref(), read.Use)
	}
	// Output:
	// crm.people.phone unused
	// crm.people.email output
	// crm.people.id filter
}
