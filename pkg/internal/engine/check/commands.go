package check

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// command returns a permgate command that is safe to paste into a shell.
func (f *Facts) command(words ...string) string {
	quoted := []string{"permgate"}
	for _, word := range slices.Concat(words, f.Flags) {
		quoted = append(quoted, shell.Quote(word))
	}
	return strings.Join(quoted, " ")
}

// approve returns the command for one subject: before comes first, such as --drop, and after last.
func (f *Facts) approve(file *review.File, subject string, before []string, after ...string) string {
	if f.shared(subject) {
		after = append(after, "--file", file.Key())
	}
	if strings.HasPrefix(subject, "-") {
		return f.command(slices.Concat([]string{"approve"}, before, after)...) + " -- " + shell.Quote(subject)
	}
	return f.command(slices.Concat([]string{"approve"}, before, []string{subject}, after)...)
}

// fix returns the command that repairs a file. In a monorepo it names the file, so that pasting it edits no other project.
func (f *Facts) fix(file *review.File, flags ...string) string {
	if slices.ContainsFunc(f.Ledger.Files, func(other *review.File) bool {
		return other.Dir != file.Dir && len(other.Rules) > 0 && !f.Hidden[other.Key()]
	}) {
		flags = append(flags, "--file", file.Key())
	}
	return f.command(append([]string{"fix"}, flags...)...)
}

// shared reports whether a subject stands in more than one file.
func (f *Facts) shared(subject string) bool {
	if f.sharedSubjects == nil {
		f.sharedSubjects = map[string]bool{}
		first := map[string]*review.File{}
		for _, file := range f.Ledger.Files {
			see := func(name string) {
				if earlier, seen := first[name]; !seen {
					first[name] = file
				} else if earlier != file {
					f.sharedSubjects[name] = true
				}
			}
			for _, row := range file.Rows {
				see(row.Subject)
			}
			for _, missing := range file.Missing {
				see(missing.Entry.Subject())
			}
		}
	}
	return f.sharedSubjects[subject]
}
