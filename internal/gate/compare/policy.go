package compare

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/project"
)

func (c *changes) policies(old, now []*policy.Policy) {
	for _, was := range old {
		i := slices.IndexFunc(now, func(p *policy.Policy) bool { return p.Name() == was.Name() })
		if i < 0 {
			c.add("policy", was.File.Path, "policy %s is removed", was.Name())
			continue
		}
		is := now[i]
		if was.Native() && !is.Native() {
			c.add("policy", is.File.Path, "policy %s changes to %s", is.Name(), is.APIVersion)
		}
		c.transfers(was, is)
		before := settingsOf(was)
		after := settingsOf(is)
		for _, leaf := range missing(before, after) {
			// Taking a role off an allow list tightens, until the list is gone and anyone may read.
			if key := keyOf(leaf); !loosens(leaf) || (restrictsByListing(key) || key == "accessControl.writeRoles") && !hasKey(after, key) {
				c.add("policy", is.File.Path, "policy %s no longer has %s", is.Name(), leaf)
			}
		}
		for _, leaf := range missing(after, before) {
			if key := keyOf(leaf); loosens(leaf) && (!restrictsByListing(key) || hasKey(before, key)) {
				c.add("policy", is.File.Path, "policy %s now has %s", is.Name(), leaf)
			}
		}
	}
}

// settingsOf leaves out the transfer rules, which are compared in another way.
func settingsOf(p *policy.Policy) []string {
	spec := p.Spec
	spec.TransferGovernance = nil
	return leaves(spec)
}

func keyOf(leaf string) string {
	key, _, _ := strings.Cut(leaf, ": ")
	return key
}

func hasKey(leaves []string, key string) bool {
	return slices.ContainsFunc(leaves, func(leaf string) bool { return keyOf(leaf) == key })
}

// restrictsByListing reports whether a list forbids what it leaves out, so that having it at all is stricter than not.
func restrictsByListing(key string) bool {
	return key == "accessControl.allowedRoles" || key == "usage.permittedUses"
}

// loosens reports whether having a setting lets more pass than not having it.
func loosens(leaf string) bool {
	key, value, _ := strings.Cut(leaf, ": ")
	switch key[strings.LastIndexByte(key, '.')+1:] {
	case "allowedRoles", "writeRoles", "readOnlyFunctions", "permittedUses", "exemptRoles", "satisfiedBy", "allowIn", "databases", "schemas", "effectiveFrom", "effectiveUntil":
		return true
	case "allowTraining", "allowInference":
		return value == "true"
	case "enforcementMode":
		return value != policy.Enforce
	case "appliedBy":
		return value == policy.ByWarehouse
	case "rules":
		return strings.Contains(value, "appliedBy: "+policy.ByWarehouse)
	}
	return false
}

// leaves flattens settings into lines such as "usage.prohibitedUses: marketing", without those that are only words.
func leaves[T policy.Spec | project.ContextRule](settings T) []string {
	data, _ := json.Marshal(settings) // both types encode
	return appendLeaves(nil, "", data)
}

func appendLeaves(all []string, key string, data json.RawMessage) []string {
	var object map[string]json.RawMessage
	var list []json.RawMessage
	var text string
	switch {
	case bytes.Equal(data, []byte("null")):
	case json.Unmarshal(data, &object) == nil:
		for _, name := range slices.Sorted(maps.Keys(object)) {
			if name != "description" && name != "rewrite" && name != "config" {
				all = appendLeaves(all, strings.TrimPrefix(key+"."+name, "."), object[name])
			}
		}
	case json.Unmarshal(data, &list) == nil:
		for _, item := range list {
			// The fields of a rule belong together: moving a role to another filter is a change.
			if item[0] == '{' {
				all = append(all, key+": {"+strings.Join(appendLeaves(nil, "", item), ", ")+"}")
			} else {
				all = appendLeaves(all, key, item)
			}
		}
	default:
		_ = json.Unmarshal(data, &text) // a number or a switch is shown as it is
		all = append(all, key+": "+cmp.Or(text, string(data)))
	}
	return all
}
