package reader

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/frontend/jinja"
)

// A semanticLayer has what dbt's semantic layer can select, by name.
type semanticLayer struct {
	// fields has a query for each dimension and entity, and measures one for each measure. Each gives the column "value".
	fields, measures map[string][]string
	metrics          map[string]Entry
}

// addSemanticLayer adds the semantic models, and the tables that saved queries export.
func (r *reader) addSemanticLayer(files []*packageFile) {
	layer := semanticLayer{fields: map[string][]string{}, measures: map[string][]string{}, metrics: map[string]Entry{}}
	for _, f := range files {
		for _, model := range semanticModelsIn(f.yaml) {
			r.SemanticModels = append(r.SemanticModels, &Exposure{Entry: model, Package: f.pkg})
			layer.add(model)
		}
		for _, metric := range f.yaml.List("metrics") {
			layer.metrics[metric.Text("name")] = metric
		}
	}
	for _, f := range files {
		for _, saved := range f.yaml.List("saved_queries") {
			for _, export := range saved.List("exports") {
				n := r.addNode(f, Export, export.Place(), export.Text("name"))
				n.ID = "export." + f.pkg.Name + "." + saved.Text("name") + "." + n.Name
				n.Entry = export
				n.Parent = saved
				n.Query = layer.query(saved.Map("query_params"))
			}
		}
	}
}

// semanticModelsIn reads both forms: a list of their own and, from dbt 1.12, keys of a model and its columns.
func semanticModelsIn(file Entry) []Entry {
	models := file.List("semantic_models")
	for _, model := range file.List("models") {
		if v := model.Get("semantic_model"); v == nil || v == false || model.Map("semantic_model").Get("enabled") == false {
			continue
		}
		derived := model.Map("derived_semantics")
		fields := slices.Concat(Items(derived.Get("dimensions")), Items(derived.Get("entities")))
		for _, column := range model.List("columns") {
			for _, key := range []string{"dimension", "entity"} {
				if column.Get(key) != nil {
					name := cmp.Or(column.Map(key).Text("name"), column.Text("name"))
					fields = append(fields, jinja.NewDict("name", name, "expr", column.Text("name")))
				}
			}
		}
		models = append(models, model.With("model", "ref('"+model.Text("name")+"')").With("dimensions", jinja.NewList(fields...)))
	}
	return models
}

func (l semanticLayer) add(model Entry) {
	selecting := func(field Entry, function string) string {
		expression := cmp.Or(field.Text("expr"), field.Text("name"))
		const query = "select %s({%% raw %%}%s{%% endraw %%}\n) as value from {{ %s }}"
		return fmt.Sprintf(query, function, expression, model.Text("model"))
	}
	for _, field := range slices.Concat(model.List("dimensions"), model.List("entities")) {
		name := strings.ToLower(field.Text("name"))
		l.fields[name] = append(l.fields[name], selecting(field, ""))
	}
	for _, measure := range slices.Concat(model.List("measures"), model.List("metrics")) {
		function := "max" // any other aggregate may show a value too
		if agg := strings.ToLower(measure.Text("agg")); strings.HasPrefix(agg, "count") {
			function = "count"
		} else if agg == "" {
			l.metrics[measure.Text("name")] = measure
			continue
		}
		l.measures[measure.Text("name")] = []string{selecting(measure, function)}
	}
}

var quotedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`['"](\w+)['"]`) })

// query returns SQL that shows the same columns as a saved query, though not the same rows.
func (l semanticLayer) query(params Entry) string {
	var items []string
	add := func(name string, queries []string) {
		if len(queries) > 0 {
			items = append(items, "(select value from ("+strings.Join(queries, " union all ")+") as options) as "+name)
		}
	}
	for _, written := range Texts(params.Get("group_by")) {
		if found := quotedName().FindStringSubmatch(written); found != nil {
			var queries []string
			parts := strings.Split(strings.ToLower(found[1]), "__") // entities lead to the field, and a grain may follow it
			for i := len(parts) - 1; i >= 0 && queries == nil; i-- {
				queries = l.fields[parts[i]]
			}
			add(found[1], queries)
		}
	}
	for _, metric := range Texts(params.Get("metrics")) {
		add(metric, l.measuresOf(metric, map[string]bool{}))
	}
	return "select " + cmp.Or(strings.Join(items, ", "), "1 as nothing")
}

// measuresOf returns the queries of the measures that a metric is made from.
func (l semanticLayer) measuresOf(name string, seen map[string]bool) []string {
	if seen[name] {
		return nil
	}
	seen[name] = true
	queries := slices.Clone(l.measures[name])
	if metric, ok := l.metrics[name]; ok {
		for _, found := range quotedName().FindAllStringSubmatch(jinja.Str(metric.Dict), -1) {
			queries = append(queries, l.measuresOf(found[1], seen)...)
		}
	}
	return queries
}
