package gate_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/gate"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

var approved = testkit.Files{
	".claude/settings.json": `{"permissions": {"allow": ["Bash(make test)"]}}`,
	".permgate.yml":         "version: 1\nallow: [Bash(make test)]",
	"ci/empty.yml":          "version: 1",
	"log.jsonl":             `{"tool": "Bash", "input_summary": "{\"command\": \"ls\"}"}`,
	"CODEOWNERS":            "* @acme/security",
}

func TestOptionsApplyToFilesInMemory(t *testing.T) {
	base := approved.With(testkit.Files{".claude/settings.json": "", ".permgate.yml": "version: 1"}).FS()
	for _, test := range []struct {
		name    string
		options gate.Options
		passed  bool
		want    string
	}{
		{"Files replaces Dir and Revision", gate.Options{Dir: "nowhere", Revision: "none"}, true, ""},
		{"Manifest is a path in Files", gate.Options{Manifest: "ci/empty.yml"}, false, "unreviewed-grant"},
		{"so are Logs", gate.Options{Logs: []string{"log.jsonl"}}, true, "unused-allow"},
		{"BaseFiles is compared with", gate.Options{BaseFiles: base}, true, "manifest-changed"},
		{"its manifest can judge", gate.Options{BaseFiles: base, ManifestFromBase: true}, false, "unreviewed-grant manifest-changed"},
		{"beside PolicyText, Policy is only a name", gate.Options{Policy: "nowhere.yml", PolicyText: "version: 1\nnever: [Bash(make *)]"}, false, "never-allowed"},
	} {
		t.Run(test.name, func(t *testing.T) {
			test.options.Files = approved.FS()
			result, err := gate.CheckContext(t.Context(), test.options)
			var checks []string
			for _, found := range result.Findings {
				checks = append(checks, found.Check)
			}
			if err != nil || result.Passed != test.passed || strings.Join(checks, " ") != test.want {
				t.Errorf("got %t, %q, %v; want %t, %q", result.Passed, checks, err, test.passed, test.want)
			}
		})
	}
}

func TestCancellationIsNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result, err := gate.CheckContext(ctx, gate.Options{Files: approved.FS()})
	if !errors.Is(err, context.Canceled) || result.Passed || result.Findings != nil {
		t.Errorf("got %+v, %v", result, err)
	}
}
