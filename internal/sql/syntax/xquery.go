package syntax

import (
	"regexp"
	"strings"
	"sync"
)

// xqueryColumn matches sql:column("t.c") under any prefix, with the name if it is plainly written.
var xqueryColumn = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\w:column\s*\((?:\s*["']([^"'&]+)["']\s*\))?`)
})

// xqueryColumns adds to a method's arguments the columns that its XQuery, the token at i, takes from the row.
func (p *parser) xqueryColumns(i int) {
	t := p.toks[i]
	if t.kind != tString {
		return
	}
	at := p.place(t.start, t.end)
	for _, found := range xqueryColumn().FindAllStringSubmatch(p.decode(p.quotation(t), nil), -1) {
		if found[1] == "" {
			p.exprs.push(&Dynamic{Span: at, What: "a column that XQuery names"})
			continue
		}
		ref := &ColumnRef{Span: at}
		for part := range strings.SplitSeq(found[1], ".") {
			id := syntheticName(at, strings.Trim(part, "[] "))[0]
			id.Key = strings.ToLower(id.Name)
			ref.Name = append(ref.Name, id)
		}
		p.exprs.push(ref)
	}
}
