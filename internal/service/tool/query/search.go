package query

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/service/tool"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// search returns the tables that match any of some words, the best first. With no words it returns all, by name.
func search(tables []*resolver.Table, text string) []*resolver.Table {
	words := searchWords(text)
	scores := map[*resolver.Table]int{}
	var found []*resolver.Table
	for _, table := range tables {
		for _, word := range words {
			scores[table] += score(table, word)
		}
		if scores[table] > 0 || len(words) == 0 {
			found = append(found, table)
		}
	}
	slices.SortFunc(found, func(a, b *resolver.Table) int {
		return cmp.Or(scores[b]-scores[a], binding.CompareRefs(a.Ref(""), b.Ref("")))
	})
	return found
}

// searchWords drops the words that are in any question, unless there are no others.
func searchWords(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	common := strings.Fields("a all an and are by each for from how in is many of on or per the to what which who with")
	telling := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(common, word) })
	if len(telling) == 0 {
		return words
	}
	return telling
}

// singular makes "orders" find order_id, and "countries" find country.
func singular(word string) string {
	if len(word) <= 3 {
		return word
	}
	return strings.TrimSuffix(strings.TrimSuffix(word, "ies"), "s")
}

func score(table *resolver.Table, word string) int {
	stem := singular(word)
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), stem) }
	switch {
	case singular(resolver.Fold(table.Name)) == stem:
		return 8
	case has(table.Name):
		return 4
	case has(table.Description), strings.EqualFold(table.Schema, word), slices.ContainsFunc(table.Tags, has):
		return 2
	case slices.ContainsFunc(table.Columns, func(c resolver.Column) bool { return has(c.Name) || has(c.Description) || has(c.Class) }):
		return 1
	}
	return 0
}

// cursorPrefix ties a cursor to its publication and its search.
func cursorPrefix(call *tool.Call, search string) string {
	return policy.UUID("tables", call.Published.ID, search).String()[:8] + ":"
}

func offsetOf(cursor, prefix string, count int) (int, error) {
	if cursor == "" {
		return 0, nil
	}
	digits, ok := strings.CutPrefix(cursor, prefix)
	offset, err := strconv.Atoi(digits)
	if !ok || err != nil || offset < 0 || offset > count {
		return 0, tool.CursorExpired
	}
	return offset, nil
}
