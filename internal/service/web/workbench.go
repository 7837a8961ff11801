package web

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
	"github.com/govlint/govlint/internal/service/tool/answer"
	"github.com/govlint/govlint/internal/sql/redact"
	"github.com/govlint/govlint/internal/sql/resolver"
)

const (
	// maxSQL is the limit of validate_query_context, in characters.
	maxSQL = 100_000
	// maxFindings is the most that one page spells out.
	maxFindings = 100
)

type workbenchView struct {
	Scope scope
	SQL   string
	// Sent is set if SQL came from the form. Otherwise the browser fills in what was typed last.
	Sent                       bool
	Roles, Purposes, Scenarios []string
	Result                     *trial
}

// A trial is the answer about one text.
type trial struct {
	// Verdict is empty when an agent would get none: Instead then says what it would get.
	Verdict, Instead string
	Text             []piece
	Findings         []finding
	Omitted          int
	// Fixed is the text with every fix that needs no person's decision, if there is any.
	Fixed string
	// JSON is the tool's own answer, without the ids that only the ledger gives.
	JSON string
}

type finding struct {
	evaluator.Violation
	Number, Line int
	Fix          *report.Fix
}

func (v *visit) workbench() error {
	s, err := v.scope()
	if err != nil {
		return err
	}
	// A browser sends every line break as CRLF, and a file's mark survives pasting.
	sql := strings.TrimPrefix(strings.ReplaceAll(strings.ToValidUTF8(v.r.PostForm.Get("sql"), "\uFFFD"), "\r\n", "\n"), "\uFEFF")
	view := workbenchView{Scope: s, SQL: sql, Sent: v.r.Method == http.MethodPost}
	if err := v.offerChoices(&view); err != nil {
		return err
	}
	switch err := store.CheckRole(v.Field("role")); {
	case !view.Sent, sql == "" && v.Field("action") == "move":
	case err != nil:
		v.refuse(http.StatusUnprocessableEntity, prose.Sentence(err.Error()))
	case strings.TrimSpace(sql) == "":
		v.refuse(http.StatusUnprocessableEntity, "Paste some SQL first.")
	case utf8.RuneCountInString(sql) > maxSQL:
		v.refuse(http.StatusUnprocessableEntity, "The SQL is longer than 100,000 characters, the most that an agent may send. govlint check takes more.")
	default:
		view.Result, err = v.try(s, sql)
		// The fix is worked out again, since the text may have been edited after it was offered.
		if err == nil && v.Field("action") == "fix" && view.Result.Fixed != "" {
			view.SQL = view.Result.Fixed
			view.Result, err = v.try(s, view.SQL)
		}
		if errors.Is(err, evaluator.ErrInvalidContext) {
			v.refuse(http.StatusUnprocessableEntity, prose.Sentence(err.Error()))
		} else if err != nil {
			return err
		}
	}
	return show(v, "workbench", "Workbench", view)
}

// offerChoices lists the roles that policies and tokens name, and the purposes and scenarios that are known.
func (v *visit) offerChoices(view *workbenchView) error {
	tokens, err := v.store.Tokens(v.ctx, v.Steward.Workspace)
	var roles []string
	view.Purposes = policy.Purposes()
	view.Scenarios = policy.Scenarios()
	for _, p := range view.Scope.Served.Publication.Policies() {
		view.Purposes = append(view.Purposes, p.Purposes()...)
		for _, in := range p.Instructions() {
			view.Scenarios = append(view.Scenarios, in.Scenario)
			if in.Kind == policy.KindAllowedRole || in.Kind == policy.KindDeniedRole {
				roles = append(roles, in.Value)
			}
		}
		if mask := p.Masking(); mask != nil {
			roles = append(roles, mask.ExemptRoles...)
		}
	}
	for _, t := range tokens {
		roles = append(roles, t.Role)
	}
	for _, role := range slices.Sorted(slices.Values(roles)) {
		if role != "" && !resolver.ContainsName(view.Roles, role) {
			view.Roles = append(view.Roles, role)
		}
	}
	view.Purposes = slices.Compact(slices.Sorted(slices.Values(view.Purposes)))
	view.Scenarios = slices.Compact(slices.Sorted(slices.Values(view.Scenarios)))
	return err
}

func (v *visit) try(s scope, sql string) (*trial, error) {
	who := evaluator.Context{Role: v.Field("role"), Purpose: v.Field("purpose"), Scenario: v.Field("scenario"), Now: v.store.Now()}
	in := &answer.QueryInput{SQL: sql, Situation: answer.Situation{Scenario: who.Scenario, Purpose: who.Purpose}}
	preview, err := answer.PreviewQuery(s.Served, in, who.Role, who.Now)
	t := &trial{Verdict: preview.Verdict}
	var encoded jsontext.Value
	if code, refused := errors.AsType[tool.Code](err); refused {
		t.Instead = fmt.Sprintf("An agent would get the error %s, and be told not to run it.", string(code))
		encoded = code.Wrap(nil).JSON()
	} else {
		if err != nil {
			return nil, err
		}
		encoded, err = json.Marshal(preview.Answer())
		if err != nil {
			return nil, err
		}
		if t.Verdict == "" {
			t.Instead = preview.Message
		}
	}
	if err := encoded.Indent(jsontext.WithIndent("  ")); err != nil {
		return nil, err
	}
	t.JSON = string(encoded)
	at := report.NewLocator("", sql)
	violations := preview.Result.Violations()
	t.Omitted = max(0, len(violations)-maxFindings)
	for i, violation := range violations[:len(violations)-t.Omitted] {
		t.Findings = append(t.Findings, finding{Violation: violation, Number: i + 1, Line: at.Locate(violation.Span).Line})
	}
	t.Text = markUp(redact.SQL(sql), t.Findings, preview.Result.Result)
	if len(violations) == 0 {
		return t, nil
	}
	fixes, err := fix.SQL(s.Served.Engine(), sql, who, fix.Options{})
	if err != nil {
		return nil, err
	}
	t.addFixes(fixes, at)
	return t, nil
}

func (t *trial) addFixes(fixes *fix.Result, at *report.Locator) {
	if len(fixes.Edits) > 0 {
		t.Fixed = fixes.SQL
	}
	for _, f := range fixes.Fixes {
		i := slices.IndexFunc(t.Findings, func(have finding) bool {
			return have.Fix == nil && have.Span == f.Violation.Span && have.Ref == f.Violation.Ref && have.Message == f.Violation.Message
		})
		if i < 0 {
			continue
		}
		edits := make([]report.Edit, len(f.Edits))
		for j, e := range f.Edits {
			edits[j] = report.Edit{Location: at.Locate(e.Span), Text: e.Text}
		}
		t.Findings[i].Fix = &report.Fix{Summary: f.Summary, Caution: f.Caution, Preview: at.Preview(edits)}
	}
}
