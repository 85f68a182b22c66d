package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/notation"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

// Parse reads a manifest. Its error lists each defect on a line, with its place.
func Parse(path string, data []byte) (*Manifest, error) { return parse(path, data, manifestSchema) }

// ParsePolicy reads a file for extends or --policy.
func ParsePolicy(path string, data []byte) (*Manifest, error) { return parse(path, data, policySchema) }

func parse(path string, data []byte, against schemaName) (*Manifest, error) {
	doc, err := document.ParseYAML(path, data)
	if err != nil {
		return nil, err
	}
	var d decoder
	d.checkOutline(doc)
	if len(d.defects) == 0 {
		d.validate(doc.Root, against)
	}
	if len(d.defects) > 0 {
		return nil, d.err()
	}
	m := d.manifest(doc)
	if against == policySchema {
		d.policy(m)
	}
	if len(m.Entries) > maxEntries {
		return nil, &document.Error{Span: m.Entries[maxEntries].Span, Message: fmt.Sprintf("the file exceeds the limit of %d entries", maxEntries)}
	}
	if len(d.defects) > 0 {
		return nil, d.err()
	}
	return m, nil
}

type decoder struct{ defects []*document.Error }

func (d *decoder) fail(at *document.Node, message string, args ...any) {
	d.defects = append(d.defects, &document.Error{Span: at.Span, Message: fmt.Sprintf(message, args...)})
}

func (d *decoder) err() error {
	const most = 20
	slices.SortFunc(d.defects, func(a, b *document.Error) int {
		return cmp.Or(a.Span.Line-b.Span.Line, a.Span.Column-b.Span.Column, strings.Compare(a.Message, b.Message))
	})
	defects := slices.CompactFunc(d.defects, func(a, b *document.Error) bool { return *a == *b })
	all := collect.Map(defects[:min(len(defects), most)], func(defect *document.Error) error { return defect })
	if len(defects) > most {
		all = append(all, fmt.Errorf("and %d more", len(defects)-most))
	}
	return errors.Join(all...)
}

// checkOutline finds what makes the schema's own complaints beside the point.
func (d *decoder) checkOutline(doc *document.Document) {
	if doc.Root.Is(document.Null) {
		d.fail(doc.Root, `the file is empty; it needs at least "version: %d"`, format.Latest)
	}
	if given := doc.Root.Get("version"); given.Is(document.Number) {
		if number, err := strconv.ParseFloat(given.Text, 64); err == nil && number > float64(format.Latest) {
			d.fail(given, "version %s is newer than this permgate, which reads up to version %d; upgrade permgate", given.Text, format.Latest)
		}
	}
	for _, key := range doc.Repeated {
		d.fail(key, "key %q is repeated; merge the two", key.Text)
	}
}

func (d *decoder) manifest(doc *document.Document) *Manifest {
	root := doc.Root
	m := &Manifest{
		Document: doc, Entries: d.block(MainFile, root), Checks: map[string]finding.Severity{},
		Extends: texts(root.Get("extends")), Exclude: texts(root.Get("exclude")),
		Never:  collect.Map(root.Get("never").Elements(), d.never),
		Expect: collect.Map(root.Get("expect").Elements(), d.expectation), Only: d.only(root.Get("only")), Approvals: d.approvals(root.Get("approvals")),
	}
	for _, file := range root.Get("files").Fields() {
		switch name := file.Key.Text; {
		case name == MainFile:
			d.fail(file.Key, "%s is described by the top-level sections; move its entries there", MainFile)
		case d.path(file.Key) != name:
			d.fail(file.Key, "write the path as %q", d.path(file.Key))
		}
		m.Entries = append(m.Entries, d.block(file.Key.Text, file.Value)...)
	}
	d.setVersion(m)
	for _, entry := range root.Get("ignored").Elements() {
		node := cmp.Or(entry.Get("path"), entry)
		ignored := IgnoredPath{Text{Value: d.path(node), Span: node.Span}, d.date(entry, "from")}
		if strings.HasSuffix(node.Text, "/") {
			ignored.Value += "/"
		}
		m.Ignored = append(m.Ignored, ignored)
	}
	if node := root.Get("log"); node.Str() != "" {
		m.Log = Text{Value: d.path(node), Span: node.Span}
	}
	for _, node := range root.Get("exclude").Elements() {
		d.glob(node)
	}
	for _, node := range root.Get("tiers").Elements() {
		number, _ := strconv.Atoi(node.Get("tier").Text) // the schema allows only 1 to 4
		entry := tier.Entry{Command: node.Get("command").Str(), Tier: tier.Tier(number), Reason: node.Get("reason").Str()}
		m.Tiers = append(m.Tiers, TierEntry{entry, node.Span})
	}
	for _, check := range root.Get("checks").Fields() {
		level := Off
		_ = level.UnmarshalText([]byte(check.Value.Text)) // "off" is the one other value that the schema allows
		m.Checks[check.Key.Text] = level
	}
	return m
}

// setVersion reads the version, and refuses the keys of a later one, which the release that reads this version would refuse too.
func (d *decoder) setVersion(m *Manifest) {
	m.Version = format.V1 // a policy file may leave it out
	if given := m.Document.Root.Get("version"); given != nil {
		number, _ := strconv.ParseFloat(given.Text, 64) // the schema has checked it
		m.Version = format.Version(number)
	}
	for _, entry := range m.Entries {
		entry.Watches = m.Version
		if len(entry.Unfollowed) > 0 && m.Version < format.V2 {
			d.defects = append(d.defects, &document.Error{Span: entry.Span, Message: `"unfollowed" needs version 2; remove it and run permgate upgrade`})
		}
	}
}

func texts(list *document.Node) []Text {
	return collect.Map(list.Elements(), func(node *document.Node) Text { return Text{Value: node.Text, Span: node.Span} })
}

func (d *decoder) never(node *document.Node) agent.Demand {
	rule := cmp.Or(node.Get("rule"), node)
	demand, err := notation.Never(rule.Text, rule.Span)
	if err != nil {
		d.fail(rule, "%v", err)
	}
	demand.Reason, demand.From, demand.WarnsIfIndirect = node.Get("reason").Str(), d.date(node, "from"), node.Get("indirect").Str() == "warning"
	return demand
}

// path returns a node's path in its clean spelling, which must stay inside the repository.
func (d *decoder) path(node *document.Node) string {
	clean := path.Clean(node.Text)
	if path.IsAbs(clean) || clean == "." || clean == ".." || strings.HasPrefix(clean, "../") {
		d.fail(node, "%q is not a path inside the repository; give it from the root", node.Text)
	}
	return clean
}
