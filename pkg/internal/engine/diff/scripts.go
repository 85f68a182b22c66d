package diff

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/script"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
)

// Scripts returns a change for each allow rule of files that runs a repository script which differs between two revisions.
func Scripts(before, after agent.Source, files []*agent.File) []Change {
	var changes []Change
	for _, file := range files {
		then, now := before.Follower(file.Dir), after.Follower(file.Dir)
		for _, rule := range collect.Where(file.Rules, agent.Rule.Allows) {
			commands := commandsOf(file, rule)
			old, current := scriptsOf(then, commands), scriptsOf(now, commands)
			edited := slices.Concat(pathsNotIn(current, old), pathsNotIn(old, current))
			if len(edited) > 0 {
				changes = append(changes, Change{
					Direction: Edited, File: rule.Span.File, Key: file.Key(), Span: rule.Span, Subject: rule.Text,
					Detail: "runs the changed " + phrase.EnumerateUpTo(collect.Unique(edited), 10),
				})
			}
		}
	}
	return changes
}

// commandsOf returns the command lines of a rule that may name a file before their first wildcard.
func commandsOf(file *agent.File, rule agent.Rule) []string {
	if file.Policy == nil {
		return nil
	}
	var commands []string
	for _, pattern := range file.Policy.Patterns(rule) {
		for _, input := range pattern.Inputs {
			if pattern.Kind == agent.Shell && strings.ContainsAny(input.Prefix(), "./") {
				commands = append(commands, input.String())
			}
		}
	}
	return commands
}

func scriptsOf(follower *script.Follower, commands []string) []agent.Script {
	return collect.Flat(commands, func(command string) []agent.Script {
		found, _ := follower.Line(command) // these scripts are free, so one past a limit fails nothing
		return found.Scripts
	})
}

// pathsNotIn returns the paths of the scripts that others does not hold with the same content.
func pathsNotIn(scripts, others []agent.Script) []string {
	edited := collect.Where(scripts, func(script agent.Script) bool { return !slices.ContainsFunc(others, script.Same) })
	return collect.Map(edited, func(script agent.Script) string { return script.Path })
}
