// Package scan finds what a skill's code reaches, and what other code a script
// loads, by following values through its syntax tree. It runs nothing.
package scan

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Access is one thing that code does.
type Access struct {
	permission.Permission
	Span finding.Span
	// Command is the command that makes the access, if one does, with * for what is unknown. It may hold secrets.
	Command string
	// Runs is what a process runs, as shell for the tier catalogue to rate. It may hold secrets.
	Runs string
	// Incidental marks an access that needs no declaration, though it makes use
	// of one: starting a utility whose effects are listed, or reading the skill's own files.
	Incidental bool
}

// Result is what one piece of code does, in the order of its text.
type Result struct {
	Accesses []Access
	// Defect says why the code was not read in full.
	Defect *document.Error
}

// Code is a file, or a part of one.
type Code struct {
	Text       *document.Text
	Start, End int
	Language   Language
	// Name is the file's path inside the skill's folder.
	Name string
}

// Scan returns the accesses of code, including those that follow a defect.
func Scan(code Code, catalogue *tier.Catalogue) Result {
	source := string(code.Text.Data[code.Start:code.End])
	s := newScanner(code.Text, permission.SkillFolder+"/"+code.Name, len(source))
	s.catalogue = catalogue
	s.scan(code.Language, source, place{offset: code.Start})
	slices.SortStableFunc(s.sightings, func(a, b sighting) int { return a.offset - b.offset })

	result := Result{Defect: s.defect}
	for _, seen := range s.sightings {
		seen.Span = wordSpan(code.Text, seen.offset)
		result.Accesses = append(result.Accesses, seen.Access)
	}
	return result
}

// wordSpan covers the dotted name that starts at offset.
func wordSpan(text *document.Text, offset int) finding.Span {
	offset = min(offset, len(text.Data))
	end := offset + 1
	for end < min(len(text.Data), offset+80) && !strings.ContainsRune(" \t\r\n([;", rune(text.Data[end])) {
		end++
	}
	return text.Span(offset, end)
}

// Following calls and alternatives costs steps. When they run out, functions are
// read once more with unknown arguments and values stop being combined, which
// keeps a scan linear and turns targets unknown instead of dropping them.
const (
	baseBudget    = 20_000
	budgetPerByte = 1
	// maxEmbedding bounds code in strings in code.
	maxEmbedding = 8
	// embeddingCost is the bytes that starting on such code counts for.
	embeddingCost = 64
	// Past maxSightings, an access is listed only at its next place.
	maxSightings = 10_000
)

type sighting struct {
	Access
	offset int
}

// scanner collects the accesses of a piece of code and of the code embedded in it.
type scanner struct {
	catalogue *tier.Catalogue
	file      string
	// budget is the steps that are left, and embeddable the bytes of code in strings.
	budget, embeddable int

	sightings []sighting
	seen      map[sighting]bool
	// text is the file, and defect the first in it.
	text   *document.Text
	defect *document.Error
	// loader is set where the scan looks for loads, and not for accesses.
	loader *loader
}

// newScanner returns a scanner with the budget for size bytes of code.
func newScanner(text *document.Text, file string, size int) *scanner {
	budget := baseBudget + budgetPerByte*size
	return &scanner{text: text, file: file, seen: map[sighting]bool{}, budget: budget, embeddable: maxEmbedding * budget}
}

// place says where a source stands in its file.
type place struct {
	offset int
	// embedded counts the strings that the source is inside. Everything in one is reported where the string is used.
	embedded int
	// depth counts those strings and here-documents too.
	depth int
	// spawned marks a command that Python or JavaScript starts, which needs leave to run whatever it is.
	spawned bool
}

func (p place) at(offset int) int {
	if p.embedded > 0 {
		return p.offset
	}
	return p.offset + offset
}

func (p place) inside(offset int) place {
	return place{offset: p.at(offset), embedded: p.embedded + 1, depth: p.depth + 1, spawned: p.spawned}
}

func (s *scanner) scan(language Language, source string, where place) {
	switch {
	case where.depth > 0 && !s.affords(source, where):
	case language == Shell:
		newShell(s, where).script(source)
	default:
		interpret(s, language, source, where)
	}
}

func (s *scanner) embedded(language Language, code value, where place) {
	for _, source := range code {
		s.scan(language, source.text, where)
	}
}

// affords reports whether code in a string can still be scanned, and records it as unknown if not.
func (s *scanner) affords(source string, where place) bool {
	s.embeddable -= len(source) + embeddingCost
	if s.embeddable > 0 && where.depth <= maxEmbedding {
		return true
	}
	site{scanner: s, offset: where.offset}.startUnknown()
	s.fail(where.offset, "code inside strings exceeds the limit on analysis")
	return false
}

func (s *scanner) spend(steps int) bool {
	s.budget -= steps
	return s.budget > 0
}

func (s *scanner) fail(offset int, message string) {
	if s.defect == nil {
		s.defect = &document.Error{Span: wordSpan(s.text, offset), Message: message}
	}
}

func (s *scanner) add(access Access, offset int) {
	key := sighting{access, offset}
	if len(s.sightings) >= maxSightings {
		key.offset = 0
	}
	if !s.seen[key] {
		s.seen[key] = true
		s.sightings = append(s.sightings, sighting{access, offset})
	}
}

// site is the place, and the command if any, that accesses are recorded for.
type site struct {
	*scanner
	offset  int
	command string
}

func (s site) record(resource permission.Resource, level permission.Level, target string) {
	p := permission.Permission{Resource: resource, Level: level, Path: target}.Classified()
	own := p.Resource == permission.Filesystem && level == permission.Read && inSkill(target)
	s.add(Access{Permission: p, Command: s.command, Incidental: own}, s.offset)
}

func inSkill(target string) bool { return permission.Permission{Path: target}.InSkill() }

// touch records an access to a file, or to the URL that stands in its place.
func (s site) touch(level permission.Level, text string) {
	text = strings.TrimPrefix(text, "file://")
	switch clean := path.Clean(text); {
	case isURL(text):
		s.connect(text)
	case strings.HasPrefix(clean, "/dev/tcp/") || strings.HasPrefix(clean, "/dev/udp/"):
		s.connect(clean[len("/dev/tcp/"):])
	case text == "" || text == "-" || text == ":memory:" || isStream(clean):
	default:
		s.record(permission.Filesystem, level, pathTarget(text))
	}
}

func isStream(name string) bool {
	device, inDev := strings.CutPrefix(name, "/dev/")
	return inDev && (wordlist.Has("null zero stdin stdout stderr tty random urandom", device) || strings.HasPrefix(device, "fd/"))
}

func (s site) connect(text string) {
	if file, local := strings.CutPrefix(text, "file://"); local {
		s.record(permission.Filesystem, permission.Read, pathTarget(file))
	} else if !strings.HasPrefix(text, "data:") {
		s.record(permission.Network, permission.Execute, hostTarget(secret.Mask(text))) // masked first, since lower case would disguise a token
	}
}

func (s site) startUnknown() { s.record(permission.Process, permission.Execute, permission.Unknown) }

func (s site) run(process Access) {
	process.Command = s.command
	s.add(process, s.offset)
}

func (s site) variable(level permission.Level, name string) {
	if name == "" || isOpaque(name) {
		name = permission.Unknown
	}
	s.record(permission.Environment, level, starred(name))
}
