package rule

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/paths"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// reviewPath looks for the ways in which a path rule misses what it appears to match.
func (r *Rule) reviewPath() {
	text, not := r.Specifier, ""
	if r.Path.Negated {
		text, not = text[strings.IndexByte(text, '!')+1:], "!"
	}
	mended := func(pattern string) string { return r.with(not + pattern) }
	segments := r.Path.Segments
	variable, afterVariable := cutVariable(text)
	switch choices := alternatives(text, "{,}"); {
	case len(segments) == 0 && not != "":
		r.ignore("names no path")
	case len(segments) == 0 || text == ".":
		r.ignore("matches no file: a folder's content is written with /**", mended(strings.TrimSuffix(text, "/")+"/**"))
	case text == "~":
		r.suspect("matches only a file named ~", mended("~/**"))
	case not != "" && strings.HasPrefix(text, "./"):
		r.ignore("reopens nothing: ./ is not understood after !", mended(text[2:]))
	case not != "" && strings.HasPrefix(text, "~/"):
		r.suspect("reopens nothing in the home folder: ! works only on relative patterns")
	case slices.Contains(segments, ".."):
		r.ignore("matches no file: a pattern cannot use ..")
		r.Dead.Advice = "write the path from the home folder (~/x) or from the root (//x)"
	case slices.Contains(segments, "."):
		r.ignore("matches no file because of the . between its slashes", mended(withoutDots(text)))
	case strings.HasSuffix(variable, "HOME"):
		r.suspect("is compared literally: variables are not expanded", mended("~"+afterVariable))
	case variable == "PWD" || variable == "CLAUDE_PROJECT_DIR":
		r.suspect("is compared literally: variables are not expanded", mended("/"+strings.TrimPrefix(afterVariable, "/")))
	case choices != nil:
		r.suspect("is compared literally: braces are not expanded", collect.Map(choices, mended)...)
	case hasDrive(strings.TrimPrefix(text, "/")):
		drive, rest, _ := strings.Cut(strings.TrimPrefix(text, "/"), ":")
		drive = "//" + strings.ToLower(drive)
		r.suspect("matches no file: a drive is written as "+drive+"/", mended(drive+strings.ReplaceAll(rest, `\`, "/")))
		// Clients for Windows saved such allows by the dozen.
		r.Dead.Quiet = !r.isGuard()
	case r.Path.Anchor == Project && isSystemPath(segments, text):
		r.suspect("names a folder inside the project: one slash is the project's root, two are the filesystem's", mended("/"+text))
	case strings.HasSuffix(text, ":*"):
		r.suspect("matches only names with a colon: :* belongs to command rules", mended(strings.TrimSuffix(strings.TrimSuffix(text, ":*"), "/")))
	case strings.HasPrefix(text, " "):
		r.suspect("matches only names that start with a space", mended(strings.TrimSpace(text)))
	case strings.HasPrefix(text, "#") && !r.isGuard():
		r.ignore("approves nothing: a pattern that starts with # is a comment", mended(`\`+text))
	case slices.ContainsFunc(segments, isMalformed):
		r.ignore("matches no file: it is not a valid gitignore pattern")
		r.Dead.Advice = `close each [, or write it as \[`
	}
}

func isMalformed(segment string) bool {
	_, err := path.Match(segment, "")
	return err != nil
}

func withoutDots(text string) string {
	for strings.Contains(text, "/./") {
		text = strings.ReplaceAll(text, "/./", "/")
	}
	return strings.TrimSuffix(text, "/.")
}

// cutVariable splits $NAME/rest or ${NAME}/rest.
func cutVariable(text string) (name, rest string) {
	if !strings.HasPrefix(text, "$") {
		return "", ""
	}
	name, _, _ = strings.Cut(text, "/")
	if rest = text[len(name):]; rest == "" {
		rest = "/**"
	}
	return strings.Trim(name, "${}"), rest
}

func hasDrive(text string) bool { return len(text) > len("c:") && paths.HasDrive(text) }

// isSystemPath reports whether segments start like an absolute path. Folders that
// projects have too, such as bin, lib and dev, count only with a telling child.
func isSystemPath(segments []string, text string) bool {
	if wordlist.Has(" etc home mnt opt proc root sys tmp usr ", segments[0]) || strings.HasPrefix(text, "/Users/") || strings.HasPrefix(text, "/Volumes/") {
		return true
	}
	return len(segments) > 1 && wordlist.Has(" var/folders var/lib var/log var/root var/run var/tmp var/www private/etc private/tmp private/var"+
		" dev/null dev/shm dev/sd* library/keychains system/library run/secrets ", segments[0]+"/"+segments[1])
}
