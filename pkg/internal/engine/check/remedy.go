package check

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// Remedy says what to do, as prose and commands in turn. A command stays a list of
// words until it is shown, because to mask it once it is quoted could break it.
type Remedy []Phrase

// Phrase is a piece of prose, and the command that follows it, if any.
type Phrase struct {
	Text    string
	Command *Command
}

// Command is a command to paste.
type Command struct {
	// Words come before the subjects, and Flags after them.
	Words, Subjects, Flags []string
	// File limits it to one agent file. Everywhere takes each file that holds a subject.
	File       string
	Everywhere bool
	// Repository holds the flags that find the same repository and manifest.
	Repository []string
}

// String returns the command in a form that is safe to paste into a shell.
func (c *Command) String() string {
	flags := c.Flags
	switch {
	case c.Everywhere:
		flags = append(slices.Clip(flags), "--everywhere")
	case c.File != "":
		flags = append(slices.Clip(flags), "--file", c.File)
	}
	words := slices.Concat(c.Words, c.Subjects, flags, c.Repository)
	if slices.ContainsFunc(c.Subjects, func(subject string) bool { return strings.HasPrefix(subject, "-") }) {
		words = slices.Concat(c.Words, flags, c.Repository, []string{"--"}, c.Subjects)
	}
	return strings.Join(collect.Map(words, shell.Quote), " ")
}

func (r Remedy) String() string {
	var text strings.Builder
	for _, phrase := range r {
		if text.WriteString(phrase.Text); phrase.Command != nil {
			text.WriteString(phrase.Command.String())
		}
	}
	return text.String()
}

// Including returns the remedy with each command widened to what the same command does in others.
func (r Remedy) Including(others []Remedy) Remedy {
	theirs := slices.Concat(others...)
	return collect.Map(r, func(phrase Phrase) Phrase {
		if phrase.Command == nil {
			return phrase
		}
		widened := *phrase.Command
		for _, other := range theirs {
			if c := other.Command; c != nil && slices.Equal(c.Words, widened.Words) && slices.Equal(c.Flags, widened.Flags) {
				widened.Subjects = append(slices.Clip(widened.Subjects), c.Subjects...)
				if c.File != phrase.Command.File {
					widened.File, widened.Everywhere = "", len(c.Subjects) > 0
				}
			}
		}
		widened.Subjects = collect.Unique(widened.Subjects)
		return Phrase{phrase.Text, &widened}
	})
}

func say(text string) Remedy { return Remedy{{Text: text}} }

func (r Remedy) say(text string) Remedy { return slices.Concat(r, say(text)) }

// offer adds a command, with the words that lead to it.
func (r Remedy) offer(lead string, command Remedy) Remedy {
	return slices.Concat(r, Remedy{{lead, command[0].Command}}, command[1:])
}

// withoutAccept is for a finding that the manifest cannot silence.
func (r Remedy) withoutAccept() Remedy {
	return collect.Where(r, func(phrase Phrase) bool {
		return phrase.Command == nil || !slices.Contains(phrase.Command.Flags, "--accept")
	})
}

// command returns a permgate command that finds this repository and manifest.
func (f *Facts) command(words ...string) Remedy {
	return Remedy{{Command: &Command{Words: append([]string{"permgate"}, words...), Repository: f.Flags}}}
}

// approve returns the command for one subject: before comes first, such as --drop, and after last.
func (f *Facts) approve(file *review.File, subject string, before []string, after ...string) Remedy {
	command := &Command{Words: append([]string{"permgate", "approve"}, before...), Subjects: []string{subject}, Flags: after, Repository: f.Flags}
	if f.shared(subject) {
		command.File = file.Key()
	}
	return Remedy{{Command: command}}
}

// fix returns the command that repairs a file. In a monorepo it names the file, so that pasting it edits no other project.
func (f *Facts) fix(file *review.File, flags ...string) Remedy {
	remedy := f.command(append([]string{"fix"}, flags...)...)
	if slices.ContainsFunc(f.Ledger.Files, func(other *review.File) bool {
		return other.Dir != file.Dir && len(other.Rules) > 0 && !f.Hidden[other.Key()]
	}) {
		remedy[0].Command.File = file.Key()
	}
	return remedy
}

// shared reports whether a subject stands in more than one file.
func (f *Facts) shared(subject string) bool {
	if f.filesWith == nil {
		f.filesWith = map[string]int{}
		for _, file := range f.Ledger.Files {
			live := collect.Map(file.Rows, func(row *review.Row) string { return row.Subject })
			gone := collect.Map(file.Missing, func(missing review.Missing) string { return missing.Entry.Subject() })
			for _, name := range collect.Unique(append(live, gone...)) {
				f.filesWith[name]++
			}
		}
	}
	return f.filesWith[subject] > 1
}
