package notebook

import (
	"strings"

	"github.com/govlint/govlint/internal/base/source"
)

// readSource reads a notebook that is kept as a source file. Its cells are parted by comments,
// and one in another language than the file's has MAGIC comments before its lines.
func readSource(text, extension string) *Notebook {
	first, _, _ := strings.Cut(strings.TrimLeft(text[:min(len(text), 200)], " \t\r\n"), "\n")
	comment, header, _ := strings.Cut(strings.TrimSpace(first), " ")
	if header != "Databricks notebook source" && header != "Fabric notebook source" && header != "Synapse Analytics notebook source" {
		// People delete that line.
		comment = map[string]string{".py": "#", ".sql": "--", ".scala": "//", ".r": "#"}[extension]
		header = "Databricks notebook source"
		if comment == "" || !strings.Contains(text, "\n"+comment+" COMMAND ----------") {
			return nil
		}
	}
	own := Cell{Language: Other, Dialect: "databricks"}
	switch extension {
	case ".py":
		own.Language = Python
	case ".sql":
		own.Language = SQL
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
		case strings.HasPrefix(mark, "DBTITLE "), strings.HasPrefix(mark, header):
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
