package document

import (
	"runtime"
	"testing"
	"weak"

	"github.com/google/go-cmp/cmp"
)

func TestKeptLetsGoOfItsTree(t *testing.T) {
	parseJSON := func(path string, data []byte) (*Document, error) { return ParseJSON(path, data, JSONC) }
	for text, parse := range map[string]func(string, []byte) (*Document, error){
		"{\"a\": [1, {\"b\": \"c\"}]} // d": parseJSON,
		"a: &x [1, {b: c}]\nd: *x\n":        ParseYAML,
		"[a]\nb = [1, 2]\n":                 ParseTOML,
	} {
		doc, err := parse("f", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		kept, first := doc.Keep(), weak.Make(doc.Root)
		runtime.GC()
		if first.Value() != nil {
			t.Errorf("%q: the tree is still held", text)
		}
		fresh, _ := parse("f", []byte(text))
		if diff := cmp.Diff(fresh.Root, kept.Root()); diff != "" {
			t.Errorf("%q: the tree came back otherwise:\n%s", text, diff)
		}
	}
}

func TestKeptHoldsATreeThatWasNotParsed(t *testing.T) {
	kept := (&Document{Text: NewText("f", nil), Root: Plain("a")}).Keep()
	runtime.GC()
	if got := kept.Root().Str(); got != "a" {
		t.Errorf("the root is %q, want a", got)
	}
}
