package catalogfile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A link is a place that names another table or column.
type link struct {
	at   place
	path []string
	ref  resolver.Ref
}

func (r *reader) addLineage(at place, t *Table, table *resolver.Table) {
	for i, name := range t.Parents {
		if ref, ok := r.link(at, table, name, policy.TableRef, "parents", strconv.Itoa(i)); ok {
			table.Parents = append(table.Parents, ref)
		}
	}
	table.Rest = r.origins(at, table, t.Origins, "origins")
	table.Derived = len(table.Rest) > 0
	for i := range t.Columns {
		column := &table.Columns[i]
		if origins := t.Columns[i].Origins; len(origins) > 0 {
			column.Origins = r.origins(at, table, origins, "columns", strconv.Itoa(i), "origins")
			table.Derived = true
		} else {
			column.Declared = len(table.Rest) > 0
		}
	}
}

func (r *reader) origins(at place, owner *resolver.Table, written []Origin, path ...string) []resolver.Origin {
	var all []resolver.Origin
	for i, o := range written {
		ref, _ := r.link(at, owner, o.Column, originRef, slices.Concat(path, []string{strconv.Itoa(i), "column"})...)
		origin := resolver.Origin{Ref: ref, Except: o.Except, ByName: o.ByName, Transform: resolver.Transform{
			Function: strings.ToLower(o.Function), Local: o.Local, Concatenated: o.Concatenated,
			Routines: routineNames(o.Routines),
			Field:    resolver.FieldPath(strings.ToLower(o.Field)), Into: resolver.FieldPath(strings.ToLower(o.Into)), Reshaped: o.Reshaped,
			OnField: routineNames(o.OnField), Repacked: o.Repacked, KeepsFields: o.KeepsFields,
			Derived: o.Derived || o.Function != "" || o.Concatenated || o.Aggregated, Aggregated: o.Aggregated,
			Summarized: o.Summarized, Compared: o.Compared, Spelled: o.Spelled,
		}}
		for o.Use != "" && origin.Use.String() != o.Use {
			origin.Use++
		}
		all = append(all, origin)
	}
	return all
}

func routineNames(names []string) resolver.RoutineNames {
	return resolver.RoutineNames(strings.ToLower(strings.Join(names, " ")))
}

func originRef(name string) (resolver.Ref, bool) {
	table, star := strings.CutSuffix(name, "."+resolver.AnyColumn)
	if !star {
		return policy.ColumnRef(name)
	}
	ref, ok := policy.TableRef(table)
	ref.Column = resolver.AnyColumn
	return ref, ok
}

// link reads a name, and completes it with its owner's database and schema.
func (r *reader) link(at place, owner *resolver.Table, name string, parse func(string) (resolver.Ref, bool), path ...string) (resolver.Ref, bool) {
	ref, ok := parse(name)
	if !ok {
		r.errs.Addf(at.position(path...), "%q is not a name; write table.column for an origin and table for a parent, with schema and database in front if they differ", name)
	}
	ref.Database = cmp.Or(ref.Database, owner.Database)
	ref.Schema = cmp.Or(ref.Schema, owner.Schema)
	r.links = append(r.links, link{at, path, ref})
	return ref, ok
}

// maxStrays bounds the searches for a near name, each of which reads the whole catalog.
const maxStrays = 20

// StrayLinks finds the origins and parents that look misspelt. A table that is nothing like any other
// may just not be imported. The faults are those that are one slip away from a marked table or column.
func (c *Contents) StrayLinks(catalog *resolver.Catalog) (warnings, faults []*source.Error) {
	searched := map[resolver.Ref]bool{}
	for _, l := range c.links {
		name := resolver.Ref{Database: l.ref.Database, Schema: l.ref.Schema, Table: l.ref.Table}
		table := catalog.Table(name)
		var hint string
		var loses bool
		switch {
		case len(warnings)+len(faults) == maxStrays:
			return warnings, faults
		case table == nil && !searched[name] && len(searched) < maxStrays:
			searched[name] = true
			hint = binding.TableHint(catalog, name.Table)
			if hint == "" {
				continue
			}
			name.Table = prose.Slip(name.Table, binding.TableNames(catalog))
			loses = catalog.Table(name) != nil && hasMarks(catalog.Table(name))
		case table != nil && l.ref.Column != "" && l.ref.Column != resolver.AnyColumn && !table.Open() && table.Column(l.ref.Column) == nil:
			hint = binding.ColumnHint(table, l.ref.Column)
			loses = prose.Slip(l.ref.Column, markedColumns(table)) != ""
		default:
			continue
		}
		stray := source.Errorf(l.at.position(l.path...), "%s is not in the catalog, so no rule follows from it%s", l.ref, hint)
		if loses {
			faults = append(faults, stray)
		} else {
			warnings = append(warnings, stray)
		}
	}
	return warnings, faults
}

// relative writes a name without the leading parts that it shares with its owner.
func relative(ref resolver.Ref, owner *resolver.Table) string {
	parts := []string{ref.Database, ref.Schema, ref.Table, ref.Column}
	if ref.Database == "" || ref.Schema == "" || strings.EqualFold(ref.Database, owner.Database) {
		parts = parts[1:]
		if strings.EqualFold(ref.Schema, owner.Schema) {
			parts = parts[1:]
		}
	}
	return policy.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" })...)
}

// writtenOrigins is the reverse of reader.origins.
func writtenOrigins(origins []resolver.Origin, owner *resolver.Table) []Origin {
	var all []Origin
	for _, o := range origins {
		written := Origin{
			Column: relative(o.Ref, owner), Function: o.Function, Local: o.Local, Concatenated: o.Concatenated, Aggregated: o.Aggregated,
			Derived: o.Derived && o.Function == "" && !o.Concatenated && !o.Aggregated, ByName: o.ByName,
			Summarized: o.Summarized, Compared: o.Compared, Spelled: o.Spelled,
			Routines: slices.Collect(o.Routines.All()), Field: string(o.Field), Reshaped: o.Reshaped,
			OnField: slices.Collect(o.OnField.All()),
		}
		if !o.Spread { // which the file cannot say, so any column may hold any part
			written.Into = string(o.Into)
			written.Repacked = o.Repacked
			written.KeepsFields = o.KeepsFields
		}
		if o.Use != resolver.UseOutput {
			written.Use = o.Use.String()
		}
		if len(o.Except) > 0 {
			written.Except = o.Except
		}
		all = append(all, written)
	}
	return all
}
