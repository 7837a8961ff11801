package classify

import (
	"slices"
	"strings"
)

// Traits are what a class says of the data that has it.
type Traits struct {
	// Sensitivity is a level, such as "restricted". It is empty for a class that says nothing.
	Sensitivity string
	// Personal is set for data about a person.
	Personal bool
}

// TraitsOf returns the traits of a class of the taxonomy, of a part of it such as pii.contact, or of a class in one of its families.
func TraitsOf(class string) Traits {
	class = strings.ToLower(class)
	family, _, _ := strings.Cut(class, ".")
	var traits Traits
	for _, c := range taxonomy {
		related := strings.HasPrefix(c.ID+".", class+".") || strings.HasPrefix(class, c.ID+".")
		if related && traits.Sensitivity != restricted && (class != family || family != "pii") {
			traits.Sensitivity = c.Sensitivity
		}
	}
	switch {
	case traits.Sensitivity != "":
	case family == "health" || family == "secret" || strings.HasPrefix(class, "pii.government_id."):
		traits.Sensitivity = restricted
	case family == "pii" || family == tagged:
		traits.Sensitivity = confidential
	}
	traits.Personal = traits.Sensitivity != "" && !slices.Contains([]string{"secret", tagged}, family)
	return traits
}

// IsRestricted reports whether a class is among the most sensitive.
func IsRestricted(class string) bool { return TraitsOf(class).Sensitivity == restricted }

// IsHiddenByFlag reports whether a flag or a band that is worked out from a value of a class leaves the value
// hidden. That is so of a name or a date of birth, and not of a diagnosis or a gender, which a flag can spell out.
func IsHiddenByFlag(class string) bool {
	return slices.ContainsFunc([]string{"pii.contact.", "pii.identity.", "pii.location.", "technical."}, func(family string) bool {
		return strings.HasPrefix(class, family)
	})
}

// SinglesOut reports whether few people share a value of such a class, so that a flag for one value points at them.
func SinglesOut(class string) bool {
	return class != "pii.contact.postal_code" && class != "pii.identity.birth_place"
}
