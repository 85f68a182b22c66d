package prove_test

import (
	"testing"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/notation"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestServerBreaches(t *testing.T) {
	for _, test := range []struct{ server, approves, never, want string }{
		{"db", "drop", "mcp__db__drop", "mcp__db__drop"},
		{"db", "query", "mcp__db__drop", ""},
		{"db", agent.EveryTool, "mcp__*__drop", "mcp__db__drop"},
		{"db", agent.EveryTool, "Bash", ""},
		{"my.srv", "delete", "mcp__my_srv__delete", "mcp__my_srv__delete"},
		{"my/srv", "delete", "mcp__my_srv__delete", "mcp__my_srv__delete"},
		{"@acme/db", "drop.table", "mcp___acme_db__drop_table", "mcp___acme_db__drop_table"},
		{"db#2", "drop", "mcp__db", "mcp__db__drop"},
	} {
		server := agent.Item{
			Identity: agent.Identity{Kind: agent.Server, Name: test.server},
			Reach:    []agent.Capability{{Kind: agent.AutoApproves, Name: test.approves}},
		}
		breaches, err := prove.ServerBreaches(&agent.File{Items: []agent.Item{server}}, notation.Demand(test.never, finding.Span{}))
		got := ""
		for _, breach := range breaches {
			got += breach.Example.Example()
		}
		if got != test.want || err != nil {
			t.Errorf("%+v: got %q, %v", test, got, err)
		}
	}
}
