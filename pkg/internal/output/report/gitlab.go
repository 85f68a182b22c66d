package report

import (
	"io"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

type gitLabIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

var gitLabSeverities = map[finding.Severity]string{finding.Notice: "info", finding.Warning: "minor", finding.Error: "critical"}

// GitLab writes a Code Quality report. GitLab compares it with the base's by itself, so it keeps what the base had too.
func GitLab(w io.Writer, r *engine.Result, options Options) error {
	causes := r.Causes(func(found engine.Finding) bool { return found.Severity > finding.Notice || options.Verbose })
	return escape.WriteJSON(w, append([]gitLabIssue{}, collect.Map(causes, func(found engine.Cause) gitLabIssue {
		issue := gitLabIssue{CheckName: found.Check, Fingerprint: found.Cause, Severity: gitLabSeverities[found.Severity]}
		issue.Description = strings.ReplaceAll(annotationText(found), "\n", " | ")
		issue.Location.Path, issue.Location.Lines.Begin = workspacePath(found.Finding, options), max(found.Line, 1)
		return issue
	})...))
}
