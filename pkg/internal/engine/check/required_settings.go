package check

import (
	"fmt"
	"path"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// missingSettings is the part of missing-guard that concerns the settings which a policy file requires.
func missingSettings(facts *Facts) []hit {
	return collect.Flat(facts.Demands, func(source manifest.Demands) []hit {
		return collect.Flat(source.Settings, func(wanted manifest.RequiredSetting) []hit { return missingSetting(facts, source, wanted) })
	})
}

// missingSetting wants the value in each project's main file, and no other value in any file or workflow step.
func missingSetting(facts *Facts, source manifest.Demands, wanted manifest.RequiredSetting) (hits []hit) {
	files := collect.Where(facts.Ledger.Files, func(file *review.File) bool {
		isThere := !file.Absent || file.Key() == manifest.MainFile
		return file.Agent == wanted.Agent && (file.Main || file.Session) && isThere && !file.Broken && (source.Binding || file.Dir == ".")
	})
	report := func(file *review.File, span finding.Span, state, fix string) {
		subject := agent.Identity{Kind: agent.Setting, Key: wanted.Key, Value: wanted.Value}.Subject("")
		hits = append(hits, demanded(source, wanted.From, wanted.Reason, hit{file: file, Finding: finding.Finding{
			Span: span, Subject: subject, Message: fmt.Sprintf("%s, which %s requires, %s", subject, source.Name, state), Fix: fix,
		}}))
	}
	mainOf := func(file *review.File) string { return path.Join(file.Dir, facts.Agents.Named(file.Agent).MainFile) }
	settled := map[string]bool{} // by project
	for _, file := range files {
		span, isSet, isMet := settingIn(file, facts.Agents.Named(file.Agent), wanted)
		if settled[file.Dir] = settled[file.Dir] || isSet && file.Path == mainOf(file); isSet && !isMet {
			report(file, span, "has another value", "set it to "+wanted.Value)
		}
	}
	for _, file := range files {
		if !settled[file.Dir] && !file.Session {
			settled[file.Dir] = true
			report(file, document.Start(file.Path), "is not set", "set it to "+wanted.Value+" in "+mainOf(file))
		}
	}
	return hits
}

// settingIn reports whether a file decides a setting, and whether it does so as wanted. A list that lacks the value decides nothing.
func settingIn(file *review.File, client *agent.Descriptor, wanted manifest.RequiredSetting) (at finding.Span, isSet, isMet bool) {
	items := collect.Where(file.Items, func(item agent.Item) bool { return item.Kind == agent.Setting && item.Key == wanted.Key })
	isMet = slices.ContainsFunc(items, func(item agent.Item) bool {
		return item.Value == wanted.Value || slices.Contains(item.StricterThan, wanted.Value)
	})
	if file.Session || file.Document == nil {
		if len(items) > 0 {
			at = items[0].Span
		}
		return at, len(items) > 0, isMet
	}
	value := file.Document.Root().Get(keys.ParsePath(wanted.Key)...)
	if value == nil && client.DottedKeys {
		value = file.Document.Root().Get(wanted.Key)
	}
	if value == nil {
		return at, isMet, isMet
	}
	isWanted := func(node *document.Node) bool { return node.Canonical() == wanted.Value }
	isMet = isMet || isWanted(value) || slices.ContainsFunc(value.Elements(), isWanted)
	return value.Span, isMet || !value.Is(document.Array), isMet
}
