package tier

import (
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/paths"
)

// Path rates reading or writing a path or glob: project-relative, ~/x or /absolute.
// A folder outside the project stands for all that it holds. A glob over the whole
// project is ordinary, although it covers a .env.
func (c *Catalogue) Path(write bool, glob string) Rating {
	rating := ratePath(write, glob)
	place := paths.Normal(glob)
	first, _, _ := strings.Cut(place, "/")
	if rating.Tier == Destructive || paths.InProject(place) && (first == "." || strings.ContainsAny(first, "*?[")) {
		return rating
	}
	for _, example := range SensitivePaths(write) {
		if paths.InProject(example) == paths.InProject(place) && (covers(place, example) || strings.HasPrefix(example, "~") && coversHome(place, example[1:])) {
			return ratePath(write, example)
		}
	}
	return rating
}

// Writing rates a write to what a path names outright. Unlike Path, it does not take a folder for all that it holds.
func Writing(name string) Rating { return ratePath(true, name) }

func covers(glob, file string) bool {
	return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(strings.TrimSuffix(glob, "/")+"/**", file)
}

func coversHome(glob, file string) bool {
	return slices.ContainsFunc([]string{"/home/user", "/Users/user", "/c/Users/user", "/mnt/c/Users/user"}, func(home string) bool { return covers(glob, home+file) })
}

// SensitivePaths returns examples of the paths whose reading or writing is tier 4. Callers share the slice.
func SensitivePaths(write bool) []string {
	if write {
		return sensitiveWrites()
	}
	return sensitiveReads()
}

var sensitiveReads = sync.OnceValue(paths.SecretExamples)

var sensitiveWrites = sync.OnceValue(func() []string {
	destructive := collect.Where(builtin("table:write").uses, func(u *use) bool { return u.Tier == Destructive })
	return collect.Flat(destructive, func(u *use) []string { return strings.Split(u.exampleText, listSeparator) })
})

// ratePath rates the files that a path or glob names outright, as .env* and **/*.pem do.
func ratePath(write bool, glob string) Rating {
	if write {
		rating, _ := rateWords("table:write", paths.Sample(paths.Normal(glob)))
		return rating
	}
	if what := paths.Secret(glob); what != "" {
		return Rating{Destructive, "reads " + what}
	}
	return Rating{ReadOnly, "reads files"}
}

// IsLoopback reports whether a host or URL names this machine.
func IsLoopback(address string) bool { return loopbackURL.has(address) }

// has tests a word against one of the kinds that are not code.
func (c argumentKind) has(word string) bool {
	switch c {
	case secretFile, credentialFile:
		// curl writes name=@file, and git and scp write place:file.
		if at := strings.LastIndexAny(word, "@<=:"); at >= 0 && !strings.Contains(word, "://") && !strings.Contains(word, `:\`) {
			word = word[at+1:]
		}
		return !strings.Contains(word, "://") && (c == secretFile || !paths.InProject(paths.Normal(word))) && ratePath(false, word).Tier == Destructive
	case guardedFile:
		return ratePath(true, strings.TrimPrefix(word, "of=")).Tier == Destructive
	case secretName:
		_, listed := rateWords("table:token", word)
		return listed
	case loopbackURL:
		if _, rest, found := strings.Cut(word, "://"); found {
			word = rest
		}
		authority, _, _ := strings.Cut(word, "/")
		host, _, _ := strings.Cut(authority, ":")
		return (host == "localhost" || host == "127.0.0.1") && !strings.Contains(authority, "@")
	}
	return false
}
