package engine

import (
	"errors"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/output/report"
)

// addProposals shows what a change does to its own manifest while the base's
// judges it, because those edits take effect once it is merged.
func (o *Outcome) addProposals(options Options) error {
	options.ManifestFromBase = false
	own, err := Run(options)
	if errors.Is(err, repo.ErrNoManifest) {
		o.Remarks = append(o.Remarks, "this change has no manifest; the base's judged it")
		return nil
	} else if err != nil {
		return err
	}
	o.open = append(o.open, own.open...)
	proposals := slices.DeleteFunc(own.Findings, func(found finding.Finding) bool { return found.Check != check.ManifestChanged })
	both := twoSources{Source: o.Source, other: own.Source, inOther: map[finding.Span]bool{}}
	for _, found := range proposals {
		both.inOther[found.Span] = true
	}
	o.Findings = slices.DeleteFunc(o.Findings, func(found finding.Finding) bool { return found.Check == check.ManifestChanged })
	o.Findings = append(o.Findings, proposals...)
	check.Sort(o.Findings)
	o.Source, o.Passed = both, passes(o.Findings, o.FailOn)
	return nil
}

// twoSources shows each finding's line from the manifest that it was found in.
type twoSources struct {
	report.Source
	other   report.Source
	inOther map[finding.Span]bool
}

func (s twoSources) Excerpt(span finding.Span) (report.Excerpt, bool) {
	if s.inOther[span] {
		return s.other.Excerpt(span)
	}
	return s.Source.Excerpt(span)
}
