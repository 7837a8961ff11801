package dbt

import (
	"regexp"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
)

// storeLine matches a line of dbt_project.yml that turns the storing of failures on.
var storeLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[^#\n]*?(\+?store_failures(?:_as)?)["']?[ \t]*:[ \t]*([^\s,}]*)`)
})

// storeSetting returns the line of dbt_project.yml that makes a test store its failing rows, or nil if the test asks for that itself.
func (f *framework) storeSetting(n *Node) *frontend.Setting {
	own := n.Entry.Map("config")
	if own.Get("store_failures") != nil || own.Get("store_failures_as") != nil || n.HasCode() && strings.Contains(n.At.File.Text, "store_failures") {
		return nil
	}
	for _, pkg := range []*reader.Package{n.Package, f.graph.partOf(n).Project.Packages[0]} {
		if pkg.File == nil {
			continue
		}
		known, ok := f.storeSettings[pkg.File]
		if !ok {
			known = findStoreSetting(pkg.File)
			f.storeSettings[pkg.File] = known
		}
		if known != nil {
			return known
		}
	}
	return nil
}

func findStoreSetting(file *source.File) *frontend.Setting {
	for _, match := range storeLine().FindAllStringSubmatchIndex(file.Text, -1) {
		value := strings.ToLower(strings.Trim(file.Text[match[4]:match[5]], `"'`))
		if value == "false" || value == "no" || value == "ephemeral" {
			continue
		}
		return &frontend.Setting{
			At:     file.Range(match[2], match[3]),
			Effect: "store_failures keeps the failing rows of",
			Noun:   "test",
			Help:   "take the setting off, or set store_failures_as: ephemeral on those tests, or give them an audience that may read the rows",
		}
	}
	return nil
}
