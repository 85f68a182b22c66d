package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestPastedLinesPassTheGate(t *testing.T) {
	for name, manifest := range map[string]string{
		"empty":           "version: 2\n",
		"no last newline": "version: 2\nallow:\n  - Bash(make)",
		"flow":            "version: 1\nallow: [Bash(make)] # ours\nfiles: {}\n",
		"windows":         "version: 2\r\nallow:\r\n  - Bash(make)\r\n" + strings.Repeat("# far apart\r\n", 12) + "never: [Bash(sudo *)]\r\n",
	} {
		files := testkit.Files{
			".claude/settings.json": `{"permissions": {"allow": ["Bash(make)", "Bash(go vet)", "Bash(npm test)"]}}`,
			".mcp.json":             `{"mcpServers": {"db": {"command": "db-mcp", "args": ["--token", "${TOKEN}"], "env": {"A": "b"}}}}`,
			".permgate.yml":         manifest,
		}
		gate := func() *engine.Result {
			result, err := engine.Check(t.Context(), engine.CheckRequest{Target: engine.Target{Tree: engine.Tree{Files: files.FS()}}, FailOn: finding.Error, Summary: true})
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			return result
		}
		before := gate()
		if before.Passed || before.Approval == nil {
			t.Fatalf("%s: there is nothing to paste", name)
		}
		lines := strings.Split(strings.ReplaceAll(manifest, "\r", ""), "\n")
		for _, edit := range slices.Backward(before.Approval.Edits) {
			lines = slices.Replace(lines, edit.After, edit.After+edit.Removes, edit.Lines...)
		}
		files[".permgate.yml"] = strings.Join(lines, "\n")
		if after := gate(); !after.Passed || after.Approval != nil {
			t.Errorf("%s: the gate still fails with:\n%s", name, files[".permgate.yml"])
		}
	}
}
