package history

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// textFields are the fields that hold the SQL, in one source or another.
var textFields = []string{"querytext", "statementtext", "query", "text", "metadataquery"}

// A row is an entry of an export, with what it takes to put the export in order.
type row struct {
	Entry
	// ID is the warehouse's own. Exports that overlap repeat it.
	ID string
	// Parent is the ID of the script that the statement is a part of.
	Parent string
	// Sequence numbers the pieces of a long text from 0. It is -1 for a text that is not in pieces.
	Sequence int
}

// The lengths at which sources cut a statement's text.
const (
	snowflakeLimit = 100_000
	bigQueryLimit  = 1_000_000
	redshiftLimit  = 4_000
)

// addRow reads a record of an export.
func (f *file) addRow(r record, line int) {
	if !r.has(textFields...) && !r.has("jobtype") {
		f.damaged(line, "it has no field with the statement's text")
		return
	}
	out := row{Entry: f.entry(Statement, line), Sequence: -1}
	for _, key := range textFields {
		out.SQL = cmp.Or(out.SQL, r[key])
	}
	out.Connection = r.get("sessionid", "sessioninfosessionid")
	out.Failed = hasFailed(r.get("executionstatus", "status", "metadataquerystate"))
	switch f.source {
	case Snowflake:
		out.fromSnowflake(r)
	case Databricks:
		out.fromDatabricks(r)
	case Redshift:
		out.fromRedshift(r)
	case BigQuery:
		if strings.EqualFold(r.get("jobtype"), "load") {
			return // it reads no table
		}
		out.fromBigQuery(r)
	case Trino:
		if !slices.Contains([]string{"FINISHED", "FAILED", ""}, r.get("metadataquerystate")) {
			return // the query has another event for its end
		}
		out.fromTrino(r)
	}
	if f.source != BigQuery && f.source != Trino { // where each query stands alone
		out.Connection = cmp.Or(out.Connection, out.User)
	}
	if out.Sequence < 0 && out.Fault == "" && r.get(textFields...) == "" {
		out.Fault = withheld
	}
	if when := r.get("starttime", "creationtime", "createtime", "endtime"); when != "" {
		var ok bool
		out.Time, ok = f.clock.parse(when)
		if !ok {
			f.damaged(line, "its time is not a date with one meaning; export it with the year first, as in 2026-07-30 09:00:00")
			return
		}
	}
	f.stop(f.rows.add(out))
}

func hasFailed(status string) bool {
	status = strings.ToLower(status)
	return strings.HasPrefix(status, "fail") || strings.HasPrefix(status, "cancel") || status == "incident"
}

func (out *row) fromSnowflake(r record) {
	out.ID = r.get("queryid")
	out.User = r.get("username")
	out.Role = r.get("rolename")
	out.Database = r.get("databasename")
	out.Schema = r.get("schemaname")
	switch {
	case utf8.RuneCountInString(out.SQL) >= snowflakeLimit:
		out.Fault = cutShort
	case strings.EqualFold(out.SQL, "<redacted>"):
		out.Fault = withheld
	}
}

func (out *row) fromDatabricks(r record) {
	out.ID = r.get("statementid")
	out.User = r.get("executedby", "executedas")
	switch {
	case strings.HasSuffix(out.SQL, "..."):
		out.Fault = cutShort
	case strings.EqualFold(out.SQL, "<redacted>"):
		out.Fault = withheld
	}
}

func (out *row) fromRedshift(r record) {
	out.User = r.get("username", "usename", "userid")
	out.Database = r.get("databasename")
	if id := r.get("queryid"); id != "" {
		out.ID = out.Connection + "/" + id
	}
	if sequence, err := strconv.Atoi(r.get("sequence")); err == nil {
		out.SQL = cmp.Or(r["text"], out.SQL)
		out.Sequence = sequence
		return
	}
	if len(strings.TrimRight(out.SQL, " ")) > redshiftLimit-utf8.UTFMax {
		out.Fault = cutShort
	}
	out.SQL = unescapeRedshift(out.SQL)
}

func (out *row) fromBigQuery(r record) {
	out.ID = r.get("jobid")
	out.Parent = r.get("parentjobid")
	out.User = r.get("useremail")
	out.Database = r.get("defaultdatasetprojectid", "projectid")
	out.Schema = r.get("defaultdatasetdatasetid")
	out.Failed = r.get("errorresultreason", "errorresultmessage", "errorreason", "errorresult") != ""
	out.Connection = cmp.Or(out.Connection, out.Parent)
	switch job := strings.ToLower(r.get("jobtype")); {
	case job == "copy" || job == "extract":
		out.Fault = "it is a job that copies or exports a table, and has no SQL"
	case len(out.SQL) >= bigQueryLimit:
		out.Fault = cutShort
	case strings.EqualFold(r.get("statementtype"), "script"):
		out.Kind = Script
		out.Connection = cmp.Or(out.Connection, out.ID)
	}
	// A dataset that starts with an underscore only caches results for their own user.
	dataset := r.get("destinationtabledatasetid")
	if dataset != "" && !strings.HasPrefix(dataset, "_") {
		table, _, _ := strings.Cut(r.get("destinationtabletableid"), "$") // a partition
		name := strings.TrimPrefix(r.get("destinationtableprojectid")+"."+dataset+"."+table, ".")
		out.Destination = "`" + strings.NewReplacer("`", "", `\`, "").Replace(name) + "`"
	}
}

func (out *row) fromTrino(r record) {
	out.ID = r.get("metadataqueryid")
	out.User = r.get("contextuser")
	out.Database = r.get("contextcatalog")
	out.Schema = r.get("contextschema")
	out.Prepared = r.get("metadatapreparedquery")
	roles := slices.DeleteFunc(strings.Split(r.get("contextenabledroles"), ","), func(role string) bool { return strings.EqualFold(role, "public") })
	if len(roles) == 1 {
		out.Role = roles[0]
	}
}
