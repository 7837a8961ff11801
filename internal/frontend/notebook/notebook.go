// Package notebook splits Jupyter's notebooks, and the source files of Databricks' and Fabric's, into cells.
package notebook

import (
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
)

// A Notebook is the code of a notebook's cells.
type Notebook struct {
	// Text holds the cells, and Map leads from it to the file.
	Text  string
	Map   source.Map
	Cells []Cell
}

// A Cell is a span of a notebook's text, without the line that names its language.
type Cell struct {
	source.Span
	Language Language
	// Dialect names the dialect of a SQL cell, where the notebook settles it.
	Dialect string
}

// A Language is what a cell is written in.
type Language uint8

// The languages. Cells of prose and of shell commands are left out.
const (
	Python Language = iota
	SQL
	// Run is Databricks' %run. The cell holds the path of another notebook.
	Run
	// Other is a language that is not read, and that can run SQL.
	Other
)

// Claims reports whether a file of this name may be a notebook.
func Claims(name string) bool {
	return slices.Contains([]string{".ipynb", ".py", ".sql"}, strings.ToLower(path.Ext(name)))
}

// Read returns nil for a file that is not a notebook. An error is always an *Error.
func Read(file *source.File) (*Notebook, error) {
	extension := strings.ToLower(path.Ext(file.Path))
	if extension == ".ipynb" {
		return readJupyter(file.Text)
	}
	return readSource(file.Text, extension), nil
}

// An Error says why a notebook could not be read.
type Error struct {
	Offset  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// add takes a cell whose language is the given one, unless its first line names another.
func (n *Notebook) add(cell Cell) {
	for {
		text := n.Text[cell.Start:cell.End]
		rest := strings.TrimLeft(text, " \t\r\n")
		if !strings.HasPrefix(rest, "%") {
			n.Cells = append(n.Cells, cell)
			return
		}
		start := cell.End - len(rest)
		line, _, _ := strings.Cut(rest, "\n")
		words := strings.Fields(line)
		magic := strings.ToLower(words[0])
		isCellMagic := strings.HasPrefix(magic, "%%")
		// Outside Databricks, one percent sign starts a command of one line.
		if !isCellMagic && cell.Dialect != "databricks" && (len(words) > 1 || magic != "%sql") {
			n.Cells = append(n.Cells, cell)
			return
		}
		cell.Start = start + len(words[0])
		if isCellMagic {
			cell.Start = start + len(line)
		}
		switch name := strings.TrimLeft(magic, "%"); name {
		case "sql", "read_sql", "bigquery", "bqsql", "sparksql", "sparksql3", "tsql", "dql", "duckdb", "athena":
			cell.Language = SQL
			cell.Dialect = dialectOf(name, cell.Dialect)
			cell.Start = min(cell.Start, start+queryStart(line))
			n.Cells = append(n.Cells, cell)
			return
		case "spark":
			cell.Language = Python
			if slices.Contains(words, "sql") {
				cell.Language = SQL
			}
			cell.Dialect = "databricks"
		case "python", "python3", "py", "pyspark":
			cell.Language = Python
		case "scala", "r", "sparkr", "csharp":
			cell.Language = Other
		case "run":
			cell.Language = Run
			cell.Start = start + len(words[0])
		case "md", "md-sandbox", "markdown", "html", "latex", "svg", "js", "javascript", "sh", "bash", "script", "fs", "configure", "skip":
			return
		case "writefile", "file":
			if !slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(word, ".py") }) {
				return
			}
		default: // %%time and its kind run the rest as it is
			cell.Start = start + len(line)
		}
	}
}

func dialectOf(magic, otherwise string) string {
	switch magic {
	case "bigquery", "bqsql":
		return "bigquery"
	case "sparksql", "sparksql3":
		return "databricks"
	case "tsql", "duckdb", "athena":
		return magic
	}
	return otherwise
}

// queryStart returns where SQL begins among a magic's options, or the end of the line.
func queryStart(line string) int {
	offset := 0
	for word := range strings.SplitSeq(line, " ") {
		if slices.Contains(strings.Fields("select with insert update delete merge create alter drop copy"), strings.ToLower(strings.TrimSpace(word))) {
			return offset
		}
		offset += len(word) + 1
	}
	return len(line)
}

// LineQuery returns the part of a line magic's arguments that is SQL, if the magic is one that runs any.
func LineQuery(magic, arguments string) (start int, dialect string, ok bool) {
	name := strings.TrimLeft(magic, "%")
	if !slices.Contains([]string{"sql", "read_sql", "sparksql", "bigquery", "dql"}, name) {
		return 0, "", false
	}
	start = queryStart(arguments)
	if trimmed := strings.TrimSpace(arguments); start == len(arguments) && strings.HasPrefix(trimmed, "{") { // the query is in a variable
		start = 0
	}
	return start, dialectOf(name, ""), start < len(arguments)
}
