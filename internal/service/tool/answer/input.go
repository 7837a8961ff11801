package answer

import (
	"errors"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/service/tool/schema"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// An AssetRef names a table or column in a call.
type AssetRef struct {
	Database string `json:"database" len:"1,255"`
	Schema   string `json:"schema" len:"1,255"`
	Table    string `json:"table" len:"1,255"`
	Column   string `json:"column,omitzero" len:"1,255" doc:"Leave out to ask about the whole table."`
}

// A Situation is what a caller says about a use, besides the data. The role is never part of it.
type Situation struct {
	Scenario    string       `json:"scenario_key,omitzero" len:"1,255" pattern:"^[a-z_]+\\.[a-z_]+$"`
	Purpose     string       `json:"purpose_key,omitzero" len:"1,255" pattern:"^[a-z0-9_]+\\.[a-z0-9_]+$"`
	Access      *AccessTime  `json:"data_access_context,omitzero" doc:"Ask about another instant than now. It anchors as-of access windows."`
	OnBehalfOf  *string      `json:"on_behalf_of,omitzero" doc:"The person you act for: one line of up to 320 characters. It is kept for audit, and an exception asked for one person serves no other."`
	Operation   string       `json:"operation,omitzero" len:"1,64" pattern:"^[A-Za-z0-9][A-Za-z0-9 _.-]*$" doc:"How the data leaves, such as export or share."`
	Destination *Destination `json:"destination,omitzero" doc:"Where the data goes. Give system, jurisdiction or both."`
	Consumer    string       `json:"consumer_jurisdiction,omitzero" len:"1,64" pattern:"^[A-Za-z0-9][A-Za-z0-9 _.-]*$" doc:"Where its reader is, such as EU."`
}

// An AccessTime is the instant that a call asks about.
type AccessTime struct {
	AsOf string `json:"as_of" format:"date-time"`
}

// A Destination is where data is sent.
type Destination struct {
	System       string `json:"system,omitzero" len:"1,64" pattern:"^[A-Za-z0-9][A-Za-z0-9 _.-]*$"`
	Jurisdiction string `json:"jurisdiction,omitzero" len:"1,64" pattern:"^[A-Za-z0-9][A-Za-z0-9 _.-]*$"`
}

// Refine lists the keys, so that a model need not guess them.
func (Situation) Refine(s *jsonschema.Schema) {
	describeScenario(s)
	s.Properties["purpose_key"].Description = "Why the data is used. It is never guessed from text. Exactly one of " +
		strings.Join(policy.Purposes(), ", ") + ", or a key that a policy names."
}

func describeScenario(s *jsonschema.Schema) {
	s.Properties["scenario_key"].Description = "The kind of question: " + strings.Join(policy.Scenarios(), ", ") + ", or one that discover_context lists."
}

// Validate applies the rules that the schema only describes.
func (s *Situation) Validate() error {
	if s.Destination != nil && *s.Destination == (Destination{}) {
		return errors.New("destination needs a system or a jurisdiction")
	}
	if s.OnBehalfOf != nil {
		who := strings.TrimSpace(*s.OnBehalfOf)
		breaks := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }
		s.OnBehalfOf = &who
		if who == "" || utf8.RuneCountInString(who) > 320 || strings.ContainsFunc(who, breaks) {
			return errors.New("on_behalf_of must be one line of 1 to 320 characters")
		}
	}
	return nil
}

func (s *Situation) context(use, role string, now time.Time) evaluator.Context {
	ctx := evaluator.Context{Role: role, Purpose: s.Purpose, Scenario: s.Scenario, Use: use, Operation: s.Operation, ConsumerJurisdiction: s.Consumer, Now: now}
	if s.Destination != nil {
		ctx.DestinationSystem = s.Destination.System
		ctx.DestinationJurisdiction = s.Destination.Jurisdiction
	}
	if s.Access != nil {
		ctx.AsOf, _ = schema.ParseTime(s.Access.AsOf) // its format was checked
	}
	return ctx
}

func (a AssetRef) ref() resolver.Ref { return resolver.Ref(a) }
