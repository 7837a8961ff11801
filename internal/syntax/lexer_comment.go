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
		if c := l.low[i]; c == '\n' || c == '\r' && (!l.has[spacedComments] || l.byteAt(i+1) == '\n') {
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
		switch line := l.src[l.pos:end]; {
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
			if depth--; depth == 0 {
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
	size := strings.Index(l.low[i:], "*/")
	if version == "999999" || size < 0 { // no server is that new
		return false
	}
	if len(version) < 5 {
		version = ""
	}
	if l.executedEnd > 0 {
		l.bad(badExecutedComment, i)
		return true
	}
	l.executedEnd = i + size
	if oneVendor || len(version) > 5 || version >= "50700" {
		l.conditional = Span{int32(l.pos), int32(l.executedEnd + 2)}
	}
	l.pos = i + min(len(version), 6)
	return true
}

func (l *lexer) startsLine(i int) bool {
	for i > 0 && (l.low[i-1] == ' ' || l.low[i-1] == '\t') {
		i--
	}
	return i == 0 || l.low[i-1] == '\n' || l.low[i-1] == '\r' || l.low[:i] == "\uFEFF"
}

// batchEnd reads GO, with its optional count, if nothing else is on its line.
func (l *lexer) batchEnd(end int) bool {
	if !l.startsLine(l.pos) {
		return false
	}
	rest := strings.TrimLeft(l.low[end:l.lineEnd(end)], " \t0123456789;")
	if rest != "" && !strings.HasPrefix(rest, "--") {
		return false
	}
	l.emit(tBreak, l.lineEnd(end)-len(rest))
	return true
}

func (l *lexer) changeDelimiter(end int) bool {
	if !isSpace(l.byteAt(end)) {
		return false
	}
	rest := strings.TrimLeft(l.src[end:], " \t")
	size := strings.IndexAny(rest, " \t\r\n")
	if size < 0 {
		size = len(rest)
	}
	if size == 0 {
		return false
	}
	l.delimiter = strings.Trim(rest[:size], "'\"`")
	if l.delimiter == ";" {
		l.delimiter = ""
	}
	l.emit(tBreak, len(l.src)-len(rest)+size)
	return true
}

func (l *lexer) backslash() {
	next := l.byteAt(l.pos + 1)
	switch {
	case l.has[delimiterCommand] && next == 'g':
		l.emit(tBreak, l.pos+2)
	case l.has[delimiterCommand] && next == 'n':
		l.emit(tParameter, l.pos+2) // \N is NULL
	case !l.has[metaCommands]:
		l.bad(badCharacter, l.pos+1)
	case next == '\\' || next == ';':
		l.emit(tBreak, l.pos+2)
	default:
		l.emit(tMeta, l.metaCommandEnd())
	}
}

// metaCommandEnd is the end of the line, or the backslash of the next command on it.
func (l *lexer) metaCommandEnd() int {
	wholeLine := strings.HasPrefix(l.low[l.pos:], `\copy`) || l.byteAt(l.pos+1) == '!'
	var quote byte
	i := l.pos + 1
	for ; i < len(l.low) && l.low[i] != '\n' && l.low[i] != '\r'; i++ {
		switch c := l.low[i]; {
		case c == '\\' && quote == 0 && !wholeLine:
			return i
		case c == '\\' && quote == '\'' && l.byteAt(i+1) > ' ':
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"' || c == '`'):
			quote = c
		}
	}
	return i
}

// passCopyData passes over the rows that follow COPY FROM stdin, up to the line "\.".
// It reports false, and stays, if they have no end or if SQL follows on the same line.
func (l *lexer) passCopyData() bool {
	i := l.lineEnd(l.pos)
	if rest := strings.TrimSpace(l.low[l.pos:i]); rest != "" && !strings.HasPrefix(rest, "--") {
		return false
	}
	for i < len(l.low) {
		end := l.lineEnd(i + 1)
		if l.low[i+1:end] == `\.` {
			l.pos = end
			return true
		}
		i = end
	}
	return false
}
