package jinja

import "strings"

// A Block is a named block at the top of a file, such as a macro or a snapshot.
type Block struct {
	Name        string
	Whole, Body Span
}

// Blocks finds the blocks that the given tag opens, without parsing them,
// so that one odd block breaks only those who use it.
func Blocks(src, tag string) []Block {
	var blocks []Block
	var open Block
	depth, closer := 0, "end"+tag
	for at := nextTag(src, 0); at < len(src); at = nextTag(src, at) {
		start := at
		if src[at+1] == '#' {
			at = after(src, at+2, "#}")
			continue
		}
		if src[at+1] == '{' {
			at += 2
			continue
		}
		word, end := wordAfter(src, at+2)
		at = after(src, end, "%}")
		switch word {
		case "raw":
			at = max(at, findTag(src, at, "endraw"))
		case tag:
			if depth++; depth == 1 {
				open.Name, _ = wordAfter(src, end)
				open.Whole.Start, open.Body.Start = start, at
			}
		case closer:
			if depth == 1 {
				open.Whole.End, open.Body.End = at, start
				blocks = append(blocks, open)
			}
			depth = max(0, depth-1)
		}
	}
	if depth > 0 { // parsing it will say what is wrong
		open.Whole.End, open.Body.End = len(src), len(src)
		blocks = append(blocks, open)
	}
	return blocks
}

func after(src string, from int, closer string) int {
	if i := strings.Index(src[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(src)
}
