package pasted

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRespell(t *testing.T) {
	servers := map[string]bool{"github": true, "a_b": true}
	for text, want := range map[string]string{
		"github.*": "mcp__github__*", "files/read": "mcp__files__read", "github:x": "mcp__github__x", "github": "mcp__github__*",
		"a/b": "mcp__a_b__*", "a.b/c": "mcp__a_b__c", "*.x": "mcp__a_b__x mcp__github__x", "*": "mcp__a_b__* mcp__github__*",
		"mcp__github__x": "mcp__github__x", "Read(./a.b)": "Read(./a.b)", "WebSearch": "WebSearch",
	} {
		if diff := cmp.Diff(want, strings.Join(respell(text, servers), " ")); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
}
