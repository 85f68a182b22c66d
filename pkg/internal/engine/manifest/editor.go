package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

// Editor collects changes to a manifest's entries. It writes them so that
// comments, order and every other line stay as they are.
type Editor struct {
	manifest *Manifest
	version  format.Version
	// lists holds each touched section as it will be.
	lists   map[listKey][]*Entry
	touched []listKey
	// origin leads from an entry in lists to the one in the manifest that it is or replaces.
	origin  map[*Entry]*Entry
	removed map[*Entry]bool
}

type listKey struct {
	file    string
	section Section
}

func keyOf(entry *Entry) listKey { return listKey{entry.File, entry.Section} }

// Edit starts a change.
func (m *Manifest) Edit() *Editor {
	e := &Editor{manifest: m, version: m.Version, lists: collect.Groups(m.Entries, keyOf), origin: map[*Entry]*Entry{}, removed: map[*Entry]bool{}}
	for _, entry := range m.Entries {
		e.origin[entry] = entry
	}
	return e
}

// Upgrade raises the manifest to the latest version.
func (e *Editor) Upgrade() { e.version = format.Latest }

// Add puts entry in front of before, or at the end of its section if before is nil.
func (e *Editor) Add(entry, before *Entry) {
	key := keyOf(entry)
	e.touched = append(e.touched, key)
	at := len(e.lists[key])
	if before != nil {
		if i := e.position(before); i >= 0 {
			at = i
		}
	}
	e.lists[key] = slices.Insert(e.lists[key], at, entry)
}

// AddSorted puts entry where the alphabet has it, so that two branches seldom edit the same line.
func (e *Editor) AddSorted(entry *Entry) {
	name := func(entry *Entry) string {
		return strings.Join([]string{entry.Rule, entry.Key, entry.Value, entry.Event, entry.Matcher, entry.Name, entry.Run}, "\x00")
	}
	key := keyOf(entry)
	at, _ := slices.BinarySearchFunc(e.lists[key], name(entry), func(other *Entry, wanted string) int { return strings.Compare(name(other), wanted) })
	e.touched, e.lists[key] = append(e.touched, key), slices.Insert(e.lists[key], at, entry)
}

// Sort reorders a file's section.
func (e *Editor) Sort(file string, section Section, order func(a, b *Entry) int) {
	if key := (listKey{file, section}); !slices.IsSortedFunc(e.lists[key], order) {
		e.touched = append(e.touched, key)
		slices.SortStableFunc(e.lists[key], order)
	}
}

// Replace rewrites old in place, keeping its comments.
func (e *Editor) Replace(old, updated *Entry) {
	if i := e.position(old); i >= 0 && fingerprint(old) != fingerprint(updated) {
		key := keyOf(old)
		e.touched = append(e.touched, key)
		e.origin[updated] = e.origin[e.lists[key][i]]
		e.lists[key][i] = updated
	}
}

// Remove deletes an entry. Comments on lines of their own stay.
func (e *Editor) Remove(entry *Entry) {
	e.touched = append(e.touched, keyOf(entry))
	e.removed[entry] = true
}

func (e *Editor) position(entry *Entry) int {
	list := e.lists[keyOf(entry)]
	if entry.index < len(list) && list[entry.index] == entry {
		return entry.index
	}
	return slices.IndexFunc(list, func(other *Entry) bool { return other == entry || e.origin[other] == entry })
}

// Result returns the changed manifest. It is parsed from the new text and
// compared with the entries intended, so an edit never loses or gains one.
func (e *Editor) Result() (*Manifest, error) {
	if len(e.touched) == 0 && e.version == e.manifest.Version {
		return e.manifest, nil
	}
	e.dropRemoved()
	if e.addsTooMuch() {
		return nil, fmt.Errorf("the manifest would exceed the limit of %d values", document.MaxValues)
	}
	err := errors.New("the edit would change other entries")
	for _, method := range []writeMethod{spliceLines, expandAliases, rewriteAll} {
		if failure, located := errors.AsType[*document.Error](err); located && failure.Limit && method == rewriteAll {
			break // it would write as much again, and all at once
		}
		data, writeErr := e.write(method)
		if writeErr != nil {
			continue
		}
		if len(data) > MaxSize {
			return nil, fmt.Errorf("the manifest would exceed the limit of %d MiB", MaxSize>>20)
		}
		result, parseErr := Parse(e.manifest.Document.Path, data)
		if parseErr != nil {
			err = parseErr
		} else if e.matches(result) {
			return result, nil
		}
	}
	return nil, fmt.Errorf("cannot edit %s: %w", e.manifest.Document.Path, err)
}

// addsTooMuch reports whether the new entries alone are more than can be read back. To write them first could take gigabytes.
func (e *Editor) addsTooMuch() bool {
	values := 0
	for _, list := range e.lists {
		for _, entry := range list {
			if e.origin[entry] == nil {
				values += countValues(entryNode(entry))
			}
			if values > document.MaxValues {
				return true
			}
		}
	}
	return false
}

func (e *Editor) dropRemoved() {
	for key, list := range e.lists {
		e.lists[key] = slices.DeleteFunc(list, func(entry *Entry) bool { return e.removed[entry] || e.removed[e.origin[entry]] })
	}
}

// Implied returns the manifest with its changed entries, the new ones marked as Implied, and its text
// as it was. Every entry then watches all that the latest version does. It cannot be edited.
func (e *Editor) Implied() *Manifest {
	e.dropRemoved()
	implied := *e.manifest
	implied.Entries = nil
	keys := collect.Unique(slices.Concat(collect.Map(e.manifest.Entries, keyOf), e.touched))
	// A file's own entry comes after its sections.
	isWhole := collect.Groups(keys, func(key listKey) bool { return key.section == Whole })
	for _, key := range slices.Concat(isWhole[false], isWhole[true]) {
		for _, entry := range e.lists[key] {
			copied, origin := *entry, e.origin[entry]
			copied.Watches, copied.Implied = format.Latest, origin == nil
			if copied.Span = implied.Document.KeySpan("version"); origin != nil {
				copied.Span = origin.Span
			}
			implied.Entries = append(implied.Entries, &copied)
		}
	}
	return &implied
}

// otherKeys hold what no edit may change.
var otherKeys = []string{"extends", "never", "expect", "only", "approvals", "ignored", "log", "exclude", "tiers", "checks"}

func (e *Editor) matches(result *Manifest) bool {
	total := 0
	for _, list := range e.lists {
		total += len(list)
	}
	for _, entry := range result.Entries {
		list := e.lists[keyOf(entry)]
		if entry.index >= len(list) || fingerprint(list[entry.index]) != fingerprint(entry) {
			return false
		}
	}
	differs := func(key string) bool {
		return e.manifest.Document.Root.Get(key).Canonical() != result.Document.Root.Get(key).Canonical()
	}
	return total == len(result.Entries) && result.Version == e.version && !slices.ContainsFunc(otherKeys, differs)
}

func fingerprint(entry *Entry) string {
	scripts := collect.Map(entry.Scripts, func(script agent.Script) [2]string { return [2]string{script.Path, script.Digest} })
	return fmt.Sprintf("%q %q %q %d %q %t %q %q %q %q %d %t %t", entry.Rule, entry.Identity, entry.Ordered.String(), entry.Ordered.Action,
		entry.File, entry.Guard, scripts, entry.Unfollowed, entry.Reason, entry.Accept, entry.Expires.Unix(), entry.Destructive, entry.Inherited)
}
