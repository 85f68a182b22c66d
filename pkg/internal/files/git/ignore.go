package git

import (
	"context"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Ignored asks git which of paths some .gitignore files, given by path and
// content, ignore. It asks in a scratch repository, so that the answer is the
// same for any revision and for contributors who lack this user's own excludes.
func Ignored(ctx context.Context, ignoreFiles map[string][]byte, paths []string) (map[string]bool, error) {
	scratch, err := newScratch(ctx)
	if err != nil {
		return nil, err
	}
	defer scratch.remove()
	if err := scratch.write(ignoreFiles); err != nil {
		return nil, err
	}
	output, err := scratch.output("./"+strings.Join(paths, "\x00./"), "check-ignore", "--no-index", "-z", "--stdin")
	if err != nil && !answeredNo(err) {
		return nil, err
	}
	return collect.Set(records(output), func(name string) string { return strings.TrimPrefix(name, "./") }), nil
}
