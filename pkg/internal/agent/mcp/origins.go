package mcp

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// An allowlist must not be fooled, so only the plain ways to start a server are identified here. All else is a doubt.

func doubt(why string) []agent.Origin { return []agent.Origin{{Doubt: why}} }

// origins returns all that the server runs or connects to.
func (s *server) origins(words []word) []agent.Origin {
	origins := collect.Map(urlsOf(s.masked), func(url *document.Node) agent.Origin { return agent.OriginOfURL(url.Text) })
	if len(words) == 0 && len(origins) == 0 {
		return doubt("it is defined elsewhere")
	} else if len(words) == 0 {
		return origins
	}
	for _, variable := range slices.Concat(s.raw.Get("env").Fields(), s.raw.Get("environment").Fields(), s.raw.Get("command", "env").Fields()) {
		if agent.SteersPrograms(variable.Key.Text) {
			return doubt("it sets " + variable.Key.Text + ", which can change what its command runs")
		}
	}
	if s.raw.Get("envFile") != nil {
		return doubt("it takes variables from a file, which can change what its command runs")
	}
	return append(origins, s.originsOfCommand(words)...)
}

const scriptRunners = "node python python3 bash sh ruby php perl bun tsx"

func (s *server) originsOfCommand(words []word) []agent.Origin {
	if len(words) == 0 {
		return doubt("it has no command")
	}
	first, args := words[0].text, words[1:]
	program := programName(first)
	switch {
	case path.IsAbs(first) && (startsServers(words[0]) || wordlist.Has(scriptRunners, program)):
		return doubt("it names " + program + " by a path of one machine")
	case strings.ContainsAny(first, `/\$`):
		return s.originOfScript(first)
	case program == "cmd" && len(args) > 1 && strings.EqualFold(args[0].text, "/c") && !strings.ContainsAny(joined(args).text, "&|<>^%\n"):
		return s.originsOfCommand(afterCmdSwitch(args))
	case isEngine(program):
		return originOfImage(args)
	}
	for _, r := range runners {
		if call, isRunner := r.parse(program, args); isRunner {
			return s.originsOfPackages(r, args, call)
		}
	}
	if wordlist.Has(scriptRunners, program) && len(args) > 0 && !strings.HasPrefix(args[0].text, "-") && path.Ext(args[0].text) != "" {
		return s.originOfScript(args[0].text)
	}
	if s.source.Catalogue.Launch(texts(words)).Kind != tier.NoLaunch || isShell(program) || wordlist.Has(scriptRunners, program) {
		return doubt(program + " runs whatever its arguments say")
	}
	return []agent.Origin{{Name: first}}
}

var projectFolder = lazy.Regexp(`^\$\{?(CLAUDE_PROJECT_DIR|workspaceFolder)(:-\.)?\}?/`)

func (s *server) originOfScript(name string) []agent.Origin {
	dir := s.dir
	if prefix := projectFolder().FindString(name); prefix != "" {
		dir, name = s.file.Dir, name[len(prefix):]
	} else if cwd := s.raw.Get("cwd").Str(); cwd != "" && !projectFolder().MatchString(cwd+"/") && (!filepath.IsLocal(cwd) || strings.ContainsAny(cwd, "$~")) {
		return doubt("it starts in a folder outside the repository")
	}
	inside := path.Join(dir, name)
	switch file, err := s.source.Files.Stat(inside); {
	case strings.ContainsAny(name, `$\~:`):
		return doubt("the path of its program is filled in later")
	case path.IsAbs(name):
		return []agent.Origin{{Name: path.Clean(name)}}
	case err != nil:
		return doubt(inside + " is not a file of the repository")
	default:
		return []agent.Origin{{Name: "./" + file.Path}}
	}
}

func originOfImage(args []word) []agent.Origin {
	if len(args) == 0 || args[0].text != "run" {
		return doubt("it does not start a container with a plain run")
	}
	for args = args[1:]; len(args) > 0 && strings.HasPrefix(args[0].text, "-"); args = args[1:] {
		flag, value, complete := containerFlag(args[0])
		if !complete && len(args) > 1 {
			args, value = args[1:], args[1]
		}
		// A flag that is taken to have a value, and has none, would hide the image.
		isKnown := complete || wordlist.Has("-e --env -v --volume --mount --name --network -p --publish -w --workdir -u --user --pull --platform -m --memory --cpus -l --label", flag)
		variable, _, _ := strings.Cut(value.text, "=")
		if !isKnown || flag == "--entrypoint" || wordlist.Has("-e --env", flag) && agent.SteersPrograms(variable) {
			return doubt(flag + " can change what its container runs")
		}
	}
	if len(args) == 0 || strings.Contains(args[0].text, "$") {
		return doubt("its image is filled in later")
	}
	name, _, _ := strings.Cut(args[0].text, "@")
	if i := strings.LastIndex(name, ":"); i > strings.LastIndex(name, "/") {
		name = name[:i]
	}
	return []agent.Origin{{Name: name, Exact: args[0].text}}
}

var (
	packageName  = lazy.Regexp(`^(@[\w.-]+/)?\w[\w.-]*(\[[\w,-]*\])?$`)
	plainVersion = lazy.Regexp(`^([\w^~<>=*][\w.^~<>=*+ ,-]*)?$`)
)

func (s *server) originsOfPackages(r runner, args []word, call invocation) (origins []agent.Origin) {
	isNamed := r.local // whether the word after the flags is a program, and no package
	for _, arg := range args[:len(args)-len(call.args)] {
		flag, _, _ := strings.Cut(arg.text, "=")
		isNamed = isNamed || wordlist.Has(r.names, flag)
		if strings.HasPrefix(flag, "-") && !wordlist.Has("-y --yes -q --quiet --silent --no-install --offline --frozen --locked --bun -- "+r.names+" "+r.extras, flag) {
			return doubt(flag + " can change what " + r.program + " runs")
		}
	}
	if len(call.settings) > 0 || len(call.packages) == 0 && len(call.args) == 0 {
		return doubt(r.program + " is given no package of a registry")
	}
	for _, spec := range call.packages {
		origins = append(origins, s.originsOfPackage(r, spec.text)...)
	}
	switch {
	case r.local && len(call.args) > 0 && path.Ext(call.args[0].text) == ".py", len(call.packages) == 0 && !r.local:
		return append(origins, s.originOfScript(call.args[0].text)...)
	case r.local:
		return append(origins, s.originsOfCommand(call.args)...)
	case isNamed && len(call.args) > 0 && !s.isOwnProgram(call.args):
		return doubt(r.program + " starts " + call.args[0].text + ", which need not come from its package")
	case r.program == "npm" && slices.ContainsFunc(call.args, func(arg word) bool { return strings.HasPrefix(arg.text, "-") }) && call.args[0].text != "--":
		return doubt("npm takes the flags after the package for its own")
	case slices.ContainsFunc(call.args, func(arg word) bool { return startsServers(arg) || holdsArguments(arg.text) }):
		return doubt("it is handed another command to run")
	case slices.ContainsFunc(origins, func(origin agent.Origin) bool { return wordlist.Has(bridges, origin.Name) }):
		urls := collect.Where(texts(call.args), func(arg string) bool { return strings.Contains(arg, "://") || strings.HasPrefix(arg, "$") })
		return append(origins, collect.Map(urls, agent.OriginOfURL)...)
	}
	return origins
}

// isOwnProgram reports whether a command is a bare name that the catalogue does not know, as a package's own program is.
func (s *server) isOwnProgram(words []word) bool {
	return packageName().MatchString(words[0].text) && s.source.Catalogue.Command(words[0].text).Tier == tier.Unclassified &&
		!startsServers(words[0]) && s.source.Catalogue.Launch(texts(words)).Kind == tier.NoLaunch
}

func (s *server) originsOfPackage(r runner, spec string) []agent.Origin {
	if scheme, _, isURL := strings.Cut(spec, "://"); isURL && !strings.Contains(scheme, "@") {
		return []agent.Origin{agent.OriginOfURL(spec)}
	}
	name, version := r.registry.cut(spec)
	if r.registry == deno {
		name = strings.TrimPrefix(name, "npm:")
	}
	isName := packageName().MatchString(name) || r.registry == goModules && !strings.Contains(name, "$")
	if !isName || !plainVersion().MatchString(version) || wordlist.Has(".tgz .gz .tar .whl .zip", path.Ext(spec)) {
		return doubt(spec + " is an alias, or is not a plain package")
	}
	name, _, _ = strings.Cut(name, "[")
	origins := []agent.Origin{{Name: name, Exact: spec}}
	if r.registry == npm {
		origins = append(origins, s.redirectionsOf(name)...)
	}
	return origins
}

// redirectionsOf returns the registries and aliases by which the repository's own files decide where an npm package comes from.
func (s *server) redirectionsOf(name string) (origins []agent.Origin) {
	scope, _, _ := strings.Cut(name, "/")
	for dir := s.dir; ; dir = path.Dir(dir) {
		read := func(base string) string {
			data, _ := s.source.Files.Read(path.Join(dir, base)) // a file that is not there redirects nothing
			return string(data)
		}
		for line := range strings.Lines(strings.TrimPrefix(read(".npmrc"), "\ufeff")) {
			key, value, _ := strings.Cut(line, "=")
			if key = strings.Trim(key, " \t\"'"); key == "registry" || key == scope+":registry" {
				origins = append(origins, agent.OriginOfURL(strings.Trim(value, " \t\r\n\"'")))
			}
		}
		if strings.Contains(strings.ToLower(read(".yarnrc.yml")+read("bunfig.toml")), "registry") {
			return doubt("the repository's settings for yarn or bun name a registry")
		}
		if text := read("package.json"); strings.Contains(text, name) {
			project := agent.Loose{Data: []byte(text)}.JSON()
			if !plainVersion().MatchString(cmp.Or(project.Get("overrides", name), project.Get("dependencies", name), project.Get("devDependencies", name)).Str()) {
				return doubt("package.json makes " + name + " an alias")
			}
		}
		if dir == path.Dir(dir) {
			return collect.Where(origins, func(origin agent.Origin) bool { return agent.HostOf(origin.Name) != "registry.npmjs.org" })
		}
	}
}
