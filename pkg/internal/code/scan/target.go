package scan

import (
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/lib/paths"
)

// hole stands for unknown text inside known text. It is a private-use
// character, so it passes through the shell parser as part of a word.
const hole = "\uE000"

// starred shows each run of holes as a wildcard.
func starred(text string) string {
	text = anonymous(text)
	for strings.Contains(text, hole+hole) {
		text = strings.ReplaceAll(text, hole+hole, hole)
	}
	return strings.ReplaceAll(text, hole, "*")
}

// targets returns the texts of v and of its items, leaving out descriptors and open files.
func targets(v value) (texts []string) {
	for _, t := range v {
		items := value{t}
		if t.kind == listTerm {
			items = items.elements().orUnknown()
		}
		for _, item := range items {
			if item.kind != numberTerm && item.name != handleType {
				texts = append(texts, item.text)
			}
		}
	}
	return texts
}

func pathTarget(text string) string {
	// A credential or memory file is never the caller's choice alone, so it keeps its unknown folder.
	if target, found := argumentTarget(text); found && !isProtected(target) {
		return target
	}
	text = anonymous(text)
	if strings.Trim(text, hole+`/\.*`) == "" && strings.HasPrefix(text, hole) {
		return permission.Unknown
	}
	if strings.HasPrefix(text, hole) {
		if rest := strings.TrimLeft(text, hole); rest[0] == '/' {
			text = rest
		}
		return permission.CleanPath(permission.Unknown + "/" + starred(text))
	}
	clean := permission.CleanPath(starred(text))
	first, _, _ := strings.Cut(clean, "/")
	// A name that would be taken for Unknown, Argument or Any keeps a ./ before it.
	if first == permission.Unknown || first == permission.Argument || strings.Trim(first, "*") == "" && first != "" || strings.HasPrefix(text, "./") && first != "." && first != ".." {
		return "./" + clean
	}
	return clean
}

// argumentTarget names a path that the caller passes, or one in it or beside it.
func argumentTarget(text string) (target string, found bool) {
	rest, found := strings.CutPrefix(text, passed)
	if rest != "" && rest[0] != '/' { // a longer name in the same folder
		rest = "/../" + hole + rest
	}
	return permission.CleanPath(permission.Argument + starred(rest)), found
}

func isProtected(name string) bool {
	return permission.Permission{Resource: permission.Filesystem, Level: permission.Write, Path: name}.Classified().Resource.IsSensitive()
}

func isURL(text string) bool {
	scheme, _, found := strings.Cut(text, "://")
	return found && scheme != "" && strings.Trim(strings.ToLower(scheme), "abcdefghijklmnopqrstuvwxyz0123456789+") == ""
}

func hostTarget(text string) string {
	text = anonymous(text)
	if strings.HasPrefix(text, hole) && !strings.Contains(text, "://") && !strings.Contains(text, "@") {
		return permission.Unknown
	}
	// What follows a whole host name is taken for its port or path, as in BASE + endpoint.
	spelled := permission.Host(text)
	host := strings.TrimSuffix(strings.TrimRight(spelled, hole), ":")
	onlyStarted := strings.HasSuffix(spelled, hole) && !strings.Contains(host, ".") && !strings.HasPrefix(host, "localhost")
	anyDomain := strings.Contains(host, hole) && strings.Count(host[strings.LastIndex(host, hole):], ".") < 2
	if onlyStarted || anyDomain || strings.HasSuffix(host, ".") || strings.Trim(host, "-*0123456789") == "" {
		return permission.Unknown
	}
	return starred(host)
}

// variableValue returns the folder that a well-known variable names, or a hole.
func variableValue(name string) string {
	if paths.IsHome("$" + name) {
		return "~"
	}
	switch name {
	case "PWD", "CLAUDE_PROJECT_DIR":
		return "."
	case "TMPDIR":
		return "/tmp"
	case "XDG_CONFIG_HOME":
		return "~/.config"
	case "CLAUDE_SKILL_DIR":
		return permission.SkillFolder
	}
	return hole
}

func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~") || strings.HasPrefix(name, permission.SkillFolder)
}

// joinPath appends name to folder. With restart, an absolute name replaces it.
func joinPath(folder, name string, restart bool) string {
	switch {
	case folder == "" || restart && isAbsolute(name), folder == "." && strings.HasPrefix(name, passed):
		return name
	case name == "":
		return folder
	}
	return strings.TrimSuffix(folder, "/") + "/" + strings.TrimPrefix(name, "/")
}

func dirname(name string) string {
	name = strings.TrimSuffix(name, "/")
	slash := strings.LastIndexByte(name, '/')
	switch last := name[slash+1:]; {
	case last == "." || last == ".." || name == "~" || name == permission.SkillFolder:
		return name + "/.."
	case slash < 0 && strings.HasPrefix(name, passed):
		return passed + "/.."
	case slash < 0 && strings.Contains(name, hole):
		return hole
	case slash < 0:
		return "."
	}
	return name[:max(slash, 1)]
}

// basename gives the last part of a path, which is no longer the path that the caller passed.
func basename(name string) string { return anonymous(name[strings.LastIndexByte(name, '/')+1:]) }

// withoutExtension keeps only what a name shows of the caller's path: it lies in the same folder.
func withoutExtension(name string) string {
	if name == passed {
		return passed + hole
	}
	return hole
}
