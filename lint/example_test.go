package lint_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/govlint/govlint/lint"
	"github.com/govlint/govlint/verdict"
)

func ExampleCheck() {
	report, err := lint.Check(context.Background(), lint.Options{
		Project: "../examples/shop",
		Paths:   []string{"-"},
		Stdin:   strings.NewReader("SELECT country, lower(email) FROM customers"),
		Context: verdict.Context{Role: "analyst"},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Verdict)
	for f := range report.Findings() {
		fmt.Printf("%d:%d %s: %s\n", f.Line, f.Column, f.Rule, f.Message)
	}
	// Output:
	// fail
	// 1:23 mask-required: column customers.email must be masked
}
