package notebook

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/govlint/govlint/internal/base/source"
)

// A jupyterFile is a notebook of format 4 or, with worksheets, of format 3.
type jupyterFile struct {
	Cells      []jupyterCell `json:"cells"`
	Worksheets []struct {
		Cells []jupyterCell `json:"cells"`
	} `json:"worksheets"`
	Metadata struct {
		Kernel struct {
			Name     string `json:"name"`
			Language string `json:"language"`
		} `json:"kernelspec"`
		Language struct {
			Name string `json:"name"`
		} `json:"language_info"`
		Databricks *struct {
			Language string `json:"language"`
		} `json:"application/vnd.databricks.v1+notebook"`
	} `json:"metadata"`
}

type jupyterCell struct {
	Type     string `json:"cell_type"`
	Source   lines  `json:"source"`
	Input    lines  `json:"input"`
	Metadata struct {
		// Language is set by Snowflake's notebooks, and Editor by Visual Studio Code.
		Language string `json:"language"`
		Editor   struct {
			Language string `json:"languageId"`
		} `json:"vscode"`
	} `json:"metadata"`
}

// lines are the spans of the JSON strings that hold a cell's code, without their quotes.
type lines []source.Span

// UnmarshalJSONFrom takes one string, or a list of them.
func (l *lines) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	depth := d.StackDepth()
	for {
		if d.PeekKind() == '"' {
			raw, err := d.ReadValue()
			if err != nil {
				return err
			}
			end := int(d.InputOffset())
			*l = append(*l, source.Span{Start: end - len(raw) + 1, End: end - 1})
		} else if _, err := d.ReadToken(); err != nil {
			return err
		}
		if d.StackDepth() == depth {
			return nil
		}
	}
}

func readJupyter(text string) (*Notebook, error) {
	if strings.TrimSpace(text) == "" { // as an editor leaves a new one
		return &Notebook{}, nil
	}
	var file jupyterFile
	err := json.UnmarshalRead(strings.NewReader(text), &file, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, &Error{Offset: min(int(syntactic.ByteOffset), len(text)), Message: "it is not valid JSON"}
	}
	if err != nil {
		return nil, &Error{Message: "it is not in Jupyter's format"}
	}
	for _, sheet := range file.Worksheets {
		file.Cells = append(file.Cells, sheet.Cells...)
	}
	var code source.Builder
	var cells []Cell
	for _, c := range file.Cells {
		// A cell of no known type may be code.
		if slices.Contains([]string{"markdown", "raw", "heading", "html", "plaintext"}, strings.ToLower(c.Type)) {
			continue
		}
		cell := file.kindOf(c)
		cell.Start = code.Len()
		for _, line := range slices.Concat(c.Source, c.Input) {
			unescape(&code, text, line)
		}
		cell.End = code.Len()
		cells = append(cells, cell)
	}
	n := &Notebook{Text: code.String(), Map: code.Map()}
	for _, cell := range cells {
		n.add(cell)
	}
	return n, nil
}

// kindOf returns the language and dialect that the metadata gives a cell.
func (f *jupyterFile) kindOf(c jupyterCell) Cell {
	cell := Cell{Language: Other}
	language := cmp.Or(f.Metadata.Kernel.Language, f.Metadata.Language.Name, "python")
	switch kernel := f.Metadata.Kernel.Name; {
	case f.Metadata.Databricks != nil:
		cell.Dialect = "databricks"
		language = cmp.Or(f.Metadata.Databricks.Language, language)
	case strings.Contains(kernel, "spark"):
		cell.Dialect = "databricks"
	case kernel == "streamlit":
		cell.Dialect = "snowflake"
	}
	switch language = strings.ToLower(cmp.Or(c.Metadata.Language, c.Metadata.Editor.Language, language)); {
	case strings.Contains(language, "python"), language == "pyspark":
		cell.Language = Python
	case strings.Contains(language, "sql"):
		cell.Language = SQL
	}
	return cell
}

// unescape adds the value of a valid JSON string.
func unescape(code *source.Builder, text string, span source.Span) {
	for at := span.Start; at < span.End; {
		plain, _, found := strings.Cut(text[at:span.End], `\`)
		code.Copy(plain, at)
		at += len(plain)
		if !found {
			return
		}
		end := at + len(`\n`)
		if text[at+1] == 'u' {
			end = at + len(`\u0000`)
			unit, _ := strconv.ParseUint(text[at+2:end], 16, 16)
			if 0xD800 <= unit && unit < 0xDC00 && strings.HasPrefix(text[end:span.End], `\u`) { // half of a pair
				end += len(`\u0000`)
			}
		}
		value, _ := jsontext.AppendUnquote(nil, `"`+text[at:end]+`"`) // a lone half gives U+FFFD
		code.Write(string(value), source.Span{Start: at, End: end})
		at = end
	}
}
