package pi

import (
	"bytes"
	"fmt"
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

func reject(file *agent.File, at *document.Node, format string, args ...any) {
	file.Reject(&document.Error{Span: at.Span, Message: fmt.Sprintf(format, args...)}, discards)
}

func readConfig(source agent.Source, layer *lastmatch.Layer) {
	file := layer.File
	root := source.LoadJSON(file, document.Dialect{Comments: true}, discards)
	if root == nil {
		return
	}
	if bytes.HasPrefix(file.Document.Data, []byte("\uFEFF")) {
		reject(file, root, "the file starts with a byte order mark")
	}
	file.ReportSecrets(root)
	layer.Locate(root.Member("permission").Key)
	for _, member := range lastmatch.Members(root) {
		key, value := member.Key.Text, member.Value
		kind, known := kindOf(key)
		switch {
		case !known:
			readUnknownKey(layer, member, len(root.Get("permission").Fields()) > 0)
		case !value.Is(kind):
			reject(file, value, "%s is %s, not %s", key, value.Kind, kind)
		case kind == document.Number:
			if number, _ := strconv.ParseFloat(value.Text, 64); number < 1 || number != float64(int64(number)) {
				reject(file, value, "%s is not a whole number above zero", key)
			}
		case key == "permission":
			layer.Sections = []lastmatch.Section{{Block: readPermission(layer, value)}}
		case key == "yoloMode":
			readYoloMode(layer, member)
		case key == "piInfrastructureReadPaths":
			items, paths := agent.Grants(key, member, "opens a path outside the project to the reading tools, whatever external_directory says")
			for i, name := range paths {
				if items[i].Tier = source.Catalogue.Path(false, name.Str()).Tier; name.Str() == "" {
					reject(file, name, "%s holds something other than a path", key)
				}
			}
			file.Items = append(file.Items, items...)
		case key == "shellTools":
			readShellTools(file, value)
		}
	}
}

// kindOf returns the type that the extension requires of a top-level key.
func kindOf(key string) (kind document.Kind, known bool) {
	switch key {
	case "$schema":
		return document.String, true
	case "debugLog", "permissionReviewLog", "yoloMode", "doublePressToConfirm":
		return document.Bool, true
	case "toolInputPreviewMaxLength", "toolTextSummaryMaxLength":
		return document.Number, true
	case "piInfrastructureReadPaths":
		return document.Array, true
	case "permission", "shellTools":
		return document.Object, true
	}
	return document.Null, false
}

// readUnknownKey sends a key to review without calling the file broken, because other versions accept it.
func readUnknownKey(layer *lastmatch.Layer, member document.Member, holdsRules bool) {
	key := member.Key.Text
	item := agent.Grant(key, member, "is a key that pi-permission-system 20 does not know, so that it discards the whole file; other versions may obey it")
	layer.File.Items = append(layer.File.Items, item)
	if holdsRules && !layer.Disputed {
		layer.Skipped = append(layer.Skipped, lastmatch.Defect{Problem: agent.Problem{
			Kind: agent.DeadRule, Span: member.Key.Span, Subject: key,
			Message: key + " is an unknown key, so pi-permission-system 20 discards every rule of this file, denies included",
			Fix:     "delete the key; a // comment is allowed",
		}})
	}
	layer.Disputed = true
}

func readYoloMode(layer *lastmatch.Layer, member document.Member) {
	on := member.Value.IsTrue()
	if layer.SkipAsks = &on; on {
		item := agent.Grant("yoloMode", member, "turns every ask into allow, so whatever is not denied runs without asking")
		item.Tier = tier.Destructive
		layer.File.Items = append(layer.File.Items, item)
	}
}

func readShellTools(file *agent.File, tools *document.Node) {
	for _, tool := range lastmatch.Members(tools) {
		valid := tool.Key.Text != "" && tool.Value.Get("commandArgument") != nil
		for _, field := range tool.Value.Fields() {
			valid = valid && wordlist.Has("commandArgument workdirArgument", field.Key.Text) && field.Value.Str() != ""
		}
		if !valid {
			reject(file, tool.Key, "shellTools.%s must hold commandArgument, and at most workdirArgument beside it", tool.Key.Text)
		}
		item := agent.Grant("shellTools."+tool.Key.Text, tool, "puts a tool under the bash rules in place of its own")
		item.Guards = true
		file.Items = append(file.Items, item)
	}
}

func readPermission(layer *lastmatch.Layer, permission *document.Node) lastmatch.Block {
	return withoutFallbackMap(layer, lastmatch.ReadBlock("", permission, func(tool string, member document.Member, bare bool) (agent.Verdict, bool) {
		action, ok := lastmatch.Action(member.Value)
		switch {
		case tool == "" || member.Key.Text == "":
			reject(layer.File, member.Key, "a key of permission is empty")
		case !bare && isDenyWithReason(member.Value) && hasOnlyShortReason(member.Value):
			return agent.Deny, true
		case !ok:
			reject(layer.File, member.Value, "the action of %q is not allow, ask or deny", member.Key.Text)
		}
		return action, ok
	}))
}

func isDenyWithReason(value *document.Node) bool {
	return value.Get("action").Str() == "deny" && (value.Get("reason") == nil || value.Get("reason").Is(document.String))
}

func hasOnlyShortReason(deny *document.Node) bool {
	for _, field := range deny.Fields() {
		if !wordlist.Has("action reason", field.Key.Text) {
			return false
		}
	}
	return len(utf16.Encode([]rune(deny.Get("reason").Str()))) <= maxReason
}

// withoutFallbackMap empties a map under the top-level *, which the extension ignores, and puts * first, where it acts.
func withoutFallbackMap(layer *lastmatch.Layer, block lastmatch.Block) lastmatch.Block {
	for i, group := range block {
		if group.Tool != "*" {
			continue
		}
		if !group.Bare {
			for _, entry := range group.Entries {
				layer.Skipped = append(layer.Skipped, lastmatch.Defect{Problem: agent.Problem{
					Kind: agent.DeadRule, Span: entry.Span, Subject: entry.String(),
					Message: entry.String() + " is ignored: the top-level * takes one action, not a map of patterns",
					Fix:     "move it under a tool, or under path",
				}})
			}
			group.Entries = nil
		}
		copy(block[1:], block[:i])
		block[0] = group
	}
	return block
}

// readUnmodelled sends a policy file to review as a whole. Only its yoloMode is read.
func readUnmodelled(source agent.Source, layer *lastmatch.Layer, effect string) {
	file := layer.File
	root := source.LoadJSON(file, document.JSONC, discards)
	if root == nil {
		return
	}
	file.ReportSecrets(root)
	// The order of keys can be policy, so the text counts.
	file.ReviewWhole(digest.Text(string(file.Document.Data)), effect)
	if member := root.Member("yoloMode"); member.Value.IsTrue() {
		readYoloMode(layer, member)
	}
}
