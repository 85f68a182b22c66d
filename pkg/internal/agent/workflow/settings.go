package workflow

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// readJSON returns the object that a value spells out or names, or nil. What cannot be read goes to review, or is invalid.
func (l *launch) readJSON(key string, value text, dialect document.Dialect) *document.Node {
	switch value = value.trimmed(); {
	case value.s == "":
		return nil
	case value.s[0] == '{':
		return l.inlineJSON(key, value, dialect)
	}
	name := l.fill(value.s, func(h *hole) string {
		if strings.EqualFold(strings.Trim(h.shown, "${} "), "github.workspace") || strings.Trim(h.shown, "${}") == "GITHUB_WORKSPACE" {
			return "."
		}
		return "/"
	})
	named := &agent.File{Path: path.Clean(name)}
	writers := l.stepsMentioning(path.Base(l.shown(value.s)))
	if _, err := l.source.Files.Stat(named.Path); err != nil || len(writers) > 0 || l.movesFolder() {
		l.unjudged(key, pin(l.pinned(value.s), writers), value.span(), "may be written when the workflow runs, and hold any settings")
		if errors.Is(err, fs.ErrNotExist) || err != nil && !fs.ValidPath(named.Path) {
			return nil
		}
	}
	root := l.source.LoadJSON(named, dialect, "what the step grants cannot be checked")
	l.file.Items, l.file.Problems = append(l.file.Items, named.Items...), append(l.file.Problems, named.Problems...)
	l.file.Broken = l.file.Broken || named.Broken
	if root != nil {
		l.file.Includes = append(l.file.Includes, named.Document)
	}
	return root
}

// movesFolder reports whether a run line may start elsewhere than at the repository's root.
func (l *launch) movesFolder() bool {
	if l.command == nil {
		return false
	}
	job := l.inJob()
	folders := []*document.Node{l.step, job.job.Value.Get("defaults", "run"), job.doc.Root.Get("defaults", "run")}
	return slices.ContainsFunc(folders, func(holder *document.Node) bool { return holder.Get("working-directory") != nil }) ||
		changesFolder().MatchString(l.command.before)
}

var changesFolder = lazy.Regexp(`(?m)(^|[;&(])\s*(cd|pushd)\s`)

func (l *launch) inlineJSON(key string, value text, dialect document.Dialect) *document.Node {
	value = l.withHolesQuoted(value)
	doc, err := document.ParseJSON("", []byte(value.s), dialect)
	if located, failed := errors.AsType[*document.Error](err); failed {
		if len(l.holesIn(value.s)) > 0 {
			l.unjudged(key, l.pinned(value.s), value.span(), "is completed when the workflow runs, and may hold any settings")
			return nil
		}
		offset := document.NewText("", []byte(value.s)).Offset(located.Span.Line, located.Span.Column)
		located.Span = value.slice(offset, min(offset+1, len(value.s))).span()
		l.file.Reject(located, "what the step grants cannot be checked")
		return nil
	}
	l.place(key, doc.Root, value, "")
	l.file.ReportRepeated(doc.Repeated)
	return doc.Root
}

// withHolesQuoted makes a string of each hole that stands for a whole JSON value.
func (l *launch) withHolesQuoted(value text) text {
	var pieces []text
	done := 0
	outsideStrings := func(from, to int) {
		for offset, char := range value.s[from:to] {
			if start, end := from+offset, from+offset+len(string(char)); l.holeFor(char) != nil {
				pieces, done = append(pieces, value.slice(done, start), value.slice(start, end)), end
			}
		}
	}
	from := 0
	for _, at := range quotedText().FindAllStringIndex(value.s, -1) {
		outsideStrings(from, at[0])
		from = at[1]
	}
	outsideStrings(from, len(value.s))
	return join(append(pieces, value.from(done)), `"`)
}

// place moves a tree that was parsed from a text to where that text was written, and fills its holes.
func (l *launch) place(key string, node *document.Node, in text, under string) {
	spelled := in.slice(node.Start, node.End)
	node.Span = spelled.span()
	for _, element := range node.Items {
		l.place(key, element, in, under)
	}
	for _, member := range node.Members {
		l.place(key, member.Key, in, "")
		l.place(key, member.Value, in, member.Key.Text)
	}
	if !node.Is(document.String) || len(l.holesIn(node.Text)) == 0 {
		return
	}
	holdsRules := wordlist.Has("allow ask deny core coreTools allowed exclude", under)
	if holdsRules || !l.isSecret(node.Text) {
		l.reviewHoles(key, spelled, holdsRules)
	}
	if holdsRules {
		node.Text = l.opaque(node.Text)
	} else {
		node.Text = l.shown(node.Text)
	}
}

// isSecret reports whether secrets alone fill a string's holes. They are grants already.
func (l *launch) isSecret(s string) bool {
	return !slices.ContainsFunc(l.holesIn(s), func(h *hole) bool {
		return len(h.references) == 0 || slices.ContainsFunc(h.references, func(reference string) bool { return secretIn(reference) == "" })
	})
}
