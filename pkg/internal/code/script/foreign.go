package script

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/scan"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// scanned is one reading of a Python or JavaScript text.
type scanned struct {
	file, content string
	language      language
	plain         bool
}

// scanResult holds for as long as the variables that the code asked for have these values.
type scanResult struct {
	scan.Loads
	asked map[string][]string
}

// foreign traces Python or JavaScript.
func (t *tracer) foreign(content string, as language, in *scope) {
	found := t.findLoads(content, as, in)
	t.readForeign = true
	if found.Defect != nil {
		t.giveUp("what " + in.describe() + " loads: " + found.Defect.Message)
	}
	// These two decide where the other loads lead, wherever in the text they stand.
	setsFolder := func(load scan.Load) bool {
		return load.Kind == scan.Search || load.Kind == scan.Site || load.Kind == scan.Chdir
	}
	for _, first := range []bool{true, false} {
		for _, load := range found.All {
			if setsFolder(load) == first && t.spend(100) {
				t.guess(load.Guessed, func() { t.follow(load, as, in) })
			}
		}
	}
}

func (t *tracer) findLoads(content string, as language, in *scope) scan.Loads {
	around := scan.Surroundings{Plain: t.isVersion1()}
	if in.file != "" {
		around.File = t.realPath(path.Join(root, in.file))
	}
	lookUp := func(name string) []string {
		if name == "PWD" {
			return in.dirs
		}
		return in.lookUp(name)
	}
	key := scanned{around.File, content, as, around.Plain}
	result, current := t.scans[key]
	for name, values := range result.asked {
		current = current && slices.Equal(values, lookUp(name))
	}
	if current || !t.spend(len(content)/2) {
		return result.Loads
	}
	result.asked = map[string][]string{}
	around.Variable = func(name string) []string {
		result.asked[name] = lookUp(name)
		return each(result.asked[name], func(value string) string { return strings.ReplaceAll(value, unknown, scan.Hole) })
	}
	result.Loads = scan.FindLoads(map[language]scan.Language{python: scan.Python, javascript: scan.JavaScript}[as], content, around)
	t.scans[key] = result
	return result.Loads
}

// valuesOf turns the scanner's texts into values.
func valuesOf(texts []string) []string {
	return each(texts, func(text string) string { return strings.ReplaceAll(text, scan.Hole, unknown) })
}

func (t *tracer) follow(load scan.Load, as language, in *scope) {
	// The code itself is not quoted, since nothing marks a secret among a call's arguments.
	c := call{text: fmt.Sprintf("%s in %s, line %d", cmp.Or(load.Function, "a statement"), in.describe(), load.Line)}
	if load.Kind == scan.Command || load.Kind == scan.CommandLine {
		t.launch(load, c, in)
		return
	}
	for _, value := range valuesOf(load.Words[0]) {
		switch load.Kind {
		case scan.Import, scan.ImportAll:
			if as == python {
				t.pythonImport(value, load, c, in)
			} else {
				t.require(value, c, in)
			}
		case scan.Search, scan.Site:
			t.addSearchFolder(value, load.Kind == scan.Site, c, in)
		case scan.Chdir:
			in.dirs = union(in.dirs, in.resolve(value))
		case scan.EnvFile:
			t.envFile(value, in)
			if as == python && !path.IsAbs(value) { // python-dotenv looks upwards from the script
				for _, folder := range upwards(t.here(in)) {
					t.envFile(path.Join(root, folder, value), in)
				}
			}
		case scan.Script:
			t.nested(func() { t.program(value, as, c, in.passing(nil)) })
		case scan.Eval:
			if strings.HasPrefix(value, contentOf) {
				t.program(value, as, c, in)
			} else {
				t.giveUp(c.text)
			}
		}
	}
}

// launch traces a program that the code starts.
func (t *tracer) launch(load scan.Load, c call, outer *scope) {
	for _, args := range variants(collect.Map(load.Words, valuesOf)) {
		in := outer.subshell()
		if load.Dirs != nil {
			in.dirs = union(nil, collect.Flat(valuesOf(load.Dirs), outer.resolve))
		}
		t.nested(func() {
			switch {
			case load.Kind == scan.Command:
				t.run(c.with(args), in)
			case t.isVersion1() && strings.HasPrefix(args[0], unknown):
			case args[0] == unknown, !t.bash(args[0], in):
				t.giveUp(c.text)
			}
		})
	}
}

// here returns the folder of the file being read, with links followed as interpreters do, or the working directories.
func (t *tracer) here(in *scope) []string {
	if in.file == "" {
		return in.dirs
	}
	return []string{path.Dir(t.realPath(path.Join(root, in.file)))}
}

// upwards returns, from the root, each of the folders that is in the repository and then those above it.
func upwards(dirs []string) (folders []string) {
	for _, dir := range dirs {
		for name, inside := inRepository(dir); inside; name, inside = path.Dir(name), name != "." {
			folders = append(folders, name)
		}
	}
	return folders
}
