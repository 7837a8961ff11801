package check

import (
	"fmt"
	"slices"

	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// judgeExposures judges the use that each exposure makes of its asset, or else of what it depends on.
func (d *modelRun) judgeExposures() ([]report.File, error) {
	var files []report.File
	for _, e := range d.Exposures {
		if !d.chosen.holds(e.At) && !slices.ContainsFunc(d.assetsOf(e), func(m *frontend.Model) bool { return d.chosen.dependent[m] }) {
			continue
		}
		if e.Annotation.Skip && d.trusted == nil {
			d.remark("exposure " + e.Name + " was skipped, as its " + e.Annotation.Key + " asks")
			continue
		}
		file, err := d.judgeExposure(e)
		if err != nil {
			return nil, fmt.Errorf("%s: exposure %s: %w", d.ws.Show(file.Path), e.Name, err)
		}
		files = append(files, file)
	}
	return files, nil
}

func (d *modelRun) judgeExposure(e *frontend.Exposure) (report.File, error) {
	file := report.File{Path: e.At.File.Path, Node: e.ID, Aside: true}
	who, _ := d.project.Config.Audience(project.Place{Path: file.Path, Exposures: []string{e.Name}}, d.opts.Context)
	who = e.Annotation.Apply(who, d.opts.Context)
	for _, m := range d.assetsOf(e) {
		j := &judgement{model: m}
		if err := d.judgeAudience(j, who, m.Columns()); err != nil {
			return file, err
		}
		for _, l := range j.leaks {
			f := d.leakFinding(l)
			f.Message = "exposure " + e.Name + ": " + f.Message
			f.Location = d.locate(e.At)
			f.Covers = nil
			f.Key.Node = e.ID
			f.Key.Column = keyName(l.Ref)
			file.Findings = append(file.Findings, f)
		}
		file.Inputs = append(file.Inputs, inputs(m)...)
	}
	return file, nil
}

func (d *modelRun) assetsOf(e *frontend.Exposure) []*frontend.Model {
	if e.Asset.Table == "" {
		return e.Models
	}
	tables := d.project.Publication.Catalog().Find(e.Asset)
	if len(tables) == 0 { // an asset that nothing describes is reported as ungoverned
		tables = []*resolver.Table{{Database: e.Asset.Database, Schema: e.Asset.Schema, Name: e.Asset.Table}}
	}
	models := make([]*frontend.Model, len(tables))
	for i, t := range tables {
		models[i] = d.ModelOf(t)
	}
	return models
}
