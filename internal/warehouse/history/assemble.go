package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// An assembler turns the rows of exports, in order of time, into entries. It joins the pieces of
// long texts, drops the repeats of overlapping exports, and keeps a script from counting twice.
type assembler struct {
	emit func(Entry) error
	// tied holds the rows of one instant, since pieces and repeats share theirs. Each item is the rows of one ID.
	tied [][]row
	byID map[string]int
	// scripts are those whose statements have not shown up as rows of their own.
	scripts map[string]Entry
}

func newAssembler(emit func(Entry) error) *assembler {
	return &assembler{emit: emit, byID: map[string]int{}, scripts: map[string]Entry{}}
}

// maxTied bounds the statements that are held for one instant, as in an export without times.
const maxTied = 10_000

func (a *assembler) add(r row) error {
	if r.ID == "" && r.Sequence >= 0 {
		r.ID = r.Connection + "/" + r.User
	}
	_, seen := a.byID[r.ID]
	if len(a.tied) > 0 && !a.tied[0][0].Time.Equal(r.Time) || len(a.tied) >= maxTied && !seen {
		if err := a.flush(); err != nil {
			return err
		}
	}
	if i, ok := a.byID[r.ID]; ok && r.ID != "" {
		a.tied[i] = append(a.tied[i], r)
		return nil
	}
	a.byID[r.ID] = len(a.tied)
	a.tied = append(a.tied, []row{r})
	return nil
}

func (a *assembler) flush() error {
	for _, rows := range a.tied {
		if rows[0].Kind == Script {
			a.scripts[rows[0].ID] = rows[0].Entry
		}
	}
	for _, rows := range a.tied {
		delete(a.scripts, rows[0].Parent)
		for _, entry := range joinPieces(rows) {
			if err := a.emit(entry); err != nil {
				return err
			}
		}
	}
	a.tied = a.tied[:0]
	clear(a.byID)
	return nil
}

// finish emits what is held, and then the scripts that must stand for their own statements.
func (a *assembler) finish() error {
	if err := a.flush(); err != nil {
		return err
	}
	scripts := slices.SortedFunc(maps.Values(a.scripts), func(x, y Entry) int {
		return cmp.Or(x.Time.Compare(y.Time), cmp.Compare(x.Path, y.Path), cmp.Compare(x.Line, y.Line))
	})
	for _, script := range scripts {
		script.Kind = Statement
		if err := a.emit(script); err != nil {
			return err
		}
	}
	return nil
}

// joinPieces returns the statements of the rows that share an ID and a time. That is one, unless the ID is not unique.
func joinPieces(rows []row) []Entry {
	slices.SortStableFunc(rows, func(x, y row) int { return cmp.Compare(x.Sequence, y.Sequence) })
	rows = slices.CompactFunc(rows, func(x, y row) bool { return x.Sequence == y.Sequence && x.SQL == y.SQL })
	var entries []Entry
	for len(rows) > 0 && rows[0].Sequence < 0 {
		entries = append(entries, rows[0].Entry)
		rows = rows[1:]
	}
	if len(rows) == 0 {
		return entries
	}
	whole := rows[0].Entry
	width := pieceWidth(rows)
	var text strings.Builder
	for i, piece := range rows {
		if piece.Sequence != i {
			whole.Fault = "a piece of its text is missing"
		}
		if i > 0 && lostBlanks(rows[i-1].SQL, piece.SQL, width) {
			text.WriteByte(' ')
		}
		text.WriteString(piece.SQL)
	}
	if last := strings.TrimRight(rows[len(rows)-1].SQL, " "); len(last) == width && !strings.HasSuffix(last, ";") {
		whole.Fault = cmp.Or(whole.Fault, cutShort)
	}
	whole.SQL = unescapeRedshift(text.String())
	return append(entries, whole)
}

// pieceWidth returns the bytes in a full piece: Redshift's SYS views have wide ones, and its STL tables narrow ones.
func pieceWidth(rows []row) int {
	const narrow = 200
	if len(rows) == 1 || slices.ContainsFunc(rows, func(r row) bool { return len(r.SQL) > narrow }) {
		return redshiftLimit
	}
	return narrow
}

// lostBlanks reports whether a piece ended in blanks that the export trimmed. Without them, two words would run together.
func lostBlanks(piece, next string, width int) bool {
	_, size := utf8.DecodeRuneInString(next)
	return len(piece)+size <= width
}

var redshiftEscapes = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r", `\t`, "\t")

// unescapeRedshift restores line breaks, without which a comment would hide the lines after it.
func unescapeRedshift(text string) string {
	if strings.Contains(text, "\n") {
		return text
	}
	return redshiftEscapes.Replace(text)
}
