package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/finding"
)

func TestPositions(t *testing.T) {
	fromJSON, err := ParseJSON("f", []byte("\uFEFF{\"é\": 1, \"\\u0061\": [\r\n\t\"😀\", \"x\"]}"), JSON)
	if err != nil {
		t.Fatal(err)
	}
	fromYAML, err := ParseYAML("f", []byte("\uFEFFé: 1\r\na: ['😀''', \"x\"] # c\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	got := []finding.Span{fromJSON.Root.Get("é").Span, fromJSON.Root.Get("a").Items[1].Span, fromYAML.Root.Get("é").Span, fromYAML.Root.Get("a").Items[0].Span, fromYAML.Root.Get("a").Items[1].Span}
	span := func(line, from, to int) finding.Span {
		return finding.Span{File: "f", Line: line, Column: from, EndLine: line, EndColumn: to}
	}
	if diff := cmp.Diff([]finding.Span{span(1, 7, 8), span(2, 7, 10), span(1, 4, 5), span(2, 5, 10), span(2, 12, 15)}, got); diff != "" {
		t.Error(diff)
	}
}

func TestJSONErrors(t *testing.T) {
	for _, test := range []struct {
		text    string
		dialect Dialect
		want    string
	}{
		{"{\n // c\n}", JSON, "f:2:2: JSON does not allow comments"},
		{"{\"a\": \"//,]\"} // c", JSONC, "<nil>"},
		{"{\"a\": [1, /* c */\n]}", Dialect{Comments: true}, "f:1:9: JSON does not allow a trailing comma"},
		{"{// c\r\"a\": 1\n}", JSONC, "f:1:6: a comment ends in a carriage return without a line feed"},
		{"{\"é\": hunter2}", JSON, "f:1:7: invalid JSON: expected a value, with text in double quotes"},
		{"\uFEFF{\"a\": 1 \"b\": 2}", JSON, "f:1:9: invalid JSON: expected a comma or a closing bracket"},
		{"{\"a\":\n [1\n\n", JSON, "f:2:3: invalid JSON: the file ends too early"},
		{"[" + strings.Repeat("1,", 300_000) + "1]", JSON, "f:1:600001: the file exceeds the limit of 300000 values"},
		{" \n", JSON, "f:1:1: the file is empty"},
		{"\xff\xfe{\x00}\x00", JSON, "f:1:1: the file is saved as UTF-16, not UTF-8"},
		{"\x00{\x00}", JSON, "f:1:1: the file is saved as UTF-16, not UTF-8"},
		{strings.Repeat("[", 64) + strings.Repeat("]", 64), JSON, "<nil>"},
		{strings.Repeat("[", 1<<20), JSON, "f:1:65: nesting exceeds the limit of 64 levels"},
	} {
		if _, err := ParseJSON("f", []byte(test.text), test.dialect); fmt.Sprint(err) != test.want {
			t.Errorf("%.40q:\n got %v\nwant %s", test.text, err, test.want)
		}
	}
}

func TestYAMLLimits(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for text, want := range map[string]string{
		bomb:         "YAML aliases exceed the limit",
		"a: &a [*a]": "nesting exceeds the limit",
		strings.Repeat("[", 65) + strings.Repeat("]", 65): "nesting exceeds the limit",
		strings.Repeat("[", 20000):                        "nesting exceeds the limit",
		"# seen\u2028hidden: 1":                           "f:1:7: line ending U+2028 is neither LF nor CRLF",
		"a:\u00a01\nb: 2":                                 "f:1:3: invalid YAML: a no-break space",
		"[" + strings.Repeat("a,", 300_000) + "]":         "exceeds the limit of 300000 values",
		"a: caf\xe9":                                      "f:1:7: the file is not saved as UTF-8",
		"a: 1\nb: *.pem":                                  "f:2:1: invalid YAML",
	} {
		if _, err := ParseYAML("f", []byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestRepeatedKeysAndCanonicalForm(t *testing.T) {
	doc, err := ParseJSON("f", []byte(`{"b": 1.50e1, "A": null, "a": {"k": 1, "\u006b": "<\n>"}}`), JSON)
	if err != nil {
		t.Fatal(err)
	}
	got := []string{doc.Repeated[0].Text, doc.Root.Get("a", "k").Str(), doc.Root.Canonical()}
	if diff := cmp.Diff([]string{"k", "<\n>", `{"A":null,"a":{"k":1,"k":"<\u000a>"},"b":15}`}, got); diff != "" {
		t.Error(diff)
	}
}

func checkParsed(t *testing.T, data []byte, doc *Document, err error) {
	checkPlaces(t, data, doc, err)
	if err == nil && !json.Valid([]byte(doc.Root.Canonical())) {
		t.Fatalf("%q is not JSON", doc.Root.Canonical())
	}
}

func checkPlaces(t *testing.T, data []byte, doc *Document, err error) {
	var located *Error
	if err != nil {
		if !errors.As(err, &located) || located.Span.Line < 1 || located.Span.Column < 1 {
			t.Fatalf("the error has no place: %v", err)
		}
		return
	}
	var visit func(*Node)
	visit = func(node *Node) {
		if node.Start < 0 || node.Start > node.End || node.End > len(data) || node.Span.Line < 1 || node.Span.Column < 1 {
			t.Fatalf("a node lies at %d to %d, %+v", node.Start, node.End, node.Span)
		}
		for _, item := range node.Items {
			visit(item)
		}
		for _, member := range node.Members {
			visit(member.Key)
			visit(member.Value)
		}
	}
	visit(doc.Root)
}

func FuzzJSON(f *testing.F) {
	f.Add([]byte(`{"a": [1, "\u00e9\"", null], "a": {}}`))
	f.Add([]byte("\uFEFF/* c */ [1,] // d"))
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := ParseJSON("f", data, JSONC)
		checkParsed(t, data, doc, err)
		// The strict dialect must accept what JSON does, and nothing else.
		_, err = ParseJSON("f", data, JSON)
		plain := strings.TrimPrefix(string(data), "\uFEFF")
		if valid := json.Valid([]byte(plain)); valid != (err == nil) && utf8.Valid(data) && !strings.Contains(fmt.Sprint(err), "nesting") {
			t.Fatalf("valid is %v, but the error is %v", valid, err)
		}
	})
}

func FuzzYAML(f *testing.F) {
	f.Add([]byte("a: &x {b: 'c''d', e: [1, 0x1f, ~]}\nf:\n  <<: *x\n  g: |\n    h\n"))
	f.Add([]byte("? a\n: - \"b\n  c\"\n---\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := ParseYAML("f", data)
		checkParsed(t, data, doc, err)
	})
}
