package engine

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/hmarr/codeowners"

	"github.com/permgate/permgate/pkg/internal/engine/repo"
)

// maxCodeowners is the size past which GitHub ignores the file.
const maxCodeowners = 3 << 20

// unowned returns a revision's CODEOWNERS file, and those of paths and itself that it gives no owner.
func unowned(ctx context.Context, r *repo.Checkout, paths []string) (file string, without []string, err error) {
	top, prefix, release, err := r.WholeTree(ctx)
	if err != nil {
		return "", nil, err
	}
	defer release()
	for _, name := range paths {
		without = append(without, path.Join(prefix, name))
	}
	for _, file = range []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"} {
		data, err := top.ReadUpTo(file, maxCodeowners)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		rules := ownerRules(string(data)) // none, if GitHub could not read it either
		return file, slices.DeleteFunc(append(without, file), func(name string) bool {
			rule, err := rules.Match(name)
			return err == nil && rule != nil && len(rule.Owners) > 0
		}), nil
	}
	return "", append(without, ".github/CODEOWNERS"), nil
}

// ownerRules parses a line at a time, because GitHub skips a bad line where the parser gives up.
func ownerRules(content string) codeowners.Ruleset {
	var rules codeowners.Ruleset
	for line := range strings.Lines(strings.TrimPrefix(content, "\uFEFF")) {
		if parsed, err := codeowners.ParseFile(strings.NewReader(line)); err == nil {
			rules = append(rules, parsed...)
		}
	}
	return rules
}
