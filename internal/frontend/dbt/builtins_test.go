package dbt

import (
	"slices"
	"testing"
)

// Each test has the value that dbt gives it on PostgreSQL, and the branch that dbt takes must be among those that are checked.
func TestBranchesOnBuiltInMacros(t *testing.T) {
	const macros = `-- macros/m.sql --
{% macro mine() %}x{% endmacro %}
{% macro wrapped() %}({{ dbt.position("'a'", 'id') }}){% endmacro %}
-- packages.yml --
packages: [{package: dbt-labs/dbt_utils, version: 1.3.0}, {package: elementary-data/elementary, version: 0.20.0}]
`
	for _, c := range []struct {
		test           string
		holds, settled bool
	}{
		{"'||' in dbt.concat(['a', 'b'])", true, true},
		{"dbt.concat(['a', 'b']) == 'concat(a, b)'", false, true},
		{"'strpos' in dbt.position('a', 'b')", false, false},
		{"'POSITION' in wrapped() | upper", true, false},
		{"'from' in dbt.hash('a') ~ ' from t'", true, true},
		{"dbt.dateadd('day', 1, 'a').startswith('dateadd')", false, false},
		{"dbt.dateadd('day', 1, 'a').split('+') | length == 2", true, false},
		{"dbt.dateadd('day', 1, 'a')[:7] == 'dateadd'", false, false},
		{"dbt.length('a') | length > 9", true, false},
		{"dbt.current_timestamp() == 'now()'", true, false},
		{"modules.re.search('interval', dbt.dateadd('day', 1, 'a'))", true, false},
		{"dbt.type_int() == 'integer'", true, true},
		{"dbt.except() == 'except'", false, true},
		{"dbt.get_intervals_between('a', 'b', 'day') > 100", true, false},
		{"dbt.hash is defined", true, true},
		{"dbt.get_catalog is defined", true, false},
		{"get_catalog is defined", true, false},
		{"dbt.get_test_sql", true, false},
		{"'get_catalog' in dbt", true, false},
		{"context.get('postgres__get_catalog') is not none", true, false},
		{"dbt.snowflake__concat is defined", false, false},
		{"dbt_utils.concat is defined", false, false},
		{"dbt_utils.test_equality is defined", true, false},
		{"elementary is defined", true, true},
		{"adapter.no_such_method is defined", false, false},
		{"flags.NO_SUCH_FLAG is defined", false, false},
		{"no_such_name is defined", false, true},
		{"dbt_version.startswith('1.9')", true, false},
		{"mine.name == 'mine'", false, true},
		{"mine.arguments is defined", false, true},
		{"mine.macro.name == 'mine'", true, false},
		{"'MacroGenerator' in mine | string", true, false},
	} {
		t.Run(c.test, func(t *testing.T) {
			g := analyseFiles(t, macros+`-- models/a.sql --
select {% if `+c.test+` %}email as taken{% else %}email as other{% endif %} from {{ ref('stg') }}`, Options{Dialect: "postgres"})
			var got []string
			for _, s := range traced(t, g, "raw.users", "email") {
				if s.Node.Name == "a" {
					got = append(got, s.Column)
				}
			}
			want := map[bool]string{true: "taken", false: "other"}[c.holds]
			if !slices.Contains(got, want) || c.settled && len(got) > 1 {
				t.Errorf("email reaches %v; dbt gives %s", got, want)
			}
		})
	}
}
