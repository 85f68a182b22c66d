package report

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
)

func TestAnAlertKeepsItsOwnFingerprint(t *testing.T) {
	// alerts returns the fingerprint that code scanning reads, by message.
	alerts := func(findings []finding.Finding, line func(index int) int) map[string]string {
		var r engine.Result
		for i, found := range findings {
			found.Check, found.Severity, found.Cause = "c", finding.Warning, found.Message
			found.Span = finding.Span{File: "f", Line: line(i), Column: i + 1}
			r.Findings = append(r.Findings, engine.Finding{Finding: found, Target: "f"})
		}
		var out bytes.Buffer
		if err := SARIF(&out, &r, Options{}); err != nil {
			t.Fatal(err)
		}
		var log struct {
			Runs []struct {
				Results []struct {
					Message             sarifText
					PartialFingerprints map[string]string
				}
			}
		}
		if err := json.Unmarshal(out.Bytes(), &log); err != nil {
			t.Fatal(err)
		}
		all := map[string]string{}
		for _, result := range log.Runs[0].Results {
			if len(result.PartialFingerprints["permgate/v1"]) != 32 {
				t.Errorf("permgate/v1 is gone from %v", result.PartialFingerprints)
			}
			all[regexp.MustCompile(`^.*`).FindString(result.Message.Text)] = result.PartialFingerprints["primaryLocationLineHash"]
		}
		return all
	}
	findings := []finding.Finding{
		{Subject: "a", Message: "a rule"},
		{Subject: "b", Message: "a server"},
		{Subject: "b", Message: "the same server"},
		{Subject: "c", Message: "two rules with one cause"},
		{Subject: "d", Message: "two rules with one cause"},
	}
	onOneLine := alerts(findings, func(int) int { return 1 })
	if distinct := slices.Compact(slices.Sorted(maps.Values(onOneLine))); len(distinct) != 4 || distinct[0] == "" {
		t.Errorf("four causes on one line have the fingerprints %q", onOneLine)
	}

	slices.Reverse(findings)
	findings = slices.Insert(findings, 0, finding.Finding{Subject: "e", Message: "a new rule"})
	moved := alerts(findings, func(index int) int { return 10 + index })
	delete(moved, "a new rule")
	if diff := cmp.Diff(onOneLine, moved); diff != "" {
		t.Errorf("moving the lines changed them:\n%s", diff)
	}
}
