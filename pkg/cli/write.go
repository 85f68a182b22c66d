package cli

import (
	"fmt"
	"strings"

	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// withLock loads the work tree and runs a command that writes to it, while no other one does.
func (a *app) withLock(options repo.Options, write func(*repo.Repository) error) error {
	root, err := a.root()
	if err != nil {
		return err
	}
	unlock, err := repo.Lock(root)
	if err != nil {
		return err
	}
	defer unlock()
	options.Dir = a.dir
	r, err := repo.Open(options)
	if err != nil {
		return err
	}
	defer r.Close()
	return write(r)
}

// save writes the manifest if it changed, and only then says what was done.
func (a *app) save(r *repo.Repository, original []byte, outcome review.Outcome, otherwise string) error {
	if string(outcome.Manifest.Document.Data) == string(original) {
		fmt.Fprintln(a.stdout, otherwise)
		return nil
	}
	if err := r.SaveManifest(outcome.Manifest); err != nil {
		return err
	}
	for _, step := range outcome.Steps {
		a.say("%s %s in %s", step.Action, step.Subject, step.File)
		if len(step.Unfollowed) > 0 {
			a.say("  the code behind this can change without review: %s", strings.Join(step.Unfollowed, "; "))
		}
	}
	return nil
}

// say prints a line that may hold text from the repository.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stdout, escape.Terminal(secret.Mask(fmt.Sprintf(format, args...))))
}
