package check

import (
	"context"
	"slices"

	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// judgeUpstream judges, of the models that are only upstream of the chosen ones, the columns that a known leak passes.
// They may have shown its audience the value first, and nothing else about them is reported.
func (d *modelRun) judgeUpstream(ctx context.Context, leaking, upstream []*judgement) error {
	type share struct {
		*judgement
		all []frontend.Column
		// passed holds the folded names of the columns to judge, and whole is set if that is all of them.
		passed map[string]bool
		whole  bool
	}
	shares := make(map[*frontend.Model]*share, len(upstream))
	for _, j := range upstream {
		shares[j.model] = &share{judgement: j, all: j.shown, passed: map[string]bool{}}
	}
	for len(leaking) > 0 && len(shares) > 0 {
		var grown []*share
		for _, j := range leaking {
			for _, l := range j.leaks {
				for _, step := range l.path {
					s, name := shares[step.Model], resolver.Fold(step.Column)
					if s == nil || s.whole || s.passed[name] && l.Ref.Column != "" {
						continue
					}
					_, listed := step.Model.Column(name)
					s.passed[name] = true
					s.whole = !listed || l.Ref.Column == ""
					if !slices.Contains(grown, s) {
						grown = append(grown, s)
					}
				}
			}
		}
		leaking = make([]*judgement, len(grown))
		for i, s := range grown {
			s.leaks = nil
			s.shown = slices.DeleteFunc(slices.Clone(s.all), func(c frontend.Column) bool { return !s.whole && !s.passed[resolver.Fold(c.Name)] })
			leaking[i] = s.judgement
		}
		if err := d.judgeEach(ctx, leaking); err != nil {
			return err
		}
	}
	return nil
}

func (d *modelRun) judgeEach(ctx context.Context, judged []*judgement) error {
	return d.parallel(ctx, len(judged), func(i int) error { return d.judge(judged[i]) })
}
