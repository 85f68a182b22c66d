// Package report renders results. It knows no check, and treats all text as untrusted.
package report

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
)

// Report is the outcome of one run of the gate.
type Report struct {
	Passed bool
	// FailOn is the lowest severity that fails, or 0 for none.
	FailOn finding.Severity
	// Findings are sorted by severity, then by place.
	Findings []finding.Finding
	// Files counts the agent files read, Excluded those hidden, and Accepted the findings silenced.
	Files, Excluded, Accepted int
	// Base is the revision compared with, or empty, and Changes is the difference.
	Base    string
	Changes []diff.Change
	// Remarks concern the run, not a file.
	Remarks []string

	// Checks describes every check.
	Checks []CheckInfo
	// Source gives access to the files behind the findings.
	Source Source
	// Graph returns a Mermaid diagram of the MCP servers, or "". It may be nil.
	Graph func() string
}

// CheckInfo describes a check.
type CheckInfo struct {
	Name, Summary, Remedy string
	Severity              finding.Severity
}

// Source answers questions about the files that findings point at.
type Source interface {
	// Excerpt returns the span's first line with secrets masked, if it is safe to show.
	Excerpt(span finding.Span) (Excerpt, bool)
	// Resolve returns where a path's content is, once links are followed, and whether that is inside the root.
	Resolve(path string) (resolved string, inside bool)
}

// Excerpt is one line, cut where a span starts and ends.
type Excerpt struct{ Before, Marked, After string }

// Options tunes rendering.
type Options struct {
	// Verbose shows notices, and the warnings that the base had too.
	Verbose, Color bool
	// Prefix leads from the workspace to the repository root, for annotations and SARIF.
	Prefix string
	// Version is permgate's.
	Version string
}

// Count returns how many findings have a severity.
func (r *Report) Count(severity finding.Severity) int {
	count := 0
	for _, found := range r.Findings {
		if found.Severity == severity {
			count++
		}
	}
	return count
}

// Prominent reports whether a finding is shown without being asked for.
func (r *Report) Prominent(found finding.Finding) bool {
	return found.Severity > finding.Notice && (!found.Inherited || found.Severity == r.FailOn)
}

func (r *Report) shown(verbose bool) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(found finding.Finding) bool { return !verbose && !r.Prominent(found) })
}

// worstFirst orders findings of one severity by tier.
func worstFirst(findings []finding.Finding) []finding.Finding {
	rank := func(found finding.Finding) int {
		if found.Tier == nil {
			return tier.Unclassified.Rank()
		}
		return tier.Tier(*found.Tier).Rank()
	}
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		if a.Severity != b.Severity {
			return int(b.Severity - a.Severity)
		}
		return rank(b) - rank(a)
	})
	return findings
}

// workspacePath returns the path that a code host knows a file by.
func (r *Report) workspacePath(file string, options Options) string {
	resolved, inside := r.Source.Resolve(file)
	if !inside {
		return resolved
	}
	return path.Join(options.Prefix, resolved)
}

func (r *Report) verdict() string {
	if r.Passed {
		return "passed"
	}
	return "failed"
}

// tally says what was found and what is not shown.
func (r *Report) tally(verbose bool) string {
	text := fmt.Sprintf("%s and %s in %s", phrase.Plural(r.Count(finding.Error), "error"), phrase.Plural(r.Count(finding.Warning), "warning"), phrase.Plural(r.Files, "agent file"))
	var asides []string
	if hidden := len(r.Findings) - len(r.shown(verbose)); hidden > 0 {
		notices := r.Count(finding.Notice)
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
func details(found finding.Finding) []string {
	var lines []string
	if found.Example != "" {
		lines = append(lines, "example: "+found.Example)
	}
	lines = append(lines, found.Notes...)
	if len(found.Deny) > 0 {
		lines = append(lines, "deny: "+strings.Join(found.Deny, ", "))
	}
	if found.Fix != "" {
		lines = append(lines, "fix: "+found.Fix)
	}
	return lines
}
