package compile

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/frontend/jinja"
)

// queryResult begins the name of each value that a query returns.
const queryResult = "the result of query "

// query notes a statement that the template runs. Its results are unknown.
func (r *run) query(s *state, name string, a args) value {
	key := s.Text(a.Get(0, "name"))
	switch name {
	case "run_query":
		key = s.Text(a.Get(0, "sql"))
		r.recordQuery(key, key)
	case "statement":
		if a.Caller != nil && r.warehouse != nil {
			r.recordQuery(key, s.Text(s.Call(a.Caller, args{})))
		}
		return ""
	}
	result := &jinja.Unknown{Name: resultName(key), Text: Queried}
	if r.warehouse != nil {
		result.Samples = r.warehouse.Samples()
	}
	return result
}

func resultName(key string) string {
	return fmt.Sprintf("%s%08x", queryResult, crc32.ChecksumIEEE([]byte(key)))
}

var lineComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*--.*$`) })

var schemaTest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:where|and)\s+(?:(?:lower|upper)\()?table_schema\)?\s*(?:=|i?like)\s*(?:(?:lower|upper)\()?'([^']+)'`)
})

// recordQuery notes a statement and, if it lists the tables of certain schemas, what their names have in common.
func (r *run) recordQuery(key, sql string) {
	r.queries = append(r.queries, sql)
	if !strings.Contains(strings.ToLower(sql), "information_schema") {
		return
	}
	sql = strings.Join(strings.Fields(strings.ToLower(lineComment().ReplaceAllString(sql, ""))), " ")
	listings := strings.Count(sql, "information_schema.tables")
	if listings == 0 || strings.Contains(sql, " or ") {
		return
	}
	tests := schemaTest().FindAllStringSubmatch(sql, -1)
	if len(tests) != listings {
		return
	}
	common := tests[0][1]
	for _, test := range tests[1:] {
		if other := test[1]; other != common {
			n := 0
			for n < min(len(common), len(other)) && common[n] == other[n] {
				n++
			}
			common = common[:n] + "%"
		}
	}
	if r.schemas == nil {
		r.schemas = map[string]string{}
	}
	r.schemas[resultName(key)] = strings.ReplaceAll(common, "%", jinja.UnknownText)
}

// schemaIn returns a relation's schema as text. One that a listing of tables gave is as much as is known of it.
func (r *run) schemaIn(v value) string {
	if u, ok := v.(*jinja.Unknown); ok && u.Guess == nil {
		for result, schema := range r.schemas {
			if strings.HasPrefix(u.Name, result) {
				return schema
			}
		}
	}
	return text(v)
}
