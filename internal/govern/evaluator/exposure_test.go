package evaluator_test

import "testing"

func TestGrants(t *testing.T) {
	const refused = "fail; review-required people"
	run(t, "allowed roles", all(native("a", people+"accessControl: {allowedRoles: [hr], deniedRoles: [temp]}")),
		query{sql: "GRANT SELECT ON people TO HR", want: "pass"},
		query{sql: "GRANT SELECT ON leads TO PUBLIC; REVOKE ALL ON people FROM PUBLIC", want: "pass"},
		query{sql: "GRANT SELECT, INSERT ON people TO hr, guest, PUBLIC", want: refused},
		query{sql: "GRANT DELETE ON people TO temp", want: refused},
		query{sql: "GRANT SELECT ON ALL TABLES IN SCHEMA s TO guest", want: refused},
		query{sql: "GRANT SELECT ON ALL TABLES IN SCHEMA other TO guest", want: "pass"},
		query{sql: "ALTER TABLE people OWNER TO postgres", want: "pass"},
		query{sql: "ALTER TABLE people OWNER TO temp", want: refused},
		query{sql: "GRANT hr TO alice", want: "pass"},
		query{sql: "GRANT hr TO temp", want: "fail; review-required"})
	run(t, "denied column", all(native("a", email+"accessControl: {deniedRoles: [temp]}")),
		query{sql: "GRANT SELECT (id, city), INSERT ON people TO temp", want: "pass"},
		query{sql: "GRANT SELECT (id, email) ON people TO temp", want: "fail; review-required people.email"},
		query{sql: "GRANT SELECT ON directory TO temp", want: "fail; review-required directory"})
	run(t, "mask", all(native("a", email+"accessControl: {masking: {type: hash, satisfiedBy: [md5]}}")),
		query{sql: "GRANT SELECT ON people TO analyst", want: "pass"},
		query{sql: "GRANT SELECT ON people TO PUBLIC", want: refused},
		query{sql: "GRANT SELECT (id, hashed) ON directory TO PUBLIC", want: "pass"},
		query{sql: "GRANT SELECT (contact) ON directory TO PUBLIC", want: "fail; review-required directory.contact"})
	run(t, "writers", all(native("a", people+"accessControl: {writeRoles: [loader]}")),
		query{sql: "GRANT SELECT ON people TO PUBLIC; GRANT ALL ON people TO loader", want: "pass"},
		query{sql: "GRANT UPDATE ON people TO guest", want: refused},
		query{sql: "GRANT ALL ON people TO guest", want: refused})
	run(t, "addresses", all(native("a", people+"accessControl: {allowedRoles: [hr, ann@example.com]}")),
		query{sql: `GRANT SELECT ON people TO "hr@example.com", "ann@example.com"`, want: "pass"},
		query{sql: `GRANT SELECT ON people TO "ann@example.org"`, want: refused})
	run(t, "described", all(native("a", people+described)), query{sql: "GRANT SELECT ON people TO PUBLIC", want: "pass"})
	run(t, "ended", all(native("a", people+"accessControl: {allowedRoles: [hr]}"+expired)), query{sql: "GRANT SELECT ON people TO PUBLIC", want: "pass"})
	run(t, "on trial", all(native("a", people+"enforcementMode: monitor, accessControl: {allowedRoles: [hr]}")),
		query{sql: "GRANT SELECT ON people TO PUBLIC", want: "warn; review-required people"})
}

func TestControlsTakenOff(t *testing.T) {
	const refused = "fail; review-required people"
	run(t, "row filter", all(native("a", people+"rowFilter: {rules: [{roles: [ops], expression: id = 1}]}")),
		query{sql: "ALTER TABLE people ENABLE ROW LEVEL SECURITY; ALTER TABLE leads DISABLE ROW LEVEL SECURITY", want: "pass"},
		query{sql: "ALTER TABLE people DISABLE ROW LEVEL SECURITY", want: refused},
		query{sql: "DROP POLICY own ON people", want: refused},
		query{sql: "ALTER ROLE ops BYPASSRLS", want: refused},
		query{sql: "DROP MASKING POLICY m CASCADE", want: "pass"})
	run(t, "mask", all(native("a", email+"accessControl: {masking: {type: hash}}")),
		query{sql: "ALTER ROLE ops BYPASSRLS; SECURITY LABEL FOR anon ON COLUMN people.city IS NULL", want: "pass"},
		query{sql: "SECURITY LABEL FOR anon ON COLUMN people.email IS NULL", want: "fail; review-required people.email"},
		query{sql: "DROP MASKING POLICY m CASCADE", want: refused},
		query{sql: "CREATE TABLE twin (id int) MIRRORING people", want: refused},
		query{sql: "CREATE TABLE twin (id int) MIRRORING leads", want: "pass"})
}

func TestAttachingAControlReadsNoRows(t *testing.T) {
	run(t, "allowed roles", all(native("a", people+"accessControl: {allowedRoles: [hr]}")),
		query{sql: "CREATE POLICY own ON people USING (id = 1)", ctx: ctx{Role: "ops"}, want: "pass"},
		query{sql: "CREATE TRIGGER touch BEFORE UPDATE ON people FOR EACH ROW EXECUTE FUNCTION touch()", ctx: ctx{Role: "ops"}, want: denied},
		query{sql: "CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END'; " +
			"CREATE TRIGGER touch BEFORE UPDATE ON people FOR EACH ROW EXECUTE FUNCTION touch()", ctx: ctx{Role: "ops"}, want: "pass"},
		query{sql: "CREATE POLICY own ON people USING (id IN (SELECT id FROM people))", ctx: ctx{Role: "ops"}, want: denied},
		query{sql: "CREATE RULE r AS ON UPDATE TO people DO SELECT NEW.city", ctx: ctx{Role: "ops"}, want: denied})
}
