package snapshot

import (
	"sort"
	"strings"
)

// Entries returns the names of the files, links and folders directly in a folder, which may be reached through links.
func (s *Snapshot) Entries(folder string) []string {
	resolved, kind, err := s.resolve(folder)
	if err != nil || kind != missing {
		return nil
	}
	prefix := strings.TrimPrefix(resolved+"/", "./")
	var names []string
	for rest := s.inside(resolved); len(rest) > 0; {
		name, _, isFolder := strings.Cut(rest[0][len(prefix):], "/")
		names, rest = append(names, name), rest[1:]
		if isFolder {
			rest = rest[sort.SearchStrings(rest, prefix+name+"0"):] // 0 follows / in ASCII
		}
	}
	return names
}
