package script

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/lib/document"
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	pythonImport = pattern(`(?m)(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import(?:[ \t]*\(([^)]*)\)|[ \t]+([\w.*, \t]+))`)
	pythonNotes  = pattern(`#.*`)
	moduleImport = pattern(`\b(?:from|import)\s*["']([^"'\n]+)["']`)
	rubyRequire  = pattern(`(?m)^[ \t]*(require_relative|require|load)[ \t(]*["']([^"'\n]+)["']`)
)

type search struct {
	pattern *regexp.Regexp
	text    string
}

// find returns the submatches of a pattern. It remembers them, since many hooks may run one large program.
func (t *tracer) find(pattern *regexp.Regexp, text string) [][]int {
	found, known := t.matches[search{pattern, text}]
	if !known && t.spend(len(text)/2) {
		found = pattern.FindAllStringSubmatchIndex(text, -1)
		t.matches[search{pattern, text}] = found
	}
	return found
}

// here returns the folder of the file being read, with links followed as interpreters do, or the working directories.
func (t *tracer) here(in *scope) []string {
	if in.file == "" {
		return in.dirs
	}
	return []string{path.Dir(t.realPath(path.Join(root, in.file)))}
}

// python traces imports and launched commands. A module that is not in the
// repository is not recorded: once it is added, it is a new script anyway.
func (t *tracer) python(content string, in *scope) {
	if len(in.modules) == 0 {
		in.modules = union(t.here(in), searchFolders("PYTHONPATH", in))
	}
	t.calls(content, python, in)
	content = strings.ReplaceAll(content, "\\\n", " ")
	for _, match := range t.find(pythonImport(), content) {
		group := func(n int) string { return content[max(match[2*n], 0):max(match[2*n+1], 0)] }
		from, folders := strings.TrimLeft(group(1), "."), in.modules
		if dots := len(group(1)) - len(from); dots > 0 {
			folders = each(t.here(in), func(dir string) string { return path.Join(dir, strings.Repeat("../", dots-1)) })
		}
		for entry := range strings.SplitSeq(pythonNotes().ReplaceAllString(group(2), "")+group(3), ",") {
			if words := strings.Fields(entry); len(words) > 0 && t.spend(100) {
				t.pythonModule(from+"."+words[0], folders, in)
			}
		}
	}
}

// pythonModule follows a dotted name and the packages above it, and reports whether any is in the repository.
func (t *tracer) pythonModule(dotted string, folders []string, in *scope) (found bool) {
	for _, folder := range folders {
		name, inside := inRepository(folder)
		if !inside {
			continue
		}
		for part := range strings.SplitSeq(strings.Trim(dotted, "."), ".") {
			name = path.Join(name, part)
			for _, file := range []string{name + ".py", name + ".pyc", name + ".so", name + "/__init__.py"} {
				if t.exists(file) {
					t.load(file, python, in)
					found = true
				}
			}
			if !t.Files.IsFolder(name) {
				break
			}
		}
	}
	return found
}

// pythonMain follows python -m, which looks in the working directory first.
func (t *tracer) pythonMain(module string, in *scope) bool {
	in.modules = union(in.dirs, searchFolders("PYTHONPATH", in))
	return t.pythonModule(module+".__main__", in.modules, in)
}

func (t *tracer) javascript(content string, in *scope) {
	t.calls(content, javascript, in)
	for _, match := range t.find(moduleImport(), content) {
		if !commentedOut(content, match[0]) && t.spend(100) {
			t.require(content[match[2]:match[3]], in)
		}
	}
}

// require follows a module's specifier. A package counts where it is committed.
func (t *tracer) require(specifier string, in *scope) {
	if path.IsAbs(specifier) {
		t.module(specifier, true, in)
		return
	}
	for _, dir := range t.here(in) {
		if strings.HasPrefix(specifier, ".") {
			t.module(join(dir, specifier), true, in)
			continue
		}
		for ; strings.HasPrefix(dir, root) && !strings.Contains(specifier, ":"); dir = path.Dir(dir) {
			if packages, _ := inRepository(dir + "/node_modules"); t.Files.IsFolder(packages) {
				t.module(join(dir+"/node_modules", specifier), false, in)
			}
		}
	}
}

// module follows every file that Node, Bun or TypeScript may take a path for.
// Where there is none, a required one is recorded as absent.
func (t *tracer) module(absolute string, required bool, in *scope) {
	name, inside := inRepository(absolute)
	if !inside || strings.Contains(name, "$") {
		return
	}
	candidates := []string{name}
	if stem, isJS := strings.CutSuffix(name, "js"); isJS && languageByExtension(name) == javascript {
		candidates = append(candidates, stem+"ts", stem+"tsx")
	}
	stems, expected := []string{name}, name
	if t.Files.IsFolder(name) {
		if name == "." {
			stems = nil
		}
		stems, expected = append(stems, path.Join(name, "index")), path.Join(name, "index.js")
		if main := t.mainOf(name); main != "" {
			candidates, stems, expected = append(candidates, main), append(stems, main, path.Join(main, "index")), main
		}
	}
	for _, stem := range stems {
		for _, extension := range []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".json", ".node"} {
			candidates = append(candidates, stem+extension)
		}
	}
	if candidates = slices.DeleteFunc(candidates, func(name string) bool { return !t.exists(name) }); len(candidates) == 0 && required {
		candidates = []string{expected}
	}
	for _, file := range candidates {
		if path.Ext(file) != ".json" { // data, not code
			t.load(file, javascript, in)
		}
	}
}

// mainOf returns the file that a folder's package.json names, or "".
func (t *tracer) mainOf(folder string) string {
	data, err := t.Files.Read(path.Join(folder, "package.json"))
	if err != nil || !t.spend(len(data)) {
		return ""
	}
	manifest, err := document.ParseJSON("", data, document.JSON)
	if err != nil || manifest.Root.Get("main").Str() == "" {
		return ""
	}
	if name, inside := inRepository(path.Join(root, folder, manifest.Root.Get("main").Str())); inside && name != "." {
		return name
	}
	return ""
}

func (t *tracer) ruby(content string, in *scope) {
	if !t.spend(len(content)) {
		return
	}
	for _, match := range rubyRequire().FindAllStringSubmatch(content, -1) {
		name, dirs := match[2], in.dirs
		if match[1] == "require_relative" {
			dirs = t.here(in)
		} else if !strings.HasPrefix(name, ".") {
			continue
		}
		if path.Ext(name) != ".rb" {
			name += ".rb"
		}
		for _, dir := range dirs {
			if file, inside := inRepository(join(dir, name)); inside {
				t.load(file, ruby, in)
			}
		}
	}
}

// commentedOut reports whether the line that holds offset is a comment up to there.
func commentedOut(content string, offset int) bool {
	const longestLine = 400 // keeps minified code linear
	window := content[max(0, offset-longestLine):offset]
	start := strings.LastIndexAny(window, "\r\n\u2028\u2029")
	if start < 0 && offset > longestLine {
		return false
	}
	line := strings.TrimSpace(window[start+1:])
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "* ") && !strings.Contains(line, "*/") && !strings.HasPrefix(line, "* as ")
}
