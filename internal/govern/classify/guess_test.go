package classify

import (
	"os"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
)

func TestGuess(t *testing.T) {
	for want, columns := range map[string]string{
		"pii.contact.email":             "t.email t.email_to t.EmailAddress customer.c_email_address t.billing_email_2 emails.cc email_queue.sender user_email.address stores.manager_email",
		"pii.contact.phone":             "t.homephonenumber t.PHONE_NO PATIENT.PAT_TELE contacts.mobile loan_applications.phone members.tel_mem phones.number patients.contact t.telefono_cliente",
		"pii.contact.address":           "orders.shipping_address_line_1 addresses.line2",
		"pii.identity.full_name":        "customers.name dim_users.name customer.c_name orders.customer_name user_profiles.display_name mandates.debtor_name customer_list.name zendesk_tickets.agent_name t.sales_agent_name t.nombre_cliente",
		"pii.identity.last_name":        "t.lastName t.surname patients.last",
		"pii.identity.birth_date":       "t.dob:date t.date_of_birth customer.c_birth_year:integer",
		"pii.government_id.national_id": "t.ssn t.SSN_last4 employee.nationalidnumber",
		"pii.identity.username":         "users.facebook_id users.login customer.c_login t.user_login",
		"health.record_number":          "patients.card_number",
		"technical.ip_address":          "t.last_sign_in_ip",
		"financial.credit_card":         "t.card_number credit_cards.number t.card_last4",
		"secret.password":               "users.encrypted_password t.PasswordHash t.legacypassword",
		"secret.token":                  "t.refresh_token oauth_accounts.token password_resets.hash sessions.id:text",
		"financial.salary":              "t.salary_amount",
		"": `page_views.agent_name tickets.user_agent_name config.saml_isnotempty_private_key t.smtp_has_password orders.credit_card_amount
			products.name t.email_opt_in t.is_phone_verified t.has_email t.email:boolean t.phone_type t.address_id t.microphone
			customers.segment_name customers.company_name stores.phone warehouse.w_street_name t.wallet_address t.email_hash t.hashed_email
			t.token_bought_address t.call_trace_address t.poolAddress t.buyToken t.erc20token t.underlying_token
			t.next_page_token t.total_tokens comments.token t.password_changed_at t.num_emails t.emails:integer cities.latitude
			users.last_login users.country_name t.cors_allow_credentials orders.number customers.preferred_contact pages.facebook_id t.email_valid_to subscriber_lists.name productos.nombre members.email_opt targets.ip WARD.WRD_EMAIL sessions.id:bigint events.session_id races.race t.mobile t.name t.ship t.last t.`,
	} {
		for entry := range strings.FieldsSeq(columns) {
			name, dataType, _ := strings.Cut(entry, ":")
			table, column, _ := strings.Cut(name, ".")
			if got := Guess(table, column, dataType); got != want {
				t.Errorf("%s: got %q, want %q", entry, got, want)
			}
		}
	}
}

func TestEveryClassIsDocumented(t *testing.T) {
	page, err := os.ReadFile(testenv.Root("docs", "classification.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range Taxonomy() {
		if row := "| `" + c.ID + "` | " + c.Description + " | " + c.Sensitivity + " |"; !strings.Contains(string(page), row) {
			t.Errorf("docs/classification.md lacks the row\n%s", row)
		}
	}
}
