package nearest

import "testing"

func TestWord(t *testing.T) {
	candidates := []string{"id", "title", "exemptRoles"}
	for word, want := range map[string]string{
		"titel": "title", "EXEMPTROLE": "exemptRoles", "exempt_roles": "exemptRoles", "xy": "", "salary": "",
	} {
		if got := Word(word, candidates); got != want {
			t.Errorf("Word(%q) = %q, want %q", word, got, want)
		}
	}
}
