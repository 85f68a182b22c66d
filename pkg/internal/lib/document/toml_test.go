package document

import (
	"strings"
	"testing"
)

func TestParseTOML(t *testing.T) {
	for text, want := range map[string]string{
		"\uFEFFa.'b c' = [1, {d = true}, \"\\u0041\"]": `{"a":{"b c":[1,{"d":true},"A"]}}`,
		"[[a]]\nx = 1\n[[a]]\n[a.b]\ny = 1979-05-27":   `{"a":[{"x":1},{"b":{"y":"1979-05-27"}}]}`,
		"a = 1\na = 2":        "f:2:1: invalid TOML: this key is defined twice",
		"a = 1\n[a.b]":        "f:2:2: invalid TOML: this key is defined twice",
		"a = 1\nb = unquoted": "f:2:5: invalid TOML",
		strings.Repeat("a.", MaxDepth) + "a = true": "f:1:127: nesting exceeds the limit of 64 levels",
	} {
		var got string
		if doc, err := ParseTOML("f", []byte(text)); err != nil {
			got = err.Error()
		} else {
			got = doc.Root.Canonical()
		}
		if got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}
