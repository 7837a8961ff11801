// Package page holds the templates, the style and the script of the steward's page and the HTML report.
package page

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/terminal"
)

var (
	//go:embed templates/*.html
	templates embed.FS
	// Style is the style sheet of every page.
	//
	//go:embed static/page.css
	Style string
	// Script adds searching and shortcuts. Every page works without it.
	//
	//go:embed static/page.js
	Script string
)

// Hash returns the SHA-256 of text in base64, as a content security policy names it.
func Hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.StdEncoding.EncodeToString(sum[:])
}

// InlinePolicy returns the content security policy of a file that holds Style and Script itself, and loads nothing.
func InlinePolicy() string {
	return fmt.Sprintf("default-src 'none'; img-src data:; style-src 'sha256-%s'; script-src 'sha256-%s'", Hash(Style), Hash(Script))
}

// parsed holds a func() (*template.Template, error) for each page. Parsing waits for the first use, to keep start-up quick.
var parsed sync.Map

// Render fills in templates/NAME.html.
func Render[T any](name string, data T) ([]byte, error) {
	parse, _ := parsed.LoadOrStore(name, sync.OnceValues(func() (*template.Template, error) {
		return template.New(name+".html").Funcs(functions()).ParseFS(templates, "templates/_*.html", "templates/"+name+".html")
	}))
	t, err := parse.(func() (*template.Template, error))()
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	if err := t.Execute(&out, data); err != nil {
		return nil, fmt.Errorf("render the %s page: %w", name, err)
	}
	// Escaping leaves the controls that reorder text, with which a name could pass for another.
	return []byte(terminal.SafeLines(strings.ReplaceAll(out.String(), "\r\n", "\n"))), nil
}
