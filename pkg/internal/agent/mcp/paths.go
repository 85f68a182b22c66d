package mcp

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/paths"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// PathProblem reports a folder that a client exposes to its servers, if it is too broad.
func PathProblem(name string, span finding.Span) (agent.Problem, bool) {
	exposed := exposure(name)
	return agent.Problem{
		Kind: agent.MCPBroadPath, Span: span, Subject: name,
		Message: name + " as a file root exposes " + exposed,
		Fix:     "expose only the project's folder",
	}, exposed != ""
}

// checkSettings finds the paths and URLs outside the command line.
func (s *server) checkSettings() {
	for _, key := range []string{"cwd", "envFile"} {
		if node := s.masked.Get(key); node.Str() != "" {
			s.inspectPath(word{node.Text, node.Span})
		}
	}
	for _, variable := range variablesOf(s.masked) {
		s.inspectVariable(variable.Key.Text, word{variable.Value.Str(), variable.Value.Span})
	}
	for _, helper := range helpersOf(s.masked) {
		s.reach(agent.RunsCommand, helper, "")
	}
}

func variablesOf(server *document.Node) []document.Member {
	return slices.Concat(server.Get("env").Fields(), server.Get("environment").Fields(), server.Get("command", "env").Fields())
}

// helpersOf returns the command lines that a client runs to get a server's headers.
func helpersOf(server *document.Node) []string {
	helpers := []string{server.Get("headersHelper").Str(), server.Get("http_headers_helper").Str()}
	return collect.Where(helpers, func(helper string) bool { return helper != "" })
}

func (s *server) inspectVariable(name string, value word) {
	s.reachSecret(name)
	upper := strings.ToUpper(name)
	// These say where things are on this machine. They hand the server nothing.
	ambient := wordlist.Has("HOME USERPROFILE HOMEPATH HOMEDRIVE SYSTEMDRIVE APPDATA LOCALAPPDATA PATH NODE_PATH PYTHONPATH PWD TMPDIR", upper) ||
		strings.HasPrefix(upper, "XDG_") || strings.HasSuffix(upper, "_HOME")
	if !s.reachURL(value) && !ambient && !namesRoute(name) && !strings.HasSuffix(upper, "BASE_PATH") {
		s.inspectPaths(value)
	}
}

// namesRoute reports whether a flag or variable takes the path of a URL, in which "/" is not the disk.
func namesRoute(name string) bool {
	return mentions(name, "url route endpoint prefix http sse-path sse_path separator delimiter vhost")
}

// inspectPaths inspects a value that may be a path, or a list of them.
func (s *server) inspectPaths(value word) {
	for text := range strings.FieldsFuncSeq(value.text, func(r rune) bool { return r == ',' || r == ';' }) {
		if text = strings.Trim(text, ` "[]`); looksLikePath(text) {
			s.inspectPath(word{text, value.span})
		}
	}
}

func (s *server) inspectPath(name word) {
	normal := normalise(name.text)
	if wordlist.Has("docker.sock docker.sock.raw podman.sock containerd.sock crio.sock docker_engine", path.Base(normal)) || wordlist.Has("/run /var/run", normal) {
		s.reach(agent.UsesPath, name.text, agent.MCPPrivileged)
		s.report(agent.MCPPrivileged, name.span, name.text+" gives "+s.subject+" the container engine's socket, which is root on the host",
			"remove it, or put a proxy that filters requests in front of the socket")
	} else if exposed := exposure(name.text); exposed != "" {
		s.reach(agent.UsesPath, name.text, agent.MCPBroadPath)
		s.report(agent.MCPBroadPath, name.span, name.text+" gives "+s.subject+" "+exposed, "give the server only the folder or file that it needs")
	} else {
		s.reach(agent.UsesPath, name.text, "")
	}
}

// exposure says what a path lays open, or nothing where it is narrow enough.
func exposure(name string) string {
	normal := normalise(name)
	switch {
	case wordlist.Has("/ /mnt /volumes /media", normal):
		return "the whole disk"
	case paths.HoldsHomes(normal):
		return "every user's home folder"
	case normal == "~":
		return "the whole home folder, with the keys and tokens in it"
	case wordlist.Has("/etc /private/etc /etc/shadow /etc/ssh /proc /windows /windows/system32 /windows/system32/config", normal):
		return "the system's configuration and credentials"
	case !strings.HasPrefix(normal, "~/"):
		return ""
	}
	for _, place := range paths.SecretPlaces() {
		if agent.Inside(strings.ToLower(place), normal) && paths.Secret(normal) != "" {
			return "the credentials in " + strings.ToLower(place)
		}
	}
	if slices.ContainsFunc(paths.SecretExamples(), func(file string) bool { return agent.Inside(normal, strings.ToLower(file)) }) {
		return "a folder that holds credentials"
	}
	return ""
}

func slashed(name string) string {
	for _, separator := range []string{`\`, "${/}", "${pathSeparator}"} {
		name = strings.ReplaceAll(name, separator, "/")
	}
	return name
}

func looksLikePath(text string) bool {
	for _, spelling := range []string{text, withDefaults(text)} {
		first, _, _ := strings.Cut(slashed(spelling), "/")
		isFolder := paths.Folder(first) != "" || wordlist.Has(". .. file:", first) || variableName(first) == "CLAUDE_PLUGIN_ROOT"
		if isFolder || strings.HasPrefix(slashed(spelling), "/") {
			return true
		}
	}
	return false
}

// isRelative reports whether name starts from the working folder.
func isRelative(name string) bool {
	return name != "" && !strings.ContainsRune(`/\~$%{`, rune(name[0])) && !paths.HasDrive(name)
}

// withDefaults replaces each ${NAME:-default} by its default, which is what runs where the variable is unset.
func withDefaults(text string) string {
	if !strings.Contains(text, ":-") {
		return text
	}
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${")
		inside, after, closed := strings.Cut(rest, "}")
		if !closed {
			return out.String() + text
		}
		if name, fallback, found := strings.Cut(inside, ":-"); found && name != "HOME" { // which is always set
			out.WriteString(before + fallback)
		} else {
			out.WriteString(before + "${" + name + "}")
		}
		text = after
	}
}

// normalise is paths.Normal in lower case and without a drive, for a path as a server may be given it.
func normalise(name string) string {
	name = strings.TrimPrefix(strings.ToLower(slashed(withDefaults(name))), "file://")
	return strings.ToLower(paths.WithoutDrive(paths.Normal(strings.TrimRight(name, "*"))))
}
