package escape

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/google/go-cmp/cmp"
)

func TestEscapes(t *testing.T) {
	got := []string{
		Terminal("a\x1b[2J\r\n\u202eé\xff"), Terminal("  ::error::x ##[group]"),
		Markdown("<b>[a](https://x) | `c` @team"), MarkdownCode("Bash(ls *)"), MarkdownCode("a | `b`"),
	}
	want := []string{
		`a\x1b[2J\r\n\u202eé\xff`, `  \x3a:error::x #\x23[group]`,
		"&lt;b&gt;\\[a\\](https\\://x) \\| \\`c\\` @&#8203;team", "`Bash(ls *)`", "<code>a \\| \\`b\\`</code>",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzEscapes(f *testing.F) {
	f.Add("\u00a0::set-output name=a::b\n###[error]\x9b\u2028")
	f.Add("\\|`</code><img src=x>![a](b)\U000E0041")
	escaped := regexp.MustCompile(`\\.`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, out := range []string{Terminal(text), Markdown(text), MarkdownCode(text)} {
			if strings.ContainsFunc(out, hidden) || !utf8.ValidString(out) || strings.Contains(out, "##[") || strings.HasPrefix(strings.TrimSpace(out), "::") {
				t.Errorf("%q acts on a terminal or a runner", out)
			}
		}
		if out := Markdown(text); strings.ContainsAny(escaped.ReplaceAllString(out, ""), "<>|`*[]") {
			t.Errorf("%q holds markup", out)
		}
		if out := MarkdownCode(text); out != "" && out[0] == '`' && strings.ContainsAny(out[1:len(out)-1], "`|<") {
			t.Errorf("%q leaves its code span", out)
		}

		var read string
		if quoted := YAML(`"` + strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(text) + `"`); utf8.ValidString(text) && !strings.ContainsFunc(text, isASCIIControl) {
			if err := yaml.Unmarshal([]byte(quoted), &read); err != nil || read != text || strings.ContainsFunc(quoted, hidden) {
				t.Errorf("%q is written in YAML as %s", text, quoted)
			}
		}

		var encoded strings.Builder
		var decoded string
		if err := WriteJSON(&encoded, text); err != nil {
			t.Fatal(err)
		}
		out := strings.TrimSuffix(encoded.String(), "\n")
		if json.Unmarshal([]byte(out), &decoded) != nil || utf8.ValidString(text) && decoded != text || strings.ContainsFunc(out, hidden) || strings.Contains(out, "##") {
			t.Errorf("%q is written as %s", text, out)
		}
	})
}

// isASCIIControl finds what the YAML encoder escapes by itself.
func isASCIIControl(r rune) bool { return r < ' ' || r == 0x7f }
