package script

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const packageFile = "package.json"

func (t *tracer) javascript(content string, in *scope) {
	// "type" decides whether a file is a module or CommonJS, unless its name does. In the wrong one, a guard does not start.
	if in.file != "" && !t.isVersion1() && !wordlist.Has(".mjs .cjs .mts .cts", path.Ext(in.file)) {
		t.nearestKey(packageFile, "type", in)
	}
	t.foreign(content, javascript, in)
}

// require follows a module's specifier. A package counts where it is committed.
func (t *tracer) require(specifier string, c call, in *scope) {
	if !t.isVersion1() {
		specifier = strings.TrimPrefix(specifier, "file://")
	}
	isPath := path.IsAbs(specifier) || strings.HasPrefix(specifier, ".")
	switch {
	case t.isVersion1() && strings.Contains(specifier, unknown):
	case path.Ext(specifier) == ".json" && strings.Contains(specifier, unknown): // data
	case !isPath && (strings.Contains(specifier, unknown) || strings.Contains(specifier, "://")):
		t.giveUp(c.text)
	case !isPath:
		t.requirePackage(specifier, c, in)
	default:
		for _, dir := range t.here(in) {
			if path.IsAbs(specifier) {
				dir = "/"
			}
			t.requirePath(dir+"/"+specifier, c, in)
		}
	}
}

func (t *tracer) requirePath(absolute string, c call, in *scope) {
	name, inside := inRepository(join("/", absolute))
	switch {
	case t.isVersion1():
		t.module(absolute, true, in)
	case !inside:
		t.giveUp(c.text)
		t.partlyKnown(absolute, javascript, in)
	case strings.Contains(name, "*"):
		t.glob(name, javascript, in)
	default:
		if at := strings.IndexAny(path.Base(name), "?#"); at > 0 && !t.exists(name) { // import takes a URL, which may have a query
			name = path.Join(path.Dir(name), path.Base(name)[:at])
		}
		t.module(path.Join(root, name), true, in)
	}
}

// requirePackage follows a specifier that is no path, wherever the repository gives it a meaning.
func (t *tracer) requirePackage(specifier string, c call, in *scope) {
	if strings.Contains(specifier, ":") {
		return
	}
	name, subpath := splitPackage(specifier)
	for _, folder := range upwards(t.here(in)) {
		if packages := path.Join(folder, "node_modules"); t.Files.IsFolder(packages) {
			t.module(join(root+"/"+packages, specifier), false, in)
			t.exported(path.Join(packages, name), subpath, in)
		}
	}
	if t.isVersion1() {
		return
	}
	for _, dir := range searchFolders("NODE_PATH", in) {
		t.module(join(dir, specifier), false, in)
	}
	if own := t.nearest(packageFile, in); len(own) > 0 && t.config(own[0]).root.Get("name").Str() == name {
		t.exported(path.Dir(own[0]), subpath, in) // a package may import itself
	}
	mapped := t.typeScriptPaths(specifier, in)
	if strings.HasPrefix(specifier, "#") {
		folder, imports := t.nearestKey(packageFile, "imports", in)
		for _, target := range targetsOf(imports, specifier) {
			if mapped = true; strings.HasPrefix(target, ".") {
				t.module(path.Join(root, folder, target), true, in)
			} else if !strings.HasPrefix(target, "#") {
				t.requirePackage(target, c, in)
			}
		}
	}
	// No package is named so: it is an alias that some other tool resolves.
	if !mapped && (strings.HasPrefix(specifier, "@/") || strings.IndexAny(specifier, "#~$") == 0) {
		t.giveUp(c.text)
	}
}

// splitPackage returns a specifier's package, and the rest as "exports" spells it.
func splitPackage(specifier string) (name, subpath string) {
	parts := strings.SplitN(specifier, "/", 3)
	if name = parts[0]; strings.HasPrefix(name, "@") && len(parts) > 1 {
		name += "/" + parts[1]
	}
	return name, "." + specifier[len(name):]
}

// exported follows what the package in a folder exports under a subpath.
func (t *tracer) exported(folder, subpath string, in *scope) {
	if t.isVersion1() {
		return
	}
	exports := t.watchKey(path.Join(folder, packageFile), "exports")
	targets := targetsOf(exports, subpath)
	if subpath == "." && !slices.ContainsFunc(exports.Fields(), func(m document.Member) bool { return strings.HasPrefix(m.Key.Text, ".") }) {
		targets = stringsOf(exports) // the short form, with no subpaths
	}
	for _, target := range targets {
		if !strings.HasSuffix(target, ".d.ts") {
			t.module(path.Join(root, folder, target), false, in)
		}
	}
}

// typeScriptPaths follows a specifier through tsconfig.json, as tsx and Bun do, and reports whether that maps it.
func (t *tracer) typeScriptPaths(specifier string, in *scope) bool {
	if !in.readsTSConfig && !wordlist.Has(".ts .mts .cts .tsx", path.Ext(in.file)) {
		return false
	}
	mapped := false
	// Some tools start from the file, and others from the working directory.
	for _, from := range []*scope{in, {dirs: in.dirs}} {
		for _, name := range t.withExtended(t.nearest("tsconfig.json", from)) {
			options, base := t.config(name).root.Get("compilerOptions"), path.Join(root, path.Dir(name))
			before := t.resolved
			if baseURL := options.Get("baseUrl"); baseURL != nil {
				base = path.Join(base, baseURL.Str())
				t.module(path.Join(base, specifier), false, in)
			}
			for _, target := range targetsOf(options.Get("paths"), specifier) {
				t.module(path.Join(base, target), false, in)
			}
			if t.resolved > before { // other aliases stay free to change
				mapped = true
				t.watchKey(name, "compilerOptions.baseUrl")
				t.watchKey(name, "compilerOptions.paths")
			}
		}
	}
	return mapped
}

// withExtended returns the first of some tsconfig files, and those of the repository that it extends.
func (t *tracer) withExtended(names []string) []string {
	names = slices.Clone(names[:min(1, len(names))])
	for i := 0; i < len(names) && t.spend(100); i++ {
		for _, parent := range stringsOf(t.config(names[i]).root.Get("extends")) {
			name, inside := inRepository(path.Join(root, path.Dir(names[i]), strings.TrimSuffix(parent, ".json")+".json"))
			if inside && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// targetsOf returns all that a map of patterns may turn a specifier into, whatever the conditions.
func targetsOf(patterns *document.Node, specifier string) (targets []string) {
	for _, member := range patterns.Fields() {
		before, after, starred := strings.Cut(member.Key.Text, "*")
		rest, starts := strings.CutPrefix(specifier, before)
		middle, ends := strings.CutSuffix(rest, after)
		if starts && ends && (starred || middle == "") {
			for _, target := range stringsOf(member.Value) {
				targets = append(targets, strings.ReplaceAll(target, "*", middle))
			}
		}
	}
	return targets
}

// module follows every file that Node, Bun or TypeScript may take a path for.
// Where there is none, a required one is recorded as absent.
func (t *tracer) module(absolute string, required bool, in *scope) {
	name, inside := inRepository(absolute)
	if !inside || strings.Contains(name, unknown) || t.isVersion1() && strings.Contains(name, "$") {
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
	if !t.isVersion1() {
		candidates = t.inAnyCase(candidates)
	}
	candidates = slices.DeleteFunc(candidates, func(name string) bool { return !t.exists(name) })
	t.resolved += len(candidates)
	if len(candidates) == 0 && required && !t.guessing {
		candidates = []string{expected}
	}
	for _, file := range candidates {
		if path.Ext(file) != ".json" { // data, not code
			t.load(file, javascript, in)
		} else if file != name && !t.isVersion1() && len(candidates) > 1 { // it may be found before the code
			t.watch(file)
		}
	}
}

// mainOf returns the file that a folder's package.json names, or "".
func (t *tracer) mainOf(folder string) string {
	main := t.watchKey(path.Join(folder, packageFile), "main").Str()
	if name, inside := inRepository(path.Join(root, folder, main)); main != "" && inside && name != "." {
		return name
	}
	return ""
}
