package document

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var denyKeys = []string{"permissions", "deny"}

var appendCases = []struct{ name, before, after string }{
	{
		"a list of lines",
		"{\n  \"permissions\": {\n    \"deny\": [\n      \"x\"\n    ]\n  }\n}\n",
		"{\n  \"permissions\": {\n    \"deny\": [\n      \"x\",\n      \"a\",\n      \"b\"\n    ]\n  }\n}\n",
	},
	{
		"a one-line list",
		"{\n  \"permissions\": {\n    \"deny\": [ \"x\" ]\n  }\n}",
		"{\n  \"permissions\": {\n    \"deny\": [ \"x\", \"a\", \"b\" ]\n  }\n}",
	},
	{
		"an empty list, with tabs, CRLF and a byte order mark",
		"\ufeff{\r\n\t\"permissions\": {\r\n\t\t\"deny\": []\r\n\t}\r\n}\r\n",
		"\ufeff{\r\n\t\"permissions\": {\r\n\t\t\"deny\": [\r\n\t\t\t\"a\",\r\n\t\t\t\"b\"\r\n\t\t]\r\n\t}\r\n}\r\n",
	},
	{
		"a missing list, with four spaces",
		"{\n    \"permissions\": {\n        \"allow\": [\"x\"]\n    }\n}",
		"{\n    \"permissions\": {\n        \"allow\": [\"x\"],\n        \"deny\": [\n            \"a\",\n            \"b\"\n        ]\n    }\n}",
	},
	{
		"an empty file",
		"{}\n",
		"{\n  \"permissions\": {\n    \"deny\": [\n      \"a\",\n      \"b\"\n    ]\n  }\n}\n",
	},
	{"one line", `{"model": "m"}`, `{"model": "m", "permissions": {"deny": ["a", "b"]}}`},
	{"no spaces", `{"permissions":{"deny":[]}}`, `{"permissions":{"deny":["a","b"]}}`},
	{
		"a comment after the last entry",
		"{\"permissions\": {\"deny\": [\n  \"x\" // why, and how\n]}}",
		"{\"permissions\": {\"deny\": [\n  \"x\", // why, and how\n  \"a\",\n  \"b\"\n]}}",
	},
	{
		"a trailing comma",
		"{\"permissions\": {\"deny\": [\n  \"x\",\n]}}",
		"{\"permissions\": {\"deny\": [\n  \"x\",\n  \"a\",\n  \"b\",\n]}}",
	},
	{
		"a list that holds only a comment",
		"{\n \"permissions\": {\n  \"deny\": [ // none\n  ]\n }\n}",
		"{\n \"permissions\": {\n  \"deny\": [ // none\n   \"a\",\n   \"b\"\n  ]\n }\n}",
	},
}

func TestAppendKeepsLayout(t *testing.T) {
	for _, test := range appendCases {
		t.Run(test.name, func(t *testing.T) {
			doc, err := ParseJSON("f", []byte(test.before), JSONC)
			if err != nil {
				t.Fatal(err)
			}
			edits, err := doc.Append(denyKeys, []string{"a", "b"})
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(test.after, string(doc.Apply(edits...))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAppendRefusesOtherTypes(t *testing.T) {
	for data, want := range map[string]string{
		`[]`:                            "f:1:1: the file is a list, not an object",
		`{"permissions": 1}`:            "f:1:17: permissions is a number, not an object",
		`{"permissions":{"deny":null}}`: "f:1:24: permissions.deny is null, not a list",
	} {
		doc, err := ParseJSON("f", []byte(data), JSON)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := doc.Append(denyKeys, []string{"a"}); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", data, err, want)
		}
	}
}

func TestReplace(t *testing.T) {
	doc, err := ParseJSON("f", []byte(`[ "\u0061" ,"b"]`), JSON)
	if err != nil {
		t.Fatal(err)
	}
	got := doc.Apply(Replace(doc.Root.Items[1], "é\n"), Replace(doc.Root.Items[0], `"`))
	if diff := cmp.Diff(`[ "\"" ,"é\u000a"]`, string(got)); diff != "" {
		t.Error(diff)
	}
}

// FuzzAppend checks that an edited file still parses in its own dialect, and holds the old entries and then the new.
func FuzzAppend(f *testing.F) {
	for _, test := range appendCases {
		f.Add(test.before, "a\"\\\n")
	}
	f.Fuzz(func(t *testing.T, data, text string) {
		text = string([]rune(text))
		for _, dialect := range []Dialect{JSON, JSONC} {
			doc, err := ParseJSON("f", []byte(data), dialect)
			if err != nil {
				continue
			}
			edits, err := doc.Append(denyKeys, []string{text})
			if err != nil {
				continue
			}
			edited, err := ParseJSON("f", doc.Apply(edits...), dialect)
			if err != nil {
				t.Fatalf("%q: %v", doc.Apply(edits...), err)
			}
			want := Node{Kind: Array, Items: append(slices.Clone(doc.Root.Get(denyKeys...).Elements()), &Node{Kind: String, Text: text})}
			if diff := cmp.Diff(want.Canonical(), edited.Root.Get(denyKeys...).Canonical()); diff != "" {
				t.Error(diff)
			}
		}
	})
}
