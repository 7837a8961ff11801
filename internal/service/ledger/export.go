package ledger

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
)

// WriteJSONL writes each record on a line, as the very bytes that were hashed.
func WriteJSONL(w io.Writer, records iter.Seq2[Record, error]) error {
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

// WriteCSV writes a header and a row for each record. A spreadsheet takes no cell for a formula.
func WriteCSV(w io.Writer, records iter.Seq2[Record, error]) error {
	out := csv.NewWriter(w)
	header := []string{
		"seq", "at", "id", "kind", "environment", "subject", "actor", "on_behalf_of",
		"role", "purpose", "outcome", "assets", "publication", "detail",
		"result", "reason", "reads", "person_issuer", "person_subject",
	}
	if err := out.Write(header); err != nil {
		return err
	}
	for r, err := range records {
		if err != nil {
			return err
		}
		person := cmp.Or(r.Person, &Person{})
		cells := []string{
			strconv.FormatInt(r.Seq, 10), source.FormatTime(r.At), r.ID, string(r.Kind), r.Environment, r.Subject, r.Actor, r.OnBehalfOf,
			r.Role, r.Purpose, r.Outcome, r.AssetList(), r.Publication, string(r.Detail),
			string(r.Result), r.Reason, readList(r.Reads), person.Issuer, person.Subject,
		}
		for i, cell := range cells {
			cells[i] = prose.EscapeFormulas(cell)
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// readList gives each read with its uses, its verdict and the reason, all on one line.
func readList(reads []Read) string {
	lines := make([]string, len(reads))
	for i, read := range reads {
		lines[i] = fmt.Sprintf("%s (%s) %s: %s", read.Asset, cmp.Or(strings.Join(read.Uses, " "), "rows"), read.Verdict, read.Reason)
	}
	return strings.Join(lines, " | ")
}
