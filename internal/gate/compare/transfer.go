package compare

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Transfer rules are compared by what they decide, and not by their text: the first rule that
// matches wins, so the same edit may tighten or loosen.

// A facet is one of the things that a transfer rule can match on.
type facet struct {
	// lead comes before its values in a message.
	lead   string
	values func(*policy.TransferRule) []string
}

var facets = [...]facet{
	{"by", func(r *policy.TransferRule) []string { return r.Operations }},
	{"into", func(r *policy.TransferRule) []string { return r.DestinationSystems }},
	{"to", func(r *policy.TransferRule) []string { return r.DestinationJurisdictions }},
	{"for readers in", func(r *policy.TransferRule) []string { return r.ConsumerJurisdictions }},
}

// A transfer has a class of values for each facet, by its index.
type transfer [len(facets)]int

// unnamed stands for every value that no rule names.
const unnamed = "any that no rule names"

// classesOf groups a facet's values by the rules that name them, since one value then speaks for its group.
func (f facet) classesOf(rules []policy.TransferRule) [][]string {
	var classes [][]string
	for i := range rules {
		for _, value := range f.values(&rules[i]) {
			at := slices.IndexFunc(classes, func(class []string) bool { return f.areAlike(rules, class[0], value) })
			if at < 0 {
				classes = append(classes, []string{value})
			} else if !resolver.ContainsName(classes[at], value) {
				classes[at] = append(classes[at], value)
			}
		}
	}
	return append(classes, []string{unnamed})
}

func (f facet) areAlike(rules []policy.TransferRule, a, b string) bool {
	return !slices.ContainsFunc(rules, func(r policy.TransferRule) bool {
		return resolver.ContainsName(f.values(&r), a) != resolver.ContainsName(f.values(&r), b)
	})
}

// A ruling is what a policy says of one transfer. The zero ruling says nothing.
type ruling struct {
	effect, approver        string
	approval, anonymization bool
}

func (r ruling) String() string {
	switch r.effect {
	case "":
		return "not ruled on"
	case "allow":
		return "allowed"
	case "deny":
		return "denied"
	}
	var needs []string
	if r.approval {
		needs = append(needs, "approval")
	}
	if r.anonymization {
		needs = append(needs, "anonymization")
	}
	if r.approver != "" {
		needs = append(needs, "the role "+r.approver)
	}
	return "allowed with " + cmp.Or(prose.List(needs, "and"), "a condition")
}

func (r ruling) isLooserThan(was ruling) bool {
	switch {
	case r.effect == "deny" || was.effect == "allow":
		return false
	case r.effect == "allow" || was.effect == "deny":
		return true
	}
	return was.approval && !r.approval || was.anonymization && !r.anonymization || was.approver != "" && was.approver != r.approver
}

// A transferSpace has every kind of transfer that two versions of a policy tell apart.
type transferSpace [len(facets)][][]string

func (s *transferSpace) all() []transfer {
	all := []transfer{{}}
	for f, classes := range s {
		for _, t := range slices.Clone(all) {
			for class := 1; class < len(classes); class++ {
				t[f] = class
				all = append(all, t)
			}
		}
	}
	return all
}

func (s *transferSpace) rulingOn(t transfer, p *policy.Policy) ruling {
	section := p.Spec.TransferGovernance
	if section == nil {
		return ruling{}
	}
	for i := range section.Rules {
		if r := &section.Rules[i]; s.matches(r, t) {
			if r.Effect != "conditional" {
				return ruling{effect: r.Effect}
			}
			return ruling{effect: r.Effect, approver: r.RequiredRole, approval: isSet(r.RequiresApproval), anonymization: isSet(r.RequiresAnonymization)}
		}
	}
	return ruling{effect: section.DefaultEffect}
}

func isSet(flag *bool) bool { return flag != nil && *flag }

func (s *transferSpace) matches(r *policy.TransferRule, t transfer) bool {
	for f, facet := range facets {
		if named := facet.values(r); len(named) > 0 && !resolver.ContainsName(named, s[f][t[f]][0]) {
			return false
		}
	}
	return true
}

// describe names some transfers by the facets in which they do not take every value.
func (s *transferSpace) describe(transfers []transfer) string {
	words := []string{"transfers"}
	for f, classes := range s {
		var values []string
		taken := 0
		for class := range classes {
			if slices.ContainsFunc(transfers, func(t transfer) bool { return t[f] == class }) {
				values = append(values, classes[class]...)
				taken++
			}
		}
		if taken < len(classes) {
			words = append(words, facets[f].lead, prose.List(values, "or"))
		}
	}
	return strings.Join(words, " ")
}

// maxTransfers bounds the work. A policy whose rules tell more kinds apart is listed unexamined.
const maxTransfers = 100_000

// transfers lists the transfers that a policy treats more loosely than it did.
func (c *changes) transfers(was, is *policy.Policy) {
	before := was.Spec.TransferGovernance
	after := is.Spec.TransferGovernance
	if reflect.DeepEqual(before, after) {
		return
	}
	if after == nil {
		c.add("policy", is.File.Path, "policy %s no longer has transferGovernance", is.Name())
		return
	}
	rules := slices.Clone(after.Rules)
	if before != nil {
		rules = append(rules, before.Rules...)
	}
	var space transferSpace
	size := 1
	for f, facet := range facets {
		space[f] = facet.classesOf(rules)
		size *= len(space[f])
	}
	if size > maxTransfers {
		c.add("policy", is.File.Path, "policy %s has other transfer rules, too many to compare", is.Name())
		return
	}
	type shift struct{ was, is ruling }
	var order []shift
	loosened := map[shift][]transfer{}
	for _, t := range space.all() {
		if s := (shift{space.rulingOn(t, was), space.rulingOn(t, is)}); s.is.isLooserThan(s.was) {
			if loosened[s] == nil {
				order = append(order, s)
			}
			loosened[s] = append(loosened[s], t)
		}
	}
	for _, s := range order {
		c.add("policy", is.File.Path, "policy %s: %s are now %s, and were %s", is.Name(), space.describe(loosened[s]), s.is, s.was)
	}
}
