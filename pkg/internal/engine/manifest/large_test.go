package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

func editorWith(t *testing.T, entries ...*Entry) *Editor {
	t.Helper()
	empty, err := Parse("m.yml", []byte("version: 2\n"))
	if err != nil {
		t.Fatal(err)
	}
	editor := empty.Edit()
	for _, entry := range entries {
		editor.Add(entry, nil)
	}
	return editor
}

// longSetting has a list of lists as its value, the first with count elements.
func longSetting(file string, count int) *Entry {
	value := "[[" + strings.Repeat("1,", count-1) + `1],{"a":[]}]`
	return &Entry{File: file, Section: Settings, Identity: agent.Identity{Kind: agent.Setting, Key: "k", Value: value}}
}

func TestLargeBlocksAreWrittenAsAWholeWouldBe(t *testing.T) {
	entries := []*Entry{longSetting("a: b", 1500), longSetting(strings.Repeat("long", 50), 1500)}
	for i := range 1500 {
		entries = append(entries, &Entry{File: MainFile, Section: Allow, Rule: fmt.Sprintf("Bash(x%d)", i)})
		entries[len(entries)-1].Inherited = i%2 == 0
	}
	editor := editorWith(t, entries...)
	inPieces, err := editor.write(spliceLines)
	if err != nil {
		t.Fatal(err)
	}
	whole, err := editor.write(rewriteAll)
	if err != nil || string(inPieces) != string(whole) {
		t.Errorf("%d bytes in pieces differ from %d as a whole (%v)", len(inPieces), len(whole), err)
	}
}

func TestTooManyValuesAreRefusedBeforeTheyAreWritten(t *testing.T) {
	_, err := editorWith(t, longSetting("a", document.MaxValues/2), longSetting("b", document.MaxValues/2)).Result()
	if err == nil || !strings.Contains(err.Error(), "would exceed the limit of 300000 values") {
		t.Errorf("the error is %v", err)
	}
}
