package mcp

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/script"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/paths"
)

// Tracer gives an Item the repository files that its commands execute.
type Tracer struct {
	// Follower is shared by the items of a file, and so is its work budget.
	Follower *script.Follower
	File     *agent.File
	Item     *agent.Item
	// Dirs holds the folder that the commands run in, then others that some
	// versions of the client use. Only files that exist are taken from those.
	Dirs []string
}

// NewFollower returns a follower that knows each client's variable for the project folder.
func NewFollower(source agent.Source, file *agent.File) *script.Follower {
	follower := source.Follower(file.Dir)
	follower.Folders = map[string]string{}
	for name := range strings.FieldsSeq(paths.ProjectVariables) {
		follower.Folders[name] = path.Clean(file.Dir)
	}
	return follower
}

// Line traces a shell command line. masked is raw with its secrets masked.
func (t Tracer) Line(raw, masked string) {
	t.trace([]string{raw}, []string{masked}, func(line []string) (script.Result, error) { return t.Follower.Line(line[0]) })
}

// Args traces a program and its arguments. masked is raw with its secrets masked.
func (t Tracer) Args(raw, masked []string) {
	if len(raw) > 0 {
		t.trace(raw, masked, t.Follower.Args)
	}
}

// trace takes what is missing or unfollowed from the masked command, since that is printed, and the files
// that exist from the raw one too, so that a script whose name looks like a secret is still covered.
func (t Tracer) trace(raw, masked []string, follow func([]string) (script.Result, error)) {
	spellings := [][]string{masked}
	if !slices.Equal(raw, masked) {
		spellings = append(spellings, raw)
	}
	for i, dir := range t.Dirs {
		t.Follower.Dir = dir
		for j, spelling := range spellings {
			found, err := follow(spelling)
			if i > 0 || j > 0 {
				found = script.Result{Scripts: existing(found.Scripts)}
			}
			t.File.Attach(t.Item)(found, err)
		}
	}
}

func existing(scripts []agent.Script) []agent.Script {
	return slices.DeleteFunc(scripts, func(s agent.Script) bool { return s.Digest == digest.Absent })
}

// Loads adds a file, or the files of a folder, that the client itself loads.
func (t Tracer) Loads(name string) {
	full, inside := t.resolve(t.Dirs[0], name)
	if !inside {
		return
	}
	files := []string{full}
	if t.Follower.Files.IsFolder(full) {
		files = t.Follower.Files.Under(full)
	}
	t.File.Attach(t.Item)(t.Follower.Content(files...))
}

// Finish drops what is no file, such as that of "node ." with no entry point, or an envFile of ".".
func (t Tracer) Finish() {
	t.Item.Scripts = slices.DeleteFunc(t.Item.Scripts, func(s agent.Script) bool { return s.Path == "." })
}

// resolve returns the repository path that name stands for in dir, if it stands for one.
func (t Tracer) resolve(dir, name string) (full string, inside bool) {
	name = slashed(name)
	first, rest, _ := strings.Cut(name, "/")
	if folder, known := t.Follower.Folders[variableName(first)]; known {
		dir, name = folder, "./"+rest
	}
	name = withDefaults(name)
	full = path.Join(dir, name)
	return full, isRelative(name) && full != ".." && !strings.HasPrefix(full, "../")
}

// variableName returns the name in text if text is one reference, and else nothing.
func variableName(text string) string {
	names := references(text)
	if len(names) == 1 && (text == "$"+names[0] || strings.ContainsRune("${", rune(text[0])) && strings.HasSuffix(text, "}")) {
		return names[0]
	}
	return ""
}

// tracer runs from cwd where that is in the repository, and from the project too, since some clients ignore cwd.
func (s *server) tracer() Tracer {
	project := path.Clean(s.file.Dir)
	t := Tracer{Follower: s.follower, File: s.file, Item: &s.item, Dirs: []string{project}}
	if dir, inside := t.resolve(project, s.masked.Get("cwd").Str()); inside && dir != project {
		t.Dirs = []string{dir, project}
	}
	return t
}

func (s *server) follow(t Tracer) {
	env := map[string]string{}
	for _, variable := range variablesOf(s.masked) {
		if value := variable.Value.Str(); !strings.Contains(value, "$") {
			env[variable.Key.Text] = value
		}
	}
	t.Follower.Env = env
	raw, masked := startedBy(s.raw), startedBy(s.masked)
	t.Args(raw, masked)
	s.followFromRoot(t, raw)
	// The client fills in ${NAME:-default} from its own environment, which may lack what the follower knows.
	if defaults := collect.Map(raw, withDefaults); !slices.Equal(defaults, raw) {
		t.Args(defaults, collect.Map(masked, withDefaults))
	}
	if nodes := commandNodes(s.masked); len(nodes) > 0 && holdsArguments(nodes[0].Text) {
		// A client that does not split the command takes it for a path with spaces.
		if name, inside := t.resolve(t.Dirs[0], nodes[0].Text); inside {
			if _, err := s.source.Files.Stat(name); err == nil {
				s.item.Scripts = existing(s.item.Scripts)
				t.Args([]string{nodes[0].Text}, []string{nodes[0].Text})
			}
		}
	}
	maskedHelpers := helpersOf(s.masked)
	for i, helper := range helpersOf(s.raw) {
		t.Line(helper, maskedHelpers[i])
	}
	for _, variable := range variablesOf(s.masked) {
		var argv []string
		switch value := variable.Value.Str(); variable.Key.Text {
		case "NODE_OPTIONS":
			argv = slices.Concat([]string{"node"}, strings.Fields(value), []string{"--version"})
		case "BASH_ENV":
			argv = []string{"bash", value}
		case "LD_PRELOAD", "DYLD_INSERT_LIBRARIES":
			t.Loads(value)
		}
		t.Args(argv, argv)
	}
	// A committed file of variables can change what runs as surely as "env" can.
	t.Dirs = t.Dirs[len(t.Dirs)-1:]
	t.Loads(s.masked.Get("envFile").Str())
	t.Finish()
}

// followFromRoot watches the root's files too, for a file whose name does not say where its client starts.
func (s *server) followFromRoot(t Tracer, argv []string) {
	base := path.Base(s.file.Path)
	if t.Dirs[len(t.Dirs)-1] == "." || len(argv) == 0 || strings.EqualFold(base, ".mcp.json") || path.Dir(s.file.Path) != t.Dirs[len(t.Dirs)-1] {
		return
	}
	t.Follower.Dir = "."
	found, err := t.Follower.Args(argv)
	scripts := existing(found.Scripts)
	for i := range scripts {
		scripts[i].Since = format.V2
	}
	t.File.Attach(t.Item)(script.Result{Scripts: scripts}, err)
}

// startedBy returns a server's command without "cmd /c", and with Windows paths as the repository spells them.
func startedBy(server *document.Node) []string {
	words, _ := commandOf(server)
	if len(words) > 0 && programName(words[0].text) == "cmd" {
		if inner := afterCmdSwitch(words[1:]); len(inner) > 0 {
			words = inner
			if line := slashed(joined(inner).text); strings.ContainsAny(line, "&|") {
				return []string{"sh", "-c", line}
			}
		}
	}
	argv := texts(words)
	for i, arg := range argv {
		if !strings.ContainsAny(arg, " \"'\n") {
			arg = slashed(arg)
		}
		argv[i] = strings.ReplaceAll(strings.ReplaceAll(arg, "${env:", "${"), "{env:", "${")
	}
	return argv
}
