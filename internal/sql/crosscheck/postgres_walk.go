//go:build cgo && !windows

package crosscheck

// #include <stdlib.h>
// #include "postgres_walk.h"
import "C"

import (
	"strings"
	"unsafe"
)

// walkPostgres reads a query or a write from the engine's tree in memory, with the engine's own walker.
// It returns false for any other text, and for a statement with a node that the walker does not know.
func walkPostgres(text string, semicolon int) (reading, bool) {
	input := C.CString(text)
	defer C.free(unsafe.Pointer(input))
	room := C.size_t(2*len(text) + 2) // a mention takes two bytes more than its name
	out := (*C.char)(C.malloc(room))
	defer C.free(unsafe.Pointer(out))
	result := C.govlint_walk(input, out, room)
	if !result.walked {
		return reading{}, false
	}
	return reading{
		statements: 1,
		runsOn:     semicolon > 0 && int(result.end) != semicolon,
		mentions:   decodeMentions(C.GoStringN(out, C.int(result.written))),
	}, true
}

func decodeMentions(written string) []mention {
	list := make([]mention, 0, strings.Count(written, "\x00"))
	for written != "" {
		var k kind
		switch written[0] {
		case C.MENTION_TABLE:
			k = table
		case C.MENTION_COLUMN:
			k = column
		case C.MENTION_STAR:
			k = star
		}
		var name string
		name, written, _ = strings.Cut(written[1:], "\x00")
		list = append(list, postgresMention(k, name))
	}
	return list
}
