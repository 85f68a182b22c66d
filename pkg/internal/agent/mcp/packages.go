package mcp

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// runner is a program that downloads a package and runs it.
type runner struct {
	program, subcommands string
	registry             registry
	// names holds the flags that name the package in place of the first operand,
	// extras those that add packages, and valued the others that take a value.
	names, extras, valued string
	// local marks a runner whose first operand is a command of the project.
	local bool
}

type registry int

const (
	npm registry = iota
	pypi
	deno
	goModules
	nuget
)

const (
	npmValued = "--registry --cache --prefix --userconfig --globalconfig --loglevel --node-options --shell --script-shell -w --workspace -C --dir --cwd --filter --allow-build -c --call"
	uvValued  = "-p --python -i --index --index-url --default-index --extra-index-url --index-strategy -f --find-links -c --constraints --overrides " +
		"--with-editable --with-requirements --env-file --directory --project --package --extra --group --cache-dir --config-file --prerelease " +
		"--resolution --exclude-newer --refresh-package --reinstall-package -P --upgrade-package --python-preference --link-mode --color --pip-args " +
		"--keyring-provider --allow-insecure-host"
)

var runners = [...]runner{
	{program: "npx", names: "-p --package", valued: npmValued},
	{program: "pnpx", names: "--package", valued: npmValued},
	{program: "bunx", names: "-p --package", valued: npmValued},
	{program: "bun", subcommands: "x", names: "-p --package", valued: npmValued},
	{program: "npm", subcommands: "exec", names: "--package", valued: npmValued},
	{program: "npm", subcommands: "x", names: "--package", valued: npmValued},
	{program: "pnpm", subcommands: "dlx", names: "--package", valued: npmValued},
	{program: "yarn", subcommands: "dlx", names: "-p --package", valued: npmValued},
	{program: "uvx", registry: pypi, names: "--from", extras: "--with -w", valued: uvValued},
	{program: "uv", subcommands: "tool run", registry: pypi, names: "--from", extras: "--with -w", valued: uvValued},
	{program: "uv", subcommands: "run", registry: pypi, extras: "--with -w", valued: uvValued, local: true},
	{program: "pipx", subcommands: "run", registry: pypi, names: "--spec", extras: "--with", valued: uvValued},
	{program: "deno", subcommands: "run", registry: deno, valued: "-c --config --import-map --lock"},
	{program: "go", subcommands: "run", registry: goModules, valued: "-C -tags -ldflags"},
	{program: "dnx", registry: nuget, valued: "--source --add-source --configfile"},
}

// invocation is a runner's command line, taken apart.
type invocation struct {
	packages []word
	// settings holds the runner's own flags, and args what the package is given.
	settings, args []word
	offline        bool
}

// parse reads args, if they start with the runner's subcommands. Flags may come before each of those.
func (r runner) parse(program string, args []word) (call invocation, ok bool) {
	if r.program != program {
		return call, false
	}
	subcommands, named := strings.Fields(r.subcommands), r.local
	for ; len(args) > 0; args = args[1:] {
		arg := args[0]
		flag, text, joined := strings.Cut(arg.text, "=")
		switch {
		case !strings.HasPrefix(flag, "-") && len(subcommands) > 0:
			if arg.text != subcommands[0] {
				return call, false
			}
			subcommands = subcommands[1:]
		case !strings.HasPrefix(flag, "-"):
			if call.args = args; !named && r.registry.serves(arg.text) {
				call.packages, call.args = append(call.packages, arg), args[1:]
			}
			return call, true
		case wordlist.Has(r.names+" "+r.extras+" "+r.valued, flag):
			value := word{text, arg.span}
			if !joined && len(args) > 1 {
				args, value = args[1:], args[1]
			}
			if named = named || wordlist.Has(r.names, flag); wordlist.Has(r.names+" "+r.extras, flag) && r.registry.serves(value.text) {
				call.packages = append(call.packages, value)
			} else {
				call.settings = append(call.settings, value)
			}
		default:
			call.offline = call.offline || r.registry == npm && wordlist.Has("--no-install --no --offline --yes=false", arg.text)
		}
	}
	return call, len(subcommands) == 0
}

// inspectPackages records the packages that a runner fetches. It returns the last one's name, with its arguments.
func (s *server) inspectPackages(program string, args []word) (name string, rest []word, ok bool) {
	for _, r := range runners {
		call, ok := r.parse(program, args)
		if !ok {
			continue
		}
		for _, spec := range call.packages {
			var version string
			name, version = r.registry.cut(withDefaults(spec.text))
			installed := call.offline || version == "" && r.registry == npm && r.subcommands != "dlx" && program != "pnpx" && s.dependsOn(name)
			if installed || r.registry.exact(name, version) {
				s.reach(agent.RunsPackage, spec.text, "")
				continue
			}
			s.reach(agent.RunsPackage, spec.text, agent.MCPUnpinned)
			s.report(agent.MCPUnpinned, spec.span, spec.text+" is not pinned, so "+s.subject+" runs whatever is published next", r.registry.advice(name))
		}
		s.inspectArguments(program, call.settings)
		return name, call.args, true
	}
	return "", nil, false
}

// dependsOn reports whether the project installs a package itself. npx then runs that copy, which the lock file pins.
func (s *server) dependsOn(name string) bool {
	for dir := s.dir; ; dir = path.Dir(dir) {
		if s.dependenciesIn(dir)[name] {
			return true
		}
		if dir == path.Dir(dir) {
			return false
		}
	}
}

func (r *reading) dependenciesIn(dir string) map[string]bool {
	if names, known := r.dependencies[dir]; known {
		return names
	}
	var members []document.Member
	data, _ := r.source.Files.Read(path.Join(dir, "package.json")) // without one, nothing is pinned by it
	if doc, err := document.ParseJSON("package.json", data, document.JSON); err == nil {
		members = slices.Concat(doc.Root.Get("dependencies").Fields(), doc.Root.Get("devDependencies").Fields())
	}
	r.dependencies[dir] = collect.Set(members, func(member document.Member) string { return member.Key.Text })
	return r.dependencies[dir]
}

// serves reports whether spec is fetched, unlike a local file.
func (r registry) serves(spec string) bool {
	if spec == "" || looksLikePath(spec) || strings.HasPrefix(spec, "file:") {
		return false
	}
	switch r {
	case deno:
		return strings.HasPrefix(spec, "npm:") || strings.HasPrefix(spec, "jsr:") || strings.Contains(spec, "://")
	case goModules:
		return strings.Contains(spec, "@") // go.mod pins the rest
	}
	return true
}

// cut separates a package from its version. A repository or archive has no version: it is all name.
func (r registry) cut(spec string) (name, version string) {
	if r != deno && isRepository(spec) {
		return spec, ""
	}
	separators := "@"
	if r == pypi {
		separators = "@=<>~!"
	}
	// The @ of a scope is not a separator.
	from := len(spec) - len(strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(spec, "npm:"), "jsr:"), "@"))
	i := strings.IndexAny(spec[from:], separators)
	if i < 0 {
		return spec, ""
	}
	return strings.TrimSpace(spec[:from+i]), strings.TrimSpace(strings.TrimPrefix(spec[from+i:], "@"))
}

func isRepository(spec string) bool {
	return strings.Contains(spec, "://") || strings.HasPrefix(spec, "github:") || strings.HasPrefix(spec, "git@") || strings.Contains(spec, "#")
}

// exact reports whether a version, or a repository's reference, names one release.
func (r registry) exact(name, version string) bool {
	if version == "" {
		if !isRepository(name) {
			return false
		}
		name, _, _ = strings.Cut(name, "#subdirectory=")
		name, _, _ = strings.Cut(name, "#egg=")
		reference := name[strings.LastIndexAny(name, "@#=")+1:]
		return isCommit(reference) || isRelease(reference, 2)
	}
	switch r {
	case pypi:
		return isRelease(strings.TrimLeft(version, "= "), 1)
	case deno:
		version, _, _ = strings.Cut(version, "/")
	}
	return isRelease(strings.TrimPrefix(version, "="), 3) || r == goModules && isCommit(version)
}

// isRelease reports whether text starts with at least that many numbers and is not a range.
func isRelease(text string, numbers int) bool {
	parts := strings.SplitN(strings.TrimPrefix(text, "v"), ".", numbers)
	isNoNumber := func(part string) bool { return part == "" || part[0] < '0' || part[0] > '9' }
	return len(parts) == numbers && !slices.ContainsFunc(parts, isNoNumber) && !strings.ContainsAny(text, "*|<>, $")
}

func isCommit(text string) bool {
	return len(text) >= 7 && strings.Trim(text, "0123456789abcdef") == ""
}

func (r registry) advice(name string) string {
	switch {
	case r != deno && isRepository(name) && r == pypi:
		return "pin a commit: end the address with @COMMIT"
	case r != deno && isRepository(name):
		return "pin a commit: end the address with #COMMIT"
	case r == pypi:
		return "pin an exact version: " + name + "==VERSION"
	}
	return "pin an exact version: " + name + "@VERSION"
}
