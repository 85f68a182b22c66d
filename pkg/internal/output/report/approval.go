package report

import (
	"fmt"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

const program = "github.com/permgate/permgate/cmd/permgate"

// approval tells an author without permgate how to record the unreviewed grants.
func (p *page) approval(approval *engine.Approval, options Options) {
	if approval == nil {
		return
	}
	version := "v" + options.Version
	if !semver.IsValid(version) || semver.Build(version) != "" || semver.Prerelease(version) == "-dev" {
		version = "latest" // a build from a changed checkout cannot be fetched
	}
	var steps page
	steps.WriteString("### To approve these grants\n\nWith Go, run this and commit the manifest:\n\n")
	steps.fenced("sh", []string{"go run " + program + "@" + version + strings.TrimPrefix(approval.Command.String(), "permgate")})
	fmt.Fprintf(&steps, "Or edit %s by hand. The line numbers are those of the file as it is, so start with the last edit.\n\n", code(approval.Manifest))
	for _, edit := range approval.Edits {
		lines := fmt.Sprintf("lines %d to %d", edit.After+1, edit.After+edit.Removes)
		if edit.Removes == 1 {
			lines = fmt.Sprintf("line %d", edit.After+1)
		}
		switch {
		case edit.Removes == 0:
			fmt.Fprintf(&steps, "After line %d, add:\n\n", edit.After)
		case len(edit.Lines) == 0:
			fmt.Fprintf(&steps, "Delete %s.\n\n", lines)
			continue
		default:
			fmt.Fprintf(&steps, "Replace %s with:\n\n", lines)
		}
		steps.fenced("yaml", edit.Lines)
	}
	if p.Len()+steps.Len() < markdownLimit {
		p.WriteString(steps.String())
	}
}

// fenced writes a block of code, inside a fence that none of its lines can close.
func (p *page) fenced(language string, lines []string) {
	fence, text := "```", ""
	for _, line := range lines {
		text += escape.Visible(line) + "\n"
	}
	for strings.Contains(text, fence) {
		fence += fence
	}
	fmt.Fprintf(p, "%s%s\n%s%s\n\n", fence, language, text, fence)
}
