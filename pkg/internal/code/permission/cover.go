package permission

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/permgate/permgate/pkg/internal/lib/paths"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Covers reports whether p permits everything that access does. A folder never
// covers the credentials or memory files in it: those have to be named as such.
func (p Permission) Covers(access Permission) bool {
	if p.Resource == Credential && access.Resource == Environment {
		return p.Level == access.Level && p.Path == access.Path
	}
	return p.SameKind(access) && p.Reaches(access)
}

// SameKind reports whether p and access agree in resource and level. Code that
// connects or starts a program has the level Execute, which any level permits.
func (p Permission) SameKind(access Permission) bool {
	levelless := p.Resource == Network || p.Resource == Process
	return p.Resource == access.Resource && (p.Level == access.Level || levelless && (p.Level == Execute || access.Level == Execute))
}

// Reaches reports whether p's target takes in that of access.
func (p Permission) Reaches(access Permission) bool {
	switch {
	case p.Unlimited():
		return true
	case p.Path == access.Path && p.Path != Unknown:
		return true // so unknown/.env can be declared as it is reported
	case p.Resource == Memory && !strings.Contains(p.Path, "/") && p.Path == path.Base(access.Path):
		return true // a memory file goes by its name, wherever the workspace is
	case access.FromCaller() && p.FromCaller():
		return reachesPath(CleanPath(p.Path), CleanPath(access.Path))
	case access.FromCaller():
		// Such a path was once reported as unknown/conf.json, and may be declared so.
		_, rest := anchor(CleanPath(access.Path))
		return p.Path == Unknown+"/"+rest
	case !access.Resolved() || access.Path == Any:
		return false
	case p.Resource.IsFile():
		return reachesPath(CleanPath(p.Path), CleanPath(access.Path))
	case p.Resource == Network:
		return reachesHost(Host(p.Path), Host(access.Path))
	case p.Resource == Process:
		return reachesCommand(p.Path, access.Path)
	}
	return wildcard.Stars(p.Path).Match(access.Path)
}

// Unlimited reports whether p names every target of its resource.
func (p Permission) Unlimited() bool {
	target := p.Path
	if p.Resource == Network {
		target = Host(target)
	}
	return strings.Trim(target, "*/") == "" && target != ""
}

// Sweeping reports whether p takes in everything, or a whole project, home or top-level domain.
func (p Permission) Sweeping() bool {
	switch {
	case p.Unlimited():
		return true
	case p.Resource == Network:
		return strings.Contains(p.Path, "*") && strings.Count(Host(p.Path), ".") < 2
	case p.Resource.IsFile():
		root := strings.TrimRight(CleanPath(p.Path), "*/")
		return strings.Trim(root, "./") == "" || paths.Normal(root) == "~" || paths.HoldsHomes(root)
	}
	return false
}

// CleanPath returns the one spelling of a path that its others share.
func CleanPath(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	first, rest, _ := strings.Cut(name, "/")
	switch {
	case paths.IsHome(first):
		first = "~"
	case first == SkillFolder || wordlist.Has(SkillFolderSpellings, first):
		first = SkillFolder
	case first != Unknown && first != Argument:
		return path.Clean(name)
	}
	// Cleaning the whole would let .. cancel the first segment.
	return strings.TrimSuffix(first+"/"+path.Clean("./"+rest), "/.")
}

// anchor splits a clean path into the folder that it starts from, which no wildcard can stand for, and the rest.
func anchor(clean string) (start, rest string) {
	rest = clean
	if first, after, _ := strings.Cut(clean, "/"); first == "" || first == "~" || first == SkillFolder || first == Argument || strings.HasSuffix(first, ":") {
		start, rest = first+"/", after
	}
	ups := 0
	for rest == ".." || strings.HasPrefix(rest, "../") {
		rest = strings.TrimPrefix(rest[2:], "/")
		ups++
	}
	return start + strings.Repeat("../", ups), rest
}

func reachesPath(pattern, target string) bool {
	patternStart, pattern := anchor(pattern)
	targetStart, target := anchor(target)
	switch {
	case patternStart != targetStart:
		return false
	case pattern == "" || pattern == "." || pattern == target || strings.HasPrefix(target, pattern+"/"):
		return true
	case !strings.Contains(pattern, "*") || strings.Count(pattern, "*") > maxStars:
		return false
	}
	pattern = strings.NewReplacer("{", `\{`, "[", `\[`).Replace(pattern)
	if folder, all := strings.CutSuffix(pattern, "/*"); all && folder == target {
		return true // making or listing the folder itself
	}
	return doublestar.MatchUnvalidated(pattern, target) || doublestar.MatchUnvalidated(pattern+"/**", target)
}

// maxStars keeps matching quick. A pattern with more covers nothing.
const maxStars = 12

// Host returns the host of a URL or address in lower case, with its port if one is given.
func Host(address string) string {
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	if end := strings.IndexAny(address, `/\?# `); end >= 0 {
		address = address[:end]
	}
	return strings.TrimSuffix(strings.ToLower(address[strings.LastIndexByte(address, '@')+1:]), ".")
}

// MaskedHost is Host for text that will be shown. It masks first, since lower case would disguise a token.
func MaskedHost(address string) string { return Host(secret.Mask(address)) }

func splitPort(host string) (name, port string) {
	if i := strings.LastIndexByte(host, ':'); i > strings.LastIndexByte(host, ']') {
		return host[:i], host[i+1:]
	}
	return host, ""
}

func reachesHost(pattern, target string) bool {
	pattern, wanted := splitPort(pattern)
	target, port := splitPort(target)
	samePort := wanted == "" || wanted == Any || wanted == port || port == "" && (wanted == "443" || wanted == "80")
	return samePort && wildcard.Stars(pattern).Match(target)
}

// reachesCommand compares a program, or the start of a command, with a command.
func reachesCommand(pattern, command string) bool {
	pattern, command = withoutFolder(strings.TrimSuffix(pattern, " *")), withoutFolder(command)
	return wildcard.Stars(pattern).Match(command) || wildcard.Stars(pattern+" *").Match(command)
}

// withoutFolder drops the system folder that a program is named by.
func withoutFolder(command string) string {
	for _, folder := range []string{"./", "/bin/", "/usr/bin/", "/usr/local/bin/"} {
		command = strings.TrimPrefix(command, folder)
	}
	return command
}
