package agent

import (
	"cmp"
	"path"
	"strings"
)

// Verdicts must not depend on the machine, so the project and the home folder have fixed places.
const (
	Home = "/home/dev"
	Root = Home + "/repo"
)

// Absolute returns the clean absolute form of a path that may start with ~, as seen from dir.
func Absolute(dir, name string) string {
	switch {
	case name == "~" || strings.HasPrefix(name, "~/"):
		return path.Clean(Home + name[1:])
	case path.IsAbs(name):
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// Inside reports whether an absolute path is dir or lies below it.
func Inside(dir, name string) bool {
	return strings.HasPrefix(name+"/", strings.TrimSuffix(dir, "/")+"/")
}

// InProject reports whether a path, as seen from the project's root, stays in the project.
func InProject(name string) bool { return Inside(Root, Absolute(Root, name)) }

// Display shortens an absolute path to its project-relative or ~/ form.
func Display(name string) string {
	if rest, found := strings.CutPrefix(name, Root+"/"); found && rest != "" && rest[0] != '/' {
		return rest
	}
	if rest, found := strings.CutPrefix(name, Home+"/"); found {
		return "~/" + rest
	}
	return name
}

// Below splits a path at its first folder of that name, in any letter case. dir is the folder above.
func Below(name, folder string) (dir, rest string, found bool) {
	for rest = name; ; {
		part, after, more := strings.Cut(rest, "/")
		if !more {
			return "", "", false
		}
		if strings.EqualFold(part, folder) {
			return cmp.Or(strings.TrimSuffix(name[:len(name)-len(rest)], "/"), "."), after, true
		}
		rest = after
	}
}
