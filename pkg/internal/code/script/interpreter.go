package script

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// language says how a script's own text is traced.
type language int

const (
	// detect stands for a file that is executed directly.
	detect language = iota
	// opaque scripts are digested but not traced.
	opaque
	// filter is an opaque language whose scripts are not expected to load others.
	filter
	bash
	// sourced is bash in the caller's own scope.
	sourced
	powershell
	python
	javascript
	ruby
	golang
)

// interpreter describes a program's command line. Each list of flags is separated by spaces.
type interpreter struct {
	language language
	// code flags take the program's text, file flags its path, and preload flags a module to load first.
	code, file, preload string
	// values take some other argument.
	values string
	// subcommands may stand before the script.
	subcommands string
	// flagOnly marks a program whose first operand is not a script.
	flagOnly bool
	// envFiles and configFiles are read from the working directory unasked.
	envFiles, configFiles string
}

func interpreterNamed(name string) (interpreter, bool) {
	const nodePreload = "-r --require --import --loader --experimental-loader --preload"
	const nodeValues = "--env-file --input-type --conditions -C --title --tsconfig --project -P --config -c --cwd --import-map --lock"
	name, _, _ = strings.Cut(name, "@")
	switch strings.TrimRight(name, "0123456789.") {
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "fish":
		return interpreter{language: bash, code: "-c", values: "-o +o -O +O", preload: "--rcfile --init-file"}, true
	case "python", "pythonw", "pypy", "py":
		return interpreter{language: python, code: "-c", values: "-W -X --check-hash-based-pycs"}, true
	case "node", "nodejs", "tsx", "ts-node", "ts-node-esm", "vite-node", "jiti", "zx":
		return interpreter{language: javascript, code: "-e --eval -p --print", preload: nodePreload, values: nodeValues}, true
	case "bun":
		return interpreter{language: javascript, code: "-e --eval -p --print", preload: nodePreload, values: nodeValues, subcommands: "run",
			envFiles: ".env .env.local .env.development .env.production", configFiles: "bunfig.toml"}, true
	case "deno":
		return interpreter{language: javascript, code: "eval", preload: "--preload", values: "--config -c --import-map", subcommands: "run", configFiles: "deno.json deno.jsonc"}, true
	case "pwsh", "powershell":
		return interpreter{language: powershell, code: "-c -command", file: "-f -file", values: "-executionpolicy -ep -windowstyle -workingdirectory"}, true
	case "ruby":
		return interpreter{language: ruby, code: "-e", preload: "-r", values: "-I"}, true
	case "go":
		return interpreter{language: golang, values: "-tags -ldflags -mod -modfile -C", subcommands: "run"}, true
	case "perl", "lua", "luajit", "osascript", "Rscript", "julia", "elixir", "swift", "groovy", "nu", "tclsh":
		return interpreter{language: opaque, code: "-e -E", values: "-I -l"}, true
	case "bb":
		return interpreter{language: opaque, code: "-e", file: "-f --file", values: "-cp --classpath --config"}, true
	case "php":
		return interpreter{language: opaque, code: "-r", file: "-f", values: "-d -c"}, true
	case "java":
		return interpreter{language: opaque, file: "-jar", values: "-cp -classpath --class-path --source"}, true
	case "awk", "gawk", "sed", "jq":
		return interpreter{language: filter, file: "-f --file --from-file", flagOnly: true}, true
	}
	return interpreter{}, false
}

// interpret finds the program that an interpreter is given.
func (t *tracer) interpret(i interpreter, c call, outer *scope) {
	in := outer.passing(nil)
	args := c.args[1:]
	subcommand := i.subcommands == ""
	if i.language == javascript {
		in.readsTSConfig = !strings.HasPrefix(path.Base(c.args[0]), "node")
	}
	t.readDefaults(i, in)
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		flag, attached, hasValue := strings.Cut(arg, "=")
		flag = i.spell(flag)
		value := func() string {
			if !hasValue && len(args) > 0 {
				attached, args = args[0], args[1:]
			}
			return attached
		}
		switch {
		case wordlist.Has(i.code, flag):
			text := value()
			if i.language == powershell {
				text = strings.Join(append([]string{text}, args...), " ")
			}
			in.args = append([]string{}, args[min(1, len(args)):]...)
			t.inline(text, i.language, c, in)
			return
		case wordlist.Has(i.file, flag):
			t.program(value(), i.language, c, in)
			return
		case wordlist.Has(i.preload, flag):
			if module := value(); strings.HasPrefix(module, ".") || path.IsAbs(module) {
				t.program(module, i.language, c, in)
			} else if i.language == javascript && !t.isVersion1() {
				t.inline("import "+strconv.Quote(module), javascript, c, in)
			}
		case flag == "--run" && i.language == javascript && !t.isVersion1():
			t.giveUp(c.text) // a task
			return
		case wordlist.Has("--env-file-if-exists --experimental-config-file", flag) && !t.isVersion1():
			t.configure(flag, value(), c, in)
		case flag == "-m" && i.language == python:
			if !t.pythonMain(value(), in) {
				t.giveUp(c.text)
			}
			return
		case wordlist.Has(i.values, flag):
			if dir := value(); flag == "--cwd" || flag == "-C" && i.language == golang {
				in.dirs = in.resolve(dir)
				t.readDefaults(i, in)
			} else if i.language == javascript {
				t.configure(flag, dir, c, in)
			}
		case arg == "-", arg == "-s" && i.language == bash:
			args = nil
		case flag == "--version", flag == "--help", flag == "-V", arg == "-n" && i.language == bash, flag == "--check" && i.language == javascript:
			return
		case flag == "--env-file" && i.language == javascript: // Deno's takes no separate value
			t.envFile(cmp.Or(attached, ".env"), in)
		case strings.HasPrefix(arg, "-"), i.flagOnly:
		case !subcommand && wordlist.Has(i.subcommands, arg):
			subcommand = true
		case i.language == golang && !subcommand:
			return
		case i.subcommands != "" && !namesFile(arg, i.language), i.language == opaque && !strings.ContainsAny(arg, "./"):
			t.giveUp(c.text) // a task, a package or a class
			if arg == "x" {
				c.packaged = true
				t.run(c.with(withoutFlags(args)), in)
			}
			return
		default:
			t.program(arg, i.language, c, in.passing(args))
			if i.language != golang || len(args) == 0 || path.Ext(args[0]) != ".go" {
				return
			}
		}
	}
	if !i.flagOnly && i.language != golang {
		t.standardInput(i.language, c, in)
	}
}

// spell reduces a flag to the spelling that the interpreter's lists use: -lc is -c, and -euo is -o.
func (i interpreter) spell(flag string) string {
	switch {
	case i.language == powershell:
		return strings.ToLower(flag)
	case len(flag) <= 2 || flag[0] != '-' || flag[1] == '-' || i.language == javascript || i.language == golang:
	case i.language == bash && strings.Contains(flag, "c"):
		return "-c"
	case wordlist.Has(i.file+" "+i.values, flag), wordlist.Has(i.values, flag[:2]):
	case wordlist.Has(i.code+" "+i.file+" -m -o", "-"+flag[len(flag)-1:]):
		return "-" + flag[len(flag)-1:]
	}
	return flag
}

// namesFile tells a script from a task or a package, where a runner takes either.
func namesFile(arg string, as language) bool {
	if as == golang {
		return strings.HasPrefix(arg, ".") || path.IsAbs(arg) || path.Ext(arg) == ".go"
	}
	return !strings.HasPrefix(arg, "npm:") && !strings.HasPrefix(arg, "jsr:") && (strings.Contains(arg, "/") || languageByExtension(arg) != detect)
}

// program follows the file that an interpreter reads.
func (t *tracer) program(value string, as language, c call, in *scope) {
	if value == "/dev/stdin" {
		t.standardInput(as, c, in)
		return
	}
	if value = strings.TrimPrefix(value, contentOf); as == powershell {
		value = strings.ReplaceAll(value, `\`, "/")
	}
	if as == javascript && languageByExtension(value) == bash { // Bun runs those too
		as = bash
	}
	if !t.execute(value, as, in) {
		t.giveUp(c.text)
	}
}

// inline traces code that is given as text.
func (t *tracer) inline(text string, as language, c call, in *scope) {
	switch {
	case strings.HasPrefix(text, contentOf):
		t.program(text, as, c, in)
	case text == unknown:
		t.giveUp(c.text)
	default:
		if (as == python || as == javascript) && !t.isVersion1() {
			in = in.subshell()
			in.file = "" // such code imports from the working directory, not from beside the shell script
		}
		t.nested(func() { t.code(text, as, in) })
	}
}

func (t *tracer) standardInput(as language, c call, in *scope) {
	if as == sourced {
		as = bash
	}
	stdin := c.stdin
	c.stdin = input{}
	for _, name := range stdin.files {
		t.program(name, as, c, in)
	}
	for _, text := range stdin.texts {
		t.inline(text, as, c, in)
	}
	if stdin.files == nil && stdin.texts == nil {
		t.giveUp(c.text)
	}
}

// shebang traces the command in a #! line, which may be in the repository or load more through its flags.
func (t *tracer) shebang(content string, in *scope) {
	line, _, _ := strings.Cut(content, "\n")
	if command, found := strings.CutPrefix(line, "#!"); found && !t.isVersion1() {
		// The script's own place is left empty, so the command is no whole one.
		t.guess(true, func() { t.nested(func() { t.run(call{args: strings.Fields(command)}, in) }) })
	}
}

// languageOf goes by the #! line, then by the name. The shell runs any other text itself.
func languageOf(name, content string) language {
	if line, found := strings.CutPrefix(content, "#!"); found {
		line, _, _ = strings.Cut(line, "\n")
		for word := range strings.FieldsSeq(line) {
			if i, interprets := interpreterNamed(path.Base(word)); interprets {
				return i.language
			}
			if path.Base(word) == "uv" {
				return python
			}
		}
	}
	return cmp.Or(languageByExtension(name), bash)
}

var extensions = map[string]language{
	".sh": bash, ".bash": bash, ".zsh": bash,
	".ps1": powershell, ".cmd": powershell, ".bat": powershell,
	".py": python, ".pyw": python,
	".js": javascript, ".mjs": javascript, ".cjs": javascript, ".jsx": javascript,
	".ts": javascript, ".mts": javascript, ".cts": javascript, ".tsx": javascript,
	".rb": ruby,
	".pl": opaque, ".php": opaque, ".lua": opaque, ".bb": opaque,
}

// languageByExtension returns detect for a name that does not tell.
func languageByExtension(name string) language { return extensions[strings.ToLower(path.Ext(name))] }

// preload follows the files that a variable makes an interpreter read before its program.
func (t *tracer) preload(variable string, values []string, in *scope) {
	for _, value := range values {
		switch c := (call{text: variable}); {
		case value == "":
		case variable == "BASH_ENV":
			t.program(value, bash, c, in.passing(nil))
		case variable == "NODE_OPTIONS":
			flags := slices.DeleteFunc(strings.Fields(value), func(flag string) bool { return flag == unknown }) // the earlier value
			t.run(c.with(slices.Concat([]string{"node"}, flags, []string{"--version"})), in)
		}
	}
}
