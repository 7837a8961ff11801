package policy

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/parser"
)

// Parse reads the policies of one file. Its error joins a *source.Error for each mistake.
func Parse(file source.File) ([]*Policy, error) {
	docs, err := yamlfile.Parse(file)
	if err != nil {
		return nil, err
	}
	var errs yamlfile.Errors
	policies := make([]*Policy, len(docs))
	for i, doc := range docs {
		policies[i], err = yamlfile.Decode[Policy](doc)
		if err != nil {
			errs.Add(err)
			continue
		}
		(&checker{policies[i], doc, &errs}).check()
	}
	if len(errs) > 0 {
		return nil, errs.Err()
	}
	Attach(file, policies)
	return policies, nil
}

// Attach ties policies to the file that holds them, in order. The file is parsed
// again only if a position is asked for, which for most policies is never.
func Attach(file source.File, policies []*Policy) {
	documents := sync.OnceValue(func() []yamlfile.Document {
		docs, _ := yamlfile.Parse(file) // it has parsed before
		return docs
	})
	for i, p := range policies {
		p.File = file
		p.documents = documents
		p.document = i
	}
}

// Position finds a dotted path, such as "spec.selector.tables.0", in the policy's file.
func (p *Policy) Position(path string) source.Position {
	if p.documents == nil || p.document >= len(p.documents()) {
		return source.Position{Path: p.File.Path}
	}
	return p.documents()[p.document].Position(strings.Split(path, ".")...)
}

// A checker finds the mistakes that a field's type and tags cannot rule out.
type checker struct {
	*Policy
	doc  yamlfile.Document
	errs *yamlfile.Errors
}

func (c *checker) fail(path, format string, args ...any) {
	c.errs.Addf(c.doc.Position(strings.Split(path, ".")...), format, args...)
}

func (c *checker) check() {
	c.selector()
	c.mask()
	c.nativeKeys()
	c.writers()
	c.purposes()
	c.moves()
	c.tests()
	if v := c.Spec.Validity; !v.EffectiveFrom.IsZero() && !v.EffectiveUntil.IsZero() && !v.EffectiveFrom.Before(v.EffectiveUntil) {
		c.fail("spec.validity.effectiveUntil", "effectiveUntil must be after effectiveFrom, or the policy is never in force")
	}
}

func (c *checker) selector() {
	s := &c.Spec.Selector
	if !s.Targeted() && len(s.Databases)+len(s.Schemas)+len(s.Tags) == 0 {
		c.fail("spec.selector", "the selector is empty; list tables, columns, collections, taxonomyTypes, tags, schemas or databases")
	}
	for i, entry := range s.Tables {
		if _, ok := TableRef(entry); !ok {
			c.fail("spec.selector.tables."+strconv.Itoa(i), "%q is not a table name; write table, schema.table or database.schema.table, without wildcards", entry)
		}
	}
	for i, entry := range s.Columns {
		if _, ok := ColumnRef(entry); !ok && (!c.Native() || FieldRefs(entry) == nil) {
			c.fail("spec.selector.columns."+strconv.Itoa(i), "%q is not a column name; write database.schema.table.column, without wildcards", entry)
		}
	}
}

func (c *checker) mask() {
	m := c.Masking()
	if m == nil {
		return
	}
	const at = "spec.accessControl.masking"
	if !c.Native() && len(m.SatisfiedBy)+len(m.AllowIn)+len(m.Rewrite) > 0 {
		c.fail(at, "satisfiedBy, allowIn and rewrite need apiVersion: %s", Native)
	}
	rewrites := make(Rewrite, len(m.Rewrite))
	for _, key := range slices.Sorted(maps.Keys(m.Rewrite)) {
		name := strings.ToLower(key)
		if dialect, err := parser.DialectNamed(key); err == nil {
			name = dialect.String()
		} else if name != "default" {
			c.fail(at+".rewrite."+key, "%v, or default", err)
		}
		rewrites[name] = m.Rewrite[key]
		if !strings.Contains(rewrites[name], "{}") {
			c.fail(at+".rewrite."+key, "a rewrite needs {} in place of the column")
		}
	}
	m.Rewrite = rewrites
}

// nativeKeys refuses the keys that a metatate.io/v1 policy does not have.
func (c *checker) nativeKeys() {
	if c.Native() {
		return
	}
	refuse := func(present bool, path string) {
		if present {
			c.fail(path, "%s needs apiVersion: %s", path[strings.LastIndexByte(path, '.')+1:], Native)
		}
	}
	if access := c.Spec.AccessControl; access != nil {
		refuse(len(access.WriteRoles) > 0, "spec.accessControl.writeRoles")
		refuse(len(access.ReadOnlyFunctions) > 0, "spec.accessControl.readOnlyFunctions")
		refuse(access.Masking != nil && access.Masking.AppliedBy != "", "spec.accessControl.masking.appliedBy")
	}
	if filter := c.Spec.RowFilter; filter != nil {
		refuse(filter.AppliedBy != "", "spec.rowFilter.appliedBy")
		for i, rule := range filter.Rules {
			refuse(rule.AppliedBy != "", "spec.rowFilter.rules."+strconv.Itoa(i)+".appliedBy")
		}
	}
	if consent := c.Spec.ConsentRequirements; consent != nil {
		for i, rule := range consent.Rules {
			refuse(rule.Expression != "", "spec.consentRequirements.rules."+strconv.Itoa(i)+".expression")
		}
	}
}

func (c *checker) writers() {
	access := c.Spec.AccessControl
	s := &c.Spec.Selector
	if access != nil && len(access.WriteRoles) > 0 && len(s.Columns)+len(s.TaxonomyTypes) > 0 && len(s.Tables)+len(s.Collections) == 0 {
		c.fail("spec.accessControl.writeRoles", "writeRoles holds for whole tables, and this policy selects only columns; put it in one that selects the tables")
	}
}

func (c *checker) purposes() {
	check := func(section string, i int, key string) {
		if !PurposeKey(key) {
			c.fail(section+".rules."+strconv.Itoa(i)+".purposeKey", "%q is not a purpose key%s", key, yamlfile.Suggest(key, purposes[:]))
		}
	}
	if consent := c.Spec.ConsentRequirements; consent != nil {
		for i, rule := range consent.Rules {
			check("spec.consentRequirements", i, rule.PurposeKey)
		}
	}
	if windows := c.Spec.AccessWindows; windows != nil {
		for i, rule := range windows.Rules {
			check("spec.accessWindows", i, rule.PurposeKey)
		}
	}
}

func (c *checker) moves() {
	moves := c.Extensions.ScenarioMap
	if len(moves) == 0 {
		return
	}
	var keys []string
	for _, in := range c.Instructions() {
		keys = append(keys, in.Key)
	}
	for _, key := range slices.Sorted(maps.Keys(moves)) {
		at := c.doc.Position("extensions", "scenarioMap", key)
		scenario := moves[key].ScenarioKey
		if !slices.Contains(keys, key) {
			c.errs.Addf(at, "this policy has no instruction %q%s", key, yamlfile.Suggest(key, keys))
		} else if !ScenarioKey(scenario) {
			c.errs.Addf(at, "%q is not a scenario key%s", scenario, yamlfile.Suggest(scenario, scenarios[:]))
		}
	}
}

func (c *checker) tests() {
	if len(c.Tests) > 0 && !c.Native() {
		c.fail("tests", "tests need apiVersion: %s", Native)
	}
	for i, test := range c.Tests {
		if _, err := parser.DialectNamed(test.Dialect); test.Dialect != "" && err != nil {
			c.fail("tests."+strconv.Itoa(i)+".dialect", "%v", err)
		}
	}
}
