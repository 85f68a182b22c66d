package agent

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Find returns the paths of the agent files as a client would reach them, with
// the links and submodules that could hide more.
func (s Source) Find() []string {
	var found []string
	for _, entry := range s.Files.Paths() {
		if _, inAgentFolder := s.Agents.FolderOf(entry); !inAgentFolder {
			if s.Agents.Owner(entry) != nil && s.holds(entry) {
				found = append(found, entry)
			}
			continue
		}
		for _, name := range s.Files.Under(entry) {
			if s.Agents.Owner(name) != nil || s.mayHideGrants(name) {
				found = append(found, name)
			}
		}
	}
	for _, d := range s.Agents {
		if d.Finds != nil {
			found = append(found, collect.Where(d.Finds(s), func(name string) bool { return s.Agents.Owner(name) == nil && s.holds(name) })...)
		}
	}
	return found
}

// holds is false for a tracked file that was deleted from the work tree.
func (s Source) holds(name string) bool {
	_, err := s.Files.Stat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// mayHideGrants reports whether a path in an agent's folder is a link or submodule that the agent would load from.
func (s Source) mayHideGrants(name string) bool {
	if _, err := s.Files.Stat(name); err == nil {
		return false
	}
	isCheckout := slices.ContainsFunc(s.Agents, func(d *Descriptor) bool {
		return d.Checkouts != "" && strings.Contains("/"+name, "/"+d.Folder+"/"+d.Checkouts+"/")
	})
	if isCheckout && !s.Files.Tracked(name) {
		return false
	}
	folder, _ := s.Agents.FolderOf(name)
	return folder.LoadsDeep || folder.Rest == ""
}

// Read returns the inventory of the files that keys name, sorted by key. Each
// key gets a File, if only an absent one, so that no entry of a manifest goes unanswered.
func (s Source) Read(keys []string) []*File {
	paths := collect.Map(keys, s.Agents.pathOf)
	slices.Sort(paths)
	owned := collect.Groups(slices.Compact(paths), s.Agents.readerOf)
	files := collect.Map(owned[nil], s.readUnowned)
	for _, d := range s.Agents {
		if len(owned[d]) > 0 {
			files = append(files, d.Reader.Read(s, owned[d])...)
		}
	}
	for _, file := range files {
		s.keepSecretsOutOfScripts(file)
	}
	return s.Agents.Pad(files, keys)
}

const unknownAgent = "unknown"

// readUnowned reads a link or submodule that may hold agent files, or a stray path in the manifest.
func (s Source) readUnowned(name string) *File {
	file := &File{Path: name, Agent: unknownAgent, Dir: path.Dir(name), Main: true}
	if folder, found := s.Agents.FolderOf(name); found {
		file.Agent, file.Dir = folder.Name, folder.Project
	}
	if _, readable := s.Load(file); readable {
		file.Absent = true
	}
	return file
}

// Pad returns files sorted by key, with an absent File for each of keys that has none.
func (r Registry) Pad(files []*File, keys []string) []*File {
	held, broken := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		held[file.Key()] = true
		broken[file.Path] = broken[file.Path] || file.Broken
	}
	files = slices.Clone(files)
	for _, key := range keys {
		if held[key] {
			continue
		}
		held[key] = true
		at := r.pathOf(key)
		name := strings.TrimPrefix(key[len(at):], nameMark)
		session := r.Owner(at) != nil && r.Owner(at).StartsClients
		files = append(files, &File{Path: at, Name: name, Agent: unknownAgent, Dir: ".", Main: !session, Session: session, Absent: true, Broken: broken[at]})
	}
	slices.SortFunc(files, func(a, b *File) int { return strings.Compare(a.Key(), b.Key()) })
	return files
}

// Keys returns the Key of each of files.
func Keys(files []*File) []string { return collect.Map(files, (*File).Key) }
