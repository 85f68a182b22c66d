package document

import (
	"bytes"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func TestParseTOML(t *testing.T) {
	for text, want := range map[string]string{
		"\uFEFFa.'b c' = [1, {d = true}, \"\\u0041\"]": `{"a":{"b c":[1,{"d":true},"A"]}}`,
		"[[a]]\nx = 1\n[[a]]\n[a.b]\ny = 1979-05-27":   `{"a":[{"x":1},{"b":{"y":"1979-05-27"}}]}`,
		"a = 1\na = 2":                          "f:2:1: invalid TOML: this key is defined twice",
		"a = 1\n[a.b]":                          "f:2:2: invalid TOML: this key is defined twice",
		"[a.b]\n[a]\nc.d = 1\nc.e = 2\n[a.c.f]": `{"a":{"b":{},"c":{"d":1,"e":2,"f":{}}}}`,
		"[a]\n[a]":                              "f:2:2: invalid TOML: this key is defined twice",
		"[a.b]\n[a]\n[a]":                       "f:3:2: invalid TOML: this key is defined twice",
		"a.b = 1\n[a]":                          "f:2:2: invalid TOML: this key is defined twice",
		"a = {}\na.b = 1":                       "f:2:1: invalid TOML: this key is defined twice",
		"a = []\n[[a]]":                         "f:2:3: invalid TOML: this key is defined twice",
		"[[a]]\n[a]":                            "f:2:2: invalid TOML: this key is defined twice",
		"[a.b]\n[a]\nb.c = 1":                   "f:3:1: invalid TOML: this key is defined twice",
		"a = 1\nb = unquoted":                   "f:2:5: invalid TOML",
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

func TestTOMLHasTheLimitOnValues(t *testing.T) {
	for name, text := range map[string]string{
		"elements":    "a = [" + strings.Repeat("1,", MaxValues) + "]",
		"dotted keys": strings.Repeat("[[a]]\n"+strings.Repeat("b.", 48)+"c = 1\n", MaxValues/50),
	} {
		if _, err := ParseTOML("f", []byte(text)); err == nil || !strings.Contains(err.Error(), "exceeds the limit of 300000 values") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzTOML(f *testing.F) {
	f.Add([]byte("a.'b c' = [1_000, 0x1f, inf, {d = true}]\r\n[[e]]\nf = \"\"\"g\\\n h\"\"\"\n[e.i] # j\nk = 1979-05-27T07:32:00Z"))
	f.Add([]byte("\uFEFF[a]\nb = ''\n[a.b]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := ParseTOML("f", data)
		checkPlaces(t, data, doc, err)
		if err != nil && !strings.Contains(err.Error(), "invalid TOML") {
			return // a limit, or an encoding
		}
		// The library's own decoder is too slow for a huge file, but it knows what is valid.
		want := toml.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &struct{}{})
		if (err == nil) != (want == nil) {
			t.Fatalf("the error is %v, but the library's is %v", err, want)
		}
		if err == nil {
			if doubt := UnportableTOML(doc.Text); doubt != nil && doubt.Span.Line < 1 {
				t.Fatalf("%v has no place", doubt)
			}
		}
	})
}
