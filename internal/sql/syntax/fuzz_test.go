package syntax

import (
	"fmt"
	"testing"
)

// checkShape holds any text to what the resolver and the cross-check rely on.
func checkShape(d *Dialect, sql string) (fault error) {
	inside := func(s Span) bool { return 0 <= s.Start && s.Start <= s.End && int(s.End) <= len(sql) }
	var last int32
	for _, u := range Parse(d, sql) {
		if !inside(u.Span()) || !inside(u.Sent().Span) || u.Span().Start < last {
			return fmt.Errorf("a statement is at %v and is sent as %v, after %d", u.Span(), u.Sent(), last)
		}
		last = u.Span().Start
		if err := u.Err(); err != nil {
			if !inside(err.Span) || err.Message == "" {
				return fmt.Errorf("the error %q is at %v", err.Message, err.Span)
			}
			continue
		}
		if u.Stmt() == nil {
			return fmt.Errorf("the statement at %v has no tree and no error", u.Span())
		}
		Walk(u.Stmt(), func(n Node) bool {
			if !inside(n.Pos()) || isNameless(n) {
				fault = fmt.Errorf("bad node %T %+v", n, n)
			}
			return true
		})
	}
	for _, c := range Comments(d, sql) {
		if !inside(c) {
			return fmt.Errorf("a comment is at %v", c)
		}
	}
	return fault
}

func isNameless(n Node) bool {
	switch n := n.(type) {
	case *ColumnRef:
		return len(n.Name) == 0
	case *TableName:
		return len(n.Name) == 0
	case *Call:
		return len(n.Name) == 0
	}
	return false
}

func FuzzParse(f *testing.F) {
	for i, d := range Dialects {
		for _, p := range loadProbes(f, d) {
			f.Add(uint8(i), p.sql)
		}
	}
	f.Add(uint8(0), "\\echo \x00\nSELECT 1")
	f.Fuzz(func(t *testing.T, dialect uint8, sql string) {
		d := Dialects[int(dialect)%len(Dialects)]
		if err := checkShape(d, sql); err != nil {
			t.Fatalf("%s: %v", d.Name, err)
		}
	})
}

// A file that is being typed ends anywhere, and is often read in the wrong dialect.
func TestPartialProbes(t *testing.T) {
	for _, written := range Dialects {
		for _, p := range loadProbes(t, written) {
			for end := range len(p.sql) {
				if err := checkShape(written, p.sql[:end]); err != nil {
					t.Errorf("%s: %q: %v", written.Name, p.sql[:end], err)
				}
			}
			for _, d := range Dialects {
				if err := checkShape(d, p.sql); err != nil {
					t.Errorf("%s as %s: %v", p.id, d.Name, err)
				}
			}
		}
	}
}
