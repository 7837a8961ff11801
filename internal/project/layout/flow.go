package layout

import (
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/lazy"
)

var (
	// pythonSend is a call by which Python hands rows to a file, a service or another database.
	pythonSend = lazy.Regexp(`\.(to_(sql|csv|excel|gbq|parquet)|upload\w*|put_object|writerows?|sendmail)\(|\b(requests|httpx)\.(post|put|patch)\(`)
	fill       = lazy.Regexp("(?i)\\b(?:create\\s+(?:\\w+\\s+){0,3}?(?:table|view)(?:\\s+if\\s+not\\s+exists)?|(?:insert|merge)\\s+into)\\s+([-\\w.\"`\\[\\]]+)")
	swapAffix  = lazy.Regexp(`(?i)^(\w?_)?(new|next|old|tmp|temp|staging|swap|shadow)_|_(new|next|old|tmp|temp|staging|swap|shadow)$`)
)

var (
	exportFolders = []string{"export", "exports", "extracts", "feeds", "outbound", "reverse-etl", "reverse_etl"}
	// innerFolders hold the steps towards an export, which do not leave themselves.
	innerFolders = []string{"base", "intermediate", "prep", "staging"}
	// anonymous are the names of files that are known by their folder.
	anonymous = []string{"init", "model", "query", "script", "view"}
)

// stem returns the path that names a file's result: without the extension, and without a last part such as query.sql.
func stem(name string) string {
	name = strings.ToLower(strings.TrimSuffix(name, path.Ext(name)))
	if slices.Contains(anonymous, path.Base(name)) {
		return path.Dir(name)
	}
	return name
}

// Destination names the other system that a file's path says its rows leave for, or returns "".
// The files of one folder of exports share a destination, in whichever project they are.
func Destination(name string) string {
	folders := strings.Split(strings.ToLower(path.Dir(name)), "/")
	i := slices.IndexFunc(folders, func(folder string) bool { return slices.Contains(exportFolders, folder) })
	if i < 0 {
		if hasWord(path.Base(stem(name)), "export") {
			return name
		}
		return ""
	}
	if slices.ContainsFunc(folders[i:], func(folder string) bool { return slices.Contains(innerFolders, folder) }) {
		return ""
	}
	return path.Join(folders[i:]...)
}

// ScriptDestination is Destination for a script, which may also send rows out by itself.
func ScriptDestination(name, text string) string {
	if to := Destination(name); to != "" {
		return to
	}
	named := hasWord(path.Base(stem(name)), "feed publish push send sync upload")
	sends := path.Ext(name) != ".sql" && pythonSend().MatchString(text)
	if named || sends || exportStems.In(text) && export().MatchString(text) {
		return name
	}
	return ""
}

// Fills returns the table that a statement of a file creates or adds to, as "schema.table" or "table" in lower case.
// A bare query is taken to fill the table that its path names, as schema/table/query.sql and schema/table.sql do.
func Fills(name, statement string) string {
	parts := strings.Split(stem(name), "/")
	if found := fill().FindStringSubmatch(statement); found != nil {
		bare := strings.NewReplacer(`"`, "", "`", "", "[", "", "]", "").Replace(found[1])
		parts = strings.Split(strings.ToLower(bare), ".")
	} else if len(parts) < 2 {
		return ""
	}
	return strings.Join(parts[max(0, len(parts)-2):], ".")
}

// IsSnapshot reports whether a table is named as an earlier state of another.
func IsSnapshot(table string) bool { return hasWord(table, "backup previous snapshot") }

// SwappedFor returns the table that one named like x_new or tmp_x is loaded to replace. Any other name is returned as it is.
func SwappedFor(table string) string { return swapAffix().ReplaceAllString(table, "") }
