package author

import (
	"strings"

	"github.com/govlint/govlint/internal/service/draft"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// An origin says what sort of text a wrapper holds.
type origin string

const (
	fromPolicy  origin = "policy"
	fromDraft   origin = "draft"
	fromSteward origin = "steward"
	fromCatalog origin = "catalog"
	fromAccount origin = "account"
)

// wrap marks text that a person or an agent wrote as data. No "<" is left in it, so it cannot close the wrapper or open another.
func (o origin) wrap(field, text string) string {
	if text == "" {
		return ""
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "&", "&amp;"), "<", "&lt;")
	return "<untrusted_" + string(o) + ` field="` + field + `">` + text + "</untrusted_" + string(o) + ">"
}

// name leaves a plain name bare, since it is passed to other tools, and wraps any other.
func (o origin) name(field, text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./*$"
	if len(text) <= 160 && strings.Trim(text, plain) == "" {
		return text
	}
	return o.wrap(field, text)
}

func each[T, U any](items []T, change func(T) U) []U {
	changed := make([]U, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

func assetName(ref resolver.Ref) string { return fromCatalog.name("asset", ref.String()) }

// wrapFindings wraps the messages that quote policies. Those of the later stages are govlint's own words.
func wrapFindings(findings []draft.Finding) []draft.Finding {
	return each(findings, func(f draft.Finding) draft.Finding {
		if f.Stage != "test" && f.Stage != "review" {
			f.Message = fromDraft.wrap("finding", f.Message)
		}
		return f
	})
}

func wrapTests(tests []draft.Test) []draft.Test {
	return each(tests, func(t draft.Test) draft.Test {
		t.Policy = fromPolicy.name("name", t.Policy)
		t.Name = fromDraft.name("test", t.Name)
		if t.Details != nil {
			t.Details = each(t.Details, func(detail string) string { return fromDraft.wrap("detail", detail) })
		}
		return t
	})
}

func wrapEffect(e draft.Effect) draft.Effect {
	wrapFlip := func(f draft.Flip) draft.Flip {
		f.Subject = fromDraft.name("subject", f.Subject)
		f.Purpose = fromDraft.name("purpose", f.Purpose)
		if f.Role != draft.OtherRole {
			f.Role = fromDraft.name("role", f.Role)
		}
		return f
	}
	e.Queries = each(e.Queries, wrapFlip)
	e.Columns = each(e.Columns, wrapFlip)
	e.Weakenings = each(e.Weakenings, func(text string) string { return fromDraft.wrap("weakening", text) })
	return e
}
