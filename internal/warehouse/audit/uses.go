package audit

import (
	"encoding/json"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// Uses is a set of the things that statements did with a column.
type Uses uint8

// useMasked follows the bits of the resolver's uses. It stands for an output through an accepted mask.
const useMasked Uses = 1 << resolver.UseUnused

const useOutput Uses = 1 << resolver.UseOutput

func usesOf(use resolver.Use, masked bool) Uses {
	if masked {
		return useMasked
	}
	return 1 << use
}

// Shown reports whether the value itself was returned or stored.
func (u Uses) Shown() bool { return u&useOutput != 0 }

// Words lists the uses by name.
func (u Uses) Words() []string {
	words := []string{}
	for use := range resolver.UseUnused {
		if u&usesOf(use, false) != 0 {
			words = append(words, use.String())
		}
	}
	if u&useMasked != 0 {
		words = append(words, "masked")
	}
	return words
}

func (u Uses) String() string { return strings.Join(u.Words(), ", ") }

// MarshalJSON encodes the set as a list of words.
func (u Uses) MarshalJSON() ([]byte, error) { return json.Marshal(u.Words()) }
