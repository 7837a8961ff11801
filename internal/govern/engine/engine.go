// Package engine is the one way to judge SQL. It takes a text through the parser, the
// cross-check, the resolver and the evaluator. It is pure, and safe for concurrent use.
package engine

import (
	"cmp"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// Settings say how a project's SQL is read.
type Settings struct {
	Dialect parser.Dialect
	// Database and Schema complete the table names that lack them.
	Database, Schema string
	// SkipCrossCheck leaves out the second parse, by PostgreSQL's or MySQL's own grammar.
	SkipCrossCheck bool
}

// An Engine reads and judges the SQL of one project. It never changes: the methods
// that adjust it return a copy, which is cheap.
type Engine struct {
	settings    Settings
	catalog     *resolver.Catalog
	publication *evaluator.Publication
	connection  *resolver.Connection
	readOnly    bool
	running     bool
}

// New returns an engine that judges SQL by a publication.
func New(publication *evaluator.Publication, settings Settings) Engine {
	return Engine{settings: settings, catalog: publication.Catalog(), publication: publication}
}

// WithoutPolicies returns an engine that says what SQL does. It refuses to judge.
func WithoutPolicies(catalog *resolver.Catalog, settings Settings) Engine {
	return Engine{settings: settings, catalog: catalog}
}

// Settings returns how the engine reads SQL.
func (e Engine) Settings() Settings { return e.settings }

// Catalog returns the tables that names are resolved to.
func (e Engine) Catalog() *resolver.Catalog { return e.catalog }

// Publication returns the policies that the engine judges by, or nil.
func (e Engine) Publication() *evaluator.Publication { return e.publication }

// WithDialect returns an engine for SQL in another dialect.
func (e Engine) WithDialect(dialect parser.Dialect) Engine {
	e.settings.Dialect = dialect
	return e
}

// WithDefaults returns an engine with another default database and schema. An empty one stays as it was.
func (e Engine) WithDefaults(database, schema string) Engine {
	e.settings.Database = cmp.Or(database, e.settings.Database)
	e.settings.Schema = cmp.Or(schema, e.settings.Schema)
	return e
}

// On returns an engine whose next text goes on from a connection's earlier ones, and changes the connection.
// Unlike any other, it is not safe for concurrent use.
func (e Engine) On(connection *resolver.Connection) Engine {
	e.connection = connection
	return e
}

// WithoutCrossCheck returns an engine that parses each statement only once.
func (e Engine) WithoutCrossCheck() Engine {
	e.settings.SkipCrossCheck = true
	return e
}

// ForCaller returns an engine in which a row filter's {caller.NAME} stands for one of the given attributes.
func (e Engine) ForCaller(attributes map[string]string) Engine {
	if e.publication != nil {
		e.publication = e.publication.ForCaller(attributes)
	}
	return e
}

// ForSharedLogin returns an engine that leaves no mask or row filter to the warehouse, which cannot tell callers apart.
func (e Engine) ForSharedLogin() Engine {
	if e.publication != nil {
		e.publication = e.publication.ForSharedLogin()
	}
	return e
}

// ForRunning returns an engine for SQL that govlint runs itself. An expression that nothing uses
// then counts too, since whether it fails can tell of a hidden value.
func (e Engine) ForRunning() Engine {
	e.running = true
	return e
}

// ForAgent returns an engine for an agent's SQL, in which all that is not a read must be allowed by a policy.
func (e Engine) ForAgent() Engine {
	e.readOnly = true
	return e
}
