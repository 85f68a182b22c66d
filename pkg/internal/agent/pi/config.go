package pi

import (
	"bytes"
	"slices"
	"strconv"
	"unicode/utf16"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const (
	discards = "pi-permission-system discards the whole file, denies included"
	// maxReason is the longest reason that a deny may give, in UTF-16 units.
	maxReason = 500
)

// keyKinds gives the type that the extension requires of each top-level key.
var keyKinds = map[string]document.Kind{
	"$schema": document.String, "permission": document.Object, "shellTools": document.Object,
	"debugLog": document.Bool, "permissionReviewLog": document.Bool, "yoloMode": document.Bool, "doublePressToConfirm": document.Bool,
	"toolInputPreviewMaxLength": document.Number, "toolTextSummaryMaxLength": document.Number,
	"piInfrastructureReadPaths": document.Array,
}

func (r reading) readConfig() {
	root := r.Source.LoadJSON(r.File, document.Dialect{Comments: true}, discards)
	if root == nil {
		return
	}
	if bytes.HasPrefix(r.File.Document.Data, []byte("\uFEFF")) {
		r.Reject(root, "the file starts with a byte order mark")
	}
	r.File.ReportSecrets(root)
	r.RulesAt(root.Member("permission").Key)
	for _, member := range lastmatch.Members(root) {
		key, value := member.Key.Text, member.Value
		switch kind, known := keyKinds[key]; {
		case !known:
			r.readUnknownKey(member, len(root.Get("permission").Fields()) > 0)
		case !value.Is(kind):
			r.Reject(value, "%s is %s, not %s", key, value.Kind, kind)
		case kind == document.Number:
			if number, _ := strconv.ParseFloat(value.Text, 64); number < 1 || number != float64(int64(number)) {
				r.Reject(value, "%s is not a whole number above zero", key)
			}
		case key == "permission":
			r.setRules(lastmatch.ReadBlock("", value, r.readAction))
		case key == "yoloMode":
			r.readYoloMode(member)
		case key == "piInfrastructureReadPaths":
			r.readOpenPaths(key, member)
		case key == "shellTools":
			r.readShellTools(value)
		}
	}
}

func (r reading) readOpenPaths(key string, member document.Member) {
	items, paths := agent.Grants(key, member, "opens a path outside the project to the reading tools, whatever external_directory says")
	for i, name := range paths {
		items[i].Tier = r.Source.Catalogue.Path(false, name.Str()).Tier
		if name.Str() == "" {
			r.Reject(name, "%s holds something other than a path", key)
		}
	}
	r.Add(items...)
}

// readUnknownKey sends a key to review without calling the file broken, because other versions accept it.
func (r reading) readUnknownKey(member document.Member, holdsRules bool) {
	key := member.Key.Text
	r.Add(agent.Grant(key, member,
		"is a key that pi-permission-system 20 does not know, so that it discards the whole file; other versions may obey it"))
	if holdsRules && !r.Discarded {
		r.Skip(member.Key.Span, key, "is an unknown key, so pi-permission-system 20 discards every rule of this file, denies included",
			"delete the key; a // comment is allowed")
	}
	r.Discarded = true
}

func (r reading) readYoloMode(member document.Member) {
	r.SkipAsks = new(member.Value.IsTrue())
	if *r.SkipAsks {
		item := agent.Grant("yoloMode", member, "turns every ask into allow, so whatever is not denied runs without asking")
		item.Tier = tier.Destructive
		r.Add(item)
	}
}

func (r reading) readShellTools(tools *document.Node) {
	for _, tool := range lastmatch.Members(tools) {
		valid := tool.Key.Text != "" && tool.Value.Get("commandArgument") != nil
		for _, field := range tool.Value.Fields() {
			valid = valid && wordlist.Has("commandArgument workdirArgument", field.Key.Text) && field.Value.Str() != ""
		}
		if !valid {
			r.Reject(tool.Key, "shellTools.%s must hold commandArgument, and at most workdirArgument beside it", tool.Key.Text)
		}
		r.AddGuard(agent.Grant("shellTools."+tool.Key.Text, tool, "puts a tool under the bash rules in place of its own"))
	}
}

// readAction is the lastmatch.ActionReader of config.json.
func (r reading) readAction(tool string, member document.Member, bare bool) (agent.Verdict, bool) {
	action, ok := lastmatch.Action(member.Value)
	switch {
	case tool == "" || member.Key.Text == "":
		r.Reject(member.Key, "a key of permission is empty")
	case !bare && isDenyWithReason(member.Value) && hasOnlyShortReason(member.Value):
		return agent.Deny, true
	case !ok:
		r.Reject(member.Value, "the action of %q is not allow, ask or deny", member.Key.Text)
	}
	return action, ok
}

func isDenyWithReason(value *document.Node) bool {
	return value.Get("action").Str() == "deny" && (value.Get("reason") == nil || value.Get("reason").Is(document.String))
}

func hasOnlyShortReason(deny *document.Node) bool {
	isOther := func(field document.Member) bool { return !wordlist.Has("action reason", field.Key.Text) }
	return !slices.ContainsFunc(deny.Fields(), isOther) && len(utf16.Encode([]rune(deny.Get("reason").Str()))) <= maxReason
}

// setRules gives the file its rules. The top-level * goes first, where it acts, and without a map, which the extension ignores.
func (r reading) setRules(block lastmatch.Block) {
	if i := slices.IndexFunc(block, func(group lastmatch.Group) bool { return group.Tool == "*" }); i >= 0 {
		star := block[i]
		if !star.Bare {
			for _, rule := range star.Rules {
				r.Skip(rule.Span, rule.String(), "is ignored: the top-level * takes one action, not a map of patterns",
					"move it under a tool, or under path")
			}
			star.Rules = nil
		}
		block = slices.Insert(slices.Delete(block, i, i+1), 0, star)
	}
	r.Sections = []lastmatch.Section{{Agent: r.Agent, Block: block}}
}

// readUnmodelled sends a policy file to review as a whole. Only its yoloMode is read.
func (r reading) readUnmodelled(effect string) {
	root := r.Source.LoadJSON(r.File, document.JSONC, discards)
	if root == nil {
		return
	}
	r.File.ReportSecrets(root)
	// The order of keys can be policy, so the text counts.
	r.File.ReviewWhole(digest.Text(string(r.File.Document.Data)), effect)
	if member := root.Member("yoloMode"); member.Value.IsTrue() {
		r.readYoloMode(member)
	}
}
