package report

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
)

// fingerprints gives each finding an id that is unique in a run and survives moved lines.
type fingerprints map[[sha256.Size]byte]int

func (seen fingerprints) of(f *Finding) string {
	// The path tells apart the projects of one repository.
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{string(f.Rule), f.Path, f.Key.Node, f.Key.Column, f.Key.Origin, f.Key.Use}))
	seen[sum]++
	return hex.EncodeToString(sum[:12]) + ":" + strconv.Itoa(seen[sum])
}
