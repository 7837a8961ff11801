package syntax

import "strings"

// comment passes over a comment that starts with c, if there is one.
func (l *lexer) comment(c byte) bool {
	next := l.byteAt(l.pos + 1)
	switch {
	case c == '-' && next == '-' && (!l.has[spacedComments] || l.byteAt(l.pos+2) <= ' ' || l.byteAt(l.pos+2) == 0x7f),
		c == '#' && l.has[hashComments], c == '/' && next == '/' && l.has[slashComments]:
		l.lineComment()
	case c == '/' && next == '*':
		if !l.has[executedComments] || !l.executedComment() {
			l.blockComment()
		}
	case c == '*' && next == '/' && l.executedEnd > 0:
		if l.pos == l.executedEnd {
			l.pos += 2
		} else {
			l.bad(badExecutedComment, l.pos+2)
		}
		l.executedEnd = 0
	default:
		return false
	}
	return true
}

func (l *lexer) lineEnd(i int) int {
	for ; i < len(l.low); i++ {
		if c := l.low[i]; c == '\n' || (c == '\r' && (!l.has[spacedComments] || l.byteAt(i+1) == '\n')) {
			break
		}
	}
	return i
}

func (l *lexer) lineComment() {
	end := l.lineEnd(l.pos)
	for l.has[continuedComments] && l.low[end-1] == '\\' && l.byteAt(end) == '\n' {
		end = l.lineEnd(end + 1)
	}
	if l.has[notebookCells] {
		// A cell in another language hides what it reads, so it is left for the parser to refuse.
		line := l.src[l.pos:end]
		switch {
		case line == "-- COMMAND ----------":
			l.emit(tBreak, end)
			return
		case strings.HasPrefix(line, "-- MAGIC %") && !strings.HasPrefix(line, "-- MAGIC %md"):
			l.emit(tMeta, end)
			return
		}
	}
	l.passComment(end)
}

func (l *lexer) passComment(end int) {
	if l.keepComments {
		l.comments = append(l.comments, Span{int32(l.pos), int32(end)})
	}
	l.pos = end
}

func (l *lexer) blockComment() {
	depth := 1
	for i := l.pos + 2; i+1 < len(l.low); i++ {
		switch {
		case l.low[i] == '*' && l.low[i+1] == '/':
			i++
			depth--
			if depth == 0 {
				l.passComment(i + 1)
				return
			}
		case l.low[i] == '/' && l.low[i+1] == '*' && l.has[nestedComments] && (!l.has[continuedComments] || l.byteAt(i+2) != '+'):
			i++
			depth++
		}
	}
	l.bad(badComment, len(l.low))
}

// executedComment enters /*!50700 code */, whose code the server runs.
func (l *lexer) executedComment() bool {
	i := l.pos + 2
	oneVendor := strings.HasPrefix(l.src[i:], "M!")
	if oneVendor {
		i++
	}
	if l.byteAt(i) != '!' {
		return false
	}
	i++
	version := l.low[i:l.digits(i)]
	if l.executedEnd > l.pos {
		l.bad(badExecutedComment, i)
		return true
	}
	size := strings.Index(l.low[i:], "*/")
	if version == "999999" || size < 0 { // no server is that new
		return false
	}
	if len(version) < 5 {
		version = ""
	}
	l.executedEnd = i + size
	if oneVendor || len(version) > 5 || version >= "50700" {
		l.conditional = Span{int32(l.pos), int32(l.executedEnd + 2)}
	}
	l.pos = i + min(len(version), 6)
	return true
}
