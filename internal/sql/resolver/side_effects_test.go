package resolver_test

import (
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// effectsOf names the gravest thing that SQL does: "read", "write", "lock", "unknown", "other" or, if it is not understood, "refused".
func effectsOf(dialect parser.Dialect, sql string) string {
	gravest := -1
	for _, s := range resolver.Statements(parser.Parse(dialect, sql), resolver.Options{SideEffects: true}) {
		if len(s.Problems) > 0 {
			return "refused"
		}
		for _, e := range s.SideEffects {
			gravest = max(gravest, int(e.Kind))
		}
	}
	return [...]string{"read", "write", "lock", "unknown", "other"}[gravest+1]
}

// Each line is the dialects, or "*" for all, and a statement.
var effectCases = map[string]string{
	"read": `
*: SELECT a, count(*), lower(b), CASE WHEN c IS NULL THEN 1 END FROM t WHERE d IN (SELECT d FROM u) GROUP BY a, b, c
*: WITH x AS (SELECT a FROM t) SELECT a FROM x UNION ALL SELECT 1; SELECT 2
*: SELECT 'for update', t.sleep, t.share FROM t -- FOR UPDATE
*: (SELECT a FROM t)
postgres mysql snowflake databricks redshift duckdb trino: EXPLAIN SELECT a FROM t
postgres mysql duckdb trino: EXPLAIN ANALYZE SELECT a FROM t
postgres mysql snowflake databricks duckdb trino: SHOW TABLES
mysql snowflake databricks duckdb trino: DESCRIBE t
mysql: SHOW COLUMNS FROM t WHERE field IN ('a')
mysql: EXPLAIN t
postgres: SELECT current_setting('app.team'), pg_catalog.version(), a FROM t FOR READ ONLY
postgres: VALUES (1); TABLE t
snowflake: SELECT * FROM t PIVOT (sum(a) FOR share IN ('x', 'y'))
bigquery: DECLARE n INT64 DEFAULT 3; SET n = 4; SELECT SAFE.parse_date('%F', a), NET.HOST(b) FROM t WHERE c = n
duckdb: FROM t SELECT a.lower(); SUMMARIZE t
tsql: DECLARE @n int = 3, @m int; SET @n = 4; SELECT TOP 5 a FROM t WITH (NOLOCK) WHERE b = @n FOR JSON PATH`,
	"write": `
*: INSERT INTO t (a) SELECT a FROM u
*: UPDATE t SET a = 1 WHERE b = 2
*: DELETE FROM t WHERE a = 1
*: TRUNCATE TABLE t
postgres snowflake bigquery databricks redshift duckdb trino tsql: MERGE INTO t USING u ON t.a = u.a WHEN MATCHED THEN DELETE;
postgres: WITH gone AS (DELETE FROM t RETURNING a) SELECT count(*) FROM gone
postgres: WITH x AS (SELECT 1), unused AS (UPDATE t SET a = 1) SELECT * FROM x
postgres mysql duckdb trino: EXPLAIN ANALYZE DELETE FROM t
postgres: EXPLAIN (ANALYZE, BUFFERS) INSERT INTO t VALUES (1)
mysql: REPLACE INTO t VALUES (1)
snowflake: INSERT ALL INTO t INTO u SELECT 1
databricks: FROM u INSERT INTO t SELECT a
tsql: SELECT 1 DELETE FROM t
tsql: SELECT a FROM t; INSERT INTO t SELECT a FROM (DELETE FROM u OUTPUT deleted.a) AS d`,
	"lock": `
postgres mysql snowflake redshift: SELECT a FROM t FOR UPDATE
postgres: SELECT * FROM (SELECT a FROM t FOR /* mine */ NO KEY UPDATE SKIP LOCKED) x
postgres: WITH x AS (SELECT a FROM t FOR KEY SHARE) SELECT 1
postgres mysql: SELECT a FROM t FOR SHARE
mysql: SELECT a FROM t LOCK IN SHARE MODE
mysql: SELECT a FROM t /*! FOR UPDATE */
tsql: SELECT a FROM t WITH (ROWLOCK, UPDLOCK)
tsql: SELECT a FROM t (TABLOCKX)`,
	"unknown": `
*: SELECT purge_members()
*: SELECT a FROM t ORDER BY (SELECT max(tidy(b)) FROM u)
postgres snowflake bigquery: SELECT mine.lower(a) FROM t`,
	"other": `
*: CREATE TABLE t (a int)
*: DROP SCHEMA s CASCADE
*: ALTER TABLE t ADD COLUMN a int
*: GRANT SELECT ON t TO someone
*: CREATE VIEW v AS SELECT 1 AS a
*: SELECT 1; COMMIT
postgres redshift tsql: SELECT a INTO copy FROM t
postgres: SET ROLE postgres
postgres: RESET ALL
postgres: SET search_path = other
postgres: SELECT a FROM t WHERE b IN (SELECT PG_CATALOG."set_config"('role', 'x', false))
postgres: SELECT a FROM t ORDER BY a LIMIT (SELECT nextval('s'))
postgres: SELECT sum(a) OVER (PARTITION BY pg_terminate_backend(b)) FROM t
postgres: SELECT count(*) FILTER (WHERE pg_advisory_lock(1) IS NULL) FROM t
postgres: SELECT ('/etc/passwd'::text).pg_read_file
postgres: SELECT x.pg_ls_dir FROM unnest(ARRAY['/']) x
postgres: SELECT * FROM pg_ls_dir('/')
postgres: SELECT * FROM pg_hba_file_rules
postgres: SELECT lo_export(1, '/tmp/x')
postgres: INSERT INTO t VALUES (1) RETURNING set_config('a.b', 'c', false)
postgres: COPY t TO '/tmp/x'
postgres: COPY (SELECT 1) TO STDOUT
postgres: COPY t FROM '/etc/passwd'
postgres: DO $$ BEGIN PERFORM 1; END $$
postgres: EXPLAIN ANALYZE CREATE TABLE c AS SELECT 1
postgres: EXPLAIN ANALYZE REFRESH MATERIALIZED VIEW v
postgres: PREPARE p AS SELECT 1
postgres: DECLARE c CURSOR WITH HOLD FOR SELECT 1
postgres: TRUNCATE t CASCADE
postgres: LOCK t; VACUUM t
postgres: NOTIFY channel
postgres: \set a 1
mysql: SELECT a FROM t INTO OUTFILE '/tmp/x'
mysql: SELECT a INTO @x FROM t
mysql: SELECT @x := a FROM t
mysql: SET @x = 1
mysql: SET GLOBAL general_log = 1
mysql: SET STATEMENT max_statement_time = 0 FOR SELECT 1
mysql: SELECT /*+ SET_VAR(max_execution_time = 0) */ a FROM t
mysql: SELECT sleep(9)
mysql: SHOW TABLES WHERE sleep(9)
mysql: SELECT 1 /*! , get_lock('a', 1) */
mysql: DO 1
mysql snowflake databricks duckdb trino tsql: USE other
snowflake: SELECT s.nextval
snowflake: SELECT system$cancel_all_queries(1)
snowflake: SELECT $1 FROM @stage
snowflake: USE ROLE accountadmin
snowflake: SET a = 1
snowflake: SELECT 1 ->> DROP TABLE t
snowflake: COPY INTO @stage FROM t
bigquery: EXPORT DATA OPTIONS (uri = 'gs://b/*') AS SELECT 1
bigquery: SET @@dataset_id = 'other'
bigquery: BEGIN SELECT 1; END
databricks: SELECT reflect('java.lang.System', 'getenv')
databricks: INSERT OVERWRITE DIRECTORY '/tmp/x' SELECT 1
databricks: MERGE WITH SCHEMA EVOLUTION INTO t USING u ON t.a = u.a WHEN MATCHED THEN DELETE
databricks: CACHE TABLE t
databricks: REPLACE TABLE t AS SELECT 1
databricks: SELECT TRANSFORM (a) USING 'cat' AS b FROM t
redshift: UNLOAD ('select 1') TO 's3://b/x'
duckdb: SELECT * FROM read_text('/etc/passwd')
duckdb: FROM 'secrets.csv'
duckdb: DESCRIBE 'secrets.csv'
duckdb: SELECT 'HOME'.getenv()
duckdb: EXPLAIN ANALYZE DROP TABLE t
duckdb: PRAGMA threads = 1
duckdb: INSTALL httpfs
trino: SET SESSION a = 1
trino: WITH SESSION a = 1 SELECT 1
trino: WITH FUNCTION f(x int) RETURNS int RETURN x SELECT 1
tsql: SELECT NEXT VALUE FOR s
tsql: SET NOCOUNT ON
tsql: IF 1 = 1 SELECT 1
tsql: EXECUTE AS USER = 'dbo'
tsql: UPDATE STATISTICS t
tsql: DECLARE c CURSOR FOR SELECT 1
tsql: SELECT 1 WAITFOR DELAY '01:00'`,
}

func TestSideEffects(t *testing.T) {
	for want, lines := range effectCases {
		for line := range strings.SplitSeq(strings.TrimSpace(lines), "\n") {
			names, sql, _ := strings.Cut(line, ": ")
			for _, dialect := range parser.Dialects() {
				if names != "*" && !strings.Contains(names, dialect.String()) {
					continue
				}
				if got := effectsOf(dialect, sql); got != want && (got != "refused" || want != "other") {
					t.Errorf("%s: %s\n got %s, want %s", dialect, sql, got, want)
				}
			}
		}
	}
}

// TestOrdinaryQueriesOnlyRead guards against crying wolf over built-in functions.
func TestOrdinaryQueriesOnlyRead(t *testing.T) {
	total, refused := 0, 0
	for _, query := range testenv.Corpus(t, "reads/*.jsonl") {
		dialect, err := parser.DialectNamed(query.Dialect)
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range resolver.Statements(parser.Parse(dialect, query.SQL), resolver.Options{SideEffects: true}) {
			if s.Kind != "select" || len(s.Problems) > 0 {
				continue
			}
			total++
			if len(s.SideEffects) > 0 {
				refused++
				t.Logf("%s: %s", query.ID, s.SideEffects[0].Message)
			}
		}
	}
	if t.Logf("%d of %d queries are not known to only read", refused, total); refused*100 > total {
		t.Fail()
	}
}
