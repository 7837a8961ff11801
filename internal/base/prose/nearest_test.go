package prose

import "testing"

func TestNearest(t *testing.T) {
	candidates := []string{"id", "title", "exemptRoles"}
	for word, want := range map[string]string{
		"titel": "title", "EXEMPTROLE": "exemptRoles", "exempt_roles": "exemptRoles", "xy": "", "salary": "",
	} {
		if got := Nearest(word, candidates); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}

func TestSlip(t *testing.T) {
	for _, pair := range [][2]string{
		{"member", "members"}, {"Membres", "members"}, {"pubic", "public"}, {"costumers", "customers"}, {"orderitems", "order_items"},
		{"order_itms", "order_items"}, {"address", "addresses"}, {"pii.contcat.email", "pii.contact.email"},
	} {
		if got := Slip(pair[0], []string{"other", pair[1]}); got != pair[1] {
			t.Errorf("%s: got %q, want %s", pair[0], got, pair[1])
		}
	}
	for _, pair := range [][2]string{
		{"members", "MEMBERS"}, {"sales_uk", "sales_us"}, {"orders_2025", "orders_2026"}, {"users_v2", "users_v3"}, {"prod", "prod2"},
		{"imports", "exports"}, {"internal", "external"}, {"dev", "prd"}, {"users_a", "users"}, {"t_1_12", "t_11_2"},
	} {
		if got := Slip(pair[0], []string{pair[1]}); got != "" {
			t.Errorf("%s is no slip for %s", pair[0], got)
		}
	}
}
