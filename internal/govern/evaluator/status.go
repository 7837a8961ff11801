package evaluator

import (
	"fmt"
	"slices"
	"time"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/policy"
)

// A State says whether a call could be answered.
type State string

// The states.
const (
	Answered       State = "answered"
	ReviewRequired State = "review_required"
	NotEnough      State = "not_enough_published_state"
)

// The reason codes of the states other than Answered.
const (
	codeNoPublication = "no_current_publication"
	codeNoRows        = "no_published_instruction_state"
	codeUnresolved    = "unresolved_published_target"
	codeNoScenario    = "scenario_unresolved"
	codeLapsed        = "not_currently_effective"
	codeReview        = "decision_requires_review"
	codeConflict      = "conflicted_published_state"
	codeConsent       = "consent_context_required"
	codeWindow        = "access_window_context_required"
)

// A Status is the state of an answer, and why.
type Status struct {
	State State
	// Code is the reason code, such as "scenario_unresolved". It is empty when State is Answered.
	Code string
	// Message and Unresolved explain NotEnough.
	Message    string
	Unresolved []binding.Unresolved
	// NextActions tell the caller what to do, in at most 256 characters each.
	NextActions []string
}

func notEnough(code, message, next string) Status {
	return Status{State: NotEnough, Code: code, Message: prose.Clip(message, maxMessage), NextActions: []string{action(next)}}
}

// statusOf returns the status of an answer that cites rows, one of which decides.
func statusOf(cited []Citation, decider *Citation) Status {
	if i := slices.IndexFunc(cited, func(c Citation) bool { return c.Conflict != nil }); i >= 0 {
		return Status{State: ReviewRequired, Code: codeConflict, NextActions: []string{action(conflictHelp(cited[i].Row))}}
	}
	if decider.Decision != RequireReview {
		return Status{State: Answered}
	}
	status := Status{State: ReviewRequired, Code: codeReview, NextActions: []string{action(decider.help())}}
	switch decider.Kind {
	case policy.KindConsent:
		status.Code = codeConsent
	case policy.KindWindow:
		status.Code = codeWindow
	}
	return status
}

// nothingPublished returns the status of a question about an asset that none of its rows answers.
func (c *call) nothingPublished(a *asset) Status {
	subject := a.ref.String()
	if c.scenario != "" {
		subject += " in scenario " + c.scenario
	}
	relevant := slices.DeleteFunc(slices.Clone(a.rows), func(row *Row) bool { return c.scenario != "" && !c.asked(row.Instruction) })
	for _, at := range [...]time.Time{c.instant(), c.Now} {
		if len(relevant) > 0 && !slices.ContainsFunc(relevant, func(row *Row) bool { return row.Policy.InForce(at) }) {
			return notEnough(codeLapsed, fmt.Sprintf("No rule for %s is in force at %s.", subject, source.FormatTime(at)),
				"Do not take this as permission. Ask again when the policy is in force, or ask its steward to extend it.")
		}
	}
	status := notEnough(codeNoRows, fmt.Sprintf("No published rule answers for %s.", subject),
		"Do not take this as permission. Ask a steward to publish a policy for it, or inspect the asset's rules in other scenarios.")
	for _, u := range c.pub.index.Unresolved() {
		if u.Names(a.table.Table) {
			status.Code = codeUnresolved
			status.Unresolved = append(status.Unresolved, u)
			status.NextActions = []string{"Do not take this as permission. Ask a steward to correct the selector entries that match nothing."}
		}
	}
	return status
}
