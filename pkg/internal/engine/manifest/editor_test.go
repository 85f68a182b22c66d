package manifest

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

func TestEditsKeepTheRest(t *testing.T) {
	add := func(file string, section Section) func(*Editor, []*Entry) {
		return func(e *Editor, _ []*Entry) { e.Add(&Entry{File: file, Section: section, Rule: "New"}, nil) }
	}
	remove := func(e *Editor, entries []*Entry) { e.Remove(entries[0]) }
	explain := func(e *Editor, entries []*Entry) {
		updated := *entries[0]
		updated.Reason = "why"
		e.Replace(entries[0], &updated)
	}
	for name, test := range map[string]struct {
		before string
		edit   func(*Editor, []*Entry)
		after  string
	}{
		"append": {
			"# top\nversion: 1\n\nallow:   # ours\n    -   'A'   # a\n\n    # b\n    - B\n\n# guards\ndeny: [D]\n", add(MainFile, Allow),
			"# top\nversion: 1\n\nallow:   # ours\n    -   'A'   # a\n\n    # b\n    - B\n    - New\n\n# guards\ndeny: [D]\n",
		},
		"BOM, CRLF and no last newline": {"\uFEFFversion: 1\r\nallow:\r\n- A", add(MainFile, Allow), "\uFEFFversion: 1\r\nallow:\r\n- A\r\n- New\r\n"},
		"flow list":                     {"version: 1\n\n# c\nallow: [A] # d\n\ndeny:  [D]\n", add(MainFile, Allow), "version: 1\n\n# c\nallow: [A, New] # d\n\ndeny:  [D]\n"},
		"empty list":                    {"version: 1\nallow: [] # none\n\ndeny:\n", add(MainFile, Allow), "version: 1\nallow: # none\n  - New\n\ndeny:\n"},
		"new section":                   {"version: 1\n\n# c\ndeny: [D]\n", add(MainFile, Allow), "version: 1\nallow:\n  - New\n\n# c\ndeny: [D]\n"},
		"new file":                      {"version: 1\nnever: [Bash]\n", add("a b.md", Ask), "version: 1\nfiles:\n  a b.md:\n    ask:\n      - New\nnever: [Bash]\n"},
		"remove":                        {"version: 1\nallow:\n  # git\n  - rule: A # a\n    reason: r\n\n  - B\n", remove, "version: 1\nallow:\n  # git\n\n  - B\n"},
		"remove the last":               {"version: 1\nfiles:\n  f:\n    allow:\n      - A\n\nnever: [Bash]\n", remove, "version: 1\n\nnever: [Bash]\n"},
		"keep a comment in an emptied section": {
			"version: 1\nallow:\n  # ask the platform team first\n  - A\ndeny: [D]\n", remove, "version: 1\n  # ask the platform team first\ndeny: [D]\n",
		},
		"hidden characters are spelled out": {
			"version: 1\nallow: [A\u00a0B]\n", add("a\u202e\u200b\u3164\U000E0041.md", Ask),
			"version: 1\nallow: [A\u00a0B]\nfiles:\n  \"a\\u202e\\u200b\\u3164\\U000E0041.md\":\n    ask:\n      - New\n",
		},
		"a hidden character that was stored as it is": {"version: 1\nallow: [A\u202eB]\n", add(MainFile, Allow), "version: 1\nallow: [\"A\\u202eB\", New]\n"},
		"replace": {
			"version: 1\nallow:\n  # above\n  - A # beside\n  # below\n\n  - B\n", explain,
			"version: 1\nallow:\n  # above\n  - rule: A # beside\n    reason: why\n  # below\n\n  - B\n",
		},
		"an alias does not gain the entry": {
			"version: 1\nallow: &all\n  - A\n\nfiles:\n  f:\n    allow: *all\n", add(MainFile, Allow),
			"version: 1\nallow: &all\n  - A\n  - New\n\nfiles:\n  f:\n    allow:\n      - A\n",
		},
		"a merged section is not lost": {
			"version: 1\nfiles:\n  e: &base\n    allow: [A]\n  f:\n    <<: *base\n", add("f", Allow),
			"version: 1\nfiles:\n  e: &base\n    allow: [A]\n  f:\n    allow: [A, New]\n",
		},
		"an alias elsewhere stays": {
			"version: 1\nallow: &all [A]\nfiles:\n  f: {allow: *all}\n", add(MainFile, Deny),
			"version: 1\nallow: &all [A]\ndeny:\n  - New\nfiles:\n  f: {allow: *all}\n",
		},
	} {
		m := mustParse(t, test.before)
		edit := m.Edit()
		test.edit(edit, m.Entries)
		result, err := edit.Result()
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff(test.after, string(result.Document.Data)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

// Result itself verifies the entries; this adds that any text can be stored, and that no line but the entry's own changes.
func TestAnyEntryRoundTrips(t *testing.T) {
	awkward := rapid.SampledFrom([]string{"*", ": ", " #", "'", `"`, "\\", "\n", "\r", "\t", "\u2028", "\u0085", "\x00", "\x7f", "\uFEFF", "é", "😀", "true", "null", "1", "2027-01-01", "- ", "[", ",", "?", "<<", " ", "~", "a"})
	text := rapid.Map(rapid.SliceOfN(awkward, 1, 4), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		m, err := Parse("m.yml", []byte("# top\nversion: 1\n\n# end\n"))
		for range 4 {
			entry := &Entry{File: rapid.SampledFrom([]string{MainFile, "x y/é.md"}).Draw(t, "file")}
			switch word := text.Draw(t, "text"); rapid.IntRange(0, 2).Draw(t, "kind") {
			case 0:
				entry.Section, entry.Rule = Deny, word
			case 1:
				entry.Section, entry.Identity = Settings, agent.Identity{Kind: agent.Setting, Key: word, Value: "{" + document.Quote(word) + ":[" + document.Quote(word) + ",1.5,null]}"}
			default:
				entry.Section, entry.Identity = Hooks, agent.Identity{Kind: agent.Hook, Event: "Stop", Run: word, Digest: "v1:0"}
			}
			if err != nil {
				t.Fatal(err)
			}
			before, edit := m.Document.Data, m.Edit()
			edit.Add(entry, nil)
			if m, err = edit.Result(); err != nil {
				t.Fatal(err)
			}
			lines := strings.Split(string(m.Document.Data), "\n")
			for _, line := range strings.Split(string(before), "\n") {
				at := slices.Index(lines, line)
				if at < 0 {
					t.Fatalf("the line %q is lost in:\n%s", line, m.Document.Data)
				}
				lines = lines[at+1:]
			}
		}
	})
}
