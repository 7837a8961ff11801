// Package classify names the kinds of sensitive data, and guesses which columns hold them.
package classify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A Class is a type in the taxonomy.
type Class struct {
	ID, Description string
	// Sensitivity is "confidential" or "restricted".
	Sensitivity string

	holds holding
	// identifies is set when only a table of people has a column of the class.
	identifies bool
	// category is set when many people share each value, so that a code of it is as telling, and a table of totals may have it.
	category bool
	// placed is set when places have the class as often as people do.
	placed bool
}

func (c *Class) isSecret() bool { return strings.HasPrefix(c.ID, "secret.") }

// A holding says which SQL types can hold a class.
type holding uint8

const (
	text holding = 1 << iota
	number
	date
	uuid
)

// classOf returns a class that the taxonomy has.
func classOf(id string) *Class {
	return &taxonomy[slices.IndexFunc(taxonomy[:], func(c Class) bool { return c.ID == id })]
}

// Taxonomy lists the classes that can be guessed.
func Taxonomy() []Class { return slices.Clone(taxonomy[:]) }

// Sensitive reports whether a class is in the taxonomy, or in one of its families of personal data and secrets.
func Sensitive(class string) bool {
	class = strings.ToLower(class)
	family, _, _ := strings.Cut(class, ".")
	return slices.Contains([]string{"pii", "health", "secret", "sensitive"}, family) ||
		slices.ContainsFunc(taxonomy[:], func(c Class) bool { return c.ID == class })
}

// Known reports whether a name is a class of the taxonomy, or a dotted beginning of one.
func Known(name string) bool {
	name = strings.ToLower(name)
	return name == tagged || slices.ContainsFunc(taxonomy[:], func(c Class) bool { return strings.HasPrefix(c.ID+".", name+".") })
}

// Meant returns the class that a name misses by a letter or two, or "". Names further off are a project's own.
func Meant(name string) string {
	if !Known(name) {
		for _, c := range taxonomy {
			if levenshtein.ComputeDistance(strings.ToLower(name), c.ID) <= 2 {
				return c.ID
			}
		}
	}
	return ""
}

// Misspelt words what Meant finds, or returns "".
func Misspelt(name string) string {
	meant := Meant(name)
	if meant == "" {
		return ""
	}
	return fmt.Sprintf("the class %q is not in the taxonomy, so policies may miss its columns; did you mean %q?", name, meant)
}

const (
	confidential = "confidential"
	restricted   = "restricted"
)

// The classes that have rules of their own.
const (
	email       = "pii.contact.email"
	address     = "pii.contact.address"
	fullName    = "pii.identity.full_name"
	biometric   = "pii.identity.biometric"
	gender      = "pii.demographic.gender"
	coordinates = "pii.location.coordinates"
	ipAddress   = "technical.ip_address"
	salary      = "financial.salary"
)

var taxonomy = [...]Class{
	{ID: email, Description: "An email address", Sensitivity: confidential, holds: text},
	{ID: "pii.contact.phone", Description: "A telephone or fax number", Sensitivity: confidential, holds: text | number},
	{ID: address, Description: "A street address", Sensitivity: confidential, holds: text, placed: true},
	{ID: "pii.contact.postal_code", Description: "The postal code of a person's address", Sensitivity: confidential, holds: text | number, placed: true},
	{ID: fullName, Description: "A person's name", Sensitivity: confidential, holds: text, identifies: true},
	{ID: "pii.identity.first_name", Description: "A first or middle name", Sensitivity: confidential, holds: text, identifies: true},
	{ID: "pii.identity.last_name", Description: "A family name", Sensitivity: confidential, holds: text, identifies: true},
	{ID: "pii.identity.username", Description: "A login or handle", Sensitivity: confidential, holds: text},
	{ID: "pii.identity.birth_date", Description: "A date of birth, or a part of one", Sensitivity: confidential, holds: text | number | date, identifies: true},
	{ID: "pii.identity.birth_place", Description: "A place of birth", Sensitivity: confidential, holds: text, identifies: true},
	{ID: biometric, Description: "A record of a person's face, voice or fingerprint", Sensitivity: restricted, holds: text, identifies: true},
	{ID: "pii.government_id.national_id", Description: "A social security or national identity number", Sensitivity: restricted, holds: text | number, identifies: true},
	{ID: "pii.government_id.passport", Description: "A passport number", Sensitivity: restricted, holds: text | number, identifies: true},
	{ID: "pii.government_id.drivers_license", Description: "A driving licence number", Sensitivity: restricted, holds: text | number, identifies: true},
	{ID: "pii.government_id.tax_id", Description: "A person's tax number", Sensitivity: restricted, holds: text},
	{ID: gender, Description: "Sex or gender", Sensitivity: confidential, holds: text | number, category: true},
	{ID: "pii.demographic.marital_status", Description: "Marital status", Sensitivity: confidential, holds: text | number, category: true},
	{ID: "pii.demographic.ethnicity", Description: "Race, ethnicity or nationality", Sensitivity: restricted, holds: text | number, category: true},
	{ID: "pii.demographic.belief", Description: "Religion, politics, union membership or sexual orientation", Sensitivity: restricted, holds: text | number, category: true},
	{ID: "pii.demographic.criminal_record", Description: "Convictions and offences", Sensitivity: restricted, holds: text | number, category: true},
	{ID: "pii.demographic.social_status", Description: "Homelessness, foster care, poverty or military service", Sensitivity: restricted, holds: text | number, category: true},
	{ID: coordinates, Description: "Where a person is or lives", Sensitivity: confidential, holds: text | number, placed: true},
	{ID: ipAddress, Description: "A client's IP address", Sensitivity: confidential, holds: text | number},
	{ID: "technical.device_id", Description: "A device or advertising identifier", Sensitivity: confidential, holds: text | uuid},
	{ID: "financial.credit_card", Description: "A payment card's number or security code", Sensitivity: restricted, holds: text | number},
	{ID: "financial.bank_account", Description: "A bank account's number", Sensitivity: restricted, holds: text | number},
	{ID: salary, Description: "A person's pay or income", Sensitivity: confidential, holds: text | number},
	{ID: "health.diagnosis", Description: "A diagnosis, medical condition or disability", Sensitivity: restricted, holds: text, category: true},
	{ID: "health.medication", Description: "A person's medication", Sensitivity: restricted, holds: text, category: true},
	{ID: "health.record_number", Description: "A medical record or health insurance number", Sensitivity: restricted, holds: text | number, identifies: true},
	{ID: "secret.password", Description: "A password, its hash or its salt", Sensitivity: restricted, holds: text},
	{ID: "secret.token", Description: "A token, key or other credential", Sensitivity: restricted, holds: text | uuid},
}
