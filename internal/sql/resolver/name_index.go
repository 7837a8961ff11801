package resolver

import (
	"math/bits"
	"math/rand/v2"
)

// A nameIndex finds the first place of a name in a list. A bare name is looked for in every table
// of its query, and each table that a script builds needs an index, so a map is too slow to make and to miss in.
type nameIndex struct {
	keys []string
	// slots is an open hash table that is at most half full. Its length is a power of two.
	slots []nameSlot
}

type nameSlot struct {
	hash uint32
	// place counts from 1. It is 0 in a free slot.
	place int32
}

func newNameIndex(keys []string) nameIndex {
	x := nameIndex{keys: keys, slots: make([]nameSlot, 2<<bits.Len(uint(len(keys))))}
	for i, key := range keys {
		hash := hashName(key)
		if slot := x.slot(key, hash); slot.place == 0 {
			*slot = nameSlot{hash: hash, place: int32(i + 1)}
		}
	}
	return x
}

func (x *nameIndex) find(key string) (place int32, found bool) {
	place = x.slot(key, hashName(key)).place
	return place - 1, place > 0
}

// slot returns the slot of a key, or the free one that it would get.
func (x *nameIndex) slot(key string, hash uint32) *nameSlot {
	for i := hash; ; i++ {
		slot := &x.slots[i&uint32(len(x.slots)-1)]
		if slot.place == 0 || slot.hash == hash && x.keys[slot.place-1] == key {
			return slot
		}
	}
}

// nameSeed keeps anyone from choosing names that collide.
var nameSeed = rand.Uint64()

func hashName(name string) uint32 {
	mix := func(x uint64) uint64 {
		high, low := bits.Mul64(x, 0x9e3779b97f4a7c15)
		return high ^ low
	}
	hash := nameSeed + uint64(len(name))
	if len(name) < wordSize {
		for i := range len(name) {
			hash = bits.RotateLeft64(hash, 8) ^ uint64(name[i])
		}
		return uint32(mix(hash))
	}
	last := firstWord(name[len(name)-wordSize:])
	for ; len(name) > wordSize; name = name[wordSize:] {
		hash = mix(hash ^ firstWord(name))
	}
	return uint32(mix(hash ^ last))
}

const wordSize = 8

// firstWord compiles to one load.
func firstWord(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// isFolded is a quick test that a name is in ASCII and has no capital.
func isFolded(name string) bool {
	const ones = 0x0101010101010101
	unfolded := func(word uint64) uint64 {
		capitals := (word + (0x80-'A')*ones) &^ (word + (0x7f-'Z')*ones)
		return (word | capitals) & (0x80 * ones)
	}
	if len(name) < wordSize {
		var word uint64
		for i := range len(name) {
			word = word<<8 | uint64(name[i])
		}
		return unfolded(word) == 0
	}
	found := unfolded(firstWord(name[len(name)-wordSize:]))
	for ; len(name) > wordSize; name = name[wordSize:] {
		found |= unfolded(firstWord(name))
	}
	return found == 0
}
