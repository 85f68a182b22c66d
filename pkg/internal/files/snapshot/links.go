package snapshot

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

const (
	maxLinkHops = 40
	// maxLinkedPaths stops links to folders of links from multiplying without end.
	maxLinkedPaths = 100_000
)

var errLinkLoop = fmt.Errorf("symbolic links form a loop or exceed the limit of %d in a row", maxLinkHops)
var errOutside = errors.New("the path leaves the repository")

// resolve follows the links in name. A folder has the kind missing.
func (s *Snapshot) resolve(name string) (string, kind, error) {
	outside := errOutside // once a link is followed, that link is to blame
	if path.IsAbs(name) {
		return "", missing, outside
	}
	resolved, found := ".", missing
	pending := strings.Split(name, "/")
	// linked counts the leading parts of pending that come from a link's target.
	for hops, linked := 0, 0; len(pending) > 0; {
		part, fromLink := pending[0], linked > 0
		pending, linked = pending[1:], max(linked-1, 0)
		if resolved = path.Join(resolved, part); resolved == ".." {
			return "", missing, outside
		}
		var err error
		if found, err = s.kindOf(resolved); err != nil {
			return "", missing, err
		}
		switch {
		case found == submodule:
			return "", missing, &OpaqueError{Path: resolved, Target: s.store.revision(resolved), Submodule: true}
		case found == missing && fromLink && len(s.inside(resolved)) == 0:
			return "", missing, outside
		case found == symlink:
			if hops++; hops > maxLinkHops {
				return "", missing, errLinkLoop
			}
			target, err := s.linkTarget(resolved)
			if err != nil {
				return "", missing, err
			}
			outside = &OpaqueError{Path: resolved, Target: target}
			if path.IsAbs(target) {
				return "", missing, outside
			}
			parts := strings.Split(target, "/")
			resolved, pending, linked = path.Dir(resolved), append(parts, pending...), linked+len(parts)
		}
	}
	return resolved, found, nil
}

// kindOf hides what git ignores, but not a pipe or device, which git never lists.
func (s *Snapshot) kindOf(name string) (kind, error) {
	listed := s.lists(name)
	if !listed && len(s.inside(name)) > 0 {
		return missing, nil
	}
	found, err := s.store.kind(name)
	if !listed && found != special {
		return missing, nil
	}
	return found, err
}

func (s *Snapshot) linkTarget(name string) (string, error) {
	content, err := s.store.open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = content.Close() }()
	target, err := ReadLimited(content, MaxFileSize)
	return string(target), err
}

// Under returns the files at or below name as a client would see them, with
// links to folders followed. What cannot be followed is listed too, so that
// reading it gives the reason.
func (s *Snapshot) Under(name string) []string {
	var found []string
	visits := 0
	var visit func(seen string, ancestors []string)
	visit = func(seen string, ancestors []string) {
		resolved, kind, err := s.resolve(seen)
		if err != nil || kind != missing {
			found = append(found, seen)
			return
		}
		entries := s.inside(resolved)
		if visits += len(entries); slices.Contains(ancestors, resolved) || len(ancestors) > 0 && visits > len(s.paths)+maxLinkedPaths {
			found = append(found, seen)
			return
		}
		for _, entry := range entries {
			if resolved != "." {
				entry = entry[len(resolved)+1:]
			}
			visit(path.Join(seen, entry), append(slices.Clip(ancestors), resolved))
		}
	}
	visit(name, nil)
	return found
}

// IsFolder reports whether name leads to a folder. One that Under returns is a link that it gave up on.
func (s *Snapshot) IsFolder(name string) bool {
	resolved, kind, err := s.resolve(name)
	return err == nil && kind == missing && len(s.inside(resolved)) > 0
}
