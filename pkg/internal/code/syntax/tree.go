// Package syntax reads Python, JavaScript and TypeScript into one small tree
// that keeps only what decides which calls are made, and with which values.
// Parsing never stops at an error, so that one bad line cannot hide a file.
package syntax

import (
	"iter"
	"strconv"
)

// Kind says what a Node is, and so what its Text and Kids mean.
type Kind uint8

// The kinds of node.
const (
	// Opaque has an unknown value; its Kids are still evaluated.
	Opaque Kind = iota
	// Name, as a Python parameter, has its annotation for Kids.
	Name
	String
	Number
	// Nothing is None, null or undefined.
	Nothing
	// Template joins its Kids as text.
	Template
	// Member is the attribute Text of Kids[0].
	Member
	// Index is Kids[0][Kids[1]].
	Index
	// Call calls Kids[0] with the other Kids; a keyword argument is a Pair.
	Call
	// Pair gives the key Text the value Kids[0].
	Pair
	Spread
	// List has a comma in Text for each place that it skips at its start, as [, , a] does.
	List
	Object
	// Binary applies the operator Text to its two Kids.
	Binary
	// Either has the value of any of its Kids.
	Either
	// Assign stores Kids[1] in Kids[0]. In a pattern, Kids[1] is the default.
	Assign
	// Declare is an Assign that makes its names local.
	Declare
	// Function has a List of parameters and a body.
	Function
	// Class has its members, as Declare nodes, for Kids.
	Class
	// Module is the module, or member of one, that Text names.
	Module
	// ImportAll makes every name of the module Text visible.
	ImportAll
	// Outer makes assignments to the names in Kids reach an enclosing scope.
	Outer
	Return
	// Element is any one element of Kids[0].
	Element
	Delete
	// Block runs its Kids in order and has the value of the last.
	Block
	// Branch is a Block that may not run.
	Branch
	// Scope is a Block with names of its own.
	Scope
)

// Node is one expression or statement.
type Node struct {
	Kind Kind
	// Varies marks a number that may not read as it was assigned: ++ or -- changes it, or a format pads it.
	Varies bool
	// Offset is the byte at which the node starts.
	Offset int
	Text   string
	Kids   []*Node
}

// All yields n and every node below it. It uses no recursion, for which a chain of operators may be too deep.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for pending := []*Node{n}; len(pending) > 0; {
			next := pending[len(pending)-1]
			pending = append(pending[:len(pending)-1], next.Kids...)
			if !yield(next) {
				return
			}
		}
	}
}

// Error is the first defect in a file. Its message never quotes the file.
type Error struct {
	Offset  int
	Message string
}

// maxNesting bounds brackets, maxDepth the parser's recursion, and maxTokens time and memory.
const (
	maxTokens  = 250_000
	maxNesting = 200
	maxDepth   = 1000
)

func node(kind Kind, offset int, kids ...*Node) *Node {
	return &Node{Kind: kind, Offset: offset, Kids: kids}
}

func named(kind Kind, offset int, text string, kids ...*Node) *Node {
	return &Node{Kind: kind, Offset: offset, Text: text, Kids: kids}
}

// defects keeps the first Error of a file.
type defects struct {
	first *Error
	// lexed counts the file's tokens.
	lexed int
}

// admits counts a token, and reports whether the file may have it.
func (d *defects) admits(offset int) bool {
	d.lexed++
	if d.lexed > maxTokens {
		d.report(offset, "the file exceeds the limit of "+strconv.Itoa(maxTokens)+" tokens")
	}
	return d.lexed <= maxTokens
}

func (d *defects) report(offset int, message string) {
	if d.first == nil {
		d.first = &Error{Offset: offset, Message: message}
	}
}
