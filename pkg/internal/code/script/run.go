package script

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// call is one simple command with its words expanded.
type call struct {
	args []string
	// text is what to show where it cannot be followed.
	text  string
	stdin input
	// packaged marks a command that a package runner starts, whose first word may name a package.
	packaged bool
}

// input is what a command reads, where that is known.
type input struct {
	files, texts []string
	// paths are patterns for the file names that it lists.
	paths []string
}

func (c call) with(args []string) call {
	c.args = args
	return c
}

// run traces one simple command.
func (t *tracer) run(c call, in *scope) {
	if len(c.args) == 0 || !t.spend(20*len(c.args)) {
		return
	}
	program, packaged := c.args[0], c.packaged
	c.packaged = false
	name := strings.TrimSuffix(path.Base(strings.ReplaceAll(program, `\`, "/")), ".exe")
	if f := in.functions[program]; f != nil {
		f.call(c.args[1:], in)
	}
	switch {
	case program == "":
	case strings.HasSuffix(program, unknown):
		t.giveUp(c.text)
		t.partlyKnown(program, detect, in.passing(c.args[1:]))
		// A program that is picked at run time, as in "$PYTHON" x.py, is most often an interpreter.
		if operands := withoutFlags(c.args[1:]); len(operands) > 0 && languageByExtension(operands[0]) != detect {
			t.execute(operands[0], detect, in)
		}
	case !strings.ContainsAny(program, `/\`):
		t.searchPath(program, in.passing(c.args[1:]))
		t.named(name, c, in)
	case packaged && !t.isVersion1() && strings.IndexAny(program, "./") != 0 && languageByExtension(program) == detect:
		t.guess(true, func() { t.execute(program, detect, in.passing(c.args[1:])) }) // @scope/name, unless the repository has such a file
		t.named(name, c, in)
	default:
		program = strings.ReplaceAll(program, `\`, "/")
		followed := t.execute(program, detect, in.passing(c.args[1:]))
		if _, interprets := interpreterNamed(name); !followed && !interprets && !isSystemProgram(program) {
			t.giveUp(c.text)
		}
		t.named(name, c, in)
	}
}

func isSystemProgram(program string) bool {
	dir := path.Dir(program)
	return dir == "/bin" || dir == "/sbin" || strings.HasPrefix(dir, "/usr/") || strings.HasPrefix(dir, "/opt/")
}

// searchPath follows a program that PATH finds in the repository.
func (t *tracer) searchPath(program string, in *scope) {
	for _, dir := range searchFolders("PATH", in) {
		if name, inside := inRepository(join(dir, program)); inside && t.exists(name) {
			t.visit(name, detect, in)
		}
	}
}

// searchFolders returns the folders that a variable such as PATH lists.
func searchFolders(variable string, in *scope) []string {
	var folders []string
	for _, value := range in.lookUp(variable) {
		for dir := range strings.SplitSeq(value, ":") {
			folders = union(folders, in.resolve(dir))
		}
	}
	return folders
}

// named traces a builtin or an installed program.
func (t *tracer) named(name string, c call, in *scope) {
	operands := c.args[1:]
	if language, interprets := interpreterNamed(name); interprets {
		t.nested(func() { t.interpret(language, c, in) })
		return
	}
	switch name {
	case "cd", "pushd", "Set-Location":
		before := in.dirs
		in.dirs = []string{"/" + unknown}
		if operands = withoutFlags(operands); len(operands) > 0 {
			in.dirs = (&scope{dirs: before}).resolve(operands[0])
		}
		if name == "pushd" || len(operands) == 0 { // where popd and cd - lead is not tracked
			in.dirs = union(union(before, in.dirs), []string{path.Join(root, t.Dir)})
		}
	case "source", ".":
		if operands = withoutFlags(operands); len(operands) > 0 {
			t.program(operands[0], sourcedAs(operands[0]), c, in)
		}
	case "shift":
		in.args = in.args[min(1, len(in.args)):]
	case "eval":
		t.inline(strings.Join(operands, " "), bash, c, in)
	case "trap":
		if len(operands) > 1 && !strings.HasPrefix(operands[0], "-") {
			in.maybe(func() { t.inline(operands[0], bash, c, in) })
		}
	case "cmd":
		if at := slices.IndexFunc(operands, func(arg string) bool { return strings.EqualFold(arg, "/c") }); at >= 0 {
			t.inline(strings.Join(operands[at+1:], " "), powershell, c, in.subshell())
		}
	case "run-parts":
		if !t.isVersion1() {
			t.runParts(c, in)
		}
	case "read", "mapfile", "readarray":
		readInto(c, in)
	case "echo", "printf", "[", "test", "exit", "return", "set", "true", "false", ":":
	default:
		t.nested(func() { t.wrapper(name, c, in) })
	}
}

func sourcedAs(name string) language {
	if languageByExtension(name) == powershell {
		return powershell
	}
	return sourced
}

// wrapper traces what a wrapper or a package runner runs.
func (t *tracer) wrapper(name string, c call, in *scope) {
	if len(c.args) > 1 {
		if t.runner(name, c, in) {
			return
		}
		words := slices.Concat([]string{name}, c.args[1:])
		inner := t.Catalogue.Inner(shell.FromArgs(words))
		if len(inner) > 0 && name != "command" && name != "builtin" {
			in = in.subshell()
			t.enterFolder(c.args[1:max(1, len(c.args)-len(inner[0].Words))], in)
		}
		for _, command := range inner {
			for _, args := range t.givenFiles(name, c, command.Values()) {
				given := c.with(args)
				given.packaged = runsTasks(name, c.args[1:])
				t.run(given, in)
			}
		}
		t.catalogued(words, c, in)
	}
	if runsTasks(name, c.args[1:]) {
		t.giveUp(c.text)
	}
}

// catalogued follows the script of an interpreter that only the tier catalogue knows, such as nodemon or coverage.
func (t *tracer) catalogued(words []string, c call, in *scope) {
	if t.isVersion1() {
		return
	}
	if launch := t.Catalogue.Launch(words); launch.Kind == tier.ScriptFile {
		as := cmp.Or(languageByExtension(launch.First), opaque)
		if strings.ContainsAny(launch.First, "./") {
			t.program(launch.First, as, c, in.passing(words[min(launch.At+1, len(words)):]))
		} else {
			t.giveUp(c.text)
		}
	}
}

// enterFolder applies a wrapper's own flags that change the working directory, and its NAME=value words.
func (t *tracer) enterFolder(flags []string, in *scope) {
	for i, flag := range flags {
		name, value, attached := strings.Cut(flag, "=")
		if !attached && i+1 < len(flags) {
			value = flags[i+1]
		}
		switch {
		case slices.Contains([]string{"-C", "--chdir", "--directory", "--cwd", "--dir"}, name):
			in.dirs = in.resolve(value)
		case name == "--env-file":
			t.envFile(value, in)
		case attached && !strings.HasPrefix(name, "-"):
			in.assign(name, []string{value})
			t.preload(name, []string{value}, in)
		}
	}
}

// runner traces uv run and its like. They take a Python file as well as a program, after flags that may hold paths.
func (t *tracer) runner(name string, c call, in *scope) bool {
	at := slices.Index(c.args, "run")
	if at < 0 || !slices.Contains([]string{"uv", "pipx", "pdm", "poetry", "pipenv", "hatch", "rye"}, name) {
		return false
	}
	const takeValue = " --with -w --with-editable --with-requirements --python -p --project --directory --package --extra --group --only-group --no-group" +
		" --env-file --index --index-url --extra-index-url --default-index --config-file --cache-dir --color --exclude-newer --spec -C "
	for at++; at < len(c.args) && strings.HasPrefix(c.args[at], "-") && c.args[at] != "-m" && c.args[at] != "-"; at++ {
		if strings.Contains(takeValue, " "+c.args[at]+" ") {
			at++
		}
	}
	if at >= len(c.args) {
		return true
	}
	in = in.subshell()
	t.enterFolder(c.args[1:at], in)
	rest := c.args[at:]
	isScript := slices.Contains(c.args[:at], "--script") || slices.Contains(c.args[:at], "-s") || languageByExtension(rest[0]) == python
	if isScript || rest[0] == "-m" || rest[0] == "-" {
		rest = slices.Concat([]string{"python"}, rest)
	} else if _, interprets := interpreterNamed(rest[0]); !interprets && !strings.Contains(rest[0], "/") {
		t.giveUp(c.text)
	}
	t.run(c.with(rest), in)
	return true
}

// runsTasks reports whether a program picks the code to run from a manifest or a registry.
func runsTasks(name string, operands []string) bool {
	switch name {
	case "make", "gmake", "just", "task", "rake", "gradle", "mvn", "tox", "nox", "pytest", "pre-commit", "lefthook", "turbo", "nx", "bazel":
		return true
	case "npx", "pnpx", "bunx", "uvx":
		operands = withoutFlags(operands)
		if len(operands) == 0 {
			return false
		}
		_, interprets := interpreterNamed(operands[0])
		return !interprets
	case "npm", "pnpm", "yarn", "composer", "cargo", "mise", "bundle", "dotnet", "mix":
		return len(withoutFlags(operands)) > 0
	}
	return false
}

func withoutFlags(args []string) []string {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		args = args[1:]
	}
	return args
}
