package lastmatch

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/script"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Grant returns a setting that needs approval. member's value is what is reviewed.
func Grant(key string, member document.Member, effect string) agent.Item {
	// A secret is known by the key that it sits under, so the value is masked below its own.
	wrapped := secret.MaskTree(&document.Node{Kind: document.Object, Members: []document.Member{member}})
	return agent.Item{
		Identity: agent.Identity{Kind: agent.Setting, Key: secret.Mask(key), Value: wrapped.Members[0].Value.Canonical()},
		Span:     SpanOf(member), Grants: true, Effect: effect,
	}
}

// Grants is Grant for each element of a list, or for the value if it is no list. It returns the values too.
func Grants(key string, member document.Member, effect string) ([]agent.Item, []*document.Node) {
	if !member.Value.Is(document.Array) {
		return []agent.Item{Grant(key, member, effect)}, []*document.Node{member.Value}
	}
	items := make([]agent.Item, len(member.Value.Items))
	for i, element := range member.Value.Items {
		items[i] = Grant(key, document.Member{Key: member.Key, Value: element}, effect)
		items[i].Span = element.Span
	}
	return items, member.Value.Items
}

// Unknown returns the grant for a key that permgate does not model.
func Unknown(key string, member document.Member) agent.Item {
	return Grant(key, member, "is a key that permgate does not know, so it may grant anything")
}

// Whole sends a file to review by its digest.
func Whole(file *agent.File, sum, effect string) {
	file.Items = append(file.Items, agent.Item{
		Identity: agent.Identity{Kind: agent.Content, Digest: sum}, Span: document.Start(file.Path), Grants: true, Effect: effect,
	})
}

// Runs ties an item to the repository files that argv executes in dir.
func Runs(source agent.Source, file *agent.File, item *agent.Item, dir string, argv ...string) {
	scripts, unfollowed, err := script.FollowArgs(source, dir, argv)
	Attach(file, item, scripts, unfollowed, err)
}

// Attach adds the result of following a command to an item.
func Attach(file *agent.File, item *agent.Item, scripts []agent.Script, unfollowed []string, err error) {
	if err != nil {
		file.Reject(err, "")
	}
	item.Scripts, item.Unfollowed = append(item.Scripts, scripts...), append(item.Unfollowed, unfollowed...)
	slices.SortFunc(item.Scripts, func(a, b agent.Script) int { return strings.Compare(a.Path, b.Path) })
	item.Scripts = slices.Compact(item.Scripts)
}

// Loads ties an item to a module of the repository, which is a file or a folder, and to what that imports.
func Loads(source agent.Source, file *agent.File, item *agent.Item, module string) {
	if !source.Files.IsFolder(module) {
		Runs(source, file, item, ".", "node", "./"+module)
		return
	}
	for _, name := range source.Files.Under(module) {
		if IsModule(name) && !strings.Contains(name, "/node_modules/") || strings.HasSuffix(name, module+"/package.json") {
			sum, err := digest.Script(source.Files, name)
			Attach(file, item, []agent.Script{{Path: name, Digest: sum}}, nil, err)
		}
	}
}

// IsModule reports whether a file holds JavaScript or TypeScript, by its name.
func IsModule(name string) bool {
	return wordlist.Has(".js .ts .mjs .cjs .mts .cts .jsx .tsx", strings.ToLower(name[max(strings.LastIndexByte(name, '.'), 0):]))
}

// ReadCode sends a file that the client executes to review, with what it imports.
func ReadCode(source agent.Source, file *agent.File, effect string) {
	// Code may be larger than an agent file, so Load only explains a failure.
	if _, err := source.Files.Stat(file.Path); err != nil {
		source.Load(file)
		return
	}
	sum, err := digest.Script(source.Files, file.Path)
	if err != nil {
		file.Reject(err, "")
		return
	}
	Whole(file, sum, effect)
	item := &file.Items[len(file.Items)-1]
	if IsModule(file.Path) {
		item.Tier = tier.Workspace
		Loads(source, file, item, file.Path)
		item.Scripts = slices.DeleteFunc(item.Scripts, func(s agent.Script) bool { return s.Path == file.Path })
	}
}

// Below splits a path at its first folder of that name, in any letter case. dir is the folder above.
func Below(name, folder string) (dir, rest string, found bool) {
	for rest = name; ; {
		part, after, more := strings.Cut(rest, "/")
		if !more {
			return "", "", false
		}
		if strings.EqualFold(part, folder) {
			if dir = strings.TrimSuffix(name[:len(name)-len(rest)], "/"); dir == "" {
				dir = "."
			}
			return dir, after, true
		}
		rest = after
	}
}
