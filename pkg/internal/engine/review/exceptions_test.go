package review_test

import (
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/engine/review"
)

func TestAnAllowRuleKeepsItsExceptions(t *testing.T) {
	const manifest = `allow: ["Edit(*.md)", "Edit(!CLAUDE.md)"]`
	for allow, reopened := range map[string]bool{
		`"Edit(*.md)", "Edit(!CLAUDE.md)"`:                     false,
		`"Edit(*.md)", "Edit(./!CLAUDE.md)"`:                   false,
		`"Edit(*.md)", "Edit(!C*.md)"`:                         false,
		`"Edit(!CLAUDE.md)", "Edit(*.md)", "Edit(!CLAUDE.md)"`: true,
		`"Edit(*.md)"`:                                   true,
		`"Edit(!CLAUDE.md)", "Edit(*.md)"`:               true,
		`"Edit(*.md)", "Edit(!/CLAUDE.md)"`:              true,
		`"Edit(*.md)", "Edit(!CLAUDE.md)", "Edit(*.md)"`: true,
	} {
		files := claude(`"allow": [` + allow + `]`)
		ledger := ledgerOf(t, files, manifest, "")
		if got := standing(t, ledger); strings.Contains(got, "PENDING") != reopened {
			t.Errorf("%s: %s", allow, got)
		}
		outcome, err := ledger.Approve(review.Request{All: true})
		if got := standing(t, ledgerOf(t, files, written(t, outcome, err), "")); strings.Contains(got, "PENDING") {
			t.Errorf("%s, once approved: %s", allow, got)
		}
	}
}

func TestTheLastOfARepeatedRuleIsRecorded(t *testing.T) {
	files := claude(`"deny": ["Read(.env*)", "Read(!.env.sample)", "Read(.env*)"]`)
	outcome, err := ledgerOf(t, files, "", "").Adopt()
	manifest := written(t, outcome, err)
	if got := standing(t, ledgerOf(t, files, manifest, "")); strings.Contains(got, "MISSING") || strings.Contains(got, "PENDING") {
		t.Errorf("as adopted: %s", got)
	}
	if got := standing(t, ledgerOf(t, claude(`"deny": ["Read(.env*)", "Read(!.env.sample)"]`), manifest, "")); !strings.Contains(got, "MISSING Read(.env*)") {
		t.Errorf("without the last rule: %s", got)
	}
}

// written returns an edited manifest without its version, as ledgerOf takes one.
func written(t *testing.T, outcome review.Outcome, err error) string {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimPrefix(string(outcome.Manifest.Document.Data), "version: 1\n")
}

func TestAnotherFileCanVoidAnException(t *testing.T) {
	const local = ".claude/settings.local.json"
	files := claude(`"allow": ["Edit(!a.md)"]`)
	files[local] = `{"permissions": {"allow": ["Edit(*.md)", "Edit(!a.md)"]}}`
	ledger := ledgerOf(t, files, "files: {"+local+`: {allow: ["Edit(*.md)", "Edit(!a.md)"]}}`, "")
	if got := standing(t, ledger); !strings.Contains(got, "PENDING changed Edit(*.md)") {
		t.Error(got)
	}
	outcome, err := ledger.Approve(review.Request{All: true})
	if got := standing(t, ledgerOf(t, files, written(t, outcome, err), "")); strings.Contains(got, "PENDING") {
		t.Errorf("once approved: %s", got)
	}
}
