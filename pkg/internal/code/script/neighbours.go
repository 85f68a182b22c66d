package script

import (
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// watchNeighbours adds what lies beside the scripts that were followed: their twins, and in an agent's folder all code.
func (t *tracer) watchNeighbours() {
	for _, name := range slices.Sorted(maps.Keys(t.scripts)) {
		if t.scripts[name].Digest == digest.Absent {
			continue
		}
		for _, twin := range collect.Where(t.spellings(name), t.exists) {
			t.watch(twin)
		}
		if t.InAgentFolder == nil || t.scripts[name].Bystander {
			continue
		}
		target, _ := inRepository(t.realPath(path.Join(root, name)))
		for _, script := range []string{name, target} {
			if below := t.InAgentFolder(script); below != "" && !isInstalled(below) {
				// The folders directly in an agent's own hold unrelated things, such as its skills.
				t.watchCode(path.Dir(script), strings.Contains(below, "/"))
			}
		}
	}
}

// isInstalled reports whether a path leads through a folder of installed packages, which count only where they are imported.
func isInstalled(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return wordlist.Has("node_modules site-packages .venv", part) })
}

// watchCode watches the code in a folder, and with deep that in the folders below it.
func (t *tracer) watchCode(folder string, deep bool) {
	var names []string
	switch {
	case !deep:
		names = t.entries(folder)
	case t.firstTime("code", folder):
		names = collect.Flat(t.spellings(folder), t.under)
	}
	for _, name := range names {
		if !isInstalled(strings.TrimPrefix(name, folder)) && t.isCode(name) {
			t.watch(name)
		}
	}
}

// isCode goes by a file's extension, and where it has none by its run bit or its #! line.
func (t *tracer) isCode(name string) bool {
	if extension := strings.ToLower(path.Ext(name)); extension != "" {
		const others = ".pyc .pyd .pth .so .dylib .dll .exe .node .wasm .jar .go .awk .sed .jq .fish .ksh .nu .psm1 .pm .r .jl .exs .swift .groovy .tcl .java"
		return (languageByExtension(name) != detect || wordlist.Has(others, extension)) && t.exists(name)
	}
	file, err := t.Files.Stat(name)
	if err != nil {
		return false
	}
	if t.Files.Executable(file) {
		return true
	}
	content, err := t.Files.Open(name)
	if err != nil {
		return true // watching it reports why
	}
	defer func() { _ = content.Close() }()
	start, _ := io.ReadAll(io.LimitReader(content, 2))
	return string(start) == "#!"
}

func (t *tracer) under(folder string) []string {
	names := t.Files.Under(folder)
	t.spend(100 * len(names))
	return names
}

// listing is what a folder holds on a file system that ignores letter case, where several folders may be one.
type listing struct {
	paths []string
	// byStem groups the paths by the folded name up to its first dot.
	byStem map[string][]string
}

// fold gives names that macOS or Windows take for the same file one spelling.
func fold(name string) string { return strings.ToLower(strings.ToUpper(norm.NFC.String(name))) }

func stemOf(name string) string {
	stem, _, _ := strings.Cut(path.Base(name), ".")
	return fold(stem)
}

func (t *tracer) list(folder string) listing {
	found, known := t.listings[folder]
	if !known {
		for _, spelled := range t.spellings(folder) {
			found.paths = append(found.paths, collect.Map(t.Files.Entries(spelled), func(name string) string { return path.Join(spelled, name) })...)
		}
		found.byStem = collect.Groups(found.paths, stemOf)
		t.listings[folder] = found
	}
	return found
}

// entries returns the paths of what is directly in a folder.
func (t *tracer) entries(folder string) []string {
	paths := t.list(folder).paths
	t.spend(10 * len(paths))
	return paths
}

// withStem returns the entries of a folder that have a name, with or without extensions.
func (t *tracer) withStem(folder, name string) []string { return t.list(folder).byStem[stemOf(name)] }

// spellings returns the files and folders whose path is name in any letter case.
func (t *tracer) spellings(name string) []string {
	if name == "." {
		return []string{name}
	}
	if !t.spend(len(name)) {
		return nil
	}
	wanted := fold(path.Base(name))
	return collect.Where(t.withStem(path.Dir(name), name), func(entry string) bool { return fold(path.Base(entry)) == wanted })
}

func (t *tracer) inAnyCase(names []string) []string { return collect.Flat(names, t.spellings) }
