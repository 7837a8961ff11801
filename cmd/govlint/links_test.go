package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
)

var (
	codeBlock    = regexp.MustCompile("(?ms)^```.*?^```|`[^`\n]*`")
	relativeLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*?)\r?$`)
	notInAnchor  = regexp.MustCompile(`[^\w -]`)
)

func hasAnchor(page, anchor string) bool {
	for _, m := range heading.FindAllStringSubmatch(page, -1) {
		if strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	readme := readFile(t, testenv.Root("README.md"))
	for _, page := range manualPages() {
		if name := filepath.Base(page); filepath.Base(filepath.Dir(page)) == "docs" && !strings.Contains(readme, "(docs/"+name+")") {
			t.Errorf("the README does not list docs/%s", name)
		}
		for _, link := range relativeLink.FindAllStringSubmatch(codeBlock.ReplaceAllString(readFile(t, page), ""), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !hasAnchor(readFile(t, target), link[2]) {
				t.Errorf("%s: [%s leads nowhere", filepath.Base(page), link[0])
			}
		}
	}
}

func manualPages() (pages []string) {
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*/README.md"} {
		found, _ := filepath.Glob(testenv.Root(pattern))
		pages = append(pages, found...)
	}
	return pages
}
