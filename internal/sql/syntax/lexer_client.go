package syntax

import "strings"

func (l *lexer) startsLine(i int) bool {
	for i > 0 && (l.low[i-1] == ' ' || l.low[i-1] == '\t') {
		i--
	}
	return i == 0 || l.low[i-1] == '\n' || l.low[i-1] == '\r' || strings.HasSuffix(l.low[:i], ByteOrderMark)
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

// lineCommand reads a line for sqlcmd (:setvar), SnowSQL (!set) or DuckDB's shell (.mode).
func (l *lexer) lineCommand(c byte, first bool) bool {
	if (c != ':' && c != '!' && c != '.') || !l.startsLine(l.pos) {
		return false
	}
	end, _ := l.wordEnd(l.pos + 1)
	word := l.low[l.pos+1 : end]
	if l.has[goBatches] {
		if (c != ':' || !among(word, "setvar r on connect out error reset exit quit listvar xml")) && !strings.HasPrefix(l.low[l.pos:], "!!") {
			return false
		}
	} else if !first || c == ':' || word == "" || !isLetter(word[0]) {
		return false
	}
	l.emit(tMeta, l.lineEnd(end))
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
		c := l.low[i]
		switch {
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
// It stays if they have no end or if SQL follows on the same line.
func (l *lexer) passCopyData() {
	i := l.lineEnd(l.pos)
	if rest := strings.TrimSpace(l.low[l.pos:i]); rest != "" && !strings.HasPrefix(rest, "--") {
		return
	}
	for i < len(l.low) && !l.noMoreData {
		end := l.lineEnd(i + 1)
		if l.low[i+1:end] == `\.` {
			l.pos = end
			l.dataEnd = int32(end)
			return
		}
		i = end
	}
	l.noMoreData = true
}
