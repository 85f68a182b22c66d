package engine

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/files/git"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// exposures returns the paths under ignored that are tracked, or that git would not ignore.
func exposures(ctx context.Context, r *repo.Repository) ([]check.Exposure, error) {
	var wanted []check.Exposure
	for _, source := range append([]manifest.Demands{{Manifest: r.Manifest}}, r.Demands...) {
		for _, entry := range source.Ignored {
			wanted = append(wanted, check.Exposure{IgnoredPath: entry, Binding: source.Binding})
		}
	}
	if len(wanted) == 0 {
		return nil, nil
	}
	top, prefix, release, err := r.WholeTree(ctx)
	if err != nil {
		return nil, err
	}
	defer release()

	probes := make([][]string, len(wanted))
	for i, entry := range wanted {
		probes[i] = []string{path.Join(prefix, probe(r, entry.Value))}
		for _, name := range listedUnder(r.Files, entry.Value) {
			if r.Files.Tracked(name) {
				wanted[i].Tracked = name
				break
			}
			probes[i] = append(probes[i], path.Join(prefix, name))
		}
	}
	all := slices.Concat(probes...)
	ignored, err := git.Ignored(ctx, ignoreFiles(top, all), all)
	if err != nil {
		return nil, fmt.Errorf("cannot check the paths under ignored: %w", err)
	}
	var exposed []check.Exposure
	for i, entry := range wanted {
		if entry.Tracked != "" || slices.ContainsFunc(probes[i], func(name string) bool { return !ignored[name] }) {
			exposed = append(exposed, entry)
		}
	}
	return exposed, nil
}

// probe returns a file that an entry stands for: itself, or one in the folder or glob that it names.
func probe(r *repo.Repository, entry string) string {
	if strings.HasSuffix(entry, "/") || isFolder(r, entry) {
		entry += "/*"
	}
	return strings.NewReplacer("**", "any", "*", "any").Replace(entry)
}

// isFolder looks at the disk for a work tree, since a snapshot does not hold what git ignores.
func isFolder(r *repo.Repository, name string) bool {
	if !r.IsWorkTree() {
		return r.Files.IsFolder(name)
	}
	info, err := os.Lstat(r.OnDisk(repo.Location{Path: name}))
	return err == nil && info.IsDir()
}

func listedUnder(files *snapshot.Snapshot, entry string) []string {
	entry = strings.TrimSuffix(entry, "/")
	folder, isGlob := entry+"/", strings.Contains(entry, "*")
	return collect.Where(files.Paths(), func(name string) bool {
		return name == entry || strings.HasPrefix(name, folder) || isGlob && doublestar.MatchUnvalidated(entry, name)
	})
}

// ignoreFiles returns the .gitignore files that bear on paths. Git follows no link to one.
func ignoreFiles(files *snapshot.Snapshot, paths []string) map[string][]byte {
	found, seen := map[string][]byte{}, map[string]bool{}
	for _, name := range paths {
		for dir := path.Dir(name); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			rules := path.Join(dir, ".gitignore")
			if file, err := files.Stat(rules); err == nil && file.Path == rules {
				found[rules], _ = files.Read(rules) // one that cannot be read ignores nothing
			}
		}
	}
	return found
}
