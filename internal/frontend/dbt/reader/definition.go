package reader

import (
	"path"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// A Tool is the program that builds a project's models. Those of Dataform and SQLMesh
// are described in dbt's terms, so that one graph and one set of audiences serve all three.
type Tool string

// The tools.
const (
	DBT      Tool = "dbt"
	Dataform Tool = "Dataform"
	SQLMesh  Tool = "SQLMesh"
)

// A Definition is a node of another tool than dbt, whose reader has settled its names and settings.
type Definition struct {
	// Database is empty if only the connection can tell it.
	Database, Schema, Identifier string
	// Materialized is dbt's word for how it is built, such as "view" or "ephemeral".
	Materialized   string
	Tags, Grantees []string
	Disabled       bool
	// Dialect names the dialect of its SQL, if that is not the project's.
	Dialect string
	// Query gives its rows, and Before and After are the statements around that. Each may be nil.
	Query, Before, After Template
	// Needs are the ids of the nodes that it is known to read.
	Needs []string
	// Text is searched for the names of tables if the query cannot be analysed.
	Text string
	// Added are the columns that the tool adds to those of the query.
	Added []string
	// Aside is set on a node that is no file of its own, such as one declaration of many.
	Aside bool
}

// A Template is SQL in a tool's template language. It must be safe for concurrent use.
type Template interface {
	// Render returns the SQL of each branch, the likeliest first.
	Render(columns ColumnLister) []Rendering
}

// A ColumnLister lists a relation's columns, with jinja.Others for those that are not known.
// It returns false if it cannot tell yet. The template is then rendered again later.
type ColumnLister func(database, schema, table string) ([]Column, bool)

// A Rendering is the SQL of one branch of a template.
type Rendering struct {
	SQL string
	// Map leads from SQL to the node's file.
	Map source.Map
	// When names the branch, unless there is only one.
	When string
	// Supposed is set when only a run that changes a variable has the branch, and says how.
	Supposed string
	// Needs are the ids of the nodes that it refers to, and Files the other files that went into it.
	Needs []string
	Files []*source.File
	// Omitted are the columns that it leaves out of a list which holds jinja.Others.
	Omitted []string
	Fault   *frontend.Fault
}

// Renderings is a Template that has been rendered already.
type Renderings []Rendering

// Render returns the renderings.
func (r Renderings) Render(ColumnLister) []Rendering { return r }

// NewProject returns a project of another tool than dbt, without nodes. Settings is its main settings file.
func NewProject(tool Tool, name string, settings *source.File) *Project {
	root := &Package{Name: name, Dir: path.Dir(settings.Path), File: settings, Macros: map[string]*Macro{}}
	p := &Project{Tool: tool, Packages: []*Package{root}}
	p.Own(settings.Path)
	return p
}

// Own notes that a file is the tool's, and so is not plain SQL.
func (p *Project) Own(name string) {
	if p.files == nil {
		p.files = map[string]bool{}
	}
	p.files[name] = true
}

// Define adds a node, and gives it an id that no other has.
func (p *Project) Define(kind Kind, at source.Range, d *Definition) *Node {
	root := p.Packages[0]
	n := &Node{Kind: kind, Name: d.Identifier, Package: root, At: at, Definition: d}
	n.Parent = Entry{Dict: jinja.NewDict("name", d.Schema)}
	n.ID = string(kind) + "." + root.Name + "."
	if d.Schema != "" {
		n.ID += d.Schema + "."
	}
	n.ID += d.Identifier
	if p.ids == nil {
		p.ids = map[string]int{}
	}
	p.ids[n.ID]++
	if count := p.ids[n.ID]; count > 1 {
		n.ID += "#" + jinja.Str(count)
	}
	p.Nodes = append(p.Nodes, n)
	return n
}

// A ColumnDoc is what a tool's config says about a column.
type ColumnDoc struct {
	Name, Description string
	Tags, PolicyTags  []string
}

// Document adds what is said about a column at a place.
func (n *Node) Document(doc ColumnDoc, at source.Range) {
	fields := jinja.NewDict("name", doc.Name, "description", doc.Description,
		"tags", jinja.Strings(doc.Tags), "policy_tags", jinja.Strings(doc.PolicyTags))
	jinja.Freeze(fields)
	n.Docs = append(n.Docs, Entry{Dict: fields, doc: &document{file: at.File, nameSpans: map[*jinja.Dict]source.Span{fields: at.Span}}})
}
