package check_test

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

const consentProject = `
-- govlint.yaml --
dialect: snowflake
contexts: [{paths: [models/marts], audience: {role: marketer, purpose: marketing.advertising}}]
-- policies/pii.yaml --
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: consent}
spec:
  selector: {taxonomyTypes: [pii]}
  consentRequirements: {rules: [{purposeKey: marketing.advertising, basisColumn: agreed}]}
-- models/stg.sql --
with users as (select * from {{ source('raw', 'users') }})
select id, lower(email) as contact, agreed as opted_in from users
-- models/stg_willing.sql --
with users as (select * from {{ source('raw', 'users') }})
select id, email from users where agreed
-- models/stg_topped_up.sql --
select contact from {{ ref('stg') }} where opted_in
-- models/stg_topper.sql --
{{ config(post_hook="insert into {{ ref('stg_topped_up') }} select contact from {{ ref('stg') }}") }} select 1 as id
`

func TestDBTModelsProveConsent(t *testing.T) {
	const stg = "select contact from {{ ref('stg') }}"
	for sql, proved := range map[string]bool{
		"select email from {{ ref('stg_willing') }}":                         true,
		"select email from {{ source('raw', 'users') }} where agreed = true": true,
		stg + " where opted_in":                                              true,
		"{{ config(materialized='incremental') }}" + stg + " where opted_in {% if is_incremental() %} and contact not in (select contact from {{ this }}) {% endif %}": true,
		stg: false,
		"select contact from {{ ref('stg_topped_up') }}":                                                                  false,
		stg + " {% if is_incremental() %} where opted_in {% endif %}":                                                     false,
		stg + " {% if target.name == 'prod' %} where opted_in {% endif %}":                                                false,
		stg + " where opted_in union all select email from {{ source('raw', 'users') }}":                                  false,
		`{{ config(post_hook="insert into {{ this }} select contact from {{ ref('stg') }}") }}` + stg + " where opted_in": false,
	} {
		files := txtar.Parse([]byte(consentProject + "-- models/marts/m.sql --\n" + sql)).Files
		found := strings.Join(dbtFindings(checkDBT(t, files)), "\n")
		if proved && found != "" || !proved && !strings.Contains(found, "fail condition-unmet") {
			t.Errorf("%s:\n%s", sql, found)
		}
	}
}
