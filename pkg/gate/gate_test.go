package gate_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/gate"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func tree(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestExpiryFollowsTheClock(t *testing.T) {
	dir := tree(t, map[string]string{
		".claude/settings.json": `{"permissions": {"allow": ["Bash(make test)"]}}`,
		".permgate.yml":         "version: 1\nallow: [{rule: Bash(make test), expires: 2027-06-30}]\n",
	})
	want := map[string]string{
		"2027-06-15T23:59:59Z":      "passed",
		"2027-06-16T00:00:00Z":      "passed, notice expired-approval",
		"2027-06-30T23:59:59Z":      "passed, notice expired-approval",
		"2027-07-01T01:00:00+02:00": "passed, notice expired-approval",
		"2027-07-01T00:00:00Z":      "failed, error expired-approval",
	}
	got := map[string]string{}
	for moment := range want {
		now, err := time.Parse(time.RFC3339, moment)
		if err != nil {
			t.Fatal(err)
		}
		result, err := gate.Check(gate.Options{Dir: dir, Now: now})
		if err != nil {
			t.Fatal(err)
		}
		got[moment] = map[bool]string{true: "passed", false: "failed"}[result.Passed]
		for _, found := range result.Findings {
			got[moment] += fmt.Sprintf(", %s %s", found.Severity, found.Check)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNoManifestIsNoVerdict(t *testing.T) {
	if result, err := gate.Check(gate.Options{Dir: t.TempDir()}); err == nil || result.Passed {
		t.Errorf("got %+v, %v", result, err)
	}
}

// BenchmarkCheck shows how the work grows, without start-up. scripts/benchmark.sh measures whole runs.
func BenchmarkCheck(b *testing.B) {
	shapes := []string{"Bash(npm run task%d *)", "Bash(git log --author=dev%d)", "Bash(tool%d:*)", "Read(./docs/part%d/**)", "WebFetch(domain:h%d.example)"}
	for _, count := range []int{150, 1000, 10000} {
		var allow, deny []string
		for i := range count {
			if i%10 == 9 {
				deny = append(deny, fmt.Sprintf("Bash(deploy%d *)", i))
			} else {
				allow = append(allow, fmt.Sprintf(shapes[i%len(shapes)], i))
			}
		}
		settings, err := json.MarshalIndent(map[string]map[string][]string{"permissions": {"allow": allow, "deny": deny}}, "", "  ")
		if err != nil {
			b.Fatal(err)
		}
		manifest := "version: 1\nallow:\n- " + strings.Join(allow, "\n- ") + "\ndeny:\n- " + strings.Join(deny, "\n- ")
		dir := tree(b, map[string]string{".claude/settings.json": string(settings), ".permgate.yml": manifest})
		b.Run(fmt.Sprintf("rules=%d", count), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if result, err := gate.Check(gate.Options{Dir: dir}); err != nil || !result.Passed {
					b.Fatal(result, err)
				}
			}
		})
	}
}
