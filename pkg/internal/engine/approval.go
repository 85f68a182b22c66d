package engine

import (
	"context"
	"slices"
	"strconv"
	"strings"

	textdiff "github.com/rogpeppe/go-internal/diff"

	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
)

// Approval is what approve --all would do to the manifest, for an author who edits it by hand.
type Approval struct {
	Manifest string
	Command  check.Command
	Edits    []LineEdit
}

// LineEdit removes some lines after a line of a file, and puts others there.
type LineEdit struct {
	After, Removes int
	Lines          []string
}

// approvalFor returns nil where there is nothing that approve --all could record.
func approvalFor(ctx context.Context, r *repo.Repository, facts *check.Facts) *Approval {
	// The manifest of a run may have entries that its text has not.
	written, err := manifest.Parse(r.ManifestAt.Path, r.Manifest.Document.Data)
	if err != nil {
		return nil
	}
	ledger := review.Compare(ctx, r.Inventory, review.Terms{Manifest: written, Catalogue: r.Catalogue}, r.ScriptDigest)
	outcome, err := ledger.Approve(review.Request{All: true, Now: facts.Now})
	if err != nil || ledger.NeedReadable("") != nil || !slices.ContainsFunc(outcome.Steps, review.Step.Approves) {
		return nil // the findings say what stands in the way
	}
	return &Approval{
		Manifest: r.ManifestAt.Path,
		Command:  check.Command{Words: []string{"permgate", "approve", "--all"}, Repository: facts.Flags},
		Edits:    lineEdits(written.Document.Data, outcome.Manifest.Document.Data),
	}
}

// lineEdits reads the edits from a unified diff.
func lineEdits(before, after []byte) []LineEdit {
	const headerLines = 3
	var edits []LineEdit
	at, isOpen := 0, false
	lines := strings.Split(string(textdiff.Diff("a", before, "b", after)), "\n")
	for _, line := range lines[min(headerLines, len(lines)):] {
		switch {
		case strings.HasPrefix(line, "@@ -"):
			first, _, _ := strings.Cut(line[len("@@ -"):], ",")
			at, _ = strconv.Atoi(first)
			at, isOpen = at-1, false
		case strings.HasPrefix(line, " "):
			at, isOpen = at+1, false
		case strings.HasPrefix(line, "+"), strings.HasPrefix(line, "-"):
			if !isOpen {
				edits, isOpen = append(edits, LineEdit{After: at}), true
			}
			if edit := &edits[len(edits)-1]; line[0] == '+' {
				edit.Lines = append(edit.Lines, strings.TrimSuffix(line[1:], "\r"))
			} else {
				edit.Removes, at = edit.Removes+1, at+1
			}
		}
	}
	return edits
}
