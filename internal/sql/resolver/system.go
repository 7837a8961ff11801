package resolver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// isSystem reports whether a name, in lower case, is one of the engine's own catalogs.
func (r *resolver) isSystem(ref Ref) bool {
	own := &r.naming.System
	switch {
	case ref.Schema == "information_schema", slices.Contains(own.Schemas, ref.Schema), slices.Contains(own.Databases, ref.Database):
		return true
	case ref.Schema == "" && slices.ContainsFunc(own.Prefixes, func(prefix string) bool { return strings.HasPrefix(ref.Table, prefix) }):
		return true
	}
	return slices.Contains(own.Tables, ref.Table)
}

// valueColumns lists, for each system relation that has any, the columns that hold values from users' tables.
var valueColumns = map[string][]string{
	// Statistics.
	"pg_stats":                        {"most_common_vals", "histogram_bounds", "most_common_elems", "range_bounds_histogram"},
	"pg_stats_ext":                    {"most_common_vals"},
	"pg_stats_ext_exprs":              {"most_common_vals", "histogram_bounds", "most_common_elems", "range_bounds_histogram"},
	"pg_statistic":                    {"stavalues1", "stavalues2", "stavalues3", "stavalues4", "stavalues5"},
	"pg_statistic_ext_data":           {"stxdmcv", "stxdexpr"},
	"column_statistics":               {"histogram"},
	"column_stats":                    {"min_value", "max_value", "histogram"},
	"stv_blocklist":                   {"minvalue", "maxvalue"},
	"svv_diskusage":                   {"minvalue", "maxvalue"},
	"column_store_segments":           {"min_data_id", "max_data_id", "min_deep_data", "max_deep_data"},
	"pdw_nodes_column_store_segments": {"min_data_id", "max_data_id"},
	"syscscolsegments":                {"min_data_id", "max_data_id", "min_deep_data", "max_deep_data"},
	// Stored values, indexes and locks.
	"pg_largeobject":           {"data"},
	"innodb_ft_index_table":    {"word"},
	"innodb_ft_index_cache":    {"word"},
	"data_locks":               {"lock_data"},
	"innodb_locks":             {"lock_data"},
	"user_variables":           {"variable_value"},
	"user_variables_by_thread": {"variable_value"},
	"dm_tran_version_store":    {"record_image_first_part", "record_image_second_part"},
	"transmission_queue":       {"message_body"},
	"sysmail_allitems":         {"body"},
	"sysmail_sentitems":        {"body"},
	"sysmail_mailitems":        {"body"},
	"sysmail_mailattachments":  {"attachment"},
	// Rejected rows, and the samples of a classifier.
	"stl_load_errors":          {"raw_line", "raw_field_value"},
	"stl_loaderror_detail":     {"value"},
	"stl_replacements":         {"raw_line"},
	"svl_spectrum_scan_error":  {"original_value", "modified_value"},
	"sys_external_query_error": {"original_value", "modified_value"},
	"sys_copy_replacements":    {"raw_line"},
	"sys_load_error_detail":    {"error_message"},
	"results":                  {"samples"},
}

// checkSystemValues reports a statement that reads a column in which a system relation holds values from users' tables.
func (r *resolver) checkSystemValues(t *Table, at syntax.Span) {
	columns := valueColumns[strings.ToLower(t.Name)]
	if columns == nil {
		return
	}
	report := func() {
		r.problem(Opaque, at, fmt.Sprintf("%s holds values from any table, and hides which columns are read", t.Name),
			"Leave out "+strings.Join(columns, ", ")+".")
	}
	if r.skipReads || r.complete != nil { // no reads will be traced
		report()
		return
	}
	r.afterwards = append(r.afterwards, func() {
		if slices.ContainsFunc(r.out.Reads, func(read Read) bool { return read.Table == t && showsAny(read, columns) }) {
			report()
		}
	})
}

func showsAny(read Read, columns []string) bool {
	if read.Use == UseUnused || read.Use == UseCount {
		return false
	}
	if read.Column == AnyColumn {
		return slices.ContainsFunc(columns, func(column string) bool { return !ContainsName(read.Except, column) })
	}
	return ContainsName(columns, read.Column)
}
