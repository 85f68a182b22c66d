package frontmatter_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/lib/frontmatter"
)

func TestParse(t *testing.T) {
	type result struct {
		Value, Body   string
		Strict, Plain bool
		Unread        []string
	}
	for content, want := range map[string]result{
		"text":                           {Body: "text"},
		"\uFEFF\n---\na: b\n---\n":       {Body: "\n---\na: b\n---\n"},
		"---\na: b\n":                    {Body: "---\na: b\n"},
		"---\n---\nx":                    {Value: `{}`, Body: "\nx", Strict: true, Plain: true},
		"\uFEFF--- \r\na: b # c\r\n---x": {Value: `{"a":"b"}`, Body: "x", Strict: true, Plain: true},
		"---\na: &x [b]\nc: *x\n---":     {Value: `{"a":["b"],"c":["b"]}`, Strict: true},
		"---\na: b: c\nd:\n- e\n---":     {Value: `{"a":"b: c","d":["e"]}`},
		"---\na: [b] [c]\nd: [e]\n---":   {Value: `{"a":"[b] [c]","d":["e"]}`, Unread: []string{"a"}},
		"---\na:\n\t- b\rc: d\n---":      {Value: `{"a":["b"],"c":"d"}`},
		"---\na: \"b\nc: d\ne\"\n---":    {Value: `{"a":"b c: d e","c":"d"}`, Strict: true},
		"---\na: b --- c\nd: e\n---":     {Value: `{"a":"b","d":"e"}`, Body: " c\nd: e\n---", Strict: true},
		"---\n{a: \"\x01\"}\n---":        {Value: `{}`, Unread: []string{""}},
	} {
		file, err := frontmatter.Parse("f.md", []byte(content))
		got := result{Body: content[file.Body:], Strict: file.Strict, Plain: file.Plain}
		if file.Document != nil {
			got.Value = file.Document.Root.Canonical()
		}
		for _, entry := range file.Unread {
			got.Unread = append(got.Unread, entry.Key)
		}
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%q: %v\n%s", content, err, diff)
		}
	}
}

func TestLimits(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i+1, i+1, i, i)
	}
	for want, matter := range map[string]string{
		"aliases exceed the limit": bomb,
		"limit of 1000 keys":       strings.Repeat("a: b: c\n", 1001),
		"limit of 64 levels":       "a: " + strings.Repeat("[", 100) + strings.Repeat("]", 100) + "\n",
	} {
		if _, err := frontmatter.Parse("f.md", []byte("---\n"+matter+"---\n")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestInlineCommands(t *testing.T) {
	const content = "!`skipped` !` a ` no!`b` `c !` d `e`\n```!\r\nf\r\ng\r\n```\n!`h`"
	want := []frontmatter.InlineCommand{{Text: "a", Start: 14, End: 15}, {Text: "f\ng", Start: 43, End: 47}, {Text: "h", Start: 55, End: 56}}
	if diff := cmp.Diff(want, frontmatter.InlineCommands([]byte(content), len("!`skipped`"))); diff != "" {
		t.Error(diff)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("---\na: [b] [c]\nd:\n\t- e\n---\n!`f`")
	f.Add("\uFEFF---\r\n? a\r\n: \"b --- \r\nc: &x d\re: *x\r\n---\r\n```!\nf\n```")
	f.Fuzz(func(t *testing.T, content string) {
		file, err := frontmatter.Parse("f.md", []byte(content))
		if err != nil {
			return
		}
		if line := file.FirstDoubt(); line < 0 || line > strings.Count(content, "\n")+1 {
			t.Errorf("the doubt is on line %d", line)
		}
		if file.Document != nil {
			for _, member := range file.Document.Root.Members {
				if member.Value.Start > member.Value.End || member.Value.Start > len(content) || member.Key.Span.Line < 1 {
					t.Errorf("%q is at %d to %d", member.Key.Text, member.Value.Start, member.Value.End)
				}
			}
		}
		for _, command := range frontmatter.InlineCommands([]byte(content), file.Body) {
			if source := strings.ReplaceAll(content[command.Start:command.End], "\r\n", "\n"); source != command.Text {
				t.Errorf("%q is placed at %q", command.Text, source)
			}
		}
	})
}

func TestFirstDoubt(t *testing.T) {
	for matter, want := range map[string]int{
		"a: Plain over\n  two lines... # note\nb:\n- c\n- d: [e, \"f\"]": 0,
		"a: |-\n  \"kept\"# as it is\n\n  ? b\nc: 'It''s'":               0,
		"a:\n  [\n    \"b\",\n  ]":                                       0,
		"a: Use when: x\nb: [c] [d]\ne:\n  - f":                          0,

		"a: b\nc: \"d\ne: f\n  g\"":         4,
		"a: b\nc: d --- e":                  3,
		"a: b\nc: &d e":                     3,
		"a: b\n? c\n: d":                    3,
		"a: b\n\"<<\": {c: d}":              3,
		"a: b\nc: \"d\"#e":                  3,
		"a: b\n\u00a0":                      3,
		"a: b\n...":                         3,
		"a:\n\t- b":                         3,
		"a: >\n  b\nc: d: e":                2,
		"a: " + strings.Repeat("b", 70_000): 2,
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			file, err := frontmatter.Parse("f.md", []byte(strings.ReplaceAll("---\n"+matter+"\n---\n", "\n", lineEnd)))
			if got := file.FirstDoubt(); got != want || err != nil {
				t.Errorf("%.60q: got line %d and %v, want %d", matter, got, err, want)
			}
		}
	}
}
