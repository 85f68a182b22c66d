package gemini

import (
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/agent/ranked"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Session is Gemini CLI as a workflow starts it, with nobody to ask.
type Session struct {
	// Settings replace the project's, if there are any. Allowed lists the rules of --allowed-tools.
	Settings, Allowed *document.Node
	// Yolo lifts the prompts. IgnoresCore marks a version in which that lifts tools.core too.
	Yolo, IgnoresCore bool
	// Unlimited is called where Yolo meets no tools.core, and returns the item for that grant.
	Unlimited func() *agent.Item
}

// Read adds the session's rules and items to file, and gives it a policy. It returns a file whose own rules are all that act.
func (s Session) Read(source agent.Source, file *agent.File) *agent.File {
	r := newReading(source, file)
	// The project's rules are reviewed in their own file.
	project := &agent.File{Path: mainFile, Agent: name, Dir: file.Dir}
	if s.Settings != nil {
		mcp.AddServers(source, file, s.Settings.Get("mcpServers"))
		r.readSettings(withCurrentKeys(s.Settings))
	} else {
		theirs := newReading(source, project)
		theirs.readSettings(source.LoadJSON(project, document.JSONC, ""))
		r.client = theirs.client
	}
	r.readList(document.Member{Value: s.Allowed}, allowedList)
	r.client.isHeadless = true
	policy := ranked.New(r.client, project, file).Attach(file)
	if s.Yolo {
		r.client.mode, r.client.hasCore = yolo, r.client.hasCore && !s.IgnoresCore
	}
	if s.Yolo && !r.client.hasCore {
		policy.Lift = s.Unlimited()
	}
	acting := &agent.File{Path: file.Path, Agent: name, Dir: file.Dir, Rules: slices.Concat(project.Rules, file.Rules)}
	ranked.New(r.client, acting).Attach(acting)
	return acting
}

// withCurrentKeys moves the lists of early versions to where they are now. An action's workflow often has them, with such a version.
func withCurrentKeys(settings *document.Node) *document.Node {
	moved := map[string]string{"coreTools": "core", "allowedTools": "allowed", "excludeTools": "exclude"}
	tools := document.ObjectOf()
	for _, member := range settings.LiveFields() {
		if now := moved[member.Key.Text]; now != "" {
			tools.Members = append(tools.Members, document.Field(now, member.Value))
		}
	}
	tools.Members = append(tools.Members, settings.Get("tools").Fields()...)
	current := settings.Without(func(m document.Member) bool { return moved[m.Key.Text] != "" || m.Key.Text == "tools" })
	current.Members = append(current.Members, document.Field("tools", tools))
	return current
}
