package flow

import (
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// maxLines is the most that one name takes in a box.
const maxLines = 4

// wrap breaks a text into lines that fit a box, after a separator where it can. Of a text that is
// still too long it leaves out the middle, since names that begin alike often differ at their ends.
func wrap(text string) []string {
	var lines []string
	for displaywidth.String(text) > maxChars {
		line := displaywidth.TruncateString(text, maxChars, "")
		if cut := strings.LastIndexAny(line, "_/. -"); cut >= len(line)/2 {
			line = line[:cut+1]
		}
		lines = append(lines, line)
		text = text[len(line):]
	}
	lines = append(lines, text)
	if len(lines) > maxLines {
		return []string{lines[0], "…", lines[len(lines)-2], lines[len(lines)-1]}
	}
	return lines
}
