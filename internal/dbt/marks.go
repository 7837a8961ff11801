package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/dbt/compile"
	"github.com/govlint/govlint/internal/dbt/reader"
	"github.com/govlint/govlint/internal/jinja"
)

// A Mark maps a team's own way of marking columns to a class.
type Mark struct {
	Meta      string `json:"meta,omitempty" doc:"A key of a column's meta or databricks_tags; dots lead into nested keys."`
	Value     string `json:"value,omitempty" doc:"The value that the key must have; default any but false."`
	Tag       string `json:"tag,omitempty" doc:"A column's tag."`
	PolicyTag string `json:"policy_tag,omitempty" doc:"A BigQuery policy tag, or the end of one."`
	Class     string `json:"class" required:"true" doc:"The class that such columns get, such as pii.contact.email."`
}

// Marked is what a column's marks come to.
type Marked struct {
	Class string
	Tags  []string
	// Masked is set when the warehouse masks the column, on this relation only.
	Masked bool
	// Cleared is set when a mark says that the column is not sensitive. It ends no trail.
	Cleared bool
	// Published is set when the column is on an allow-list of what is made public.
	Published bool
	// MarkAt is the YAML that marks the column.
	MarkAt reader.Place
}

// The tags that the common marks come to.
const (
	tagPII       = "pii"
	tagSensitive = "sensitive"
)

// Sensitive reports whether a mark asks for protection.
func (m Marked) Sensitive() bool {
	return m.Class != "" || slices.Contains(m.Tags, tagPII) || slices.Contains(m.Tags, tagSensitive)
}

func (m Marked) any() bool { return m.Class != "" || len(m.Tags) > 0 || m.Published }

func (m *Marked) tag(tags ...string) {
	for _, tag := range tags {
		if !slices.Contains(m.Tags, tag) {
			m.Tags = append(m.Tags, tag)
		}
	}
}

func (m *Marked) merge(other Marked) {
	m.tag(other.Tags...)
	m.Class = cmp.Or(other.Class, m.Class)
	m.Masked, m.Cleared, m.Published = m.Masked || other.Masked, m.Cleared || other.Cleared, m.Published || other.Published
	if other.any() {
		m.MarkAt = other.MarkAt
	}
}

func (b *builder) marksOf(pkg *reader.Package, doc reader.Entry) Marked {
	m := Marked{MarkAt: doc.Place()}
	setting := func(key string) jinja.Value {
		if v := doc.Map("config").Field(key); v != nil {
			return v
		}
		return doc.Field(key)
	}
	meta, tags := compile.ColumnMarks(doc)
	if databricks, ok := setting("databricks_tags").(*jinja.Dict); ok {
		meta.Update(databricks)
	}
	meta, _ = b.compiler.Evaluate(pkg, meta).(*jinja.Dict)
	tags = b.rendered(pkg, tags)
	for _, tag := range tags {
		m.tag(tag)
		switch strings.ToLower(tag) {
		case tagPII:
			m.tag(tagPII)
		case tagSensitive, "phi", "pci", "secret":
			m.tag(tagSensitive)
		}
	}
	for key, v := range meta.All() {
		m.readMeta(strings.ToLower(jinja.Str(key)), v)
	}
	policyTags := b.rendered(pkg, reader.Texts(setting("policy_tags")))
	if len(policyTags) > 0 || setting("column_mask") != nil {
		m.Masked = true
		m.tag(tagSensitive)
	}
	m.Published = isSet(nested(meta, "publish.include"))
	for _, rule := range b.Marks {
		if rule.selects(meta, tags, policyTags) {
			m.Class = rule.Class
		}
	}
	return m
}

// rendered evaluates the Jinja in tags: the ids of policy tags are often kept in variables.
func (b *builder) rendered(pkg *reader.Package, tags []string) (all []string) {
	for _, tag := range tags {
		if texts := reader.Texts(b.compiler.Evaluate(pkg, tag)); len(texts) > 0 {
			all = append(all, texts...)
		} else { // another target may have it
			all = append(all, tag)
		}
	}
	return all
}

// readMeta applies the conventions that teams already have.
func (m *Marked) readMeta(key string, v jinja.Value) {
	tag := tagSensitive
	switch key {
	case "contains_pii", "pii", "is_pii":
		tag = tagPII
	case "masking_policy":
		m.Masked = m.Masked || isSet(v)
		v = isSet(v)
	case "sensitive", "is_sensitive", "sensitivity", "classification":
	default:
		return
	}
	if !isSet(v) {
		m.Cleared = m.Cleared || v != nil && key != "masking_policy"
		return
	}
	for _, word := range reader.Texts(v) {
		switch word = strings.ToLower(strings.TrimSpace(word)); {
		case slices.Contains([]string{"public", "internal", "low", "general", "open", "non_pii", "non-pii", "non_sensitive", "non-sensitive"}, word):
			m.tag(word)
		case word == "true" || word == "yes" || word == "1" || strings.ContainsAny(word, "{["):
			m.tag(tag)
		case strings.Contains(word, ".") && !strings.Contains(word, " "):
			m.Class = word
			m.tag(tag)
		default:
			m.tag(tag, word)
		}
	}
}

func isSet(v jinja.Value) bool {
	return v != nil && !slices.Contains([]string{"", "false", "no", "none", "0", "[]"}, strings.ToLower(strings.TrimSpace(jinja.Str(v))))
}

func nested(meta *jinja.Dict, path string) jinja.Value {
	if v, ok := meta.Lookup(path); ok {
		return v
	}
	first, rest, _ := strings.Cut(path, ".")
	if inner, ok := meta.Get(first).(*jinja.Dict); ok && rest != "" {
		return nested(inner, rest)
	}
	return nil
}

func (rule Mark) selects(meta *jinja.Dict, tags, policyTags []string) bool {
	has := func(values []string, want string) bool {
		return slices.ContainsFunc(values, func(v string) bool { return strings.EqualFold(v, want) })
	}
	v := nested(meta, rule.Meta)
	return rule.Meta != "" && (rule.Value == "" && isSet(v) || rule.Value != "" && has(reader.Texts(v), rule.Value)) ||
		rule.Tag != "" && has(tags, rule.Tag) ||
		rule.PolicyTag != "" && slices.ContainsFunc(policyTags, func(id string) bool { return strings.HasSuffix("/"+id, "/"+rule.PolicyTag) })
}
