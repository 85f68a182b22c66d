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
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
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
	matchers := codeowners.WithOwnerMatchers([]codeowners.OwnerMatcher{
		codeowners.OwnerMatchFunc(matchAddress),
		codeowners.OwnerMatchFunc(codeowners.MatchTeamOwner),
		codeowners.OwnerMatchFunc(codeowners.MatchUsernameOwner),
	})
	for line := range strings.Lines(strings.TrimPrefix(content, "\uFEFF")) {
		if fields := strings.Fields(line); len(fields) == 0 || strings.Split(fields[0], "#")[0] == "/" {
			continue // it matches no file, and the library panics on it
		}
		if parsed, err := codeowners.ParseFile(strings.NewReader(line), matchers); err == nil {
			rules = append(rules, parsed...)
		}
	}
	return rules
}

var address = lazy.Regexp(`^[\w.%+-]+@[A-Za-z0-9.-]+\.[A-Za-z][A-Za-z0-9-]+$`)

// matchAddress replaces the library's matcher, which takes no top-level domain of more than six letters.
func matchAddress(owner string) (codeowners.Owner, error) {
	if !address().MatchString(owner) {
		return codeowners.Owner{}, codeowners.ErrNoMatch
	}
	return codeowners.Owner{Value: owner, Type: codeowners.EmailOwner}, nil
}
