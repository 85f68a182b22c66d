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

// Phrase is a piece of prose, or else a command.
type Phrase struct {
	Text    string
	Command []string
}

// String returns the remedy with commands that are safe to paste into a shell.
func (r Remedy) String() string {
	var text strings.Builder
	for _, phrase := range r {
		text.WriteString(phrase.Text + strings.Join(collect.Map(phrase.Command, shell.Quote), " "))
	}
	return text.String()
}

func say(text string) Remedy { return Remedy{{Text: text}} }

func (r Remedy) say(text string) Remedy { return r.then(say(text)) }

func (r Remedy) then(next Remedy) Remedy { return slices.Concat(r, next) }

// command returns a permgate command that finds this repository and manifest.
func (f *Facts) command(words ...string) Remedy {
	return Remedy{{Command: slices.Concat([]string{"permgate"}, words, f.Flags)}}
}

// approve returns the command for one subject: before comes first, such as --drop, and after last.
func (f *Facts) approve(file *review.File, subject string, before []string, after ...string) Remedy {
	if f.shared(subject) {
		after = append(after, "--file", file.Key())
	}
	if strings.HasPrefix(subject, "-") {
		return Remedy{{Command: slices.Concat([]string{"permgate", "approve"}, before, after, f.Flags, []string{"--", subject})}}
	}
	return f.command(slices.Concat([]string{"approve"}, before, []string{subject}, after)...)
}

// fix returns the command that repairs a file. In a monorepo it names the file, so that pasting it edits no other project.
func (f *Facts) fix(file *review.File, flags ...string) Remedy {
	if slices.ContainsFunc(f.Ledger.Files, func(other *review.File) bool {
		return other.Dir != file.Dir && len(other.Rules) > 0 && !f.Hidden[other.Key()]
	}) {
		flags = append(flags, "--file", file.Key())
	}
	return f.command(append([]string{"fix"}, flags...)...)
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
