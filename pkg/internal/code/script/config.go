package script

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// This file watches the files that are no code, but decide what an interpreter loads.

// loadingKeys are the keys that are watched on their own, so that the rest of their file stays free.
const loadingKeys = "type main imports exports compilerOptions.baseUrl compilerOptions.paths"

// config is a JSON file. Its root is nil where it is missing or broken.
type config struct {
	root   *document.Node
	size   int
	broken bool
}

func readConfig(files *snapshot.Snapshot, name string) *config {
	data, err := files.Read(name)
	if err != nil {
		_, err = files.Stat(name)
		return &config{broken: err == nil}
	}
	dialect := document.JSONC
	if path.Base(name) == packageFile {
		dialect = document.JSON
	}
	parsed, err := document.ParseJSON("", data, dialect)
	if err != nil || !parsed.Root.Is(document.Object) {
		return &config{size: len(data), broken: true}
	}
	return &config{root: parsed.Root, size: len(data)}
}

func (c *config) value(key string) *document.Node { return c.root.Get(strings.Split(key, ".")...) }

// digest covers a key's value with the order of its members, since the first condition that matches wins.
func (c *config) digest(key string) string {
	value := c.value(key)
	if value == nil {
		return digest.Absent
	}
	ordered := []string{value.Canonical()}
	value.EachString(true, func(text *document.Node) { ordered = append(ordered, text.Text) })
	return digest.Text(strings.Join(ordered, "\n"))
}

// Digest returns the current digest of what a File's Path names.
func Digest(files *snapshot.Snapshot, name string) (string, error) {
	sum, err := digest.Script(files, name)
	if at := strings.LastIndexByte(name, '#'); sum == digest.Absent && at > 0 && wordlist.Has(loadingKeys, name[at+1:]) {
		return readConfig(files, name[:at]).digest(name[at+1:]), nil
	}
	return sum, err
}

func (t *tracer) config(name string) *config {
	if t.configs[name] == nil {
		t.configs[name] = readConfig(t.Files, name)
		t.spend(t.configs[name].size / 2)
	}
	return t.configs[name]
}

// watchKey returns a key of a JSON file, and watches it if it is there. A broken file stops the interpreter, and is watched whole.
func (t *tracer) watchKey(name, key string) *document.Node {
	file := t.config(name)
	switch {
	case t.isVersion1():
	case file.broken:
		t.watch(name)
	case file.value(key) != nil:
		t.watch(name + "#" + key)
	}
	return file.value(key)
}

// nearest returns the files of a name in the folder of the code being read and above it, the nearest first.
func (t *tracer) nearest(base string, in *scope) []string {
	names := collect.Map(upwards(t.here(in)), func(folder string) string { return path.Join(folder, base) })
	return collect.Where(t.inAnyCase(names), t.exists)
}

// nearestKey is watchKey for the nearest file of a name. It also returns that file's folder.
func (t *tracer) nearestKey(base, key string, in *scope) (folder string, value *document.Node) {
	names := t.nearest(base, in)
	if len(names) == 0 {
		return "", nil
	}
	// A nearer file hides the key of a farther one, even by lacking it.
	if slices.ContainsFunc(names[1:], func(name string) bool { return t.config(name).value(key) != nil }) {
		t.watch(names[0] + "#" + key)
	}
	return path.Dir(names[0]), t.watchKey(names[0], key)
}

func stringsOf(value *document.Node) (texts []string) {
	if value != nil {
		value.EachString(false, func(text *document.Node) { texts = append(texts, text.Text) })
	}
	return texts
}

// settingsFile watches a file that an interpreter is configured by, if it is in the repository, and returns its names.
func (t *tracer) settingsFile(value string, in *scope) (names []string) {
	for _, absolute := range in.resolve(value) {
		if name, inside := inRepository(absolute); inside && !t.isVersion1() {
			names = append(names, collect.Where(t.spellings(name), t.exists)...)
		}
	}
	for _, name := range names {
		t.watch(name)
	}
	return names
}

// envFile watches a file of variables, and follows what they make an interpreter load.
func (t *tracer) envFile(value string, in *scope) {
	for _, name := range t.settingsFile(value, in) {
		content, _ := t.read(name)
		doc, err := document.ParseEnv(name, []byte(content))
		if err != nil {
			t.giveUp("what " + name + " loads")
			continue
		}
		for _, line := range doc.Root.Members {
			variable, setting := line.Key.Text, line.Value.Text
			// The other values are left unread, since they may be secrets.
			if wordlist.Has("NODE_OPTIONS NODE_PATH BASH_ENV PYTHONPATH", variable) && t.firstTime("variable", name+"\x00"+variable+"="+setting) {
				in.variables[variable] = union(in.lookUp(variable), []string{setting})
				t.preload(variable, []string{setting}, in)
			}
		}
	}
}

// configure traces a flag of an interpreter or runner, if it names a file that decides what is loaded.
func (t *tracer) configure(flag, value string, c call, in *scope) {
	switch flag {
	case "--env-file", "--env-file-if-exists":
		t.envFile(value, in)
	case "--tsconfig", "--project", "-P", "--config", "-c", "--import-map", "--experimental-config-file":
		if len(t.settingsFile(value, in)) > 0 {
			t.giveUp(c.text) // the file may name further code
		}
	}
}

// readDefaults traces the files that an interpreter reads from its working directory unasked.
func (t *tracer) readDefaults(i interpreter, in *scope) {
	for name := range strings.FieldsSeq(i.envFiles) {
		t.envFile(name, in)
	}
	for name := range strings.FieldsSeq(i.configFiles) {
		for _, found := range t.settingsFile(name, in) {
			t.giveUp("what " + found + " loads")
		}
	}
}
