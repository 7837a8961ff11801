package syntax

import (
	"strings"
	"unicode/utf8"
)

func (l *lexer) digits(i int) int {
	for isDigit(l.byteAt(i)) || (l.has[digitSeparators] && l.byteAt(i) == '_' && isDigit(l.byteAt(i+1))) {
		i++
	}
	return i
}

func (l *lexer) number() {
	start := l.pos
	if end := l.radixNumber(); end > 0 {
		l.emit(tNumber, end)
		return
	}
	i := l.digits(start)
	whole := true
	// In 1..10 and in project-1.dataset, the dot is not the number's.
	if l.byteAt(i) == '.' && l.byteAt(i+1) != '.' && !l.dashedPart(i) {
		i = l.digits(i + 1)
		whole = false
	}
	if l.byteAt(i) == 'e' {
		j := i + 1
		if c := l.byteAt(j); c == '+' || c == '-' {
			j++
		}
		if isDigit(l.byteAt(j)) {
			i = l.digits(j)
			whole = whole && !l.has[logicalSymbols] && l.low[j-1] == 'e'
		}
	}
	if c := l.byteAt(i); isLetter(c) || c >= utf8.RuneSelf {
		end, _ := l.wordEnd(i)
		if l.has[numberSuffixes] && among(l.low[i:end], "l s y d f bd") {
			i = end
		} else if whole && end > i && l.has[digitNames] {
			l.word(false)
			return
		}
	}
	l.emit(tNumber, i)
}

func (l *lexer) dashedPart(dot int) bool {
	return l.has[dashedNames] && l.pos > 0 && l.low[l.pos-1] == '-' && (l.byteAt(dot+1) == '`' || (isLetter(l.byteAt(dot+1)) &&
		(l.byteAt(dot+1) != 'e' || !isDigit(l.byteAt(dot+2)))))
}

// radixNumber gives the end of 0x1F, 0b01 or 0o17, or 0.
func (l *lexer) radixNumber() int {
	if l.low[l.pos] != '0' {
		return 0
	}
	var digits string
	switch l.byteAt(l.pos + 1) {
	case 'x':
		digits = "0123456789abcdef_"
	case 'b':
		digits = "01_"
	case 'o':
		digits = "01234567_"
	default:
		return 0
	}
	end := len(l.low) - len(strings.TrimLeft(l.low[l.pos+2:], digits))
	if l.has[digitNames] && (end == l.pos+2 || isWordByte(l.byteAt(end))) {
		return 0
	}
	return end
}
