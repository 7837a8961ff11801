package dataform

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
)

// The types of action, as a config names them.
const (
	typeTable       = "table"
	typeView        = "view"
	typeIncremental = "incremental"
	typeAssertion   = "assertion"
	typeOperations  = "operations"
	typeDeclaration = "declaration"
	typeTest        = "test"
)

// An action is one thing that Dataform builds, runs or is told of.
type action struct {
	// key is the same for an action in every compilation of the project.
	key string
	// at is where it is defined, and from the code around that.
	at   source.Range
	from origin

	kind      string
	target    target
	hasOutput bool
	tags      []string
	columns   []reader.ColumnDoc

	query, where, before, after []block
	// fault says why the action is not known.
	fault *frontend.Fault
}

// A block writes some of an action's SQL.
type block func(*rendering)

// configure takes the settings of a config object, in its older or its newer form.
func (c *compilation) configure(a *action, config *goja.Object) {
	for _, key := range config.Keys() {
		if v := config.Get(key); isSet(v) {
			c.set(a, key, v)
		}
	}
}

// set takes one setting. Those that do not bear on what the action reads or shows are passed over.
func (c *compilation) set(a *action, key string, v goja.Value) {
	switch key {
	case "type":
		a.kind = v.String()
	case "name":
		a.target.name = v.String()
	case "schema", "dataset":
		a.target.schema = v.String()
	case "database", "project":
		a.target.database = v.String()
	case "hasOutput":
		a.hasOutput = v.ToBoolean()
	case "tags":
		a.tags = append(a.tags, c.texts(v)...)
	case "columns":
		a.columns = append(a.columns, c.columnDocs(v, "", 0)...)
	case "query", "queries":
		a.query = []block{contextable(v)}
	case "where":
		a.where = []block{contextable(v)}
	case "preOps", "preOperations":
		a.before = append(a.before, contextable(v))
	case "postOps", "postOperations":
		a.after = append(a.after, contextable(v))
	case "jitCode":
		a.fault = opaque(a.at, "its SQL is made only when it runs", "give it a query instead")
	}
}

// builderMethods are the methods of what publish, operate, assert, declare and test return. Each can be chained.
var builderMethods = strings.Fields(`type schema database hasOutput tags columns query queries where preOps postOps jitCode
	assertions bigquery redshift snowflake sqldatawarehouse presto dependencies description disabled hermetic materialized
	protected uniqueKey setDependOnDependencyAssertions dataset input expect`)

// builder returns the object by which a script sets up an action.
func (c *compilation) builder(a *action) *goja.Object {
	object := c.vm.NewObject()
	for _, name := range builderMethods {
		must(object.Set(name, func(v goja.Value) *goja.Object {
			if isSet(v) {
				c.set(a, name, v)
			}
			return object
		}))
	}
	must(object.Set("config", func(v goja.Value) *goja.Object {
		c.configure(a, v.ToObject(c.vm))
		return object
	}))
	return object
}

// columnDocs reads a mapping from names to descriptions or records, or a list of records that have a path.
func (c *compilation) columnDocs(v goja.Value, prefix string, depth int) (docs []reader.ColumnDoc) {
	const deepest = 15 // as BigQuery's records
	columns, ok := v.(*goja.Object)
	if !ok || depth > deepest {
		return nil
	}
	for _, key := range columns.Keys() {
		doc := reader.ColumnDoc{Name: prefix + key}
		record, ok := columns.Get(key).(*goja.Object)
		if !ok {
			doc.Description = text(columns.Get(key))
			docs = append(docs, doc)
			continue
		}
		doc.Name = cmp.Or(strings.Join(c.texts(record.Get("path")), "."), doc.Name)
		doc.Description = text(record.Get("description"))
		doc.Tags = c.texts(record.Get("tags"))
		doc.PolicyTags = c.texts(record.Get("bigqueryPolicyTags"))
		docs = append(docs, doc)
		docs = append(docs, c.columnDocs(record.Get("columns"), doc.Name+".", depth+1)...)
	}
	return docs
}

func isSet(v goja.Value) bool { return v != nil && !goja.IsUndefined(v) && !goja.IsNull(v) }

// text returns a value as a string, or "" if it is not set.
func text(v goja.Value) string {
	if !isSet(v) {
		return ""
	}
	return v.String()
}

// items reads a setting that may be one value or an array of them.
func (c *compilation) items(v goja.Value) (items []goja.Value) {
	array, ok := v.(*goja.Object)
	if !ok || array.ClassName() != "Array" {
		if isSet(v) {
			items = append(items, v)
		}
		return items
	}
	length := array.Get("length").ToInteger()
	if length > maxLength {
		c.throw("an array has more than %d items", maxLength)
	}
	for i := range int(length) {
		if item := array.Get(strconv.Itoa(i)); isSet(item) {
			items = append(items, item)
		}
	}
	return items
}

func (c *compilation) texts(v goja.Value) (texts []string) {
	for _, item := range c.items(v) {
		texts = append(texts, item.String())
	}
	return texts
}
