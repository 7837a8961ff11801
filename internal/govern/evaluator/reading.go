package evaluator

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// An objection is something that an agent's statement does besides reading, and that no policy allows.
type objection struct {
	statement int
	span      parser.Span
	// table is the one that is written, if that is the matter.
	table         *resolver.Table
	decision      Decision
	message, help string
}

func (o *objection) reason() string {
	return prose.Clip(prose.Sentence(o.message+"; "+o.help), maxReason)
}

func (o *objection) violation() Violation {
	v := Violation{Rule: rule.AccessDenied, Verdict: Fail, Statement: o.statement, Span: o.span, Message: o.message, Label: "not a read", Help: o.help}
	if o.decision == RequireReview {
		v.Rule = rule.ReviewRequired
		v.Label = "unknown function"
	}
	if o.table != nil {
		v.Ref = o.table.Ref("")
	}
	return v
}

const onlyReading = "an agent may only read, so leave this to a person"

// sideEffects objects to all that a statement does besides reading, but for writes that writeRoles allow.
func (g *gatherer) sideEffects(i int) {
	s := &g.statements[i]
	effects := slices.DeleteFunc(slices.Clone(s.SideEffects), func(e resolver.SideEffect) bool { return g.call.prescribes(e.Within) })
	var writes []resolver.SideEffect
	for _, e := range effects {
		if e.Kind == resolver.WritesRows {
			writes = append(writes, e)
		}
	}
	for _, e := range effects {
		o := objection{statement: i, span: e.Span, decision: Deny, message: e.Message, help: onlyReading}
		switch e.Kind {
		case resolver.WritesRows:
			continue
		case resolver.LocksRows: // a writer may lock what it may change
			if len(writes) > 0 && !slices.ContainsFunc(s.Tables, func(a resolver.Access) bool { return !g.mayWrite(a.Table) }) {
				continue
			}
			o.help = "leave the locking clause out"
		case resolver.UnknownFunction:
			if g.call.pub.namesFunction(e.Function, g.call.Context) || g.call.vouchesFor(e.Within) {
				continue
			}
			o.decision = RequireReview
			o.help = "leave it out, or ask a steward to import its definition or to list it under readOnlyFunctions in a policy"
		}
		g.object(o)
	}
	if len(writes) > 0 {
		g.writes(i, writes)
	}
}

func (g *gatherer) writes(i int, writes []resolver.SideEffect) {
	written := 0
	for _, access := range g.statements[i].Tables {
		if !access.Written || g.call.prescribes(access.Within) {
			continue
		}
		written++
		// Where writeRoles name other roles, their own rows deny.
		if deniedByRows := g.call.Role != "" && len(g.writers(access.Table)) > 0; !deniedByRows {
			g.object(objection{
				statement: i, span: access.Span, table: access.Table, decision: Deny,
				message: fmt.Sprintf("no policy lets this caller change the rows of table %s", access.Table.Name),
				help:    "an agent may only read, unless accessControl.writeRoles names its role",
			})
		}
	}
	if written < len(writes) {
		g.object(objection{
			statement: i, span: writes[0].Span, decision: Deny,
			message: "the statement writes to something other than a table of the catalog", help: "name the table itself as the target",
		})
	}
}

func (g *gatherer) object(o objection) {
	g.objections = append(g.objections, o)
	g.Verdict = Fail
}

// writers returns the roles that enforced policies let write to a table today.
func (g *gatherer) writers(table *resolver.Table) (roles []string) {
	for _, row := range g.index.Of(table).Own {
		if row.Kind == policy.KindWriteRole && enforced(row.Policy) && row.Policy.InForce(g.call.Now) {
			roles = append(roles, strings.ToLower(row.Value))
		}
	}
	return roles
}

func (g *gatherer) mayWrite(table *resolver.Table) bool {
	return slices.Contains(g.writers(table), strings.ToLower(g.call.Role))
}

// namesFunction reports whether a policy in force lists a function as read-only, or has queries call it.
func (p *Publication) namesFunction(name string, ctx Context) bool {
	return slices.ContainsFunc(p.functions()[name], func(pol *Policy) bool { return pol.InForce(ctx.Now) })
}

var functionCall = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\pL\pN_$.]+)\s*\(`) })

// indexFunctions files the policies by the functions that they name, in lower case.
func (p *Publication) indexFunctions() map[string][]*Policy {
	index := map[string][]*Policy{}
	for _, pol := range p.policies {
		names, sql := pol.Functions()
		for _, found := range functionCall().FindAllStringSubmatch(strings.Join(sql, "\n;"), -1) {
			names = append(names, found[1])
		}
		for _, name := range names {
			key := strings.ToLower(name)
			index[key] = append(index[key], pol)
		}
	}
	return index
}

// wholeStatement stands in a finding for the table, when what is wrong concerns none.
const wholeStatement = "(statement)"

// addObjections gives each objection to the finding of its table, or to one for the statements as a whole.
func (r *Result) addObjections(findings []Finding, status Status) ([]Finding, Status) {
	for i := range r.objections {
		o := &r.objections[i]
		ref := resolver.Ref{Table: wholeStatement}
		if o.table != nil {
			ref = o.table.Ref("")
		}
		at := slices.IndexFunc(findings, func(f Finding) bool { return f.Ref == ref })
		if at < 0 {
			at = len(findings)
			findings = append(findings, Finding{Ref: ref})
		}
		if f := &findings[at]; f.Decision == 0 || o.decision < f.Decision {
			f.Code = ""
			f.Decision = o.decision
			f.Reason = o.reason()
		}
		if o.decision == RequireReview && status.Code == "" {
			status = Status{State: ReviewRequired, Code: codeReview, NextActions: []string{action(o.help)}}
		}
	}
	return findings, status
}
