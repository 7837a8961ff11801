package template

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/hole"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// Variables are those of a template's names that the program which renders it is known to set. Any other is unknown.
type Variables map[string]jinja.Value

// airflowValues are the names under which Airflow gives a run's dates and identifiers. Each is one value, and never SQL.
var airflowValues = strings.Fields(`ds ds_nodash ts ts_nodash ts_nodash_with_tz logical_date execution_date
	data_interval_start data_interval_end prev_data_interval_start_success prev_data_interval_end_success
	prev_start_date_success prev_end_date_success prev_execution_date prev_execution_date_success next_execution_date
	prev_ds prev_ds_nodash next_ds next_ds_nodash yesterday_ds yesterday_ds_nodash tomorrow_ds tomorrow_ds_nodash
	run_id task_instance_key_str try_number`)

// IsRunValue reports whether Airflow gives a date or an identifier of the run under a name.
func IsRunValue(name string) bool { return slices.Contains(airflowValues, name) }

// airflowObjects lists, for each of Airflow's objects, the attributes that give such a value.
var airflowObjects = map[string][]string{
	"macros":        strings.Fields("ds_add ds_format ds_format_locale datetime datetime_diff_for_humans timedelta dateutil time uuid random"),
	"dag":           strings.Fields("dag_id start_date timezone"),
	"dag_run":       strings.Fields("dag_id run_id logical_date execution_date start_date end_date data_interval_start data_interval_end run_after"),
	"task":          strings.Fields("task_id dag_id"),
	"ti":            strings.Fields("task_id dag_id run_id try_number start_date map_index"),
	"task_instance": strings.Fields("task_id dag_id run_id try_number start_date map_index"),
}

func (v Variables) lookUp(_ *jinja.State, name string) jinja.Value {
	if value, ok := v[name]; ok {
		return value
	}
	switch {
	case jinja.IsBuiltin(name):
		return jinja.Undefined{Name: name}
	case slices.Contains(airflowValues, name):
		return &jinja.Unknown{Name: name, Text: hole.Value}
	case airflowObjects[name] != nil:
		return &jinja.Object{Attr: func(_ *jinja.State, attr string) jinja.Value {
			if slices.Contains(airflowObjects[name], attr) {
				return &jinja.Unknown{Name: name + "." + attr, Text: hole.Value}
			}
			return &jinja.Unknown{Name: name + "." + attr}
		}}
	}
	return &jinja.Unknown{Name: name, Optional: true}
}

// Partial returns a mapping of which only some entries are known, as Airflow's params are.
func Partial(name string, known Variables) jinja.Value {
	attr := func(_ *jinja.State, key string) jinja.Value {
		if value, ok := known[key]; ok {
			return value
		}
		if key == "get" {
			return jinja.Func(func(_ *jinja.State, a jinja.Args) jinja.Value {
				if value, ok := known[jinja.Str(a.Get(0, "key"))]; ok {
					return value
				}
				return &jinja.Unknown{Name: name + ".get" + a.String()}
			})
		}
		return &jinja.Unknown{Name: name + "." + key, Optional: true}
	}
	return &jinja.Object{Attr: attr, Mapping: true}
}

// valueFilters give a number, a date or a bound parameter: Jinja's own, Airflow's and JinjaSQL's.
var valueFilters = strings.Fields("int float round length count abs ds ds_nodash ts ts_nodash ts_nodash_with_tz bind inclause where_in")

func filter(name string, v jinja.Value) jinja.Value {
	switch {
	case name == "sqlsafe":
		return v
	case !slices.Contains(valueFilters, name):
		return nil
	}
	if u, ok := v.(*jinja.Unknown); ok {
		return &jinja.Unknown{Name: u.Name + " | " + name, Text: hole.Value}
	}
	return hole.Value
}
