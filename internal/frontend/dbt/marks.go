package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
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
	MarkAt source.Range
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
	m.Masked = m.Masked || other.Masked
	m.Cleared = m.Cleared || other.Cleared
	m.Published = m.Published || other.Published
	if other.any() {
		m.MarkAt = other.MarkAt
	}
}

// marksOf reads a column's marks. One that holds for any target counts, but only the likeliest target's mask does.
func (b *builder) marksOf(pkg *reader.Package, doc reader.Entry) Marked {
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
	written := jinja.NewList(meta, jinja.Strings(tags), setting("policy_tags"))
	var m Marked
	for _, alternative := range slices.Backward(b.compiler.Alternatives(pkg, written)) {
		parts := reader.Items(alternative)
		rendered, _ := parts[0].(*jinja.Dict)
		one := b.readMarks(rendered, flattened(parts[1]), flattened(parts[2]))
		m.merge(one)
		m.Masked = one.Masked
	}
	// The ids of policy tags are often kept in variables that only production has.
	if setting("column_mask") != nil || len(reader.Items(setting("policy_tags"))) > 0 {
		m.Masked = true
		m.tag(tagSensitive)
	}
	m.MarkAt = doc.Place()
	return m
}

// flattened returns the texts in a list of tags, where Jinja may have given a list or nothing for one.
func flattened(v jinja.Value) (texts []string) {
	for _, item := range reader.Items(v) {
		texts = append(texts, reader.Texts(item)...)
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

func (b *builder) readMarks(meta *jinja.Dict, tags, policyTags []string) (m Marked) {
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
	m.Published = isSet(nested(meta, "publish.include"))
	for _, rule := range b.Marks {
		if rule.selects(meta, tags, policyTags) {
			m.Class = rule.Class
		}
	}
	return m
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
		word = strings.ToLower(strings.TrimSpace(word))
		switch {
		case slices.Contains([]string{"public", "internal", "low", "general", "open", "non_pii", "non-pii", "non_sensitive", "non-sensitive"}, word):
			m.tag(word)
		case word == "true" || word == "yes" || word == "1" || strings.ContainsAny(patternOf(word), "{[*"):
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
