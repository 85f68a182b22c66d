package lastmatch_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
)

// repair returns the repaired content of a file, having checked that it is final and no wider.
func repair(t failer, content files, path string) (string, agent.Repair) {
	t.Helper()
	result, err := read(content)[path].Policy.(lastmatch.Policy).Repair([]byte(content[path]), agent.Wishes{})
	if err != nil {
		t.Fatalf("%v", err)
	}
	if result.Data == nil {
		return content[path], result
	}
	fixed := maps.Clone(content)
	fixed[path] = string(result.Data)
	if widened := wider(gate(t, content, fixed)); len(widened) > 0 {
		t.Fatalf("the repair widens %v:\n%s", widened, result.Data)
	}
	if again, err := read(fixed)[path].Policy.(lastmatch.Policy).Repair(result.Data, agent.Wishes{}); err != nil || again.Data != nil {
		t.Fatalf("a second repair gives %v:\n%s", err, again.Data)
	}
	return fixed[path], result
}

func TestRepair(t *testing.T) {
	t.Parallel()
	commented := `{
  "permission": {
    "bash": {
      // Never.
      "rm *": "deny", // see the wiki
      /* a, b */ "dd *": "deny",
      "*": "ask" // the rest
    }
  }
}
`
	moved := `{
  "permission": {
    "bash": {
      "*": "ask", // the rest
      // Never.
      "rm *": "deny", // see the wiki
      /* a, b */ "dd *": "deny"
    }
  }
}
`
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for _, c := range []struct{ name, path, content, want, left string }{
		{"comments move with their rule", oc, commented, moved, ""},
		{"CRLF", piMain, crlf(commented), crlf(moved), ""},
		{"one line", oc, bash(`{"rm *": "deny", "*": "ask",}`), bash(`{"*": "ask", "rm *": "deny",}`), ""},
		{"a line comment never swallows a brace", oc, bash("{\"rm *\": \"deny\", // no\n\"*\": \"ask\"}"), bash("{\"*\": \"ask\",\n\"rm *\": \"deny\" // no\n}"), ""},
		{"a whole tool", oc, permission(`{"edit": "deny", "*": "ask"}`), permission(`{"*": "ask", "edit": "deny"}`), ""},
		{"a tool that also allows", oc, permission(`{"bash": {"ls": "allow", "rm *": "deny"}, "*": "ask"}`), "", "widen"},
		{"an allow is only suggested", oc, bash(misordered), "", "widen"},
		{"an ask under a deny is only suggested", oc, bash(`{"rm -i *": "ask", "*": "deny"}`), "", "widen"},
		{"an integer key cannot move", oc, bash(`{"*": "ask", "7": "deny"}`), "", "never wins"},
		{"Claude Code's suffix", oc, bash(`{"*": "ask", "git push:*": "deny"}`), bash(`{"*": "ask", "git push *": "deny"}`), ""},
		{"a path with ./", piMain, permission(`{"read": {"./docs/*": "deny"}}`), permission(`{"read": {"docs/*": "deny"}}`), ""},
		{"YAML", ocAgent, frontmatter("permission:", "  bash:", `    "rm *": deny # no`, "    # the rest", `    "*": ask`, "mode: all"),
			frontmatter("permission:", "  bash:", "    # the rest", `    "*": ask`, `    "rm *": deny # no`, "mode: all"), ""},
		{"a dropped line", piAgent, frontmatter("permission:", "  bash:", `    "rm *": deny # note`, "    *: ask"),
			frontmatter("permission:", "  bash:", "    *: ask", "    # note", `    "rm *": deny`), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, result := repair(t, files{c.path: c.content}, c.path)
			if c.want == "" {
				c.want = c.content
			}
			if d := cmp.Diff(c.want, got); d != "" {
				t.Errorf("(-want +got):\n%s", d)
			}
			if left := strings.Join(result.Left, "\n"); !strings.Contains(left, c.left) || c.left == "" && left != "" {
				t.Errorf("left %q, want %q", left, c.left)
			}
		})
	}
}
