package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/sql/detect"
	"github.com/govlint/govlint/parser"
)

// A project that names no dialect is read as PostgreSQL, unless more of its models can be understood in another.

// likeliestFirst settles which of several dialects that do equally well is taken.
var likeliestFirst = []parser.Dialect{
	parser.Postgres, parser.Snowflake, parser.BigQuery, parser.DuckDB, parser.Databricks, parser.Redshift, parser.Trino, parser.TSQL, parser.MySQL,
}

func (p plan) inDialect(d parser.Dialect) plan {
	p.dialect = d
	p.adapter = adapterOf(d)
	return p
}

// buildGuessing builds a project that names no dialect, and says how the dialect was chosen.
func (p plan) buildGuessing() (b *builder, from string) {
	guess, known := p.history.firstGuess()
	if !known {
		guess = p.guessDialect(sampleOf(p.project))
	}
	b = p.inDialect(guess).build()
	b = cmp.Or(b.withBetterDialect(), b)
	if b.dialect == parser.Postgres {
		return b, ""
	}
	return b, "guessed from the SQL"
}

// sampleOf returns some models from all over a project. Which they are does not depend on what any file holds.
func sampleOf(project *reader.Project) []*reader.Node {
	return spread(project.Nodes, 64, func(n *reader.Node) bool { return n.Kind == reader.Model && n.Definition == nil })
}

// guessDialect spares most projects a build as PostgreSQL, by finding a model that would fail in it. It renders no SQL.
func (p plan) guessDialect(sample []*reader.Node) parser.Dialect {
	for _, n := range sample {
		p.history.sample = append(p.history.sample, sampled(n))
	}
	guess, positions := weigh(p.history.sample)
	if len(positions) == 0 {
		return parser.Postgres
	}
	cured := *p.project
	cured.Nodes = nil
	for _, i := range positions {
		cured.Nodes = append(cured.Nodes, sample[i])
	}
	// A package may have a model for each warehouse, and enable only one.
	if !slices.ContainsFunc(compile.New(&cured, p.compileOptions()).Nodes, func(n *compile.Node) bool { return n.Supposed == nil }) {
		return parser.Postgres
	}
	return guess
}

// A SampledModel is what the guess of a dialect sees of a model. It has SQL only if it is plain.
type SampledModel struct {
	Path, SQL string
	Plain     bool
}

func sampled(n *reader.Node) SampledModel {
	if !isPlainModel(n) {
		return SampledModel{Path: n.At.File.Path}
	}
	return SampledModel{Path: n.At.File.Path, SQL: withoutCalls(n.At.File.Text), Plain: true}
}

// weigh returns the dialect that suits a sample best, and the positions of the models that it parses and PostgreSQL does not.
func weigh(sample []SampledModel) (guess parser.Dialect, cured []int) {
	const enough = 12
	var texts []string
	var refused []int
	for i, model := range sample {
		if !model.Plain {
			continue
		}
		if !parses(parser.Postgres, model.SQL) {
			refused = append(refused, i)
		} else if len(texts)-len(refused) >= enough {
			continue
		}
		texts = append(texts, model.SQL)
		if len(refused) == enough {
			break
		}
	}
	if len(refused) == 0 {
		return parser.Postgres, nil
	}
	guess = bestParser(texts, len(refused))
	return guess, slices.DeleteFunc(refused, func(i int) bool { return !parses(guess, sample[i].SQL) })
}

// guessesAlike reports whether two versions of a sample lead to the same first guess.
func guessesAlike(a, b []SampledModel) bool {
	if slices.Equal(a, b) {
		return true
	}
	guessA, curedA := weigh(a)
	guessB, curedB := weigh(b)
	return guessA == guessB && slices.Equal(curedA, curedB)
}

// bestParser returns the dialect that refuses the fewest texts. Of several, it prefers one whose own functions and types they use.
func bestParser(texts []string, refusedByPostgres int) parser.Dialect {
	best, fewest := parser.Postgres, refusedByPostgres
	candidates := likeliestFirst[1:]
	if suggested, ok := detect.Suggested(texts); ok {
		candidates = append([]parser.Dialect{suggested}, candidates...)
	}
	for _, d := range candidates {
		refused := 0
		for _, text := range texts {
			if refused < fewest && !parses(d, text) {
				refused++
			}
		}
		if refused < fewest {
			best = d
			fewest = refused
		}
	}
	return best
}

// isPlainModel reports whether a model has no branches, so that its text is for every warehouse that it runs on.
func isPlainModel(n *reader.Node) bool {
	return n.Fault == nil && !n.Python && !strings.Contains(n.At.File.Text, "{%")
}

// spread returns about count of the items that pass a test, from all over the list.
func spread[T any](items []T, count int, test func(T) bool) (chosen []T) {
	items = slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !test(item) })
	for i := 0; i < len(items); i += 1 + len(items)/count {
		chosen = append(chosen, items[i])
	}
	return chosen
}

// withoutCalls puts a name in the place of each value that a model prints, and leaves out its config and its comments.
func withoutCalls(text string) string {
	var sql strings.Builder
	for {
		before, tag, _ := strings.Cut(text, "{")
		sql.WriteString(before)
		switch {
		case tag == "":
			return sql.String()
		case tag[0] == '#':
			_, text, _ = strings.Cut(tag, "#}")
		case tag[0] == '{':
			tag, text, _ = strings.Cut(tag, "}}")
			if !strings.HasPrefix(strings.TrimLeft(tag, "{- \t\r\n"), "config") {
				sql.WriteString("x")
			}
		default:
			sql.WriteString("{")
			text = tag
		}
	}
}

func parses(d parser.Dialect, sql string) (ok bool) {
	lend(d, sql, func(parsed []parser.Statement) {
		ok = !slices.ContainsFunc(parsed, func(s parser.Statement) bool { return s.Err() != nil })
	})
	return ok
}

// withBetterDialect tries the other dialects on a few of the models that failed, and
// returns the project as built in the best of them, if that is an improvement.
func (b *builder) withBetterDialect() *builder {
	const sample = 12
	failed := spread(b.nodes, sample, func(n *Node) bool { return n.failedInSQL })
	best, mostCured := b.plan, 0
	for _, d := range likeliestFirst {
		if d == b.dialect {
			continue
		}
		trial := *b
		trial.plan = b.inDialect(d)
		trial.compiler = b.compiler.For(trial.adapter)
		cured := 0
		for i, n := range failed {
			if cured+len(failed)-i <= mostCured {
				break
			}
			if trial.understands(n) {
				cured++
			}
		}
		if cured > mostCured {
			best = trial.plan
			mostCured = cured
		}
	}
	if mostCured == 0 {
		return nil
	}
	rebuilt := best.build()
	if gain := len(b.sqlFailures()) - len(rebuilt.sqlFailures()); gain > 0 || gain == 0 && best.dialect == parser.Postgres {
		return rebuilt
	}
	return nil
}

// understands reports whether the columns of a node can be worked out. It changes nothing.
func (b *builder) understands(n *Node) bool {
	a := b.newAnalysis(&Node{Node: n.Node})
	a.columnsOnly = true
	a.analyseCode()
	return a.fault == nil && len(a.node.Columns) > 0
}
