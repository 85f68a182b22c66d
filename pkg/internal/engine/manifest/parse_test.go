package manifest

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func mustParse(t testing.TB, text string) *Manifest {
	t.Helper()
	m, err := Parse("m.yml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestDefectsAreLocated(t *testing.T) {
	for _, test := range []struct{ text, want string }{
		{"", `m.yml:1:1: the file is empty; it needs at least "version: 2"`},
		{"- a\n", `m.yml:1:1: the file must be a mapping, not a list`},
		{"allow: []\n", `m.yml:1:1: the file needs "version"`},
		{"version: 3\nfuture: x\n", `m.yml:1:10: version 3 is newer than this permgate, which reads up to version 2; upgrade permgate`},
		{"version: 1\nhooks: [{event: Stop, digest: x, unfollowed: [make]}]\n", `m.yml:2:9: "unfollowed" needs version 2; remove it and run permgate upgrade`},
		{"version: '1'\n", `m.yml:1:10: "version" must be a number; remove the quotes`},
		{"version: 1\nalow: []\n", `m.yml:2:1: unknown key "alow"; did you mean "allow"?`},
		{"version: 1\nDeny: []\n", `m.yml:2:1: unknown key "Deny"; did you mean "deny"?`},
		{"version: 1\nallow: [a]\nallow: [b]\n", `m.yml:3:1: key "allow" is repeated; merge the two`},
		{"version: 1\n---\ndeny: [a]\n", `m.yml:3:1: a second YAML document would be ignored`},
		{"version: 1\nallow: Bash(ls)\n", `m.yml:2:8: "allow" must be a list, not a string`},
		{"version: 1\nallow:\n  - 7\n", `m.yml:3:5: an entry of "allow" must be text; put it in quotes`},
		{"version: 1\nallow:\n  - Bash(echo a: b)\n", `m.yml:3:5: this rule reads as a key because it holds ": "; put it in quotes`},
		{"version: 1\nallow:\n\t- a\n", `m.yml:3:1: invalid YAML: a tab is used for indentation; use spaces`},
		{"version: 1\nallow:\n  - {rule: a, accept: [tier4-allowed]}\n", `m.yml:3:15: "accept" needs "reason" beside it`},
		{"version: 1\nallow:\n  - {rule: a, reason: ' '}\n", `m.yml:3:23: "reason" is empty`},
		{"version: 1\nallow:\n  - {rule: a, reason: b, accept: [missing-guard]}\n", `m.yml:3:35: missing-guard cannot be accepted`},
		{"version: 1\nallow:\n  - {rule: a, reason: b, accept: [tier4-allow]}\n", `m.yml:3:35: an entry of "accept" cannot be "tier4-allow"; did you mean "tier4-allowed"?`},
		{"version: 1\nallow:\n  - {rule: a, expires: 01/02/2027}\n", `m.yml:3:24: "01/02/2027" is not a date; write it as YYYY-MM-DD`},
		{"version: 1\nallow:\n  - {rule: a, expires: 2027-02-30}\n", `m.yml:3:24: "2027-02-30" is not a date; write it as YYYY-MM-DD`},
		{"version: 1\nallow: [a]\nexpires: 2027-01-01\n", `m.yml:3:1: "expires" needs "digest" beside it`},
		{"version: 1\nchecks: {unreviewed-grant: off}\n", `m.yml:2:28: unreviewed-grant cannot be lowered: it is always an error`},
		{"version: 1\nchecks: {dead-rule: false}\n", `m.yml:2:21: "dead-rule" must be one of off, notice, warning, error`},
		{"version: 1\nfiles:\n  a/é b.json:\n    hooks: [{event: Stop}]\n", `m.yml:4:13: an entry of "hooks" needs "digest"`},
		{"version: 1\nfiles:\n  ./.mcp.json: {}\n", `m.yml:3:3: write the path as ".mcp.json"`},
		{"version: 1\nlog: ../log.jsonl\n", `m.yml:2:6: "../log.jsonl" is not a path inside the repository; give it from the root`},
		{"version: 1\nexclude: ['a[']\n", `m.yml:2:11: "a[" is not a valid glob; did you mean "a"?`},
		{"version: 1\nallow:\n" + strings.Repeat("- a\n", maxEntries+1), `m.yml:100003:3: the file exceeds the limit of 100000 entries`},
		{"\xff\xfev\x00", `m.yml:1:1: the file is saved as UTF-16, not UTF-8`},
	} {
		if _, err := Parse("m.yml", []byte(test.text)); fmt.Sprint(err) != test.want {
			t.Errorf("%q:\n got %v\nwant %s", test.text, err, test.want)
		}
	}
}

func TestSpellingsReadAlike(t *testing.T) {
	const clean = "version: 1\nallow:\n  - rule: Bash(ls *)\n    expires: 2027-06-03\nask:\ndeny:\n  - Read(é)\n"
	want := []*Entry{
		{File: MainFile, Section: Allow, Rule: "Bash(ls *)", Watches: format.V1, Review: Review{Expires: time.Date(2027, 6, 3, 0, 0, 0, 0, time.UTC)}},
		{File: MainFile, Section: Deny, Rule: "Read(é)", Watches: format.V1},
	}
	for name, text := range map[string]string{
		"clean":     clean,
		"BOM, CRLF": "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"markers":   "---\n" + clean + "...\n",
		"quoted":    strings.Replace(clean, "2027-06-03", `"2027-06-03"`, 1),
		"short":     strings.Replace(clean, "2027-06-03", "2027-6-3", 1),
		"timestamp": strings.Replace(clean, "2027-06-03", "2027-06-03T10:00:00+02:00", 1),
		"JSON":      `{"version": 1, "allow": [{"rule": "Bash(ls *)", "expires": "2027/06/03"}], "deny": ["Read(\u00e9)"]}`,
		"merge":     "version: 1\nallow:\n- <<: {expires: 2027-06-03}\n  rule: 'Bash(ls *)'\ndeny: [&a Read(é)]\n",
	} {
		if diff := cmp.Diff(want, mustParse(t, text).Entries, cmpopts.IgnoreUnexported(Entry{}), cmpopts.IgnoreTypes(finding.Span{})); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestExtended(t *testing.T) {
	files := map[string]string{"a.yml": "extends: [b.yml, strict@1]\n", "b.yml": "extends: [./a.yml]\n", "grants.yml": "allow: [Bash]\n"}
	for refs, want := range map[string]string{
		"a.yml, recommended@1": "a.yml b.yml strict@1 recommended@1",
		"strict@2":             `m.yml:2:11: unknown preset "strict@2"; use recommended@1, strict@1 or a path, or upgrade permgate`,
		"gone.yml":             "m.yml:2:11: cannot extend gone.yml: file does not exist",
		"grants.yml":           `grants.yml:1:1: a policy file adds demands and cannot hold "allow"; it takes approvals, ask, checks, deny, exceptions, expect, extends, ignored, never, only, settings, tiers, version`,
	} {
		all, err := mustParse(t, "version: 1\nextends: ["+refs+"]\n").Extended(func(path string) ([]byte, error) {
			if files[path] == "" {
				return nil, fs.ErrNotExist
			}
			return []byte(files[path]), nil
		})
		var names []string
		for _, demands := range all {
			names = append(names, demands.Name)
		}
		got := strings.Join(names, " ")
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", refs, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("version: 1\nallow: &a [x, {rule: y, reason: z}]\nfiles:\n  f: {allow: *a, digest: d}\n")
	f.Add("version: 1\nfiles: {a/b~c: {rules: [{tool: 1}]}}\nchecks: {x: y}\n")
	f.Fuzz(func(t *testing.T, text string) {
		m, err := Parse("m.yml", []byte(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "m.yml:") {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		edit := m.Edit()
		edit.Add(&Entry{File: MainFile, Section: Allow, Rule: "Bash(new)"}, nil)
		if result, err := edit.Result(); err == nil && len(result.Entries) != len(m.Entries)+1 {
			t.Fatalf("%d entries became %d", len(m.Entries), len(result.Entries))
		}
	})
}

func FuzzParsePolicy(f *testing.F) {
	f.Add("version: 2\ndeny: [{rule: Read(a), from: 2027-1-1}]\nsettings: [{key: a.b, value: [1]}]\nonly: {hosts: ['*.a']}\napprovals: {longest: 9d}\n")
	f.Add("expect: [{call: Bash(a), verdict: ask}]\nexceptions: [{repository: a/*, subject: s, reason: r, expires: 2027-01-01}]\nignored: [{path: a}]\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := ParsePolicy("p.yml", []byte(text)); err != nil && !strings.HasPrefix(err.Error(), "p.yml:") {
			t.Fatalf("the error has no place: %v", err)
		}
	})
}
