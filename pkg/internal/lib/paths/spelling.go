// Package paths knows how people spell the home and project folders, and where secrets are kept.
// It works on text alone, so its answers are the same on every machine.
package paths

import (
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// ProjectVariables are the clients' names for the project folder.
const ProjectVariables = "workspaceFolder workspaceRoot CLAUDE_PROJECT_DIR GEMINI_PROJECT_DIR CURSOR_PROJECT_DIR"

// someHome stands for ~ while a path is cleaned, so that .. can leave it.
const someHome = "/home/user"

// variable returns, in lower case, the name in $X, ${X}, %X%, $env:X, ${env:X} or {env:X}, or else "".
func variable(word string) string {
	if strings.IndexAny(word, "$%") != 0 && !strings.HasPrefix(word, "{env:") {
		return ""
	}
	return strings.TrimPrefix(strings.ToLower(strings.Trim(word, "${}%")), "env:")
}

// IsHome reports whether the first segment of a path stands for the user's own home folder.
func IsHome(first string) bool {
	return first == "~" || wordlist.Has("home userhome userprofile homepath homedrive%%homepath", variable(first))
}

// HasDrive reports whether a path starts with a Windows drive.
func HasDrive(name string) bool {
	return len(name) >= 2 && name[1] == ':' && isLetter(name[0]) && (len(name) == 2 || name[2] == '/' || name[2] == '\\')
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// Folder returns the folder that the first segment of a path stands for, or "" if it is an ordinary name.
func Folder(first string) string {
	switch name := variable(first); {
	case IsHome(first):
		return someHome
	case HasDrive(first):
		return "/mnt/" + strings.ToLower(first[:1])
	case name == "":
		return ""
	case name == "appdata":
		return someHome + "/AppData/Roaming"
	case name == "systemdrive", name == "homedrive":
		return "/mnt/c"
	case name == "(git rev-parse --show-toplevel)",
		wordlist.Has(strings.ToLower(ProjectVariables)+" pwd (pwd) claude_skill_dir", strings.TrimSuffix(name, ":-.")):
		return "."
	}
	return ""
}

// Normal gives every spelling of a path or glob one form: from the project, ~/x or /absolute.
// Anyone's home folder becomes ~, and a drive becomes a folder, as /mnt/c for C:.
func Normal(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	first, rest, _ := strings.Cut(name, "/")
	if folder := Folder(first); folder != "" {
		name = folder + "/" + rest
	} else if len(first) > 1 && first[0] == '~' && isLetter(first[1]) {
		name = someHome + "/" + rest
	}
	name = path.Clean(name)
	if below, inHome := belowHome(WithoutDrive(name)); inHome {
		return path.Join("~", below)
	}
	return name
}

func belowHome(name string) (below string, inHome bool) {
	absolute, isAbsolute := strings.CutPrefix(name, "/")
	top, rest, _ := strings.Cut(absolute, "/")
	user, below, _ := strings.Cut(rest, "/")
	switch {
	case !isAbsolute:
		return "", false
	case top == "root":
		return rest, true
	case !HoldsHomes("/" + top), user == "", strings.HasPrefix(user, "**"):
		return "", false
	}
	return below, !wordlist.Has("shared public linuxbrew", strings.ToLower(user))
}

// HoldsHomes reports whether a folder is the one with every user's home folder.
func HoldsHomes(name string) bool {
	return strings.EqualFold(name, "/home") || strings.EqualFold(name, "/Users")
}

// WithoutDrive drops the drive of a clean path, which WSL mounts as /mnt/c and Git Bash as /c.
func WithoutDrive(name string) string {
	mounted, inMnt := strings.CutPrefix(name, "/mnt")
	absolute, isAbsolute := strings.CutPrefix(mounted, "/")
	first, rest, _ := strings.Cut(absolute, "/")
	// Outside /mnt only the usual letters count, as /a and /x are more often ordinary folders.
	isDrive := HasDrive(first) || wordlist.Has("c d e f g h", strings.ToLower(first)) || inMnt && len(first) == 1
	if isAbsolute && isDrive {
		return "/" + rest
	}
	return name
}

// InProject reports whether a Normal path lies in the project.
func InProject(name string) bool {
	return strings.IndexAny(name, "/~$%`") != 0 && name != ".." && !strings.HasPrefix(name, "../")
}
