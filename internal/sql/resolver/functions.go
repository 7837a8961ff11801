package resolver

import (
	"strings"
	"sync"
)

// A builtin is what is known of a function. One table serves every dialect:
// a name means much the same wherever it exists.
type builtin struct {
	effect effect
	roles  argumentRoles
	fields fieldRole

	known     bool
	aggregate bool
	gathers   bool // a plain or a window function in most engines, but an aggregate in some
	lists     bool // WITHIN GROUP only orders its input
	picksRows bool // gives whole values of its first argument
	keepsRows bool // an aggregate that lists or picks the values of rows
	manyRows  bool
	// countsTuples is set where every argument is counted, and none is an option.
	countsTuples bool
	takesRow     bool // t.f can mean f(t)
	opaque       bool // takes a query or a table by name
}

// argumentRoles says which arguments of a function only steer its result.
type argumentRoles uint8

const (
	allValues      argumentRoles = iota
	counts                       // count(x)
	tests                        // count_if(condition)
	testsFirst                   // iff(condition, a, b)
	nullTests                    // num_nulls(a, b)
	nullTestsFirst               // nvl2(x, a, b)
	decodes                      // decode(x, search, result, ..., default)
	ordersSecond                 // max_by(x, key)
	groups                       // grouping(x)
)

// useOf returns the use that the function makes of argument i of n.
func (b builtin) useOf(i, n int) Use {
	switch {
	case b.roles == counts && (n == 1 || b.countsTuples), b.roles == nullTests, b.roles == nullTestsFirst && i == 0:
		return UseCount
	case b.roles == counts, b.roles == tests, b.roles == testsFirst && i == 0:
		return UseFilter
	case b.roles == decodes && n > 2 && (i == 0 || i%2 == 1 && i < n-1):
		return UseFilter
	case b.roles == ordersSecond && i == 1:
		return UseOrder
	case b.roles == groups:
		return UseGroup
	}
	return UseOutput
}

func functionNamed(key string) builtin {
	if b, ok := builtins()[key]; ok {
		return b
	}
	return builtin{effect: changes}
}

var builtins = sync.OnceValue(func() map[string]builtin {
	all := make(map[string]builtin, 1024)
	mark := func(names string, set func(*builtin)) {
		for name := range strings.FieldsSeq(names) {
			b, ok := all[name]
			if !ok {
				b = builtin{effect: changes, known: true}
			}
			set(&b)
			all[name] = b
		}
	}
	mark(scalarFunctions, func(*builtin) {})
	mark(aggregateFunctions, func(b *builtin) { b.aggregate = true })
	mark("first_value last_value checksum", func(b *builtin) { b.gathers = true })
	mark("lower upper lcase ucase trim btrim ltrim rtrim to_varchar to_char string binary", func(b *builtin) { b.effect = normalises })
	mark("coalesce ifnull nvl isnull convert_to to_utf8", func(b *builtin) { b.effect = keeps })
	mark("concat concat_ws", func(b *builtin) { b.effect = concatenates })
	mark("count count_big approx_count_distinct approx_distinct hll", func(b *builtin) {
		b.roles = counts
		b.aggregate = true
	})
	mark("count_if countif", func(b *builtin) {
		b.roles = tests
		b.aggregate = true
	})
	mark("if iff iif", func(b *builtin) { b.roles = testsFirst })
	mark("count count_big", func(b *builtin) { b.countsTuples = true })
	mark("num_nulls num_nonnulls", func(b *builtin) { b.roles = nullTests })
	mark("nvl2", func(b *builtin) { b.roles = nullTestsFirst })
	mark("decode", func(b *builtin) { b.roles = decodes })
	mark("max_by min_by arg_max arg_min argmax argmin", func(b *builtin) {
		b.roles = ordersSecond
		b.aggregate = true
	})
	mark("grouping grouping_id", func(b *builtin) {
		b.roles = groups
		b.aggregate = true
	})
	mark("listagg string_agg array_agg arrayagg group_concat collect_list", func(b *builtin) {
		b.lists = true
		b.aggregate = true
	})
	mark("row_to_json to_json to_jsonb json_agg jsonb_agg array_agg concat hstore record_out record_send quote_literal quote_nullable "+
		"json_build_array jsonb_build_array json_agg_strict jsonb_agg_strict any_value hash_record", func(b *builtin) { b.takesRow = true })
	mark("array_agg any_value max_by min_by arg_max arg_min", func(b *builtin) { b.picksRows = true })
	mark("any_value arbitrary first last max_by min_by arg_max arg_min argmax argmin listagg string_agg array_agg arrayagg group_concat "+
		"collect_list list collect_set set_agg array_concat_agg array_unique_agg array_union_agg map_agg multimap_agg json_agg jsonb_agg "+
		"json_object_agg jsonb_object_agg json_arrayagg json_objectagg json_group_array json_group_object object_agg xmlagg",
		func(b *builtin) { b.keepsRows = true })
	for role, names := range [...]string{
		takesPath: pathFunctions, takesSubscript: subscriptFunctions, converts: conversionFunctions, chooses: choosingFunctions,
		mergesArguments: mergingFunctions, gathersArray: gatheringFunctions, buildsArray: arrayFunctions, buildsObject: objectFunctions,
	} {
		mark(names, func(b *builtin) { b.fields = fieldRole(role) })
	}
	mark(opaqueFunctions, func(b *builtin) { b.opaque = true })
	for name := range tableFunctions() {
		mark(name, func(b *builtin) { b.manyRows = true })
	}
	return all
})

// opaqueFunctions take a query or a table by name, or read the server's files or logs.
// One that can stand only in FROM need not be listed: unknown table functions are opaque.
const opaqueFunctions = `
query_to_xml query_to_xml_and_xmlschema table_to_xml table_to_xml_and_xmlschema cursor_to_xml
schema_to_xml schema_to_xml_and_xmlschema database_to_xml database_to_xml_and_xmlschema
dblink dblink_exec dblink_open dblink_fetch dblink_send_query dblink_get_result dblink_build_sql_insert dblink_build_sql_update
crosstab crosstab2 crosstab3 crosstab4 connectby ts_stat ts_rewrite xpath_table
pg_read_file pg_read_binary_file lo_import lo_get load_file get_raw_page heap_page_items bt_page_items
pg_logical_slot_get_changes pg_logical_slot_peek_changes
openquery openrowset opendatasource external_query remote_query result_scan to_query
dm_db_stats_histogram dm_fts_index_keywords dm_fts_index_keywords_by_document duckdb_table_sample
fn_dblog fn_dump_dblog fn_full_dblog pg_logical_slot_get_binary_changes pg_logical_slot_peek_binary_changes
pg_get_wal_block_info gist_page_items gist_page_items_bytea brin_page_items hash_page_items pg_dirtyread loread lo_export
query_export_to_s3 validate_pipe_load fn_get_audit_file fn_get_audit_file_v2 fn_xe_file_target_read_file fn_trace_gettable
dm_fts_index_keywords_by_property dm_fts_index_keywords_position_by_document postgres_query postgres_execute mysql_query mysql_execute
pg_background_launch pg_background_result sqlite_scan sqlite_query sqlite_attach
system$clustering_information system$query_reference finetune search_preview agent_run data_agent_run setvariable`

const aggregateFunctions = `
sum avg min max any_value arbitrary first last median mode product bit_and bit_or bit_xor bool_and bool_or every
booland_agg boolor_agg logical_and logical_or stddev stddev_pop stddev_samp stdev stdevp std variance var var_pop var_samp varp
corr covar_pop covar_samp kurtosis skew skewness regr_slope regr_intercept regr_r2 regr_count
percentile percentile_cont percentile_disc percentile_approx approx_percentile approx_quantiles approx_quantile approx_top_count approx_top_k
quantile quantile_cont quantile_disc list collect_set set_agg array_concat_agg array_unique_agg array_union_agg histogram map_agg multimap_agg
json_agg jsonb_agg json_object_agg jsonb_object_agg json_arrayagg json_objectagg json_group_array json_group_object object_agg xmlagg
hash_agg checksum_agg hll`

// scalarFunctions give one value and have no side effect. A function that is missing
// here is only treated with more care: its arguments are never unused.
const scalarFunctions = `
abs acos asin atan atan2 cbrt ceil ceiling cos cosh cot degrees div div0 div0null exp floor greatest least ln log log10 log2 mod pi pow power
radians rand random round safe_add safe_divide safe_multiply safe_subtract sign sin sinh sqrt square tan tanh trunc truncate try_divide width_bucket
nullif nullifzero zeroifnull equal_null isnan is_nan isnotnull isnumeric isdate choose typeof pg_typeof
ascii bit_length byte_length char char_length character_length charindex chr contains contains_substr datalength editdistance ends_with endswith
format format_string initcap insert instr left len length levenshtein locate lpad ltrim mid normalize octet_length overlay patindex position printf
quote_ident quotename repeat replace replicate reverse right rpad rtrim soundex space split split_part starts_with startswith str string strpos
strtok stuff substr substring substring_index translate unaccent unicode
regexp_contains regexp_count regexp_extract regexp_extract_all regexp_instr regexp_like regexp_match regexp_replace regexp_split_to_array regexp_substr
md5 md5_binary md5_hex sha sha1 sha2 sha2_hex sha224 sha256 sha384 sha512 hash hashbytes checksum crc32 digest hmac farm_fingerprint fnv_hash xxhash64
encode convert_from from_utf8 base64 unbase64 to_base64 from_base64 base64_encode hex unhex to_hex from_hex hex_encode mask
uuid uuid_string gen_random_uuid generate_uuid newid
add_months age convert_timezone convert_tz curdate current_date current_datetime current_time current_timestamp date date_add date_diff date_format
date_from_parts date_parse date_part date_sub date_trunc dateadd datediff datefromparts datename datepart datetime datetime_add datetime_diff
datetime_sub datetime_trunc datetrunc day dayname dayofmonth dayofweek dayofyear eomonth epoch extract format_date format_datetime format_timestamp
from_unixtime from_utc_timestamp getdate getutcdate hour last_day make_date make_interval make_timestamp minute month monthname months_between
next_day now parse_date parse_datetime parse_timestamp quarter second str_to_date strftime strptime sysdate sysdatetime time timediff timestamp
timestamp_add timestamp_diff timestamp_micros timestamp_millis timestamp_seconds timestamp_sub timestamp_trunc timestampadd timestampdiff timezone
to_unixtime to_utc_timestamp unix_date unix_seconds unix_timestamp week weekday weekofyear year
convert to_binary to_boolean to_char to_date to_decimal to_double to_number to_numeric to_time to_timestamp to_timestamp_ltz to_timestamp_ntz
to_timestamp_tz to_varchar to_variant to_array try try_to_boolean try_to_date try_to_decimal try_to_double try_to_number try_to_numeric try_to_timestamp
array array_append array_cat array_concat array_construct array_construct_compact array_contains array_distinct array_join array_length array_position
array_remove array_size array_slice array_sort array_to_string cardinality element_at filter transform aggregate reduce exists size slice
string_to_array list_contains list_extract list_filter list_transform list_value generate_array generate_date_array sequence
map map_keys map_values named_struct row struct struct_pack object_construct object_construct_keep_null object_keys get get_path offset safe_offset ordinal
from_json get_json_object json_array json_array_length json_build_object json_extract json_extract_array json_extract_path json_extract_path_text
json_extract_scalar json_extract_string json_format json_object json_parse json_query json_typeof json_unquote json_value jsonb_array_length
jsonb_build_object jsonb_extract_path jsonb_extract_path_text jsonb_set jsonb_strip_nulls jsonb_typeof parse_json to_json_string try_parse_json
parse_url url_decode url_encode xpath xmlelement xmlforest value exist
to_tsvector to_tsquery plainto_tsquery phraseto_tsquery websearch_to_tsquery ts_rank ts_rank_cd ts_headline similarity word_similarity
jsonb_path_exists jsonb_path_match jsonb_path_query_array jsonb_path_query_first jsonb_pretty json_strip_nulls json_array_append json_contains json_keys
json_length json_set json_insert json_remove json_replace json_valid json_type json_exists json_size json_query_array json_value_array json_extract_string_array
json_extract_array_element_text json_serialize json_modify isjson is_valid_json check_json lax_string lax_int64 lax_float64 lax_bool int64 float64 bool
as_array as_boolean as_char as_date as_double as_integer as_number as_object as_varchar is_array is_null_value is_object strip_null_value get_ignore_case
to_object object_insert object_delete object_pick variant_get try_variant_get try_element_at try_to_time try_to_timestamp_ltz try_to_timestamp_ntz try_to_timestamp_tz
try_to_binary try_base64_decode_string base64_decode_string base64_decode_binary hex_decode_string sha1_hex sha1_binary sha2_binary md5_number_lower64 func_sha1
regexp_substr_all regexp_full_match regexp_split regexp_position rlike like ilike jarowinkler_similarity jaro_winkler_similarity levenshtein_distance edit_distance
difference metaphone dmetaphone strtok_to_array string_split_regex str_split str_to_map strip_accents normalize_and_casefold find_in_set field elt
safe_convert_bytes_to_string codepoint to_code_points strcmp num_nulls num_nonnulls array_compact array_except array_intersect array_intersection array_union
array_max array_min array_reverse array_prepend arrays_overlap arrays_zip sort_array list_sort list_distinct list_concat list_aggregate map_from_entries map_entries
int bigint double float decimal boolean time_slice time_bucket date_bin date_bucket timestamp_bucket make_timestamptz make_time timestamp_from_parts time_diff
time_trunc timeadd dayofweekiso day_of_week day_of_month day_of_year weekiso yearofweek yearweek to_days from_days from_iso8601_date from_iso8601_timestamp
to_iso8601 unix_millis unix_micros epoch_ms to_unix_timestamp clock_timestamp justify_interval sysutcdatetime utc_timestamp datediff_big switchoffset
url_extract_host url_extract_path url_extract_parameter host reg_domain public_suffix inet_aton inet_ntoa parse_ip
st_x st_y st_point st_makepoint st_geogpoint st_distance st_dwithin st_contains st_within st_intersects st_astext st_setsrid st_transform st_area haversine
row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value ratio_to_report prev next classifier match_number`
