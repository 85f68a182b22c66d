package tier

import (
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/paths"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// resolved is what a command's name stands for.
type resolved struct {
	program   *program // nil if the catalogue has no entry
	otherwise Rating   // where no entry speaks
}

// resolve finds the entry for a name that stands where code of that kind is expected.
func (c *Catalogue) resolve(word shell.Word, kind argumentKind) resolved {
	name := word.Value
	switch kind {
	case packageCode, downloadCode:
		return resolvePackage(name, kind)
	case moduleCode:
		return resolveModule(name)
	case toolCode:
		if p := builtin(name); p != nil && !p.system {
			return resolved{p, ownScript}
		}
	}
	endsInSubstitution := len(word.Commands) > 0 && strings.LastIndexAny(name, ")`") == len(name)-1
	if !word.Literal && (endsInSubstitution || strings.HasPrefix(name, "<(")) {
		return resolved{nil, anyCode}
	}
	return c.resolveName(name, kind == scriptCode || kind == toolCode)
}

func resolveModule(name string) resolved {
	for _, key := range []string{"py:" + name, strings.ReplaceAll(name, "_", "-")} {
		if p := builtin(strings.ToLower(key)); p != nil && !p.system {
			return resolved{p, unknown}
		}
	}
	return resolved{nil, Rating{Workspace, "runs a module in the project's environment"}}
}

// resolveName tells an installed program from a file.
func (c *Catalogue) resolveName(name string, isFile bool) resolved {
	if c.powerShell || strings.Contains(name, `:\`) || strings.HasPrefix(name, `.\`) {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	slash := strings.LastIndexByte(name, '/')
	p := c.lookup(name[slash+1:])
	isFile = isFile || slash >= 0 || p == nil && hasScriptSuffix(name)
	if !isFile {
		return resolved{p, unknown}
	}
	found := resolved{otherwise: rateScript(name)}
	// scripts/install is the project's own, whereas .venv/bin/pip and /bin/rm are what they are called.
	if p != nil && (p.style&local != 0 || slash >= 0 && found.otherwise.Tier != Destructive && holdsPrograms(name[:slash])) {
		found.program = p
	}
	return found
}

func holdsPrograms(folder string) bool {
	lower := strings.ToLower(folder)
	return strings.HasSuffix(lower, "bin") || strings.HasSuffix(lower, "/shims") || strings.Contains(lower, "/system32") ||
		strings.Contains(lower, "/program files") || strings.HasSuffix(lower, "env/scripts") || strings.HasSuffix(lower, "/platform-tools")
}

func hasScriptSuffix(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	return dot > 0 && wordlist.Has("sh bash py js mjs cjs ts mts tsx rb php pl ps1 bat", name[dot+1:])
}

func rateScript(name string) Rating {
	switch place := paths.Normal(name); {
	case name == "-" || place == "/dev/stdin":
		return anyCode
	case strings.Contains(name, "://"):
		return Rating{Destructive, "downloads and runs a script"}
	case paths.InProject(place) || strings.Contains(place, "/.agent/scripts/"):
		return ownScript
	default:
		if rating, listed := rateWords("table:script", place); listed {
			return rating
		}
	}
	return Rating{Unclassified, "runs a file from outside the project"}
}

var exactVersion = lazy.Regexp(`^(@|==)v?\d+\.\d+\.\d+[\w.+-]*$`)

func resolvePackage(name string, kind argumentKind) resolved {
	bare := name
	if at := strings.IndexAny(name[min(1, len(name)):], "@="); at >= 0 {
		bare = name[:at+1]
	}
	// tsc@npm:other and tsc@github:owner/repo are other packages under a known name.
	if p := builtin(bare); p != nil && !strings.ContainsAny(name[len(bare):], ":/") {
		return resolved{p, unknown}
	}
	if exactVersion().MatchString(name[len(bare):]) {
		return resolved{nil, oneDownload}
	}
	if kind == downloadCode || bare != name || strings.Contains(name, ":") {
		return resolved{nil, anyDownload}
	}
	return resolved{nil, Rating{Unclassified, "runs a package that the catalogue does not know"}}
}

// lookup finds a program by its file name, in any case and with or without a suffix or version.
func (c *Catalogue) lookup(name string) *program {
	if strings.IndexByte(name, ':') > 0 { // tables, modules and aliases are no programs
		return nil
	}
	lower := strings.ToLower(name)
	if c.powerShell {
		if p := builtin("ps:" + lower); p != nil {
			return p
		}
	}
	for _, suffix := range []string{".exe", ".cmd", ".bat", ".phar"} {
		lower = strings.TrimSuffix(lower, suffix)
	}
	if p := builtin(lower); p != nil {
		return p
	}
	if verb, _, found := strings.Cut(lower, "-"); found && (c.powerShell || name[0] <= 'Z') {
		if p := builtin("verb:" + verb); p != nil {
			return p
		}
	}
	if stem, _, found := strings.Cut(lower, "."); found && stem == "mkfs" {
		return builtin(stem)
	}
	if p := builtin(strings.TrimRight(lower, "0123456789.-")); p != nil && !p.system { // python3.12, but not test2
		return p
	}
	return nil
}
