package notebook

import (
	"strings"

	"github.com/govlint/govlint/internal/base/source"
)

// readSource reads a notebook that is kept as a source file. Its cells are parted by comments,
// and one in another language than the file's has MAGIC comments before its lines.
func readSource(text, extension string) *Notebook {
	own := Cell{Language: Python, Dialect: "databricks"}
	comment := "#"
	if extension == ".sql" {
		own.Language = SQL
		comment = "--"
	} else if extension != ".py" {
		return nil
	}
	first, _, _ := strings.Cut(strings.TrimLeft(text[:min(len(text), 200)], " \t\r\n"), "\n")
	hasHeader := strings.HasPrefix(first, comment+" ") && isHeader(strings.TrimPrefix(first, comment+" "))
	// People delete the header. The first search is much the quicker.
	if !hasHeader && (!strings.Contains(text, "----------") || !strings.Contains(text, "\n"+comment+" COMMAND ----------")) {
		return nil
	}
	// The marks become spaces, so that every offset is the file's.
	blanked := []byte(text)
	var spans []source.Span
	start := 0
	offset := 0
	for line := range strings.Lines(text) {
		mark, isComment := strings.CutPrefix(line, comment+" ")
		size := 0
		switch {
		case !isComment:
		case strings.HasPrefix(mark, "COMMAND ---"), strings.HasSuffix(strings.TrimSpace(mark), " ********************"):
			spans = append(spans, source.Span{Start: start, End: offset})
			start = offset + len(line)
		case strings.HasPrefix(mark, "MAGIC"):
			size = len(comment + " MAGIC")
		case strings.HasPrefix(mark, "DBTITLE "), isHeader(mark):
			size = len(strings.TrimRight(line, "\r\n"))
		}
		copy(blanked[offset:], strings.Repeat(" ", size))
		offset += len(line)
	}
	n := &Notebook{Text: string(blanked)}
	for _, span := range append(spans, source.Span{Start: start, End: len(text)}) {
		own.Span = span
		n.add(own)
	}
	return n
}

func isHeader(comment string) bool {
	maker, found := strings.CutSuffix(strings.TrimSpace(comment), " notebook source")
	return found && (maker == "Databricks" || maker == "Fabric" || maker == "Synapse Analytics")
}
