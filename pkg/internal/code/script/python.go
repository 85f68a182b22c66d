package script

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/code/scan"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// libraryModules are the names that Python's own library may import.
type libraryModules struct {
	Standard string
	Tried    []string

	standard map[string]bool
}

var pythonLibrary = sync.OnceValue(func() *libraryModules {
	l := document.Embedded[libraryModules]("python-modules.yml")
	l.standard = collect.SetOf(strings.Fields(l.Standard))
	return l
})

// imported is an absolute import, and the code that makes it.
type imported struct {
	name string
	in   *scope
}

// python traces imports and launched commands. A module that is not in the
// repository is not recorded: once it is added, it is a new script anyway.
func (t *tracer) python(content string, in *scope) {
	if len(in.modules) == 0 {
		in.modules = union(t.here(in), searchFolders("PYTHONPATH", in))
	}
	t.foreign(content, python, in)
	t.libraryShadows(in)
}

// libraryShadows follows the modules that Python would take for those of its library, which imports more than the script names.
func (t *tracer) libraryShadows(in *scope) {
	for _, dir := range in.modules {
		folder, inside := inRepository(dir)
		if t.isVersion1() || !inside || !t.firstTime("shadows", folder) {
			continue
		}
		for _, entry := range t.entries(folder) {
			if name, _, _ := strings.Cut(path.Base(entry), "."); pythonLibrary().standard[name] {
				// Only a folder with __init__ goes before the library, and then any module in it may be asked for.
				if t.moduleFiles(path.Join(path.Dir(entry), name), in) {
					t.modulesBelow(entry, in)
				}
			}
		}
		for _, name := range pythonLibrary().Tried {
			t.pythonModule(name, []string{dir}, in)
		}
	}
}

func (t *tracer) pythonImport(dotted string, load scan.Load, c call, in *scope) {
	name, folders := strings.TrimLeft(dotted, "."), in.modules
	dots := len(dotted) - len(name)
	if dots > 0 && !load.Guessed {
		folders = each(t.here(in), func(dir string) string { return path.Join(dir, strings.Repeat("../", dots-1)) })
	}
	found := t.pythonModule(name, folders, in)
	if t.isVersion1() {
		return
	}
	if dots == 0 && t.firstTime("import", name) {
		t.imported = append(t.imported, imported{name, in})
	}
	// Any module of a package may be meant by its __all__, or by a name that is computed.
	computed := strings.Index(strings.ReplaceAll(name, "*", unknown), unknown)
	parent := name
	if computed >= 0 {
		parent = name[:max(strings.LastIndexByte(name[:computed], '.'), 0)]
	}
	for _, dir := range folders {
		folder, inside := inRepository(join(dir, strings.ReplaceAll(parent, ".", "/")))
		if inside && (parent != "" || dots > 0) && (computed >= 0 || load.Kind == scan.ImportAll) {
			found = t.modulesBelow(folder, in) || found
		}
	}
	if !found && (computed >= 0 || dots > 0 && load.Function != "") {
		t.giveUp(c.text)
	}
}

// pythonModule follows a dotted name and the packages above it, and reports whether any is in the repository.
func (t *tracer) pythonModule(dotted string, folders []string, in *scope) (found bool) {
	for _, folder := range folders {
		name, inside := inRepository(folder)
		if dotted = strings.Trim(dotted, "."); !inside || dotted == "" {
			continue
		}
		for part := range strings.SplitSeq(dotted, ".") {
			if name = path.Join(name, part); strings.Contains(part, "/") {
				break
			}
			found = t.moduleFiles(name, in) || found
			if !t.Files.IsFolder(name) {
				break
			}
		}
	}
	return found
}

// moduleFiles follows each file that Python may take for the module at a path without an extension.
func (t *tracer) moduleFiles(module string, in *scope) (found bool) {
	files := collect.Where([]string{module + ".py", module + ".pyc", module + ".so", module + "/__init__.py"}, t.exists)
	if !t.isVersion1() {
		files = slices.Concat(files, t.formsOf(module), t.formsOf(module+"/__init__"))
	}
	for _, file := range collect.Unique(files) {
		if t.isVersion1() || languageByExtension(file) == python {
			t.load(file, python, in)
		} else {
			t.watch(file)
		}
	}
	return len(files) > 0
}

// formsOf returns a module's source, its native builds and its bytecode.
func (t *tracer) formsOf(module string) []string {
	folder, name := path.Dir(module), path.Base(module)
	forms := collect.Where(t.withStem(folder, name), func(file string) bool {
		switch extension := strings.ToLower(path.Ext(file)); extension {
		case ".so", ".pyd": // a tag may stand before these, as in x.abi3.so
			return true
		case ".py", ".pyw", ".pyc":
			return strings.Count(path.Base(file), ".") == 1
		}
		return false
	})
	if len(forms) > 0 { // the cache counts only beside its source
		forms = append(forms, t.withStem(path.Join(folder, bytecodeFolder), name)...)
	}
	return collect.Where(forms, t.exists)
}

const bytecodeFolder = "__pycache__"

// IsBytecode reports whether a file is in Python's cache, whose loss only makes Python read the source.
func IsBytecode(name string) bool { return path.Base(path.Dir(name)) == bytecodeFolder }

// modulesBelow follows every module in a package, and reports whether it has any.
func (t *tracer) modulesBelow(folder string, in *scope) (found bool) {
	if !t.Files.IsFolder(folder) {
		return false
	}
	for _, file := range t.under(folder) {
		if name, _, _ := strings.Cut(path.Base(file), "."); name != "" && !IsBytecode(file) {
			found = t.moduleFiles(path.Join(path.Dir(file), name), in) || found
		}
	}
	return found
}

// addSearchFolder traces an addition to sys.path. Python runs the .pth files of a site folder too.
func (t *tracer) addSearchFolder(value string, site bool, c call, in *scope) {
	dirs := in.resolve(value)
	if value == "" && !t.isVersion1() {
		dirs = in.dirs
	}
	in.modules = union(in.modules, dirs)
	for _, dir := range dirs {
		folder, inside := inRepository(dir)
		if !inside {
			t.giveUp(c.text)
			continue
		}
		t.added = union(t.added, []string{dir})
		for _, entry := range t.entries(folder) {
			if site && path.Ext(entry) == ".pth" {
				t.load(entry, python, in)
				t.giveUp(c.text) // it names further folders
			}
		}
	}
}

// importFromAddedFolders tries each import in each folder that any module adds to sys.path, which they all share.
func (t *tracer) importFromAddedFolders() {
	for again := true; again && t.err == nil; {
		imports, added := t.imported, t.added
		for _, module := range imports {
			t.pythonModule(module.name, added, module.in)
		}
		again = len(t.imported) > len(imports) || len(t.added) > len(added)
	}
}

// pythonMain follows python -m, which looks in the working directory first.
func (t *tracer) pythonMain(module string, in *scope) bool {
	in.modules = union(in.dirs, searchFolders("PYTHONPATH", in))
	t.libraryShadows(in)
	return t.pythonModule(module+".__main__", in.modules, in)
}
