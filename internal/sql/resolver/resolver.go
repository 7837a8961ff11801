package resolver

import (
	"cmp"
	"slices"
	"sync"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A resolver resolves one file. Its state is grouped by how long it lasts.
type resolver struct {
	tracer
	gatherer
	joiner
	arena arenas
	session
	pending
	block
	out *Statement
	// pooled is set when out has the reads of several simple statements.
	pooled bool
}

// session lasts for a file.
type session struct {
	alignStars     bool
	catalog        *Catalog
	naming         *syntax.Naming
	text           string
	wantSources    bool
	skipReads      bool
	skipConditions bool
	filtered       interface{ IsFiltered(*Table) bool }
	evaluated      bool
	wantMentions   bool
	wantEffects    bool
	dialect        *syntax.Dialect
	path, defaults searchPath
	// effects is set while a script is resolved for what it leaves in lasting tables.
	effects *Effects
	// connection, if set, takes what outlasts the statements.
	connection *Connection
	// complete finishes a table of a catalog that is still being defined.
	complete func(*Table)

	// The file's statements are in units or else in stream. callerChanged keeps what changesCaller found in them.
	units         []parser.Statement
	stream        *syntax.Stream
	lastUnit      syntax.Unit
	callerChanged *bool

	standIns  map[Ref]*Table
	scratches map[string][]*scratchTable
	// generation rises whenever a temporary table may have ceased to exist.
	generation int
	// failures counts the statements that were not understood.
	failures int
	// uncertain counts the branches, loops and routines around the statement at hand.
	uncertain int
	// addedColumns maps the names that the file gave to columns of stored tables.
	addedColumns map[baseColumn]string
	variables    *variables
	prepared     map[string]bool
	// functions are the names that the file gives to functions, and bodies those that it also defines.
	functions, bodies map[string]bool
	// definitions are the file's own routines, by name.
	definitions map[string][]*definition
	summaries   *summaries
	// frame is set while a routine's body, or SQL in a string, is resolved for its caller.
	frame *frame
	// followed holds the calls of the statement at hand of which all is known.
	followed map[syntax.Node]bool
	// calledCallerChanger is set once a routine that was followed has changed the caller.
	calledCallerChanger bool
	// constants keeps the texts that each dynamic statement may run.
	constants map[*syntax.Opaque][]string
	// triggers lists the triggers that run a function.
	triggers map[string][]*syntax.Routine
	// texts is the SQL that the statement at hand holds in strings.
	texts []textStatement
	// parameters are those of the routine at hand, where they hide columns of the same name.
	parameters []syntax.Ident
	// reordered holds the tables whose columns are no longer where the catalog has them.
	reordered map[*Table]bool
}

// pending lasts for one simple statement.
type pending struct {
	result []column
	// creating is the CREATE at hand, or nil.
	creating *syntax.Create
	into     []*syntax.Into
	// afterwards is the work that needs the finished graph.
	afterwards []func()
	cteDepth   int
	// records holds the fields of each row or struct that the statement makes.
	records map[value][]column
	// distinctCounts are the calls that count different values.
	distinctCounts []value
	// anyNameless is set once a select list has a computed column without an alias.
	anyNameless bool
	// assignsItems is set once a select item has gone to a variable, and so to no client.
	assignsItems bool
}

// block lasts for one query.
type block struct {
	ctes *withClause
	pipe *pipeInput
	each repetition
	// items is the select list at hand, and joinItems the same while FROM may use its aliases.
	items, joinItems []syntax.SelectItem
	// named collects the column names that are resolved, for PIVOT and its kin.
	named *[]string
	// impliedStars is set where a star only hands columns to the next pipe operator.
	impliedStars bool
	aggregated   bool
	aggregates   aggregates
	inserting    bool
}

// resolvers keeps the graph's buffers from one file to the next.
var resolvers = sync.Pool{New: func() any { return new(resolver) }}

func newResolver(opts Options) *resolver {
	r := resolvers.Get().(*resolver)
	r.session = session{
		catalog: opts.Catalog, defaults: searchPath{database: opts.Database},
		wantSources: opts.Sources, skipReads: opts.SkipReads, skipConditions: opts.SkipConditions, filtered: opts.Filtered,
		wantMentions: opts.Mentions, wantEffects: opts.SideEffects, alignStars: opts.AlignStars, evaluated: opts.Evaluated,
	}
	if opts.Schema != "" {
		r.defaults.schemas = []string{opts.Schema}
	}
	r.path = r.defaults
	if opts.Connection != nil {
		r.resume(opts.Connection)
	}
	return r
}

func (r *resolver) release() {
	if r.connection != nil {
		r.suspend()
	}
	r.session = session{}
	r.out = nil
	if cap(r.nodes) < 1<<16 { // one huge statement must not pin its memory
		resolvers.Put(r)
	}
}

func (r *resolver) startStatement() {
	r.reset()
	r.arena.reset()
	r.pending = pending{}
	r.block = block{}
}

// resolveUnit runs work, which resolves the unit's statement, and fills out.
func (r *resolver) resolveUnit(unit syntax.Unit, out *Statement, work func()) {
	err := unit.Err()
	if err == nil {
		r.resolveIn(unit.Dialect(), unit.Source(), unit.Span(), unit.Stmt(), out, work)
		return
	}
	r.enterText(unit.Dialect(), unit.Source(), unit.Span(), out)
	help := "Correct the statement, or check that the dialect is the right one."
	if err.Unsupported {
		help = "Write the statement in a simpler way: what govlint cannot read, it cannot pass."
	}
	r.problem(Unparsed, err.Span, err.Message, help)
}

func (r *resolver) enterText(dialect *syntax.Dialect, text string, whole syntax.Span, out *Statement) {
	r.out = out
	r.text = text
	r.dialect = dialect
	r.naming = &dialect.Naming
	r.steps = 0
	r.positional = r.naming.PositionalFields
	r.path.assumed = r.naming.DefaultSchema
	r.defaults.assumed = r.naming.DefaultSchema
	out.Span = parser.Span(whole)
	out.Dialect = parser.Dialect(slices.Index(syntax.Dialects, dialect))
}

// resolveIn runs work, which resolves the statement s of a text, and fills out.
func (r *resolver) resolveIn(dialect *syntax.Dialect, text string, whole syntax.Span, s syntax.Stmt, out *Statement, work func()) {
	r.enterText(dialect, text, whole, out)
	out.Kind = kindOf(s, text[whole.Start:whole.End])
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case limitError:
			r.problem(Unparsed, whole, "this statement is too large: "+string(cause), "Split it into smaller statements.")
		default:
			panic(cause)
		}
		if r.pooled {
			out.Reads = merged(out.Reads)
		}
		if !r.skipConditions {
			r.settleConditions()
			out.mixesRows = r.wantSources && (out.mixesRows || mixesRows(s))
		}
		slices.SortStableFunc(out.Tables, func(a, b Access) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	}()
	r.room = spareValues + 2*int(out.Span.End-out.Span.Start)
	r.pooled = false
	r.startStatement()
	work()
}

// maxProblems bounds the problems of one statement; after the first few, more do not help.
const maxProblems = 20

func (r *resolver) problem(kind ProblemKind, at syntax.Span, message, help string) {
	r.addProblem(Problem{Kind: kind, Span: parser.Span(at), Message: message, Help: help})
}

func (r *resolver) addProblem(p Problem) {
	// An opaque problem can be suppressed, so it must not crowd out another kind.
	room := len(r.out.Problems) < maxProblems || !slices.ContainsFunc(r.out.Problems, func(o Problem) bool { return o.Kind == p.Kind })
	if room && !slices.Contains(r.out.Problems, p) {
		r.out.Problems = append(r.out.Problems, p)
	}
}

func (r *resolver) unsupported(at syntax.Span, what string) {
	r.problem(Unparsed, at, "govlint cannot trace the columns of "+what, "Write it in another way.")
}

// opaque reports something that hides its reads. Its arguments may go anywhere.
func (r *resolver) opaque(sc *scope, at syntax.Span, what string, args []syntax.Expr) {
	r.problem(Opaque, at, what+" hides which columns are read", "Write the query out, so that it can be checked.")
	r.useUnknownArguments(sc, args)
}

// useUnknownArguments records that arguments, which need not be values, may go anywhere.
func (r *resolver) useUnknownArguments(sc *scope, args []syntax.Expr) {
	for _, arg := range args {
		// A name that is no column is a server, a table or a word: OPENQUERY(remote, ...).
		if ref, ok := arg.(*syntax.ColumnRef); ok {
			if m, _ := r.lookup(sc, ref.Name); !m.found {
				continue
			}
		}
		r.useAll(sc, UseOutput, arg)
	}
}
