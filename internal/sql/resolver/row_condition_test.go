package resolver_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

func clubCatalog(t *testing.T) *resolver.Catalog {
	catalog := resolver.NewCatalog()
	const ddl = `CREATE TABLE lockers (id int, club int, size text, gone date, open boolean, owner text);
		CREATE TABLE teams (id int, club int, coach text); CREATE TABLE other.teams (id int, club int, coach text)`
	if problems := catalog.Define([][]parser.Statement{parser.Parse(parser.Postgres, ddl)}, resolver.Options{Schema: "s"})[0]; len(problems) > 0 {
		t.Fatal(problems)
	}
	return catalog
}

// proves reports whether every mention of lockers that reads rows keeps to a filter.
func proves(t *testing.T, catalog *resolver.Catalog, dialect parser.Dialect, predicate, sql string) bool {
	t.Helper()
	lockers := catalog.Table(resolver.Ref{Schema: "s", Table: "lockers"})
	filter, err := catalog.Filter(lockers, dialect, predicate)
	if err != nil {
		t.Fatalf("%s: %s: %v", dialect, predicate, err)
	}
	proved, mentioned := true, false
	for _, s := range resolver.Statements(parser.Parse(dialect, sql), resolver.Options{Catalog: catalog, Schema: "s"}) {
		if len(s.Problems) > 0 {
			t.Errorf("%s: %s: %s", dialect, sql, s.Problems[0].Message)
		}
		for _, access := range s.Tables {
			if access.Table == lockers && access.Scanned {
				mentioned = true
				proved = proved && access.Where.Implies(&filter)
			}
		}
	}
	return proved && mentioned
}

// Under each filter, a line with "+" proves it and one with "-" does not. Dialects may follow the sign; "*" is all, and the default is postgres.
// A line that does not begin a statement is the WHERE clause of a query on lockers l.
var proofCases = map[string]string{
	"club = 3": `
+* club = 3
+* 3 = l.club
+* id > 4 AND ((L.CLUB) = (3)) AND size <> 'x'
+* (id = 1 AND club = 3) OR (club = 3 AND id = 2)
+* club IN (3)
+* NOT (club <> 3 OR id = 1)
+ "club" /* mine */ = /* and */ 3 /* more */ AND id = 1
+tsql [l].[club] = 3
+mysql id = 1 && club = 3
-* club = 3 OR id > 0
-* id = 1 OR id = 2 AND club = 3
-* NOT club = 3
-* NOT (club = 3 AND id = 1)
-* club <> 3
-* club = 4
-* club = -3
-* -club = 3
-* club >= 3
-* club IN (3, 4)
-* club NOT IN (3)
-* club = 3 + id
-* id = 3
-* club = club
-* CASE WHEN club = 3 THEN 1 ELSE 1 END = 1
-* EXISTS (SELECT 1 FROM teams WHERE club = 3)
-* NOT EXISTS (SELECT 1 FROM teams WHERE l.club = 3)
- club = 3 IS NOT TRUE
- (club = 3) IS NOT NULL
- (club = 3) = false
- club = $1
- club = ANY (ARRAY[3, 4])
- id BETWEEN 1 AND 2 AND size = 'club = 3' -- AND club = 3
-mysql id = 1 XOR club = 3
-mysql id = 1 XOR id = 2 AND club = 3
-mysql id = 1 || id = 2 AND club = 3
-mysql club = 3 /*! OR 1 */
+* SELECT size FROM s.lockers WHERE s.lockers.club = 3
+* SELECT 1 FROM teams t JOIN lockers l ON l.id = t.id AND l.club = 3
+* SELECT 1 FROM lockers l JOIN teams t ON l.club = 3 AND l.id = t.id
+* SELECT 1 FROM teams t LEFT JOIN lockers l ON l.id = t.id AND l.club = 3
+* SELECT 1 FROM lockers l RIGHT JOIN teams t ON l.id = t.id AND l.club = 3
+* SELECT 1 FROM teams t LEFT JOIN lockers l ON l.id = t.id WHERE l.club = 3
+* SELECT 1 FROM lockers a, lockers b WHERE a.club = 3 AND b.club = 3
+ SELECT 1 FROM lockers JOIN teams USING (club) WHERE club = 3
-* SELECT 1 FROM lockers l LEFT JOIN teams t ON l.id = t.id AND l.club = 3
-* SELECT 1 FROM teams t RIGHT JOIN lockers l ON l.id = t.id AND l.club = 3
-* SELECT 1 FROM teams t FULL JOIN lockers l ON l.club = 3
-* SELECT 1 FROM lockers l JOIN teams t ON l.id = t.id WHERE t.club = 3
-* SELECT 1 FROM lockers l JOIN teams t ON l.id = t.id LEFT JOIN teams u ON l.club = 3
-* SELECT 1 FROM lockers a JOIN lockers b ON a.id = b.id WHERE a.club = 3
-* SELECT 1 FROM teams lockers, lockers teams WHERE lockers.club = 3
- SELECT 1 FROM lockers FULL JOIN teams USING (club) WHERE club = 3
- SELECT 1 FROM lockers RIGHT JOIN teams USING (club) WHERE club = 3
-databricks SELECT 1 FROM lockers l ANTI JOIN teams t ON l.club = 3
+databricks SELECT 1 FROM teams t ANTI JOIN lockers l ON l.id = t.id AND l.club = 3
-duckdb SELECT 1 FROM teams t ASOF JOIN lockers l ON t.id >= l.id WHERE l.club = 3
-duckdb SELECT 1 FROM lockers l POSITIONAL JOIN teams t WHERE l.club = 3
-snowflake SELECT sys_connect_by_path(size, '/') FROM lockers WHERE club = 3 START WITH id = 1 CONNECT BY PRIOR id = club
-* SELECT size FROM lockers WHERE club = 3 UNION ALL SELECT size FROM lockers
-* SELECT (SELECT max(size) FROM lockers) FROM lockers WHERE club = 3
-* SELECT 1 FROM teams t WHERE EXISTS (SELECT 1 FROM lockers WHERE t.club = 3)
-* SELECT max(size) FROM lockers GROUP BY id HAVING max(club) = 3
- SELECT count(*) FILTER (WHERE club = 3), count(*) FROM lockers
- SELECT 1 FROM lockers AS l (club, c) WHERE club = 3
+ SELECT 1 FROM lockers AS l (club, c) WHERE c = 3
-bigquery SELECT size FROM lockers, UNNEST([3]) AS club WHERE club = 3
-snowflake SELECT size, 3 AS c FROM lockers WHERE c = 3
+* SELECT l.size FROM (SELECT id, size FROM s.lockers WHERE (club = 3)) AS l LEFT JOIN teams t ON t.id = l.id WHERE l.id = 1 OR t.id = 2
+ SELECT size FROM (SELECT "id", md5("size") AS "size" FROM "s"."lockers" WHERE (club = 3) AND id = 7 OFFSET 0) AS "lockers"
+mysql SELECT size FROM (SELECT id, size FROM s.lockers WHERE (club = 3) LIMIT 18446744073709551615) AS lockers
+ WITH lockers AS MATERIALIZED (SELECT * FROM s.lockers WHERE club = 3) SELECT 1 FROM lockers a, lockers b
+* WITH c AS (SELECT * FROM lockers), d AS (SELECT club AS k, lower(size) AS s FROM c) SELECT s FROM d WHERE k = 3
+* WITH c AS (SELECT * FROM lockers) SELECT 1 FROM c a JOIN c b ON b.club = 3 WHERE a.club = 3
+bigquery FROM lockers AS l |> WHERE l.club = 3 |> SELECT size
-bigquery FROM lockers AS l |> LIMIT 5 |> WHERE l.club = 3
-bigquery FROM lockers |> SET club = 3 |> WHERE club = 3
-* WITH c AS (SELECT * FROM lockers) SELECT 1 FROM c a, c b WHERE a.club = 3
-* WITH c AS (SELECT * FROM lockers) SELECT (SELECT max(size) FROM c) FROM c WHERE club = 3
-* WITH c AS (SELECT * FROM lockers) SELECT 1 FROM c a WHERE a.club = 3 AND EXISTS (SELECT 1 FROM c b WHERE a.club = 3)
- WITH c AS (SELECT * FROM lockers) SELECT z.size FROM c a, LATERAL (SELECT a.club AS k, b.size FROM c b) z WHERE a.club = 3 AND z.k = 3
-* SELECT 1 FROM (SELECT size, 3 AS club FROM lockers) x WHERE club = 3
-* SELECT 1 FROM (SELECT size, id AS club FROM lockers) x WHERE club = 3
-* SELECT 1 FROM (SELECT club, lag(size) OVER (ORDER BY id) AS s FROM lockers) x WHERE club = 3
-* SELECT 1 FROM (SELECT club, size FROM lockers UNION ALL SELECT 3, 'x') x WHERE club = 3
- SELECT 1 FROM (SELECT * FROM lockers ORDER BY size LIMIT 1) x WHERE club = 3
- SELECT 1 FROM ((SELECT * FROM lockers ORDER BY size) LIMIT 1) x WHERE club = 3
- SELECT 1 FROM (SELECT DISTINCT ON (size) * FROM lockers) x WHERE club = 3
-mysql SELECT s FROM (SELECT club, max(size) AS s FROM lockers) x WHERE club = 3
-duckdb SELECT 1 FROM (SELECT * REPLACE (3 AS club) FROM lockers) x WHERE club = 3
+* UPDATE lockers SET size = 'x' WHERE club = 3
+* DELETE FROM lockers WHERE id = 1 AND club = 3
-* UPDATE lockers SET club = 3
-* INSERT INTO teams (coach) SELECT size FROM lockers
- UPDATE lockers SET size = 'x' FROM teams WHERE teams.club = 3
+ INSERT INTO lockers (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET size = 'x' WHERE lockers.club = 3
- INSERT INTO lockers (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET size = 'x' WHERE excluded.club = 3
+ MERGE INTO lockers l USING teams t ON l.id = t.id AND l.club = 3 WHEN MATCHED THEN DELETE
-tsql MERGE INTO lockers l USING teams t ON l.id = t.id AND l.club = 3 WHEN NOT MATCHED BY SOURCE THEN DELETE;
- MERGE INTO teams t USING lockers l ON l.id = t.id AND l.club = 3 WHEN NOT MATCHED THEN INSERT (coach) VALUES (l.size)
+tsql DECLARE @club int = 4; SELECT size FROM lockers WHERE club = 3
-mysql CREATE PROCEDURE p(club int) SELECT size FROM lockers WHERE club = 3
- ALTER TABLE lockers DROP COLUMN club; ALTER TABLE lockers ADD club int DEFAULT 3; SELECT size FROM lockers WHERE club = 3`,
	"gone IS NULL": `
+* l.gone is  null
+* NOT (gone IS NOT NULL)
-* gone IS NOT NULL
+* SELECT 1 FROM teams t LEFT JOIN lockers l ON l.id = t.id AND l.gone IS NULL
+* SELECT 1 FROM teams t LEFT JOIN lockers l ON l.id = t.id WHERE l.gone IS NULL AND l.size = 'x'
-* SELECT 1 FROM teams t LEFT JOIN lockers l ON l.id = t.id WHERE l.gone IS NULL
-* SELECT 1 FROM teams t LEFT JOIN (SELECT * FROM lockers) l ON l.id = t.id JOIN teams u ON l.gone IS NULL
-tsql SELECT 1 FROM teams t OUTER APPLY (SELECT * FROM lockers k WHERE k.id = t.id) l WHERE l.gone IS NULL
-snowflake SELECT 1 FROM teams t, lockers l WHERE t.id = l.id(+) AND l.gone IS NULL`,
	"club IN (3, 4) AND (lockers.size = 'S' OR id < 9)": `
+* 9 > id AND club IN (4, 3)
+* (id < 9 OR size = 'S') AND (club = 3 OR club = 4)
+* SELECT 1 FROM lockers l JOIN teams t ON l.club = 4 WHERE size = 'S'
-* club = 3
-* club = 3 AND size = 's'
-* club = 3 AND id > 9
-* club = 3 AND size = 'S' OR id < 9
+redshift UNLOAD ('select id from lockers where club = 3 and size = ''S''') TO 's3://b/x'`,
	"open": `
+ open = TRUE
+ l.open IS TRUE
+ coalesce(open, false)
- NOT open
- open IS NOT FALSE
- open IS NOT NULL
- coalesce(open, true)
- NOT (open IS FALSE)`,
	"owner = current_user OR is_admin()": `
+* CURRENT_USER = owner
+mysql owner = current_user()
+ is_admin()
-* owner = 'current_user'
- other.is_admin()
- SET ROLE boss; SELECT 1 FROM lockers WHERE owner = current_user
+ SET statement_timeout = 5; SELECT 1 FROM lockers WHERE owner = current_user
- CREATE FUNCTION is_admin() RETURNS boolean RETURN true; SELECT 1 FROM lockers WHERE is_admin()
-duckdb SELECT 1 FROM lockers, (SELECT 'boss' AS "current_user") WHERE owner = current_user`,
	"size = current_setting('app.size')": `
+ CURRENT_SETTING( 'app.size' ) = l.size
- size = current_setting('app.other')
- size = current_setting('app.size') AND set_config('app.size', 'L', true) <> ''
- SET app.size = 'L'; SELECT 1 FROM lockers WHERE size = current_setting('app.size')`,
	"club IN (SELECT club FROM teams WHERE coach = current_user)": `
+* l.club IN (SELECT t.club FROM s.teams AS t WHERE t.coach = CURRENT_USER)
-* club IN (SELECT l.club FROM teams WHERE coach = current_user)
-* club IN (SELECT club FROM other.teams WHERE coach = current_user)
-* club IN (SELECT club FROM teams WHERE coach <> current_user)
-* club NOT IN (SELECT club FROM teams WHERE coach = current_user)
-* club IN (SELECT club FROM teams WHERE coach = current_user UNION SELECT 4)
-* WITH teams AS (SELECT 4 AS club, current_user AS coach) SELECT 1 FROM lockers WHERE club IN (SELECT club FROM teams WHERE coach = current_user)
- CREATE TEMP TABLE teams AS SELECT 4 AS club, 'me' AS coach; SELECT 1 FROM lockers WHERE club IN (SELECT club FROM teams WHERE coach = current_user)`,
	"EXISTS (SELECT 1 FROM teams t WHERE t.club = lockers.club)": `
+* EXISTS (SELECT 1 FROM teams WHERE teams.club = l.club)
-* EXISTS (SELECT 1 FROM teams l WHERE l.club = l.club)
-* NOT EXISTS (SELECT 1 FROM teams t WHERE t.club = l.club)
-* SELECT 1 FROM lockers l, teams u WHERE EXISTS (SELECT 1 FROM teams t WHERE t.club = u.club)`,
}

func TestProvingAFilter(t *testing.T) {
	catalog := clubCatalog(t)
	for predicate, lines := range proofCases {
		for line := range strings.SplitSeq(strings.TrimSpace(lines), "\n") {
			head, sql, _ := strings.Cut(line, " ")
			first, _, _ := strings.Cut(sql, " ")
			if !slices.Contains(strings.Fields("SELECT WITH FROM UPDATE DELETE INSERT MERGE DECLARE CREATE ALTER SET UNLOAD"), first) {
				sql = "SELECT size FROM lockers l WHERE " + sql
			}
			for _, dialect := range parser.Dialects() {
				if name := cmp.Or(head[1:], "postgres"); name != "*" && name != dialect.String() {
					continue
				}
				if dialect == parser.BigQuery && strings.Contains(predicate, "current_user") {
					continue // it has no such word
				}
				if got := proves(t, catalog, dialect, predicate, sql); got != (head[0] == '+') {
					t.Errorf("%s: %s\nproves %s: %v", dialect, sql, predicate, got)
				}
			}
		}
	}
}

func TestFiltersThatCannotBeProved(t *testing.T) {
	catalog := clubCatalog(t)
	lockers := catalog.Table(resolver.Ref{Schema: "s", Table: "lockers"})
	for _, predicate := range []string{"", "club =", "clbu = 3", "club = $1", "club = 3 AND id = :id", "club = 3); SELECT (1", "true) UNION SELECT (1"} {
		if _, err := catalog.Filter(lockers, parser.Postgres, predicate); err == nil {
			t.Errorf("%q was accepted", predicate)
		}
	}
}
