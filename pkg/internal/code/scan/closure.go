package scan

import (
	"maps"
	"slices"
)

// maxViews bounds how often one callback is read, each time with what another call of the enclosing function left it.
const maxViews = 16

// views holds the scopes with which a function has been read.
type views struct {
	scopes []*scope
	// closed says that the last of them stands for all others.
	closed bool
}

// nextView returns f if reading it may show something new, or nil. Past the
// limit it returns f once more, with every variable that may differ also unknown.
func (in *interpreter) nextView(f *composite, seen *views) *composite {
	switch {
	case len(seen.scopes) == 0:
	case seen.closed || !in.findsAccesses():
		return nil
	case slices.ContainsFunc(seen.scopes, func(s *scope) bool { return in.sameScopes(s, f.scope) }):
		return nil
	case len(seen.scopes) == maxViews || in.budget <= 0:
		seen.closed = true
		blurred := *f
		blurred.scope = blur(f.scope, seen.scopes[0])
		return &blurred
	}
	seen.scopes = append(seen.scopes, f.scope)
	return f
}

// sameScopes compares two scopes, and those around them up to the one that they share.
func (in *interpreter) sameScopes(a, b *scope) bool {
	same := func(x, y value) bool { return in.sameValues(x, y, 0) }
	for ; a != b; a, b = a.parent, b.parent {
		if a == nil || b == nil || !maps.EqualFunc(a.names, b.names, same) {
			return false
		}
	}
	return true
}

// sameValues looks into lists and objects, which each call makes anew. In doubt, values differ.
func (in *interpreter) sameValues(a, b value, depth int) bool {
	const maxDepth = 4
	same := func(x, y value) bool { return in.sameValues(x, y, depth+1) }
	return slices.EqualFunc(a, b, func(x, y term) bool {
		if x == y || x.composite == nil || y.composite == nil {
			return x == y
		}
		return depth < maxDepth && in.spend(1) && x.kind == y.kind && x.function == y.function &&
			slices.EqualFunc(x.items, y.items, same) && maps.EqualFunc(x.fields, y.fields, same)
	})
}

// blur copies the scopes that s does not share with other, and lets each of their variables be unknown too.
func blur(s, other *scope) *scope {
	if s == other || s == nil || other == nil {
		return s
	}
	blurred := *s
	blurred.parent, blurred.names = blur(s.parent, other.parent), map[string]value{}
	for name, v := range s.names {
		blurred.names[name] = v.or(unknown())
	}
	return &blurred
}
