package evaluator

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// mask lifts a mask for an exempt role, or for a query all of whose reads meet it.
func (c *call) mask(k *candidate) (Decision, ground) {
	if resolver.ContainsName(k.row.Policy.Masking().ExemptRoles, c.Role) {
		return Allow, exempt
	}
	if k.row.Policy.Masking().AppliedBy == policy.ByWarehouse && !c.pub.sharedLogin {
		return Allow, inWarehouse
	}
	met := len(k.causes) > 0
	for i := range k.causes {
		k.causes[i].Met = c.meets(k.row, k.causes[i].effective()) || onlySteers(k.row, &k.causes[i]) || staysEncrypted(k.row, k.causes[i].effective())
		k.causes[i].Met = k.causes[i].Met || c.namesGroups(k.row, &k.causes[i])
		met = met && k.causes[i].Met
	}
	if met {
		return Allow, maskMet
	}
	return k.row.Decision, asCompiled
}

// onlySteers reports whether a name, a date of birth or the like only decides the value of a column that
// is shown, as in an age band. That is too little to speak up about, unless a person has marked the very column,
// or the result gives the value away.
func onlySteers(row *Row, cause *Cause) bool {
	if cause.Origin == nil || cause.Read.Use != resolver.UseOutput || cause.Origin.Use == resolver.UseOutput {
		return false
	}
	if row.Paths[0].Source != binding.ByTaxonomy || !classify.IsHiddenByFlag(row.Class) {
		return false
	}
	if cause.Origin.Spelled || cause.Origin.Compared && classify.SinglesOut(row.Class) {
		return false
	}
	column := cause.Origin.Table.Column(cause.Origin.Column)
	return classify.IsGuess(row.Guess) || column != nil && column.IsAccepted(row.Field)
}

// namesGroups reports whether a column that is only guessed to hold a gender or the like is the key of a view's or a model's statistics.
func (c *call) namesGroups(row *Row, cause *Cause) bool {
	if cause.Origin == nil || !classify.IsGuess(row.Guess) || !classify.IsBroadGroup(row.Class) {
		return false
	}
	return c.isGroupKey(cause.Read.Table, cause.Read.Column, map[resolver.Ref]bool{})
}

// isGroupKey reports whether all that a column holds comes from summaries, by way of relations that tell no people apart.
func (c *call) isGroupKey(table *resolver.Table, name string, known map[resolver.Ref]bool) bool {
	key := table.Ref(name).Fold()
	if is, seen := known[key]; seen {
		return is
	}
	known[key] = false // which ends a cycle
	column := table.Column(name)
	if !table.Derived || column == nil || column.Declared || len(column.Origins) == 0 || classify.MayTellPeopleApart(table) {
		return false
	}
	for i := range column.Origins {
		o := &column.Origins[i]
		if !o.Summarized && !c.isGroupKey(c.pub.Catalog().TableOrUnlisted(o.Ref), o.Column, known) {
			return false
		}
	}
	known[key] = true
	return true
}

func (c *call) meets(row *Row, read *resolver.Read) bool {
	mask := row.Policy.Masking()
	if goesThroughMask(row, read) {
		return true
	}
	use := read.Use
	if _, onlyPart := read.Field.Reads(row.Field); use == resolver.UseCount && onlyPart {
		use = resolver.UseFilter // it tests whether the value has that part
	}
	if use == resolver.UseJoin && len(mask.AllowIn) > 0 && !c.sharesMask(row, read) {
		use = resolver.UseFilter // a join to a column that anyone can fill is a way to test guesses
	}
	return slices.Contains(mask.AllowIn, use.String())
}

// goesThroughMask reports whether a read's value goes through a function that the row's mask accepts.
func goesThroughMask(row *Row, read *resolver.Read) bool {
	mask := row.Policy.Masking()
	_, onlyPart := read.Field.Reads(row.Field)
	accepted := !read.Local && acceptsName(mask, read.Function) || acceptsAny(row.Policy, read.Routines)
	accepted = accepted || !onlyPart && acceptsAny(row.Policy, read.OnField)
	// A partial mask of a longer text may leave all of the value in view.
	return accepted && (!read.Concatenated || strings.EqualFold(mask.Type, "hash") || strings.EqualFold(mask.Type, "tokenize"))
}

// synonyms maps the other names of a hash to its usual one.
var synonyms = map[string]string{"md5_hex": "md5", "sha1_hex": "sha1", "sha2_hex": "sha2"}

// acceptsName reports whether a mask lists a function, by its own name or its usual one.
func acceptsName(mask *policy.Masking, function string) bool {
	usual, isSynonym := synonyms[function]
	return resolver.ContainsName(mask.SatisfiedBy, function) || isSynonym && resolver.ContainsName(mask.SatisfiedBy, usual)
}

// sharesMask reports whether every column that a join compares with is under the row's mask.
// Anyone can name a column so that it is presumed to be, so that counts only if the row is presumed too.
func (c *call) sharesMask(row *Row, joined *resolver.Read) bool {
	lenient := c.pub.fallback || presumed(row, joined.Table)
	masked := func(read resolver.Read) bool {
		return read.Use == resolver.UseJoin && slices.ContainsFunc(c.pub.index.Of(read.Table).Column(read.Column), func(r *Row) bool {
			return r.Instruction == row.Instruction && r.Field == "" && !r.Declassified.HoldsAt(c.Now) && (lenient || !presumed(r, read.Table))
		})
	}
	catalog := c.pub.Catalog()
	for _, peer := range joined.Peers {
		read := resolver.Read{Table: catalog.Table(peer), Column: peer.Column, Use: resolver.UseJoin}
		if read.Table == nil {
			read.Table = &resolver.Table{Database: peer.Database, Schema: peer.Schema, Name: peer.Table, Unlisted: true}
		}
		if !masked(read) && !slices.ContainsFunc(c.pub.index.Upstream(read, c.Now), func(up lineage.Upstream) bool { return masked(up.Read) }) {
			return false
		}
	}
	return len(joined.Peers) > 0
}

// acceptsFunction returns the policy, if any, whose mask a function could pass for.
// Qualifiers are ignored, since the search path can make either name mean the other.
func (p *Publication) acceptsFunction(name string) *Policy {
	bare := func(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
	for _, pol := range p.policies {
		if mask := pol.Masking(); mask != nil && slices.ContainsFunc(mask.SatisfiedBy, func(f string) bool {
			return strings.EqualFold(bare(f), bare(name)) || strings.EqualFold(f, synonyms[bare(name)])
		}) {
			return pol
		}
	}
	return nil
}
