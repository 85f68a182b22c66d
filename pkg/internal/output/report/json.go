package report

import (
	"io"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

// JSONVersion is the version of every command's JSON.
const JSONVersion = 1

// JSON writes a report with all its findings.
func JSON(w io.Writer, r *engine.Result) error {
	return escape.WriteJSON(w, struct {
		Version  int              `json:"version"`
		Passed   bool             `json:"passed"`
		Findings []engine.Finding `json:"findings"`
		Files    int              `json:"files"`
		Excluded int              `json:"excluded"`
		Accepted int              `json:"accepted"`
		Changes  []diff.Change    `json:"changes,omitzero"`
		Remarks  []string         `json:"remarks,omitempty"`
	}{JSONVersion, r.Passed, r.Findings, r.Files, r.Excluded, r.Accepted, r.Changes, r.Remarks})
}
