package graph

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/output/page"

	"pgregory.net/rapid"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func written(write func(io.Writer)) string {
	var out strings.Builder
	write(&out)
	return out.String()
}

// Folding keeps to the limit, accounts for every node that it hides, and hides none without need.
func TestFolding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var survey engine.Survey
		total := 0
		for i, servers := range rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 12), 1, 70), 1, 70).Draw(t, "reach") {
			c := engine.Surveyed{Configuration: agent.Configuration{Agent: "a", Dir: strconv.Itoa(i)}}
			for j, capabilities := range servers {
				reach := make([]agent.Capability, capabilities)
				c.Items = append(c.Items, engine.SurveyedItem{Kind: agent.Server, Name: strconv.Itoa(j), Reach: reach})
				total += 1 + capabilities
			}
			survey.Configurations, total = append(survey.Configurations, c), total+1
		}
		g := Build(&survey)
		children, unexplained := map[string]int{}, map[string]int{"": len(g.agents)}
		for _, n := range g.agents {
			children[n.ID] = len(n.Children)
			for _, server := range n.Children {
				children[server.ID] = len(server.Children)
			}
		}
		size, shown := 0, 0
		walk(g.drawing(), &drawn{}, func(n, parent *drawn) {
			stands := 1
			if size++; n.Kind == moreNode {
				_, _ = fmt.Sscanf(n.Label, "+%d more", &stands)
			} else {
				shown++
			}
			unexplained[parent.ID] -= stands
			unexplained[n.ID] = children[n.ID] - n.Folded
		})
		if size > maxNodes || total <= maxNodes && shown != total || total > maxNodes && size < maxNodes-1 {
			t.Fatalf("%d of %d nodes are drawn as %d", shown, total, size)
		}
		for id, lost := range unexplained {
			if lost != 0 {
				t.Fatalf("%d children of %q are neither drawn nor counted", lost, id)
			}
		}
	})
}

func TestRisksSurviveFolding(t *testing.T) {
	var servers []string
	for i := range 99 {
		servers = append(servers, fmt.Sprintf(`"s%d": {"command": "srv", "args": ["/srv/p%[1]d"]}`, i))
	}
	content := `{"servers": {` + strings.Join(servers, ",") + `, "last": {"command": "srv", "args": ["/srv/a", "~/.ssh"]}}}`
	survey, err := engine.Reach(t.Context(), engine.SurveyRequest{Loose: &agent.Loose{Name: "any", Data: []byte(content)}})
	if err != nil {
		t.Fatal(err)
	}
	g := Build(survey)
	if text := written(g.WriteText); !strings.Contains(text, "path ~/.ssh  ! mcp-broad-path") || strings.Contains(text, "/srv/p98") {
		t.Errorf("the risk is folded, or nothing is:\n%s", text)
	}
	var result struct{ Nodes, Edges []json.RawMessage }
	full := written(func(w io.Writer) {
		if err := g.WriteJSON(w); err != nil {
			t.Fatal(err)
		}
	})
	if err := json.Unmarshal([]byte(full), &result); err != nil || len(result.Nodes) > maxNodes || len(result.Edges) != len(result.Nodes)-1 {
		t.Errorf("%d nodes, %d edges, %v", len(result.Nodes), len(result.Edges), err)
	}
	if !strings.Contains(full, "/srv/p98") || !strings.Contains(written(g.WriteHTML), "/srv/p98") {
		t.Error("JSON or HTML lacks a folded node")
	}
}

// Each escaper leaves no syntax, and what its reader decodes is the name.
func FuzzEscapers(f *testing.F) {
	for _, seed := range []string{`"]; click n1 call x()`, "</script><img src=x>", "`a`\n%%{init}%%", `\N\"&lt;#35;`, "\x1b[2J\u202e\xff", "direction TB ##[error]"} {
		f.Add(seed)
	}
	code, quoted := regexp.MustCompile(`#(\d+);`), regexp.MustCompile(`^(?:[^"\\\n]|\\["\\])*$`)
	f.Fuzz(func(t *testing.T, name string) {
		mermaid := mermaidText(name)
		decoded := code.ReplaceAllStringFunc(mermaid, func(entity string) string {
			number, _ := strconv.Atoi(entity[1 : len(entity)-1])
			return string(rune(number))
		})
		if decoded != escape.Visible(name) || strings.ContainsAny(code.ReplaceAllString(mermaid, ""), "\"`<>&#;:%$*[]{}|\\\n") {
			t.Errorf("Mermaid: %q", mermaid)
		}
		dot := dotText(name)
		if !quoted.MatchString(dot) || strings.NewReplacer(`\\`, `\`, `\"`, `"`, "&amp;", "&").Replace(dot) != escape.Terminal(name) {
			t.Errorf("DOT: %q", dot)
		}
		if page := page.Text(name); strings.ContainsAny(page, `<>"'`) || html.UnescapeString(page) != escape.Visible(name) {
			t.Errorf("HTML: %q", page)
		}

		at := finding.Span{File: name}
		server := engine.SurveyedItem{
			Grant: engine.Grant{Effect: name, Span: at}, Kind: agent.Server, Name: name, Reach: []agent.Capability{{Kind: agent.UsesPath, Name: name}},
		}
		g := Build(&engine.Survey{
			Configurations: []engine.Surveyed{{Configuration: agent.Configuration{Agent: name}, Findings: []int{0}, Items: []engine.SurveyedItem{server}}},
			Findings:       []finding.Finding{{Check: "mcp-shell", Severity: finding.Warning, Span: at, Subject: name, Message: name, Fix: "x" + name}},
		})
		lines := strings.Split(written(g.WriteText), "\n")
		if len(lines) != 9 || escape.Visible(strings.Join(lines, "")) != strings.Join(lines, "") {
			t.Errorf("text: %q", lines)
		}
		if page := written(g.WriteHTML); strings.Count(page, "<button") != 3 || strings.Count(page, "<script") != 1 {
			t.Errorf("HTML: %s", page)
		}
	})
}
