package resolver

import (
	"strings"
	"sync"
)

// What a function does besides giving a value, as the end of a sentence.
const (
	changesSettings = "changes a setting of the session or the server"
	changesObjects  = "changes the schema, privileges or stored data"
	readsFiles      = "reads the server's files or environment"
	reachesOut      = "reaches another system"
	controlsServer  = "controls the server or other sessions"
	holdsUp         = "waits, or takes a lock"
)

// functionEffects maps the functions that do more than read to what they do. One table serves
// every dialect. A name that ends in "*" stands for all that begin so.
var functionEffects = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	for does, names := range map[string]string{
		changesSettings: `set_config setseed setvariable set_role set_user set_limit pg_reload_conf sp_set_session_context
			system$set_* system$enable_* system$disable_* enable_logging disable_logging enable_profiling disable_profiling`,
		changesObjects: `nextval setval lo_create lo_creat lo_unlink lo_put lo_open lowrite lo_truncate lo_truncate64 lo_from_bytea lo_export
			pg_file_write pg_file_rename pg_file_unlink pg_file_sync pg_import_system_collations pg_extension_config_dump
			pg_restore_relation_stats pg_restore_attribute_stats pg_clear_relation_stats pg_clear_attribute_stats
			brin_summarize_range brin_summarize_new_values brin_desummarize_range gin_clean_pending_list heap_force_kill heap_force_freeze
			addgeometrycolumn dropgeometrycolumn dropgeometrytable updategeometrysrid st_addedge* st_addiso* st_createtopogeo st_inittopogeo
			st_modedge* st_newedge* st_remedge* st_remiso* st_removeiso* st_moveisonode st_changeedgegeom
			create_hypertable drop_chunks compress_chunk create_distributed_table write_log`,
		readsFiles: `pg_read_file pg_read_file_old pg_read_binary_file pg_stat_file pg_ls_* pg_logdir_ls pg_current_logfile pg_hba_file_rules
			pg_ident_file_mappings pg_show_all_file_settings pg_config lo_import lo_get loread load_file getenv glob st_read_meta st_readosm
			parquet_* iceberg_* infer_schema list_secrets secret try_secret
			get_presigned_url build_scoped_file_url build_stage_file_url to_file fn_trace_gettable fn_xe_file_target_read_file fn_get_audit_file
			dm_os_file_exists dm_os_enumerate_filesystem sys_get`,
		reachesOut: `dblink dblink_* http http_get http_post http_put http_patch http_delete http_head http_request urlopen aws_lambda openquery openrowset opendatasource external_query remote_query
			postgres_execute postgres_query postgres_scan postgres_attach mysql_execute mysql_query sqlite_attach
			query_export_to_s3 table_import_from_s3 sys_exec sys_eval reflect try_reflect java_method pg_notify pg_logical_emit_message
			system$send_* ai_query script_transform`,
		controlsServer: `pg_terminate_backend pg_cancel_backend pg_rotate_logfile pg_log_backend_memory_contexts pg_log_standby_snapshot pg_promote
			pg_switch_wal pg_backup_start pg_backup_stop pg_start_backup pg_stop_backup pg_create_* pg_drop_* pg_copy_* pg_replication_*
			pg_sync_replication_slots pg_logical_slot_* pg_wal_replay_* pg_stat_reset* pg_stat_statements_reset pg_export_snapshot pg_prewarm
			pg_background_* schedule schedule_in_database unschedule alter_job checkpoint force_checkpoint change_query_priority
			change_session_priority change_user_priority group_replication_* asynchronous_connection_failover_* system$abort_* system$cancel_*
			system$task_dependents_enable system$user_task_cancel_ongoing_executions system$pipe_force_resume`,
		holdsUp: `pg_sleep pg_sleep_for pg_sleep_until pg_advisory_* pg_try_advisory_* sleep sleep_ms benchmark get_lock release_lock release_all_locks
			master_pos_wait source_pos_wait wait_for_executed_gtid_set service_get_write_locks service_get_read_locks system$wait`,
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = does
		}
	}
	return all
})

// effectOf returns what a function is known to do besides reading, or "".
func effectOf(name string) string {
	if does, ok := functionEffects()[name]; ok {
		return does
	}
	if tableFunctions()[name].file {
		return readsFiles
	}
	if b := functionNamed(name); b.known && !b.opaque {
		return ""
	}
	for end := len(name); end > 0; end-- {
		if does, ok := functionEffects()[name[:end]+"*"]; ok {
			return does
		}
	}
	return ""
}

// onlyReads reports whether a name is that of a built-in function with no effect.
func onlyReads(name string) bool {
	if b := functionNamed(name); b.known {
		return !b.opaque
	}
	return readingFunctions()[name] || strings.HasPrefix(name, "st_") || strings.HasPrefix(name, "h3_")
}

// builtinPackages are the qualifiers under which engines keep functions of their own.
const builtinPackages = "pg_catalog safe sys builtin net hll_count kll_quantiles"

// readingFunctions have no effect either, and are not among the functions whose lineage is known.
var readingFunctions = sync.OnceValue(func() map[string]bool {
	all := map[string]bool{}
	for name := range strings.FieldsSeq(sessionFunctions + numberFunctions + textFunctions + timeFunctions + collectionFunctions + documentFunctions + summaryFunctions) {
		all[name] = true
	}
	return all
})

const sessionFunctions = `
current_user session_user system_user user current_role current_database current_catalog current_schema current_schemas current_setting
database schema version connection_id last_insert_id row_count found_rows currval lastval getvariable session_context context_info
current_account current_account_name current_available_roles current_client current_groups current_metastore current_organization_name
current_region current_secondary_roles current_session current_timezone current_version current_warehouse current_user_id current_aws_account
invoker_role is_role_in_session is_granted_to_invoker_role is_database_role_in_session is_member is_account_group_member is_rolemember
is_srvrolemember user_is_member_of role_is_member_of sys_context user_name user_id suser_name suser_sname suser_id suser_sid original_login
app_name host_name db_name db_id schema_name schema_id object_id object_name object_schema_name object_definition objectproperty objectpropertyex
columnproperty col_name col_length type_name type_id serverproperty databasepropertyex sql_variant_property scope_identity ident_current
has_perms_by_name has_table_privilege has_column_privilege has_any_column_privilege has_schema_privilege has_database_privilege
has_function_privilege has_sequence_privilege pg_has_role row_security_active obj_description col_description shobj_description format_type
pg_get_constraintdef pg_get_expr pg_get_indexdef pg_get_viewdef pg_get_userbyid pg_get_serial_sequence pg_get_partkeydef pg_table_is_visible
pg_column_size pg_size_pretty pg_size_bytes pg_relation_size pg_total_relation_size pg_table_size pg_indexes_size pg_database_size
pg_backend_pid pg_is_in_recovery pg_input_is_valid to_regclass to_regtype system$typeof error raise_error assert_true fail iferror iserror nulliferror
coercibility collation collate charset name_const default values is_uuid uuid_to_bin bin_to_uuid uuid_short uuidv4 uuidv7 uuid_generate_v4
uuid_extract_timestamp uuid_extract_version monotonically_increasing_id spark_partition_id seq1 seq2 seq4 seq8 get_ddl
system$stream_has_data system$current_user_task_name duckdb_functions duckdb_tables duckdb_columns duckdb_views duckdb_schemas `

const numberFunctions = `
acosd acosh asind asinh atand atan2d atanh atn2 cosd cotd coth csc csch sec sech sind tand dexp dlog1 dlog10 expm1 log1p hypot rint bround e
factorial gcd lcm gamma lgamma erf erfc even fdiv fmod pmod add subtract multiply divide negative positive signum signbit scale min_scale trim_scale
round_even nextafter ieee_divide safe_negate try_add try_subtract try_multiply try_mod is_inf isinf isfinite is_finite is_infinite infinity nan nanvl
range_bucket randn uniform normal zipf random_normal conv bin oct unbin to_base from_base parse_numeric parse_bignumeric
bitand bitor bitxor bitnot bitshiftleft bitshiftright booland boolor boolxor boolnot xor bit_count bit_get getbit get_bit set_bit get_byte set_byte
bitwise_and bitwise_or bitwise_xor bitwise_not bitwise_left_shift bitwise_right_shift shiftleft shiftright shiftrightunsigned left_shift right_shift
greatest_ignore_nulls least_ignore_nulls interval cosine_distance cosine_similarity euclidean_distance dot_product l2_distance inner_product
vector_cosine_similarity vector_inner_product vector_l2_distance normal_cdf inverse_normal_cdf beta_cdf wilson_interval_lower wilson_interval_upper
tinyint smallint binary float4 float8 int2 int4 int8 numeric text varchar parse try_parse try_convert cast try_cast safe_cast
point polygon linestring box circle line lseg area center radius distance ll_to_earth earth_distance geography geometry to_geography to_geometry
try_to_geography try_to_geometry geometrytype great_circle_distance s2_cellidfrompoint
starea stdistance stlength stastext stintersects stcontains stwithin stbuffer ststartpoint stendpoint stgeomfromtext getancestor getlevel isdescendantof tostring `

const textFunctions = `
nchar ord strlen textlen lengthb octetindex charlen space_trim strtol strrpos rindex index prefix suffix substrb quote string_escape translate_chars
overlay unistr to_ascii casefold nfc_normalize is_normalized parse_ident parsename export_set make_set weight_string format_number formatmessage
format_bytes concat_ws_skip sentences word_stem luhn_check hamming hamming_distance jaccard jaro_similarity damerau_levenshtein editdist3
edit_distance_similarity soundex_p123 strict_word_similarity regexp regexp_escape regexp_extract_array like_escape similar_to_escape ilike_escape
code_points_to_bytes code_points_to_string to_base32 from_base32 to_base64url from_base64url base64_decode hex_decode_binary try_hex_decode_string
try_hex_decode_binary try_base64_decode_binary to_varbyte from_varbyte to_big_endian_64 from_big_endian_64 compress decompress uncompress
decompress_string sha512_256 murmur3 murmur3_32_hash spooky_hash_v2_64 hashtext hashtextextended md5_number md5_number_lower md5_number_upper
md5_number_upper64 binary_checksum hmac_md5 hmac_sha1 hmac_sha256 hmac_sha512 crypt gen_salt gen_random_bytes random_bytes randstr
aes_encrypt aes_decrypt try_aes_decrypt encrypt decrypt pgp_sym_encrypt pgp_sym_decrypt
url_extract_protocol url_extract_port url_extract_query url_extract_fragment try_parse_url try_url_decode parse_filename parse_path parse_dirname
inet6_aton inet6_ntoa is_ipv4 is_ipv6 ip_from_string safe_ip_from_string ip_to_string ip_net_mask ip_trunc ipv4_from_int64 ipv4_to_int64
abbrev broadcast family hostmask masklen netmask network set_masklen inet_same_family inet_merge
match against search freetext setweight strip numnode querytree ts_delete ts_filter ts_lexize tsvector_to_array array_to_tsvector
json_to_tsvector jsonb_to_tsvector tsquery_phrase `

const timeFunctions = `
adddate addtime subdate subtime curtime localtime localtimestamp utc_date utc_time today ago transaction_timestamp statement_timestamp timeofday
systimestamp sysdatetimeoffset get_current_timestamp current_localtime current_localtimestamp makedate maketime period_add period_diff
sec_to_time time_to_sec to_seconds time_format get_format microsecond millisecond nanosecond century decade millennium era isodow isoyear julian
dow doy day_of_quarter week_of_year year_of_week yearofweekiso days_in_month last_day_of_month previous_day timezone_hour timezone_minute
date_cmp date_cmp_timestamp timestamp_cmp interval_cmp date_part_year datesub date_subtract date_from_unix_date time_add time_sub time_from_parts
timefromparts datetimefromparts datetime2fromparts smalldatetimefromparts datetimeoffsetfromparts todatetimeoffset timestampfromparts
timestamp_ltz_from_parts timestamp_ntz_from_parts timestamp_tz_from_parts make_timestamp_ltz make_timestamp_ntz make_timestamp_ms make_timestamp_ns
try_make_timestamp make_dt_interval make_ym_interval format_time parse_time parse_duration try_strptime human_readable_seconds
epoch_ns epoch_us from_unixtime_nanos from_iso8601_timestamp_nanos at_timezone with_timezone justify_days justify_hours overlaps
to_years to_quarters to_months to_weeks to_hours to_minutes to_milliseconds to_microseconds generate_timestamp_array generate_range_array
datetime_bucket window session_window window_time daterange tsrange tstzrange numrange int4range int8range datemultirange tstzmultirange multirange
isempty lower_inc upper_inc lower_inf upper_inf range_merge range_start range_end range_contains range_overlaps range_intersect `

const collectionFunctions = `
array_dims array_fill array_lower array_upper array_ndims array_positions array_replace array_sample array_shuffle trim_array array_first array_last
array_insert array_repeat array_flatten array_generate_range array_remove_at array_includes array_includes_any array_includes_all array_is_distinct
array_filter array_transform array_apply array_reduce array_aggregate array_aggr array_extract array_has array_has_all array_has_any array_indexof
array_pop_back array_pop_front array_push_back array_push_front array_resize array_reverse_sort array_select array_unique array_value array_where
array_zip array_histogram array_distance array_cosine_distance array_cosine_similarity array_dot_product array_inner_product arrays_to_object
subarray split_to_array get_array_length all_match any_match none_match forall shuffle zip zip_with ngrams combinations contains_sequence apply
list_aggr list_any_value list_append list_apply list_avg list_bool_and list_bool_or list_cat list_count list_element list_first list_last list_has
list_has_all list_has_any list_histogram list_indexof list_intersect list_max list_median list_min list_mode list_pack list_position list_prepend
list_product list_reduce list_resize list_reverse list_reverse_sort list_select list_slice list_string_agg list_sum list_unique list_where list_zip
list_distance list_cosine_distance list_cosine_similarity list_dot_product list_inner_product list_grade_up
map_cat map_concat map_contains map_contains_key map_contains_value map_delete map_extract map_extract_value map_filter map_from_arrays map_insert
map_pick map_size map_zip_with multimap_from_entries split_to_map split_to_multimap transform_keys transform_values
struct_concat struct_extract struct_insert struct_update struct_keys struct_values union_extract union_tag union_value
enum_code enum_first enum_last enum_range akeys avals defined hstore_to_json hstore_to_jsonb columns safe_offset `

const documentFunctions = `
json jsonb json_scalar array_to_json jsonb_insert jsonb_object jsonb_set_lax jsonb_exists jsonb_exists_any jsonb_exists_all jsonb_contains
jsonb_path_exists_tz jsonb_path_match_tz jsonb_path_query_tz json_array_contains json_array_get json_array_insert json_contains_path json_depth
json_merge json_merge_patch json_merge_preserve json_overlaps json_pretty json_quote json_search json_schema_valid json_storage_size json_structure
json_transform json_transform_strict json_path_exists json_flatten json_group_structure from_json_strict can_json_parse is_valid_json_array
schema_of_json schema_of_csv schema_of_variant from_csv to_csv from_xml to_xml to_variant_object is_variant_null variant_extract variant_typeof
as_binary as_decimal as_real as_time as_timestamp_ltz as_timestamp_ntz as_timestamp_tz is_binary is_boolean is_char is_date is_date_value is_decimal
is_double is_integer is_real is_time is_varchar is_timestamp_ltz is_timestamp_ntz is_timestamp_tz string_array int64_array float64_array bool_array
parse_xml check_xml xmlget extractvalue updatexml xmlattributes xmlcomment xmlconcat xmlexists xmlparse xmlpi xmlroot xmlserialize xmltext
xml_is_well_formed xpath_exists xpath_boolean xpath_double xpath_float xpath_int xpath_long xpath_number xpath_short xpath_string query `

const summaryFunctions = `
mean favg fsum kahan_sum try_sum try_avg wavg weighted_avg geomean geometric_mean entropy mad sem kurtosis_pop variance_pop variance_samp
regr_avgx regr_avgy regr_sxx regr_sxy regr_syy regr_valx regr_valy count_star any some array_agg_distinct rank_dense reservoir_quantile
arg_max_null arg_min_null bitand_agg bitor_agg bitxor_agg boolxor_agg bitwise_and_agg bitwise_or_agg bitstring_agg range_agg range_intersect_agg
json_object_agg_strict jsonb_object_agg_strict map_union histogram_exact histogram_numeric numeric_histogram reduce_agg approx_top_sum
approx_most_frequent approx_set approx_percentile_cont approx_percentile_disc approximate_similarity minhash minhash_combine
init merge merge_partial extract_point_float64 hll_accumulate hll_combine hll_estimate hll_sketch_agg hll_sketch_estimate hll_union hll_union_agg
hll_cardinality hll_create_sketch tdigest_agg qdigest_agg value_at_quantile conditional_change_event conditional_true_event
match_sequence_number sys_connect_by_path rollup cube`
