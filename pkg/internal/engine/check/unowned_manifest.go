package check

import (
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

func unownedManifest(facts *Facts) []hit {
	if facts.Base == nil || len(facts.Base.Unowned) == 0 {
		return nil
	}
	path := facts.Manifest.Document.Path
	cause := "the base has no CODEOWNERS file"
	if facts.Base.Owners != "" {
		cause = "the base's " + facts.Base.Owners + " names no owner for " + strings.Join(facts.Base.Unowned, " or ")
	}
	return []hit{{Finding: finding.Finding{
		Span: document.Start(path), Subject: path,
		Message: cause + ", so a pull request can approve its own grants",
		Fix:     "give /" + strings.Join(facts.Base.Unowned, " and /") + " an owner in CODEOWNERS, and require code-owner review",
	}}}
}
