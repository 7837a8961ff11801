package compile

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

const (
	// auditSchema is the custom schema of the tables in which tests store their failing rows.
	auditSchema = "dbt_test__audit"
	// testArguments is the variable that holds a generic test's arguments.
	testArguments = "_dbt_generic_test_kwargs"
)

// stores reports whether a test with this config writes its failing rows to the warehouse.
func stores(config *jinja.Dict) bool {
	if as := config.Get("store_failures_as"); as != nil {
		return as != "ephemeral"
	}
	v := config.Get("store_failures")
	return v != nil && v != false
}

// mayStore is stores, allowing for a config() that the parse pass did not get to.
func (n *Node) mayStore() bool {
	unset := n.Config.Get("store_failures") == nil && n.Config.Get("store_failures_as") == nil
	unread := unset && n.HasCode() && n.Code.incomplete
	return stores(n.Config) || (unread && strings.Contains(n.At.File.Text, "store_failures"))
}

// dropDisabledTests leaves out the tests that dbt does not run, since a node that they always read is disabled.
func (c *Compiler) dropDisabledTests() {
	c.Nodes = slices.DeleteFunc(c.Nodes, func(n *Node) bool {
		if n.Kind != reader.Test {
			return false
		}
		if n.Generic == nil && strings.Contains(n.At.File.Text, "{%") {
			return false // the reference may be in a branch that is not taken
		}
		return slices.ContainsFunc(n.references, func(ref reference) bool {
			return c.find(n.Package, ref) == nil && slices.ContainsFunc(c.Disabled, ref.matches)
		})
	})
}

// bareCall matches the arguments that dbt takes for Jinja even without braces.
var bareCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(env_var|ref|var|source|doc)\s*\(.+\)\s*$`)
})

// argumentsOf renders a generic test's arguments.
func (r *run) argumentsOf(s *state, g *reader.Generic) value {
	braced := s.Map(g.Args, func(v value) value {
		if call, ok := v.(string); ok && bareCall().MatchString(call) {
			return "{{ " + call + " }}"
		}
		return v
	})
	rendered, _ := r.expand(s, braced, true).(*jinja.Dict)
	if g.Quoted {
		rendered.Set("column_name", r.quote(text(rendered.Get("column_name"))))
	}
	return rendered
}
