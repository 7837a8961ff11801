package store

import (
	"database/sql/driver"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

const (
	maxAttributes     = 32
	maxAttributeName  = 64
	maxAttributeValue = 256
)

// Attributes are facts about a credential's holder, such as a team, by name. Names are in lower
// case. A row filter reads one as {caller.NAME}.
type Attributes map[string]string

// ParseAttributes reads pairs of the form NAME=VALUE.
func ParseAttributes(pairs []string) (Attributes, error) {
	attributes := Attributes{}
	for _, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			return nil, fmt.Errorf("the attribute %q is %w: write it as NAME=VALUE", pair, ErrInvalid)
		}
		name = strings.ToLower(strings.TrimSpace(name))
		if _, repeated := attributes[name]; repeated {
			return nil, fmt.Errorf("a second value for attribute %q is %w", name, ErrInvalid)
		}
		attributes[name] = strings.TrimSpace(value)
	}
	return attributes, attributes.Check()
}

// Check returns the first thing that is wrong with the attributes.
func (a Attributes) Check() error {
	if len(a) > maxAttributes {
		return fmt.Errorf("a list of over %d attributes is %w", maxAttributes, ErrInvalid)
	}
	for _, name := range a.Names() {
		if !isAttributeName(name) {
			return fmt.Errorf("the attribute name %q is %w: use up to %d of a to z, digits and _", name, ErrInvalid, maxAttributeName)
		}
		if !isValidName(a[name], maxAttributeValue) {
			return fmt.Errorf("the value of attribute %s is %w: use 1 to %d printable characters", name, ErrInvalid, maxAttributeValue)
		}
	}
	return nil
}

func isAttributeName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789_"
	return name != "" && len(name) <= maxAttributeName && strings.Trim(name, allowed) == ""
}

// Names returns the names in order.
func (a Attributes) Names() []string { return slices.Sorted(maps.Keys(a)) }

// String lists the attributes as NAME=VALUE, in order.
func (a Attributes) String() string {
	pairs := a.Names()
	for i, name := range pairs {
		pairs[i] = name + "=" + a[name]
	}
	return strings.Join(pairs, " ")
}

// Value returns the JSON that is stored.
func (a Attributes) Value() (driver.Value, error) {
	text, err := json.Marshal(a, json.Deterministic(true))
	return string(text), err
}

// Scan reads what Value stored.
func (a *Attributes) Scan(value any) error {
	text, ok := value.(string)
	if !ok {
		return fmt.Errorf("stored attributes are a %T", value)
	}
	if text == "{}" { // most credentials have none, and each call reads them
		return nil
	}
	return json.Unmarshal([]byte(text), a)
}
