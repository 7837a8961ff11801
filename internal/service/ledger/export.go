// Package ledger writes ledger records for auditors.
package ledger

import (
	"bufio"
	"encoding/csv"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode"

	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool/answer"
)

// JSONL writes each record on a line, as the very bytes that were hashed.
func JSONL(w io.Writer, records iter.Seq2[store.Record, error]) error {
	out := bufio.NewWriter(w)
	for record, err := range records {
		if err != nil {
			return err
		}
		if _, err := out.Write(append(record.Body, '\n')); err != nil {
			return err
		}
	}
	return out.Flush()
}

// CSV writes a header and a row for each record. No cell is a formula to a spreadsheet.
func CSV(w io.Writer, records iter.Seq2[store.Record, error]) error {
	out := csv.NewWriter(w)
	err := out.Write([]string{"seq", "at", "id", "kind", "environment", "subject", "actor", "on_behalf_of", "role", "purpose", "outcome", "assets", "publication", "detail"})
	if err != nil {
		return err
	}
	for r, err := range records {
		if err != nil {
			return err
		}
		cells := []string{
			strconv.FormatInt(r.Seq, 10), answer.Stamp(r.At), r.ID, string(r.Kind), r.Environment, r.Subject, r.Actor, r.OnBehalfOf,
			r.Role, r.Purpose, r.Outcome, Assets(r), r.Publication, string(r.Detail),
		}
		for i, cell := range cells {
			cells[i] = inert(cell)
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// Assets lists a record's tables and columns.
func Assets(r store.Record) string {
	names := make([]string, len(r.Assets))
	for i, asset := range r.Assets {
		names[i] = asset.String()
	}
	return strings.Join(names, " ")
}

// inert puts an apostrophe before what would start a formula: at the start of
// the cell, and after each character at which some locale's spreadsheet splits it.
func inert(cell string) string {
	var out strings.Builder
	atStart := true
	for _, r := range cell {
		if atStart && strings.ContainsRune("=+-@＝＋－＠", r) {
			out.WriteByte('\'')
		}
		atStart = strings.ContainsRune(";\t\r\n", r) || atStart && (unicode.IsSpace(r) || r == '"')
		out.WriteRune(r)
	}
	return out.String()
}
