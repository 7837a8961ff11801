package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/atomicfile"
	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// ExemptOptions say who is to see raw values.
type ExemptOptions struct {
	Role string
	// Paths are the folders and globs, in the project, whose SQL runs as the role.
	Paths []string
	// Policy names the policy whose mask is lifted. It may be empty if only one has a mask.
	Policy string
}

// Exempt lets a role see what a policy masks, and says which SQL runs as that role. It writes both files or neither.
func Exempt(ctx context.Context, w *locate.Workspace, opts ExemptOptions) (*Report, error) {
	p, err := w.LoadContext(ctx, project.Options{}, nil)
	if err != nil {
		return nil, err
	}
	chosen, err := maskingPolicy(p, opts.Policy)
	if err != nil {
		return nil, err
	}
	var files []source.File
	if !resolver.ContainsName(chosen.Masking().ExemptRoles, opts.Role) {
		file, err := withExemptRole(chosen, opts.Role)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", w.Show(chosen.File.Path), err)
		}
		files = append(files, file)
	}
	paths := slices.DeleteFunc(slices.Clone(opts.Paths), func(name string) bool {
		return slices.ContainsFunc(p.Config.Contexts, func(c project.ContextRule) bool { return c.Role == opts.Role && slices.Contains(c.Paths, name) })
	})
	if len(paths) > 0 {
		file, err := withContext(w, p.ConfigFile, paths, opts.Role)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", w.Show(file.Path), err)
		}
		files = append(files, file)
	}
	if err := checkLoads(ctx, w.With(source.Overlay(w.FS, files))); err != nil {
		return nil, fmt.Errorf("no file was changed: %w", err)
	}
	r := newReport()
	var changes []atomicfile.File
	for _, file := range files {
		changes = append(changes, atomicfile.File{Path: w.Path(file.Path), Data: []byte(file.Text)})
		r.Written = append(r.Written, w.Show(file.Path))
	}
	r.sayWritten()
	r.say("The role %s sees the raw values that the policy %s masks.", opts.Role, chosen.Name())
	if len(opts.Paths) > 0 {
		r.say("The SQL in %s runs as that role, unless another context names one.", prose.List(opts.Paths, "and"))
	}
	return r, atomicfile.WriteAll(ctx, changes, 0o644)
}

// checkLoads refuses a project that check would, as it does one with a path that selects nothing.
func checkLoads(ctx context.Context, w *locate.Workspace) error {
	p, err := w.LoadContext(ctx, project.Options{}, nil)
	if err != nil {
		return err
	}
	return w.Claiming(p.Frontends).CheckSelectors(p)
}

func maskingPolicy(p *project.Project, name string) (*policy.Policy, error) {
	var masks []*policy.Policy
	var names []string
	for _, candidate := range p.Publication.Policies() {
		if candidate.Masking() != nil && !p.Publication.BuiltIn(candidate) {
			masks = append(masks, candidate)
			names = append(names, candidate.Name())
		}
	}
	switch i := slices.Index(names, name); {
	case i >= 0:
		return masks[i], nil
	case len(masks) == 0:
		return nil, errors.New("no policy of the project has a mask; govlint init writes one")
	case name != "":
		return nil, fmt.Errorf("no policy with a mask is called %q; use %s", name, prose.List(names, "or"))
	case len(masks) > 1:
		return nil, fmt.Errorf("several policies have a mask; choose %s with --policy", prose.List(names, "or"))
	}
	return masks[0], nil
}

func withExemptRole(p *policy.Policy, role string) (source.File, error) {
	item, err := inlineYAML([]string{role})
	if err != nil {
		return p.File, err
	}
	documents, err := yamlfile.Parse(p.File)
	if err != nil {
		return p.File, err
	}
	for _, doc := range documents {
		name := doc.Find("metadata", "name")
		masking := doc.Find("spec", "accessControl", "masking")
		if name != nil && name.Value == p.Metadata.Name && masking != nil {
			text, err := yamlfile.Prepend(p.File.Text, masking, "exemptRoles", item[1:len(item)-1])
			return source.File{Path: p.File.Path, Text: text}, err
		}
	}
	return p.File, fmt.Errorf("add %s to its exemptRoles yourself, since its mask is not written in place", role)
}

// withContext puts the new context first, so that those which a person has written still win.
func withContext(w *locate.Workspace, name string, paths []string, role string) (source.File, error) {
	file := source.File{Path: configName}
	item, err := inlineYAML(struct {
		Paths []string
		Role  string
	}{paths, role})
	if err == nil && name != "" {
		file.Path = name
		file.Text, err = w.Read(name)
	}
	if err != nil {
		return file, err
	}
	documents, err := yamlfile.Parse(file)
	if err != nil {
		return file, err
	}
	if len(documents) > 0 && (documents[0].Find("contexts") != nil || documents[0].Find().Style&yaml.FlowStyle != 0) {
		file.Text, err = yamlfile.Prepend(file.Text, documents[0].Find(), "contexts", item)
		return file, err
	}
	lines := "\ncontexts:\n  - " + item + "\n"
	if strings.Contains(file.Text, "\r\n") {
		lines = strings.ReplaceAll(lines, "\n", "\r\n")
	}
	file.Text = strings.TrimLeft(file.Text+lines, "\r\n")
	return file, nil
}
