package compare

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/govern/policy"
)

func TestTransferRulesAreComparedByWhatTheyDecide(t *testing.T) {
	const (
		eu      = `{"effect":"allow","destinationJurisdictions":["EU","UK"]}`
		us      = `{"effect":"conditional","destinationJurisdictions":["US"],"requiresApproval":true}`
		noUK    = `{"effect":"deny","destinationJurisdictions":["UK"],"operations":["export"]}`
		widened = `{"effect":"allow","destinationJurisdictions":["eu","UK","BR","IN"]}`
	)
	version := func(rules string) *policy.Policy {
		p := new(policy.Policy)
		if err := json.Unmarshal([]byte(`{"transferGovernance":{"defaultEffect":"deny","rules":[`+rules+`]}}`), &p.Spec); err != nil {
			t.Fatal(err)
		}
		return p
	}
	for _, c := range []struct{ before, after, want string }{
		{widened + "," + us, eu, ""},
		{eu, noUK + "," + eu, ""},
		{eu + "," + us, us + "," + eu, ""},
		{eu, widened, "transfers to BR or IN are now allowed, and were denied"},
		{eu, eu + "," + us, "transfers to US are now allowed with approval, and were denied"},
		{noUK + "," + eu, eu + "," + noUK, "transfers by export to UK are now allowed, and were denied"},
		{us, strings.Replace(us, "true", "false", 1), "transfers to US are now allowed with a condition, and were allowed with approval"},
	} {
		var found changes
		found.transfers(version(c.before), version(c.after))
		got := ""
		for _, change := range found {
			_, message, _ := strings.Cut(change.Message, ": ")
			got += message
		}
		if got != c.want {
			t.Errorf("from %s to %s:\n got %q\nwant %q", c.before, c.after, got, c.want)
		}
	}
}
