package yamlfile

import (
	"errors"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
)

// maxErrors keeps a file that is wrong on every line from flooding the terminal.
const maxErrors = 20

// Errors collects the first mistakes in a file or a project.
type Errors []error

// Addf records a mistake.
func (e *Errors) Addf(at source.Position, format string, args ...any) {
	e.Add(source.Errorf(at, format, args...))
}

// Add records err, unless it is nil.
func (e *Errors) Add(err error) {
	if err != nil && !e.Full() {
		*e = append(*e, err)
	}
}

// Full reports whether further mistakes would be dropped.
func (e *Errors) Full() bool { return len(*e) >= maxErrors }

// Err joins the mistakes. It returns nil if there are none.
func (e *Errors) Err() error { return errors.Join(*e...) }

// syntaxError takes the line out of the library's message, which is the only place that has it.
func syntaxError(file source.File, err error) error {
	at := source.Position{Path: file.Path}
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, ok := strings.CutPrefix(message, "line "); ok {
		var line string
		line, message, _ = strings.Cut(rest, ": ")
		at.Line, _ = strconv.Atoi(line)
	}
	line, cause := pasteMistake(file.Text)
	switch {
	case cause != "" && line <= max(at.Line, 1):
		at.Line = line
		message = cause
	case strings.Contains(message, "UTF-8"):
		message += "; save the file as UTF-8"
	case strings.Contains(message, "unknown anchor"):
		message += "; put quotes around a value that starts with *"
	case strings.Contains(file.Text, "\n\t") && strings.Contains(message, "cannot start any token"):
		message += "; indent with spaces, not tabs"
	}
	return source.Errorf(at, "invalid YAML: %s", message)
}

// pasteMistake finds the first mistake of the kind that comes from copying YAML out of a web page or a chat.
func pasteMistake(text string) (line int, cause string) {
	for content := range strings.Lines(text) {
		line++
		trimmed := strings.TrimLeft(content, " -")
		key, _, spaced := strings.Cut(trimmed, ":\u00a0")
		switch {
		case strings.HasPrefix(content, "```"):
			return line, "remove the ``` line, which is Markdown"
		case strings.HasPrefix(trimmed, "\u00a0"), spaced && !strings.ContainsAny(key, " #"):
			return line, "this line has a no-break space; retype its spaces"
		}
	}
	return 0, ""
}
