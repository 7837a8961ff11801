package frontend

import (
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A Framework is a front end whose files, together, build relations in the warehouse, as those of dbt do.
type Framework interface {
	Frontend
	// Owns reports whether a file is part of what it builds. Such a file is judged through the models that depend on it.
	Owns(name string) bool
	// Build returns what the project builds.
	Build() *Build
}

// A Build is what a framework makes of a project. It does not change, and is safe for concurrent use.
type Build struct {
	// Name is the framework's, as in "dbt".
	Name string
	// Models are in order of ID.
	Models    []*Model
	Exposures []*Exposure
	// Faults are those of files that belong to no one model. They always fail, since the marks in such a file are lost.
	Faults []*Fault
	// Disabled counts the models that the project has switched off.
	Disabled int
	// Settings says how the project was read.
	Settings string
	// OnlyUpstream is set when every project is there only for the lineage of other SQL.
	OnlyUpstream bool
	// SupposedHelp says how to rule out a run that changes a setting from its default.
	SupposedHelp string
	Graph
}

// A Graph answers questions that concern a whole Build.
type Graph interface {
	// ModelOf returns the model of a table. For a table that the project never names, it makes one.
	ModelOf(table *resolver.Table) *Model
	// Path tells the way that a value takes from a governed column, in the project's own terms.
	Path(origin *lineage.Upstream) []Step
	// Presumed reports whether a path is there only because a model on it could not be analysed.
	Presumed(origin *lineage.Upstream) bool
	// Gaps says what was not there to read, of what the models that pass a test would need.
	Gaps(wanted func(*Model) bool) Gaps
	// MayLack reports whether a model may be missing only because a part of the project could not be read.
	MayLack(id string) bool
	// Comments returns the spans of the comments in a file that the framework owns.
	Comments(file *source.File) []source.Span
}

// Gaps are sentences on what is missing from a project.
type Gaps struct {
	Always []string
	// OfGuesses matter only when sensitive columns are guessed from their names.
	OfGuesses []string
}

// A Model is a relation that a framework builds or declares. It is judged by
// what it shows its audience, and not by what it reads.
type Model struct {
	// ID names it in baselines, as in "model.shop.orders", and Name in messages.
	ID, Name string
	// Ref is empty for what only runs statements, and builds no relation.
	Ref resolver.Ref
	// At is where it is defined. With no file, there is nothing to judge.
	At source.Range
	// Project is the folder of the project that it belongs to, and Dialect that of its SQL.
	Project string
	Dialect parser.Dialect
	// Verbatim is set when At.File has the text that is on the disk, and not an artifact's copy.
	Verbatim bool
	// Counted is set on what users call a model, and not on a source, a seed, a test or the like.
	Counted bool
	// Query is set on SQL that people run for its result, and that builds nothing. It is judged by what it reads.
	Query bool
	// Derived is set when its columns come from other relations.
	Derived bool
	// Supposed says which change of a setting it needs. It is empty if every run builds it.
	Supposed string
	// Tags and Exposures are what a context selects it by.
	Tags, Exposures   []string
	Audience          Audience
	Parents, Children []*Model
	// Inputs are the files that define it, without those of its parents.
	Inputs []*source.File
	Faults []ModelFault
	// Unanalysed is set when an ordinary run has SQL of its that was not understood.
	Unanalysed bool
	// EngineRefusals are the places of SQL that govlint accepts and the database's own grammar does not.
	EngineRefusals []source.Range
	// UnreadCalls are its calls of functions whose bodies are not known, one for each function.
	UnreadCalls []UnreadCall
	Waivers     []Waiver
	// Help, if set, takes the place of the usual advice on a leak.
	Help string
	// Package is set if it comes from a package that the project installs.
	Package *Package
	// Setting is set if one line of the project's settings makes it, and many like it, a stored relation.
	Setting *Setting
	Code
}

// Code is what is known of a model's SQL. It is worked out on demand, since it is large and seldom wanted.
type Code interface {
	// Columns lists what the model shows. If the set is open, one of them is named resolver.AnyColumn.
	Columns() []Column
	// Column finds a column in any letter case.
	Column(name string) (Column, bool)
	// Uses returns the models on which its analysis depends: its parents, and those that its hooks or its template look at.
	Uses() []*Model
	// Queries returns its SQL and that of its hooks, once for each branch of their templates.
	Queries() []Query
	// Editable reports whether its SQL is understood, and comes from a file that its author edits.
	Editable() bool
	// Caution says what a change to its columns could break elsewhere in the project, or returns "".
	// Only if thorough is set are the project's other files read again for that.
	Caution(change fix.Change, catalog *resolver.Catalog, thorough bool) string
}

// A Query is a model's SQL on one way through its template.
type Query interface {
	// Select returns the SQL, and whether it gives the model's rows and does nothing else.
	Select() (string, bool)
	// Statements returns what the query does, with the tables of a catalog.
	Statements(catalog *resolver.Catalog) []resolver.Statement
	// Place finds a span of the SQL in the author's files.
	Place(span parser.Span) source.Range
	// Literal finds a span of the SQL in the file at path, if it is written there just so.
	Literal(span parser.Span, path string) (parser.Span, bool)
	// Escape means what it does in a Unit.
	Escape(sql string) (string, bool)
	// Supposed reports whether only a run that changes a setting from its default has the query.
	Supposed() bool
}

// A Column is a column of a model.
type Column struct {
	Name string
	// At is where its SQL gives it, and MarkAt where it is marked as sensitive. Either may be unknown.
	At, MarkAt source.Range
	// Sensitive is set when it is marked, and Masked when the warehouse masks it.
	Sensitive, Masked bool
	// Published is set when it is shown to people even if its model has no audience.
	Published bool
	// Supposed is set when only a run that changes a setting has it. When may say which.
	Supposed bool
	When     string
	// Empty is set on a stand-in for unlisted columns that holds no data.
	Empty bool
}

// A Step is a column on a value's path.
type Step struct {
	Model  *Model
	Column string
	// How says what happens to the value, as in "copied" or "lower()", and At where.
	How string
	At  source.Range
	// Computed is set when the model's SQL brings the value here. When is then the branch that it needs, or "".
	Computed bool
	When     string
}

// A ModelFault is a part of a model that could not be analysed. It fails if governed data can reach it.
type ModelFault struct {
	*Fault
	// InHook is set when the part is a hook.
	InHook bool
	// Supposed is set when only a run that changes a setting from its default has it.
	Supposed bool
	// Reads are the models whose data can reach it.
	Reads []*Model
}

// An UnreadCall is a call of a function whose body is not known.
type UnreadCall struct {
	resolver.Problem
	At source.Range
}

// A Package is a dependency of the project, in which nothing can be fixed.
type Package struct {
	Name, Dir string
	// At is where the project takes it in.
	At source.Range
	// Help says what to do about a leak in it.
	Help string
}

// A Setting is a line of the project's settings that is the cause of many findings.
type Setting struct {
	At source.Range
	// Effect says what it does, and is followed by a count of Noun, as in "store_failures keeps the failing rows of".
	Effect, Noun string
	// Help says what to do.
	Help string
}

// Ancestry returns m and every model upstream of it, nearest first.
func (m *Model) Ancestry() []*Model {
	return Reachable(m, func(m *Model) []*Model { return m.Parents })
}

// Offspring returns m and every model downstream of it, nearest first.
func (m *Model) Offspring() []*Model {
	return Reachable(m, func(m *Model) []*Model { return m.Children })
}

// Reachable returns start and all that next leads to from it, each once and nearest first.
func Reachable[T comparable](start T, next func(T) []T) []T {
	all, _ := ReachableFrom([]T{start}, next)
	return all
}

// ReachableFrom is Reachable for several starts. It also returns what it found as a set.
func ReachableFrom[T comparable](starts []T, next func(T) []T) (all []T, seen map[T]bool) {
	seen = map[T]bool{}
	add := func(items []T) {
		for _, item := range items {
			if !seen[item] {
				seen[item] = true
				all = append(all, item)
			}
		}
	}
	add(starts)
	for done := 0; done != len(all); done++ { // the list grows on the way
		add(next(all[done]))
	}
	return all, seen
}
