package edits_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

const (
	sharedPath = ".claude/settings.json"
	localPath  = ".claude/settings.local.json"
	skillPath  = ".claude/skills/go/SKILL.md"
)

// dice makes every choice of the generator.
type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// some returns between least and most of the choices, in any order.
func some[T any](d dice, least, most int, choices ...T) []T {
	shuffled := collect.Map(d.Perm(len(choices)), func(i int) T { return choices[i] })
	return shuffled[:least+d.IntN(most-least+1)]
}

// word picks from a list that is written with spaces.
func (d dice) word(list string) string { return pick(d, strings.Fields(list)...) }

// insert puts elements at any place in a list.
func insert[T any](d dice, list []T, elements ...T) []T {
	return slices.Insert(list, d.IntN(len(list)+1), elements...)
}

// object is a JSON object whose values are source text, so that an edit can write anything there.
type object map[string]string

func (o object) String() string {
	pairs := collect.Map(slices.Sorted(maps.Keys(o)), func(key string) string { return document.Quote(key) + ":" + o[key] })
	return "{" + strings.Join(pairs, ",") + "}"
}

// set takes a dotted key, as the table of settings spells one.
func (o object) set(key, value string) {
	if outer, inner, nested := strings.Cut(key, "."); nested {
		key, value = outer, object{inner: value}.String()
	}
	o[key] = value
}

func jsonList(texts []string) string {
	data, _ := json.Marshal(texts) // strings always encode
	return string(data)
}

// project is a repository in the parts that edits work on. Its exported fields let it be copied through JSON.
type project struct {
	// Rules holds the shared settings' lists by name. Permissions, Env and Top hold its other members.
	Rules                 map[string][]string
	Permissions, Env, Top object
	// Local holds the lists of the local settings, if there are any, and LocalPermissions what stands beside them.
	Local            map[string][]string
	LocalPermissions object
	// Event, Group and Handler are its hook, if Handler has members.
	Event          string
	Group, Handler object
	// SettingsAt is where it is saved, and Rewrite a text and its replacement in the saved file.
	SettingsAt string
	Rewrite    [2]string

	// Matter holds the entries of a skill's frontmatter, which lie between Opener and Closer.
	Matter                           []string
	SkillAt, Opener, Closer, LineEnd string

	Files testkit.Files
}

func newProject() *project {
	return &project{
		Rules: map[string][]string{}, Permissions: object{}, LocalPermissions: object{}, Env: object{}, Top: object{}, Group: object{}, Handler: object{},
		Event: "PreToolUse", SettingsAt: sharedPath, SkillAt: skillPath, Opener: "---\n", Closer: "\n---\n", LineEnd: "\n", Files: testkit.Files{},
	}
}

func (p *project) clone() *project {
	data, _ := json.Marshal(p) // it holds only strings
	var twin project
	_ = json.Unmarshal(data, &twin)
	return &twin
}

// permissionsOf returns a settings object with the lists, and with others in their place or beside them.
func permissionsOf(lists map[string][]string, others object) object {
	permissions := object{}
	for list, rules := range lists {
		if len(rules) > 0 {
			permissions[list] = jsonList(rules)
		}
	}
	maps.Copy(permissions, others)
	return object{"permissions": permissions.String()}
}

func (p *project) settings() string {
	top := permissionsOf(p.Rules, p.Permissions)
	if len(p.Env) > 0 {
		top["env"] = p.Env.String()
	}
	if len(p.Handler) > 0 {
		group := object{"hooks": "[" + p.Handler.String() + "]"}
		maps.Copy(group, p.Group)
		top["hooks"] = object{p.Event: "[" + group.String() + "]"}.String()
	}
	maps.Copy(top, p.Top)
	return strings.Replace(top.String(), p.Rewrite[0], p.Rewrite[1], 1)
}

func (p *project) files() testkit.Files {
	files := testkit.Files{p.SettingsAt: p.settings()}
	if p.Local != nil {
		files[localPath] = permissionsOf(p.Local, p.LocalPermissions).String()
	}
	if p.Matter != nil {
		files[p.SkillAt] = strings.ReplaceAll(p.Opener+strings.Join(p.Matter, "\n")+p.Closer+"Text.\n", "\n", p.LineEnd)
	}
	maps.Copy(files, p.Files)
	return files
}
