package ledger

import "github.com/go-json-experiment/json"

// A Result says what a decision came to for its caller, whichever tool gave it.
type Result string

// The results.
const (
	Allowed            Result = "allowed"
	AllowedByException Result = "allowed_by_exception"
	// Warned is the verdict warn: no enforced rule is broken, but the query did not pass.
	Warned  Result = "warned"
	Refused Result = "refused"
)

// Results lists every result, the most permissive first.
func Results() []Result { return []Result{Allowed, AllowedByException, Warned, Refused} }

// ResultOf returns the result of a verdict or a decision, which some exceptions may have helped to.
func ResultOf(outcome string, exceptions int) Result {
	allowed := outcome == "pass" || outcome == "allow"
	switch {
	case allowed && exceptions > 0:
		return AllowedByException
	case allowed:
		return Allowed
	case outcome == "warn":
		return Warned
	}
	return Refused
}

// inferResult works out the result of a decision that was recorded without one. Such a record
// names an exception only if it was verified, so the use is taken to have gone ahead.
func (r *Record) inferResult() (Result, error) {
	var detail struct {
		Exceptions []string `json:"exceptions"`
	}
	if len(r.Detail) > 0 {
		if err := json.Unmarshal(r.Detail, &detail); err != nil {
			return "", err
		}
	}
	if len(detail.Exceptions) > 0 {
		return AllowedByException, nil
	}
	return ResultOf(r.Outcome, 0), nil
}

// Tool returns the name of the tool that gave a decision.
func (r *Record) Tool() string {
	if r.Kind == KindAuthorization {
		return "authorize_use"
	}
	detail := struct {
		Tool string `json:"tool"`
	}{"validate_query_context"} // its records name none
	_ = json.Unmarshal(r.Detail, &detail) // so does one without a detail
	return detail.Tool
}

// A Person is someone whom an OpenID Connect provider has vouched for. Names and addresses change
// hands, so a person is known by the provider and its own id for them.
type Person struct {
	Issuer  string `json:"issuer"`
	Subject string `json:"subject"`
}

// A Read is a base column that a query reads, and what the policies made of that. A table that is
// read without any of its columns, as by count(*), has a Read with no Column.
type Read struct {
	Asset
	// Uses say what the query does with the value: output, count, filter, join, group or order.
	Uses []string `json:"uses,omitempty"`
	// Through has the columns of views and partitions that the query names in its place.
	Through []string `json:"through,omitempty"`
	// InPartition is set if the query reads only partitions of this table, which have Reads too.
	InPartition bool   `json:"in_partition,omitempty"`
	Verdict     string `json:"verdict"`
	// Decision and Policy are those of the strictest rule, if any rule bears on the read.
	Decision string `json:"decision,omitempty"`
	Policy   string `json:"policy,omitempty"`
	Reason   string `json:"reason"`
}
