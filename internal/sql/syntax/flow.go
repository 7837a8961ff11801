package syntax

import "strconv"

// flow reads "->> statement". Later statements read the rows of first as $1, $2 and so on,
// so those rows go into a temporary table.
func (p *parser) flow(first Stmt) Stmt {
	at := p.at
	p.next()
	var result Name
	switch s := first.(type) {
	case *Query:
		result = syntheticName(at, "#result"+strconv.Itoa(int(at.Start)))
		first = &Create{Span: s.Span, Name: result, Temporary: true, Query: s}
	case *Harmless, *Insert, *Update, *Delete, *Merge, *Create: // a listing or a count of rows
		result = syntheticName(at, "#result"+strconv.Itoa(int(at.Start)))
		first = &Block{Span: s.Pos(), Body: []Stmt{s, &Create{Span: at, Name: result, Temporary: true, Open: true}}}
	}
	p.results = append(p.results, result)
	defer func() { p.results = p.results[:len(p.results)-1] }()
	rest := p.statement()
	p.wrap()
	p.wrap()
	return &Block{Span: p.from(first.Pos().Start), Body: []Stmt{first, rest}}
}

// earlierResult returns the table that holds the rows of the nth statement back, or nil.
func (p *parser) earlierResult(n int) Name {
	if n < 1 || n > len(p.results) {
		return nil
	}
	return p.results[len(p.results)-n]
}
