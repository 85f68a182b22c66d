package agent

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Loose is an agent file outside a repository, under any name.
type Loose struct {
	// Name uses forward slashes.
	Name string
	Data []byte
}

// JSON returns the file's root, or nil if it is not JSON even with comments.
func (l Loose) JSON() *document.Node {
	doc, err := document.ParseJSON(l.Name, l.Data, document.JSONC)
	if err != nil {
		return nil
	}
	return doc.Root
}

// HasLine reports whether the file is not JSON, and has a line that starts with one of some texts.
func (l Loose) HasLine(starts ...string) bool {
	for line := range strings.Lines(strings.TrimPrefix(string(l.Data), "\ufeff")) {
		if slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(line, start) }) {
			return l.JSON() == nil
		}
	}
	return false
}

// HasKey reports whether the file is JSON with one of some keys, each a dotted path from the root.
func (l Loose) HasKey(keys ...string) bool {
	root := l.JSON()
	return slices.ContainsFunc(keys, func(key string) bool { return root.Get(strings.Split(key, ".")...) != nil })
}

// RulesName reports whether the file has a rule for a tool under permissions.allow or permissions.deny.
func (l Loose) RulesName(tool string) bool {
	lists := l.JSON().Get("permissions")
	rules := slices.Concat(lists.Get("allow").Elements(), lists.Get("deny").Elements())
	return slices.ContainsFunc(rules, func(rule *document.Node) bool { return rule.Str() == tool || strings.HasPrefix(rule.Str(), tool+"(") })
}

// Recognise returns the path at which a loose file would stand in a repository. Its name
// decides where it can, as many clients' shapes are alike. Any other file is the default agent's.
func (r Registry) Recognise(file Loose) string {
	usual := r.Modelled()[0]
	parts := strings.Split(path.Clean(file.Name), "/")
	var endings []string
	for i := range slices.Backward(parts) {
		ending := strings.Join(parts[i:], "/")
		if slices.ContainsFunc(r, func(d *Descriptor) bool { return strings.EqualFold(parts[i], "."+d.Name) }) {
			// A name that many clients use, such as mcp.json, is that of the client whose folder holds it.
			endings = slices.Insert(endings, 0, ending)
		} else {
			endings = append(endings, ending)
		}
	}
	for _, ending := range endings {
		if at := r.alias(ending); at != "" {
			return at
		}
		// What most of the default agent's files mean depends on their neighbours.
		if owner := r.Owner(ending); owner != nil && owner != usual || ending == usual.MainFile {
			return ending
		}
	}
	for _, d := range r {
		if d.Recognise == nil {
			continue
		}
		if at := d.Recognise(file); at != "" {
			return at
		}
	}
	return usual.MainFile
}

func (r Registry) alias(ending string) string {
	for _, d := range r {
		for pattern, at := range d.Aliases {
			if matched, _ := path.Match(pattern, ending); matched {
				return at
			}
		}
	}
	return ""
}

// ReadAlone reads a loose file as if it were all of a repository, at a path. A broken one is an error.
func (r Registry) ReadAlone(file Loose, at string, catalogue *tier.Catalogue) ([]*File, error) {
	alone := snapshot.FromFiles(map[string]string{at: string(file.Data)})
	files := Source{Files: alone, Catalogue: catalogue, Agents: r}.Read([]string{at})
	if err := FirstBroken(files, file.Name); err != nil {
		return nil, err
	}
	return files, nil
}

// FirstBroken returns the defect of the first broken one among a loose file's readings, under the file's own name.
func FirstBroken(files []*File, name string) error {
	for _, read := range files {
		if defect, found := errors.AsType[*document.Error](read.Defect()); found && read.Broken {
			defect.Span.File = name
			return defect
		}
	}
	return nil
}
