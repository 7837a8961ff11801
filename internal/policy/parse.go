package policy

import "github.com/govlint/govlint/internal/source"

// Parse reads the policies of one file. Its error joins a *source.Error for each mistake.
func Parse(file source.File) ([]*Policy, error) { return nil, nil }

// Position finds a dotted path, such as "spec.selector.tables.0", in the policy's file.
func (p *Policy) Position(path string) source.Position { return source.Position{Path: p.File.Path} }
