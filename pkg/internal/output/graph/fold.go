package graph

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
)

// maxNodes is the most nodes that a drawing holds, those that say "+N more" included.
const maxNodes = 60

// folding chooses the nodes to draw. A node with some of its children hidden gains a
// "+N more" child. One with all of them hidden only says so in its label, which costs no node.
type folding struct {
	shown map[*Node]bool
	// open counts the children shown of each node.
	open map[*Node]int
	size int
}

type candidate struct {
	parent, child *Node
	// turn is the child's place among its siblings, so that each parent gets one child before any gets two.
	turn int
}

// fold returns the nodes to draw, and a root above the agents.
func (g *Graph) fold() (folding, *Node) {
	root := &Node{facts: facts{ID: "n0"}, Children: g.agents}
	f := folding{shown: map[*Node]bool{root: true}, open: map[*Node]int{}}
	var levels [3][]candidate
	parents := []*Node{root}
	for depth := range levels {
		var next []*Node
		for _, parent := range parents {
			children := slices.Clone(parent.Children)
			slices.SortStableFunc(children, func(a, b *Node) int { return concern(b) - concern(a) })
			for turn, child := range children {
				levels[depth] = append(levels[depth], candidate{parent, child, turn})
			}
			next = append(next, children...)
		}
		slices.SortStableFunc(levels[depth], func(a, b candidate) int {
			return cmp.Or(concern(b.child)-concern(a.child), a.turn-b.turn)
		})
		parents = next
	}
	// The upper levels first leave room for the risks below them, then take what is left.
	for _, limits := range [...][3]int{{maxNodes / 4, maxNodes * 3 / 4, maxNodes}, {maxNodes, maxNodes, maxNodes}} {
		for depth, limit := range limits {
			for _, next := range levels[depth] {
				f.try(next, limit)
			}
		}
	}
	return f, root
}

// concern orders nodes for drawing: risks, then grants, then guards.
func concern(n *Node) int {
	if n.Kind == denyNode || n.Kind == askNode || n.rank == guardRank || n.Disabled && n.Risk == 0 {
		return -1
	}
	if n.Risk == finding.Notice {
		return 0
	}
	return int(n.Risk)
}

func (f *folding) try(next candidate, limit int) {
	if !f.shown[next.parent] || f.shown[next.child] {
		return
	}
	open, all := f.open[next.parent], len(next.parent.Children)
	size := f.size + 1
	if open == 0 && all > 1 {
		size++ // "+N more" appears
	} else if open > 0 && open+1 == all {
		size-- // the last child takes its place
	}
	if size <= limit || size == f.size {
		f.shown[next.child], f.open[next.parent], f.size = true, open+1, size
	}
}

// drawn is a node of the folded graph.
type drawn struct {
	facts
	// Folded counts the children that are hidden with no "+N more" node to say so.
	Folded   int `json:"folded,omitempty"`
	checks   []string
	children []drawn
}

// drawing returns the folded agents.
func (g *Graph) drawing() []drawn {
	f, root := g.fold()
	var draw func(n *Node) drawn
	draw = func(n *Node) drawn {
		d := drawn{facts: n.facts, checks: g.checks(n)}
		if f.open[n] == 0 {
			d.Folded = len(n.Children)
			return d
		}
		for _, child := range n.Children {
			if f.shown[child] {
				d.children = append(d.children, draw(child))
			}
		}
		if more, folded := f.more(n); folded {
			d.children = append(d.children, drawn{facts: more})
		}
		return d
	}
	return draw(root).children
}

// more returns the node that stands for the hidden children of n, if it has any.
func (f folding) more(n *Node) (facts, bool) {
	hidden := len(n.Children) - f.open[n]
	more := facts{ID: n.ID + "more", Kind: moreNode, Label: "+" + strconv.Itoa(hidden) + " more"}
	for _, child := range n.Children {
		if !f.shown[child] {
			more.Risk = max(more.Risk, child.Risk)
		}
	}
	return more, hidden > 0
}

// walk visits a drawing from the top. An agent's parent is nil.
func walk(nodes []drawn, parent *drawn, visit func(n, parent *drawn)) {
	for i := range nodes {
		visit(&nodes[i], parent)
		walk(nodes[i].children, &nodes[i], visit)
	}
}

// caption returns a node's kind and label as one text, at most width characters of the label.
func (d *drawn) caption(width int) string {
	text := phrase.Clip(d.Label, width)
	if d.Kind != groupNode && d.Kind != moreNode {
		text = d.kindWords() + " " + text
	}
	if d.Folded > 0 {
		text += " (+" + strconv.Itoa(d.Folded) + " more)"
	}
	return text
}
