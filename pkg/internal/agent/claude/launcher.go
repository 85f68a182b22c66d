package claude

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// readLauncher reviews as a whole a file that names commands. Clients differ on what JSON they accept here.
func (r *reading) readLauncher() {
	data, ok := r.source.Load(r.file)
	if !ok {
		return
	}
	const effect = "sets what the client starts or loads by itself"
	doc, err := document.ParseJSON(r.file.Path, data, document.JSONC)
	if err != nil {
		r.file.ReviewWhole(digest.Text(string(data)), effect)
		return
	}
	r.file.Adopt(doc)
	if !isEmpty(doc.Root) {
		r.file.ReviewWhole(digest.Value(doc.Root), effect)
		r.file.ReportSecrets(doc.Root)
		r.followCommands(&r.file.Items[len(r.file.Items)-1], doc.Root)
	}
}

// followCommands traces every command below node, whatever its shape.
func (r *reading) followCommands(item *agent.Item, node *document.Node) {
	if command := node.Get("command"); command.Is(document.String) && node.Get("args") == nil {
		r.file.Attach(item)(r.follower.Line(command.Text))
	} else if argv := argvOf(command, node.Get("runtimeExecutable"), node.Get("runtimeArgs"), node.Get("program"), node.Get("args")); len(argv) > 0 {
		if command == nil && node.Get("runtimeExecutable") == nil {
			argv = slices.Insert(argv, 0, "node")
		}
		dir := r.follower.Dir
		r.follower.Dir = path.Join(dir, strings.TrimPrefix(node.Get("cwd").Str(), "${workspaceFolder}"))
		r.file.Attach(item)(r.follower.Args(argv))
		r.follower.Dir = dir
	}
	if helper := node.Get("headersHelper"); helper.Is(document.String) {
		r.file.Attach(item)(r.follower.Line(helper.Text))
	}
	for _, element := range node.Items {
		r.followCommands(item, element)
	}
	for _, member := range node.Members {
		r.followCommands(item, member.Value)
	}
}

// readProgram reviews a workflow, or a program that a plugin puts on the PATH.
func (r *reading) readProgram() {
	effect := "is a workflow script that the agent can run"
	if strings.Contains(fold(r.file.Path), "/bin/") {
		effect = "is a program on the agent's PATH, where an allowed command may find it"
	}
	r.source.ReadProgram(r.file, effect, func(item *agent.Item) { r.file.Attach(item)(r.follower.File(r.file.Path)) })
}
