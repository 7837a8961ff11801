package locate

import (
	"bytes"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/parallel"
)

var (
	// sqlKinds are the extensions of files that are mostly SQL, in a form that no front end reads.
	sqlKinds = strings.Fields(".sqlx .pks .pkb .pls .plsql .bteq .btq .cql .ksql .prql .malloy")
	// hostKinds are those of files that may have SQL in them.
	hostKinds = strings.Fields(`.go .java .kt .scala .groovy .cs .vb .fs .js .mjs .cjs .ts .tsx .rb .php .pl .rs .ex .exs .r .rmd .qmd .sas
		.sh .bash .ps1 .tf .xml .dtsx .rdl .lkml .twb .tmdl .yaml .yml .json .erb .tpl .tmpl .template .hbs .txt`)
)

// statement matches what a query looks like and prose does not.
var statement = sync.OnceValue(func() *regexp.Regexp {
	const name = "[\\w.$*\"`\\[\\]{}]+"
	return regexp.MustCompile(`^(?:SELECT\s[^;]{1,1000}?\sFROM\s+[\w"` + "`" + `\[${(]|select\s+(?:distinct\s+)?(?:\*|count\(\*\)|` + name + `(?:\s*,\s*` + name + `)+)\s+from\s+[\w"` + "`" + `\[${]|` +
		`(?i:insert\s+into\s+` + name + `\s*(?:\(|values\b|select\b)))`)
})

// Unread returns those of some files that look as if they hold SQL.
func (w *Workspace) Unread(names []string) []string {
	holds := make([]bool, len(names))
	parallel.Each(len(names), func(i int) {
		holds[i] = isSQLKind(names[i]) || w.holdsStatement(names[i])
	})
	var unread []string
	for i, name := range names {
		if holds[i] {
			unread = append(unread, name)
		}
	}
	return unread
}

// isSQLKind is also true of a name such as dump.sql.gz.
func isSQLKind(name string) bool {
	name = strings.ToLower(name)
	ext := path.Ext(name)
	isCopy := slices.Contains([]string{".bak", ".orig", ".swp", ".sha", ".md5", ".out", ".snap", ".license"}, ext)
	return slices.Contains(sqlKinds, ext) || path.Ext(strings.TrimSuffix(name, ext)) == ".sql" && !isCopy
}

// mayHoldSQL goes by a file's name alone.
func mayHoldSQL(name string) bool {
	return isSQLKind(name) || slices.Contains(hostKinds, strings.ToLower(path.Ext(name)))
}

// holdsStatement looks at the start of a file.
func (w *Workspace) holdsStatement(name string) bool {
	const (
		longestFile      = 256 << 10
		longestStatement = 2 << 10
		mostTries        = 50
	)
	file, err := w.FS.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, longestFile)) // what was read is enough to go by
	for _, word := range []string{"SELECT", "select ", "INSERT", "insert into"} {
		rest := data
		for range mostTries {
			i := bytes.Index(rest, []byte(word))
			if i < 0 {
				break
			}
			if statement().Match(rest[i:min(len(rest), i+longestStatement)]) {
				return true
			}
			rest = rest[i+len(word):]
		}
	}
	return false
}
