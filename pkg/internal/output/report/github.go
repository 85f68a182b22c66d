package report

import (
	"io"
	"strconv"
	"strings"

	"github.com/sethvargo/go-githubactions"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
)

// annotationsShown is how many annotations of a severity GitHub displays for one step.
const annotationsShown = 10

// GitHub writes a report as workflow annotations, the worst first.
func GitHub(w io.Writer, r *engine.Result, options Options) {
	action := githubactions.New(githubactions.WithWriter(w))
	written := map[finding.Severity]int{}
	for _, found := range worstFirst(shown(r, options.Verbose)) {
		fields := githubactions.CommandProperties{
			"title": "permgate: " + found.Check,
			"file":  escape.Terminal(workspacePath(found.Finding, options)),
			"line":  strconv.Itoa(found.Line),
			"col":   strconv.Itoa(found.Column),
		}
		if found.EndLine == found.Line && found.EndColumn > found.Column {
			fields["endLine"], fields["endColumn"] = strconv.Itoa(found.EndLine), strconv.Itoa(found.EndColumn-1)
		}
		action.IssueCommand(&githubactions.Command{Name: found.Severity.String(), Properties: fields, Message: annotationText(found)})
		written[found.Severity]++
	}
	for _, remark := range r.Remarks {
		action.IssueCommand(&githubactions.Command{Name: "notice", Properties: githubactions.CommandProperties{"title": "permgate"}, Message: escape.Terminal(remark)})
	}
	if max(written[finding.Error], written[finding.Warning]) > annotationsShown {
		action.Infof("GitHub shows %d annotations of each severity; the step summary has them all.", annotationsShown)
	}
	action.Infof("permgate %s: %s", verdict(r), tally(r, options.Verbose))
}

// annotationText keeps within GitHub's 4,096 characters without losing the last line, which says what to do.
func annotationText(found engine.Cause) string {
	lines := collect.Map(append([]string{found.Message}, details(found)...), escape.Terminal)
	last := phrase.Clip(lines[len(lines)-1], 2000)
	if len(lines) == 1 {
		return last
	}
	return phrase.Clip(strings.Join(lines[:len(lines)-1], "\n"), 2000) + "\n" + last
}

// GitHubFailure annotates a run that could not be completed.
func GitHubFailure(w io.Writer, message string, at finding.Span) {
	fields := githubactions.CommandProperties{"title": "permgate could not run"}
	if at.File != "" {
		fields["file"], fields["line"], fields["col"] = escape.Terminal(at.File), strconv.Itoa(at.Line), strconv.Itoa(at.Column)
	}
	lines := collect.Map(strings.Split(message, "\n"), escape.Terminal)
	githubactions.New(githubactions.WithWriter(w)).IssueCommand(&githubactions.Command{Name: "error", Properties: fields, Message: strings.Join(lines, "\n")})
}
