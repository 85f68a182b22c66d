package scan

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/syntax"
)

// Past these limits a value is unknown in part.
const (
	maxAlternatives = 64
	maxText         = 16 << 10
	maxItems        = 256
)

// value is everything that an expression may be. None, null and undefined are left out.
type value []term

type termKind uint8

const (
	textTerm termKind = iota
	numberTerm
	// namedTerm is something from a library, or reached through it.
	namedTerm
	listTerm
	objectTerm
	functionTerm
)

type term struct {
	kind termKind
	// text is what the term is as a string, with holes; a path object has one too.
	text string
	// name is the library's name for a namedTerm, and self the path or URL that its methods act on.
	name, self string
	*composite
}

// composite is the part of a list, object or function that its references share.
type composite struct {
	items  []value
	keys   []string
	fields map[string]value
	// open marks an object that may have other fields, and class one whose functions are methods.
	open, class bool
	// copies are those of the environment that an object holds.
	copies []*environmentCopy

	function *syntax.Node
	scope    *scope
	// receiver is the object that a Python method takes as its first parameter.
	receiver            value
	method, constructor bool
	// called marks a function that was followed into, and escaped one that may also be called from elsewhere.
	called, escaped bool
	// blindCalls counts the calls whose arguments were all unknown, and blindResult is what they returned.
	blindCalls  int
	blindResult value
}

// anything is shared: values are never changed in place.
var anything = value{{text: hole}}

func unknown() value          { return anything }
func text(s string) value     { return value{{text: s}} }
func named(name string) value { return value{{kind: namedTerm, name: name, text: hole, self: hole}} }
func list(items ...value) value {
	return value{{kind: listTerm, text: hole, composite: &composite{items: items}}}
}

func newObject() term {
	return term{kind: objectTerm, text: hole, composite: &composite{fields: map[string]value{}}}
}

func (c *composite) set(key string, v value) {
	if _, exists := c.fields[key]; !exists {
		if len(c.keys) == maxItems {
			c.open = true
			return
		}
		c.keys = append(c.keys, key)
	}
	c.fields[key] = v
}

func (c *composite) push(items ...value) {
	for _, item := range items {
		if len(c.items) < maxItems {
			c.items = append(c.items, item)
		} else {
			c.items[maxItems-1] = c.items[maxItems-1].or(item)
		}
	}
}

// or returns the alternatives of both values.
func (v value) or(other value) value {
	if len(v) == 0 {
		return other
	}
	v = slices.Clip(v)
	for _, t := range other {
		switch {
		case len(v) > maxAlternatives:
			return v
		case slices.Contains(v, t):
		case len(v) == maxAlternatives:
			v = append(v, term{text: hole})
		default:
			v = append(v, t)
		}
	}
	return v
}

func (v value) orUnknown() value {
	if len(v) == 0 {
		return unknown()
	}
	return v
}

// each returns what f makes of the alternatives.
func (v value) each(f func(term) value) value {
	var result value
	for _, t := range v.orUnknown() {
		result = result.or(f(t))
	}
	return result
}

func (v value) mapText(f func(string) string) value {
	return v.each(func(t term) value { return text(f(t.text)) })
}

// elements returns what iterating over v may give.
func (v value) elements() value {
	return v.each(func(t term) value {
		switch {
		case t.text == passed && t.name == pathType: // an option that takes several paths
			return value{t}
		case t.text == passed:
			return text(passed)
		case t.kind != listTerm:
			return unknown()
		}
		var all value
		for _, item := range t.items {
			all = all.or(item)
		}
		return all
	})
}

// typed returns v's texts as objects of a library's type.
func (v value) typed(name string) value {
	return v.each(func(t term) value { return value{{kind: namedTerm, name: name, text: t.text, self: t.text}} })
}

// combine returns what f makes of each pair of texts.
func (s *scanner) combine(left, right value, f func(a, b string) string) value {
	left, right = left.orUnknown(), right.orUnknown()
	if pairs := len(left) * len(right); pairs > 1 && !s.spend(pairs) {
		return unknown()
	}
	var result value
	for _, a := range left {
		for _, b := range right {
			joined := f(a.text, b.text)
			if len(joined) > maxText || len(joined) > 256 && !s.spend(len(joined)/64) {
				joined = strings.ToValidUTF8(joined[:256], "") + hole
			}
			result = result.or(text(joined))
			if len(result) > maxAlternatives {
				return result
			}
		}
	}
	return result
}

func (s *scanner) join(items []value, separator value) value {
	joined := text("")
	for i, item := range items {
		if i > 0 {
			joined = s.combine(joined, separator, concatenate)
		}
		joined = s.combine(joined, item, concatenate)
	}
	return joined
}

func concatenate(a, b string) string {
	if b == hole && strings.HasSuffix(a, hole) {
		return a
	}
	return a + b
}

// scope holds variables.
type scope struct {
	parent *scope
	names  map[string]value
	// function marks the scope of a call, which collects what it returns.
	function bool
	returned value
	// outer holds the names that Python's global and nonlocal send further out.
	outer []string
}

func (s *scope) child() *scope { return &scope{parent: s} }

// find returns the scope that holds name, or nil, and whether it is outside the current function.
func (s *scope) find(name string) (holder *scope, outside bool) {
	for ; s != nil; s = s.parent {
		if _, found := s.names[name]; found {
			return s, outside
		}
		outside = outside || s.function
	}
	return nil, false
}

// variables makes assignments in code that may not run add to what was there before.
type variables struct {
	// branches holds, for each branch that is open, what its assignments replaced.
	branches []map[binding]value
}

type binding struct {
	scope *scope
	name  string
}

func (v *variables) set(in *scope, name string, to value) {
	if old, existed := in.names[name]; len(v.branches) > 0 && existed {
		v.remember(binding{in, name}, old)
	}
	if in.names == nil {
		in.names = map[string]value{}
	}
	in.names[name] = to
}

func (v *variables) remember(variable binding, old value) {
	last := len(v.branches) - 1
	if v.branches[last] == nil {
		v.branches[last] = map[binding]value{}
	}
	if _, known := v.branches[last][variable]; !known {
		v.branches[last][variable] = old
	}
}

func (v *variables) branch(run func()) {
	v.branches = append(v.branches, nil)
	run()
	replaced := v.branches[len(v.branches)-1]
	v.branches = v.branches[:len(v.branches)-1]
	for variable, old := range replaced {
		variable.scope.names[variable.name] = old.or(variable.scope.names[variable.name])
		if len(v.branches) > 0 {
			v.remember(variable, old)
		}
	}
}
