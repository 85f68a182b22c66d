package paths

import (
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// secretTable is policies/secret-paths.yml, which explains its keys.
type secretTable struct {
	Kinds             []secretKind
	Public, Committed foldedEndings
}

type secretKind struct {
	What, Examples      string
	Home, Names, System foldedEndings
}

var secrets = sync.OnceValue(func() *secretTable { return document.Embedded[secretTable]("secret-paths.yml") })

// Secret says what a path holds, such as "private keys", or returns "" if it is no secret.
// A glob counts where it names secrets outright, as .env* and **/*.pem do.
func Secret(name string) string {
	name = Normal(name)
	sample := split(Sample(name))
	what := secrets().kindOf(sample)
	if what != "" && InProject(name) && secrets().Committed.match(sample) {
		return ""
	}
	return what
}

// MayBeSecret is Secret for a path that may start from any folder, such as the home folder.
func MayBeSecret(name string) bool {
	return secrets().kindOf(split(Sample(Normal(name)))) != ""
}

func (t *secretTable) kindOf(sample splitPath) string {
	for _, kind := range t.Kinds {
		listed := kind.Home.match(sample) || kind.Names.match(sample) || kind.System.match(sample)
		if listed && !t.Public.match(sample) {
			return kind.What
		}
	}
	return ""
}

// Sample returns the plainest path under a Normal glob, in lower case. It starts with ./, ~ or /.
func Sample(glob string) string {
	name := strings.ReplaceAll(glob, "**", "x")
	name = strings.ReplaceAll(name, "/*/", "/x/")
	name = strings.ReplaceAll(name, "*", "")
	if strings.IndexAny(name, "/~") != 0 {
		name = "./" + name
	}
	return strings.ToLower(name)
}

// SecretExamples returns real files that hold secrets, the best known first.
func SecretExamples() []string {
	return collect.Flat(secrets().Kinds, func(kind secretKind) []string { return strings.Fields(kind.Examples) })
}

// SecretPlaces returns where secrets are usually kept: paths from ~/ and globs from ./.
func SecretPlaces() []string {
	var places []string
	for _, kind := range secrets().Kinds {
		for _, pattern := range kind.Home.Endings {
			places = append(places, "~/"+pattern.written)
		}
		for _, pattern := range kind.Names.Endings {
			if strings.HasPrefix(pattern.written, "./") {
				places = append(places, pattern.written)
			} else {
				places = append(places, "./**/"+pattern.written)
			}
		}
	}
	return places
}
