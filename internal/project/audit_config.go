package project

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/internal/govern/evaluator"
)

// AuditConfig says what a query history does not: which role a login has, and why a role reads data.
type AuditConfig struct {
	Logins   []LoginRule       `json:"logins,omitempty" doc:"The role of each login. Later entries win. Any other login's role is its name."`
	Purposes map[string]string `json:"purposes,omitempty" doc:"The purpose of each role's queries."`
}

// A LoginRule gives some logins a role.
type LoginRule struct {
	Names []string `json:"names" scalar:"true" doc:"Logins or the warehouse's roles, in any letter case; * stands for any text."`
	Role  string   `json:"role" max:"64" doc:"The role that policies know them by."`
}

// Role returns the role of a login, or of a role in the warehouse.
func (c *AuditConfig) Role(login string) string {
	for _, rule := range slices.Backward(c.Logins) {
		for _, pattern := range rule.Names {
			if matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(login)); matched && login != "" || strings.EqualFold(pattern, login) {
				return rule.Role
			}
		}
	}
	return login
}

// Purpose returns the purpose of a role's queries, or "".
func (c *AuditConfig) Purpose(role string) string {
	for name, purpose := range c.Purposes {
		if strings.EqualFold(name, role) {
			return purpose
		}
	}
	return ""
}

// checkAudit needs the publication, since policies can add purposes.
func (l *loader) checkAudit() error {
	var errs yamlfile.Errors
	audit := &l.Config.Audit
	for i, rule := range audit.Logins {
		if len(rule.Names) == 0 || rule.Role == "" {
			errs.Addf(l.configDoc.Position("audit", "logins", strconv.Itoa(i)), "this entry needs both names and a role")
		}
	}
	seen := map[string]bool{}
	for _, role := range slices.Sorted(maps.Keys(audit.Purposes)) {
		at := l.configDoc.Position("audit", "purposes", role)
		if err := l.Publication.Validate(evaluator.Context{Purpose: audit.Purposes[role]}); err != nil {
			errs.Addf(at, "%v", err)
		}
		if seen[strings.ToLower(role)] {
			errs.Addf(at, "the role %s has two purposes, since letter case does not count", role)
		}
		seen[strings.ToLower(role)] = true
	}
	return errs.Err()
}
