package mcp

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// usedInputs returns a digest for each of VS Code's inputs whose default or command can end up in the server's definition.
func (s *server) usedInputs() []*document.Node {
	var ids []string
	s.raw.EachString(false, func(node *document.Node) {
		for _, rest := range strings.Split(node.Text, "${input:")[1:] {
			id, _, _ := strings.Cut(rest, "}")
			ids = append(ids, id)
		}
	})

	if len(ids) > 0 && s.inputs == nil {
		s.inputs = map[string]*document.Node{}
		byID := map[string][]*document.Node{}
		collectInputs(s.root, byID)
		for id, inputs := range byID {
			s.inputs[id] = document.Plain(digest.Value(document.ListOf(inputs...)))
		}
	}
	slices.Sort(ids)
	var used []*document.Node
	for _, id := range slices.Compact(ids) {
		if sum := s.inputs[id]; sum != nil {
			used = append(used, sum)
		}
	}
	return used
}

// collectInputs looks at any depth, because settings, workspaces and dev containers each nest the list differently.
func collectInputs(node *document.Node, byID map[string][]*document.Node) {
	for _, member := range node.Fields() {
		if member.Key.Text != "inputs" && member.Key.Text != "mcp.inputs" {
			collectInputs(member.Value, byID)
			continue
		}
		for _, input := range member.Value.Elements() {
			// What a person types is theirs. Only a value that the file supplies needs review.
			if id := input.Get("id").Str(); len(without(input, "id", "type", "description", "password").Members) > 0 {
				byID[id] = append(byID[id], without(input, "description"))
			}
		}
	}
}
