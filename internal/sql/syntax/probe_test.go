package syntax

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A probe is one line of testdata/probes/DIALECT.txt, with the indented lines after it.
// It states its own answer:
//
//	c1, c2..., ‹name›   must be read as columns, at that place
//	t1, t2...           must be in the tree
//	any other column    must have a part such as x or a1, so that no keyword passes for one
//	==> opaque          some part hides what it reads; without this, none may
//	==> TEXT            a statement is refused with this text; without this, none may be
type probe struct {
	id, sql, want   string
	columns, tables []int32
}

var (
	marked    = regexp.MustCompile(`‹[^›]*›`)
	numbered  = regexp.MustCompile(`(?i)\b[ct]\d+\b`)
	shortName = regexp.MustCompile(`^[a-z]\d*$`)
)

func loadProbes(t testing.TB, d *Dialect) (probes []probe) {
	t.Helper()
	for _, file := range []string{"common.txt", d.Name + ".txt"} {
		data, err := os.ReadFile(filepath.Join("testdata", "probes", file))
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n") {
			if rest, ok := strings.CutPrefix(line, "\t"); ok {
				probes[len(probes)-1].sql += "\n" + rest
			} else if line != "" && !strings.HasPrefix(line, "## ") {
				probes = append(probes, probe{id: fmt.Sprintf("%s:%d", file, i+1), sql: line})
			}
		}
	}
	for i := range probes {
		probes[i].readMarks()
	}
	return probes
}

func (p *probe) readMarks() {
	p.sql, p.want, _ = strings.Cut(p.sql, " ==> ")
	for at := marked.FindStringIndex(p.sql); at != nil; at = marked.FindStringIndex(p.sql) {
		p.columns = append(p.columns, int32(at[0]))
		p.sql = p.sql[:at[0]] + p.sql[at[0]+len("‹"):at[1]-len("›")] + p.sql[at[1]:]
	}
	for _, at := range numbered.FindAllStringIndex(p.sql, -1) {
		if p.sql[at[0]]|0x20 == 'c' {
			p.columns = append(p.columns, int32(at[0]))
		} else {
			p.tables = append(p.tables, int32(at[0]))
		}
	}
}

func covers(list []Ident, at int32) bool {
	return slices.ContainsFunc(list, func(id Ident) bool { return id.Start <= at && at < id.End })
}

// identsIn finds every name in a tree, without Walk.
func identsIn(v reflect.Value, list []Ident) []Ident {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return identsIn(v.Elem(), list)
	case reflect.Slice:
		for i := range v.Len() {
			list = identsIn(v.Index(i), list)
		}
	case reflect.Struct:
		if id, ok := reflect.TypeAssert[Ident](v); ok {
			return append(list, id)
		}
		for i := range v.NumField() {
			list = identsIn(v.Field(i), list)
		}
	}
	return list
}

// findings is what a probe is checked against.
type findings struct {
	read, all []Ident
	refs      []Name
	answers   []string
}

func (f *findings) visit(n Node) bool {
	switch n := n.(type) {
	case *ColumnRef:
		f.read, f.refs = append(f.read, n.Name...), append(f.refs, n.Name)
	case *Call:
		f.read = append(f.read, n.Name[:len(n.Name)-1]...)
	case *Star:
		f.read = slices.Concat(f.read, n.Table, n.Only)
	case *TableName:
		f.read = append(f.read, n.Name[1:]...)
	case *Joined:
		for _, join := range n.Joins {
			f.read = append(f.read, join.Using...)
		}
	case *Opaque, *Dynamic:
		f.answers = append(f.answers, "opaque")
	}
	return true
}

func (p *probe) faults(d *Dialect) (faults []string) {
	var f findings
	near := func(at int32) string { return p.sql[max(at-40, 0):at] + "‸" + p.sql[at:min(int(at)+25, len(p.sql))] }
	for _, u := range Parse(d, p.sql) {
		if err := u.Err(); err != nil {
			f.answers = append(f.answers, err.Message+": "+near(err.Start))
			continue
		}
		Walk(u.Stmt(), f.visit)
		f.all = identsIn(reflect.ValueOf(u.Stmt()), f.all)
	}
	if p.want == "" && f.answers != nil || p.want != "" && (f.answers == nil || slices.ContainsFunc(f.answers, func(a string) bool { return !strings.Contains(a, p.want) })) {
		return []string{fmt.Sprintf("want %q, got %q in %.50q", p.want, f.answers, p.sql)}
	}
	for _, at := range p.columns {
		if !covers(f.read, at) {
			faults = append(faults, "column missed: "+near(at))
		}
	}
	for _, at := range p.tables {
		if !covers(f.all, at) {
			faults = append(faults, "table missed: "+near(at))
		}
	}
	for _, name := range f.refs {
		if !slices.ContainsFunc(name, func(id Ident) bool { return shortName.MatchString(id.Key) }) &&
			!slices.ContainsFunc(p.columns, func(at int32) bool { return covers(name, at) }) {
			faults = append(faults, "not a column: "+near(name[0].Start))
		}
	}
	return faults
}

func TestProbes(t *testing.T) {
	for _, d := range Dialects {
		for _, p := range loadProbes(t, d) {
			for _, fault := range p.faults(d) {
				t.Errorf("%s %s: %s", d.Name, p.id, fault)
			}
		}
	}
}
