// Package report renders results. It treats all text as untrusted.
package report

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
)

// Options tunes rendering.
type Options struct {
	// Verbose shows notices, and the warnings that the base had too.
	Verbose, Color bool
	// Prefix leads from the workspace to the repository root, for annotations and SARIF.
	Prefix string
	// Version is permgate's.
	Version string
}

// JSONVersion is the version of every command's JSON.
const JSONVersion = 1

// JSON writes a report with all its findings.
func JSON(w io.Writer, r *engine.Result) error {
	changes, scripts := splitScripts(r.Changes)
	return escape.WriteJSON(w, struct {
		Version  int              `json:"version"`
		Passed   bool             `json:"passed"`
		Findings []engine.Finding `json:"findings"`
		Files    int              `json:"files"`
		Excluded int              `json:"excluded"`
		Accepted int              `json:"accepted"`
		Changes  []diff.Change    `json:"changes,omitzero"`
		Scripts  []diff.Change    `json:"scripts,omitempty"`
		Remarks  []string         `json:"remarks,omitempty"`
	}{JSONVersion, r.Passed, r.Findings, r.Files, r.Excluded, r.Accepted, changes, scripts, r.Remarks})
}

func shown(r *engine.Result, verbose bool) []engine.Cause {
	return r.Causes(func(found engine.Finding) bool { return verbose || r.Prominent(found) })
}

// worstFirst orders findings of one severity by tier.
func worstFirst(findings []engine.Cause) []engine.Cause {
	rank := func(found engine.Cause) int {
		if found.Tier == nil {
			return tier.Unclassified.Rank()
		}
		return tier.Tier(*found.Tier).Rank()
	}
	slices.SortStableFunc(findings, func(a, b engine.Cause) int {
		return cmp.Or(int(b.Severity-a.Severity), rank(b)-rank(a))
	})
	return findings
}

func verdict(r *engine.Result) string {
	if r.Passed {
		return "passed"
	}
	return "failed"
}

// tally says how many causes were found, and what is not shown.
func tally(r *engine.Result, verbose bool) string {
	all := shown(r, true)
	count := func(severity finding.Severity) int {
		return len(collect.Where(all, func(cause engine.Cause) bool { return cause.Severity == severity }))
	}
	text := fmt.Sprintf("%s and %s in %s", phrase.Plural(count(finding.Error), "error"), phrase.Plural(count(finding.Warning), "warning"), phrase.Plural(r.Files, "agent file"))
	var asides []string
	if hidden := len(all) - len(shown(r, verbose)); hidden > 0 {
		notices := count(finding.Notice)
		if hidden > notices {
			asides = append(asides, phrase.Plural(hidden-notices, "warning")+" that the base had too")
		}
		if notices > 0 {
			asides = append(asides, phrase.Plural(notices, "notice"))
		}
		asides = []string{"--verbose shows " + strings.Join(asides, " and ")}
	}
	if r.Accepted > 0 {
		asides = append(asides, phrase.Plural(r.Accepted, "finding")+" accepted")
	}
	if r.Excluded > 0 {
		asides = append(asides, phrase.Plural(r.Excluded, "file")+" excluded")
	}
	if len(asides) > 0 {
		text += " (" + strings.Join(asides, "; ") + ")"
	}
	return text
}

// details returns what follows a finding's message, a line each, ending with what to do.
func details(found engine.Cause) []string {
	var lines []string
	if found.Example != "" {
		lines = append(lines, "example: "+found.Example)
	}
	lines = append(lines, found.Notes...)
	if len(found.Deny) > 0 {
		lines = append(lines, "deny: "+strings.Join(found.Deny, ", "))
	}
	if len(found.Ask) > 0 {
		lines = append(lines, "ask: "+strings.Join(found.Ask, ", "))
	}
	for _, place := range otherPlaces(found, 10) {
		lines = append(lines, "also: "+place)
	}
	if found.Fix != "" {
		lines = append(lines, "fix: "+found.Fix)
	}
	return lines
}

// otherPlaces describes a cause's other findings, up to a number.
func otherPlaces(cause engine.Cause, most int) []string {
	places := collect.Map(cause.Others[:min(len(cause.Others), most)], func(other engine.Finding) string {
		place := fmt.Sprintf("%s:%d", other.File, other.Line)
		if other.Subject != cause.Subject && other.Subject != other.File {
			place += " " + phrase.Clip(other.Subject, 120)
		}
		if other.Check != cause.Check {
			place += " [" + other.Check + "]"
		}
		return place
	})
	if more := len(cause.Others) - most; more > 0 {
		places = append(places, fmt.Sprintf("%d more, which --format json lists", more))
	}
	return places
}

// workspacePath returns the path that a code host knows a finding's file by.
func workspacePath(found engine.Finding, options Options) string {
	if found.Outside {
		return found.Target
	}
	return path.Join(options.Prefix, found.Target)
}
