package document

// EachString visits the strings at and below n in file order, and the keys too if withKeys is set.
func (n *Node) EachString(withKeys bool, visit func(*Node)) {
	if n.Is(String) {
		visit(n)
	}
	for _, element := range n.Elements() {
		element.EachString(withKeys, visit)
	}
	for _, member := range n.Fields() {
		if withKeys {
			visit(member.Key)
		}
		member.Value.EachString(withKeys, visit)
	}
}
