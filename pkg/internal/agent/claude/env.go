package claude

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// envGroup is an entry of policies/claude-env.yml.
type envGroup struct {
	role               `yaml:",inline"`
	Names              []string
	Mild, Form, Follow string
	Ignored            bool
}

var envGroups = sync.OnceValue(func() []envGroup { return *document.Embedded[[]envGroup]("claude-env.yml") })

func envGroupOf(name string) envGroup {
	upper := strings.ToUpper(name)
	for _, group := range envGroups() {
		if slices.ContainsFunc(group.Names, func(pattern string) bool {
			name := name
			if group.Class == grants { // Windows ignores case, and many tools read both
				pattern, name = strings.ToUpper(pattern), upper
			}
			matched, _ := path.Match(pattern, name)
			return matched
		}) {
			return group
		}
	}
	return envGroup{role: role{Class: grants, Effect: "sets a variable that permgate does not know, for the client and every command"}}
}

func (r *reading) readEnv(at keyPath, variables *document.Node) {
	room := maxHarmlessEnvBytes
	for _, variable := range variables.LiveFields() {
		group, at := envGroupOf(variable.Key.Text), at.With(variable.Key.Text)
		switch {
		case r.full():
			return
		case !convertsToText(variable.Value):
			r.drop(mistake{variable.Value, at.String(), `has a key "toString", so it cannot be made text`, "make it a string"})
			continue
		case group.Class == harmless:
			if room -= len(variable.Key.Text) + len(variable.Value.Text); room < 0 || !group.admits(variable) {
				r.reviewUnexpected(at, variable.Value)
			}
			continue
		}
		item := setting(at, variable.Value, group.Effect)
		item.Span, item.Tier = variable.Key.Span, group.Tier
		value := asEnvValue(variable.Value)
		switch {
		case group.Ignored && !r.source.Personal:
			r.dead(item.Span, item.Key, "restricts nothing here: Claude Code does not take it from a settings file", "set it in the environment that starts the client")
			continue
		case group.Class == guards && (value == "" || wordlist.Has("0 false no off null", strings.ToLower(value))):
			item.Effect, item.Tier = "switches off what "+group.Effect, tier.Write
		case group.Class == guards:
			item.Grants, item.Guards = false, true
			if on := []string{`"1"`, `"true"`, "1", "true"}; slices.Contains(on, item.Value) {
				item.StricterThan = slices.DeleteFunc(on, func(other string) bool { return other == item.Value })
			}
			r.guards = append(r.guards, guardedKey{at, item.Value})
		case group.Mild != "" && regexp.MustCompile(group.Mild).MatchString(value):
			item.Tier = tier.Write
		default:
			r.followEnv(&item, group.Follow, value)
		}
		r.add(item)
	}
}

// maxHarmlessEnvBytes stays far below the size of environment at which a system starts no hook.
const maxHarmlessEnvBytes = 8 << 10

// admits reports whether a harmless variable has a name and a value of the expected form.
func (g envGroup) admits(variable document.Member) bool {
	isPlain := slices.Contains([]document.Kind{document.String, document.Number, document.Bool}, variable.Value.Kind)
	return isPlain && rule.IsWord(variable.Key.Text, "_") && regexp.MustCompile(`^(?:`+g.Form+`)$`).MatchString(variable.Value.Text)
}

// convertsToText reports whether JavaScript can make a string of a value. Where it cannot, the client drops the file.
func convertsToText(value *document.Node) bool {
	return value.Get("toString") == nil && !slices.ContainsFunc(value.Items, func(item *document.Node) bool { return !convertsToText(item) })
}

// asEnvValue returns the text that the client makes of a value of any type.
func asEnvValue(value *document.Node) string {
	if value.Kind != document.Array {
		return value.Text
	}
	return strings.Join(collect.Map(value.Items, asEnvValue), ",")
}

func (r *reading) followEnv(item *agent.Item, how, value string) {
	switch how {
	case "source":
		r.file.Attach(item)(r.follower.Line(`. "` + strings.ReplaceAll(value, `"`, `\"`) + `"`))
	case "command":
		r.file.Attach(item)(r.follower.Line(value))
	case "node":
		r.file.Attach(item)(r.follower.Line("node " + value + " --version"))
	case "path":
		var programs []string
		for entry := range strings.SplitSeq(value, ":") {
			// Nothing expands a variable here, and an absolute path is not the repository's.
			if entry != "" && !strings.ContainsAny(entry[:1], "/$~") {
				if !strings.HasSuffix(entry, ".so") && !strings.HasSuffix(entry, ".dylib") {
					entry += "/*"
				}
				programs = append(programs, shell.Quote("./"+entry))
			}
		}
		r.file.Attach(item)(r.follower.Line(strings.Join(programs, "\n")))
	}
}
