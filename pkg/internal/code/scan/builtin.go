package scan

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/syntax"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// result computes what an entry returns, or nil where it does not say.
func (in *interpreter) result(e *entry, args arguments, n *syntax.Node) value {
	of, with := args.pick(e.Of), args.pick(e.With)
	inside := func(folder, name string) string { return joinPath(folder, name, false) }
	var v value
	switch e.Returns {
	case "same":
		v = of.orUnknown()
	case "list":
		v = list(of)
	case "words":
		v = in.join(spread(of), text(" "))
	case "split":
		v = of.each(func(t term) value { return list(value{t}) }) // a lone item is read as a command line
	case "module":
		v = of.each(func(t term) value { return in.module(t.text, n) })
	case "attribute":
		if len(args.positional) > 1 {
			v = in.index(args.positional[0], args.positional[1], n)
		}
	case "expand":
		v = of.mapText(func(s string) string {
			return os.Expand(s, func(name string) string { return in.getenv(text(name), n)[0].text })
		})
	case "join", "resolve":
		v = in.joinPaths(of, args, e.Returns == "resolve")
	case "absolute":
		v = in.joinPaths(in.getenv(text("PWD"), n), args, true)
	case "beside":
		v = of.mapText(func(name string) string {
			if !strings.HasPrefix(name, ".") {
				return hole + "/" + name // a package
			}
			return inside(dirname(in.file), name)
		})
	case "content":
		v = of.mapText(func(name string) string { return contentOf + name })
	case "dirname":
		v = of.mapText(dirname)
	case "basename":
		v = of.mapText(basename)
	case "parents":
		return parents(of, e.Type)
	case "sibling":
		v = in.combine(of.mapText(dirname), with, inside)
	case "suffix":
		v = in.combine(of, with, func(name, suffix string) string { return strings.TrimSuffix(name, path.Ext(name)) + suffix })
	case "stem":
		if in.findsAccesses() {
			v = list(of.mapText(withoutExtension), unknown())
		}
	case "entry":
		v = in.combine(of, with, inside)
	case "entries":
		return list(in.combine(of, with, inside).typed(e.Type))
	case "url":
		v = of
		if with != nil {
			v = in.combine(with, of, resolveURL)
		}
	}
	if e.Type != "" {
		return v.typed(e.Type)
	}
	return v
}

func (in *interpreter) joinPaths(joined value, args arguments, restart bool) value {
	if joined == nil {
		joined = text("")
	}
	parts := args.positional
	if args.open {
		parts = append(slices.Clip(parts), unknown())
	}
	if len(parts) == 0 {
		return text(".")
	}
	for _, part := range parts {
		if in.loader != nil && len(part) > 1 { // the default in (HOME or "") does not make the path relative
			part = collect.Where(part, func(t term) bool { return t.text != "" })
		}
		joined = in.combine(joined, part, func(a, b string) string { return joinPath(a, b, restart) })
	}
	return joined
}

func parents(of value, pathType string) value {
	const levels = 8
	var folders []value
	for range levels {
		of = of.mapText(dirname)
		folders = append(folders, of.typed(pathType))
	}
	return list(folders...)
}

func resolveURL(base, reference string) string {
	switch {
	case isURL(reference):
		return reference
	case isURL(base) || strings.HasPrefix(base, hole):
		return joinPath(base, reference, false)
	}
	return joinPath(dirname(base), reference, true)
}

// method computes the methods of strings, lists and dictionaries that paths and commands are built with.
func (in *interpreter) method(receiver term, name string, args arguments) (result value, handled bool) {
	first := args.at(0)
	switch {
	case in.onlyPlain():
	case receiver.text == passed && wordlist.Has("strip rstrip trim trimEnd toString", name):
		return value{receiver}, true
	case receiver.kind == textTerm && anonymous(receiver.text) != hole:
		return in.textMethod(receiver, name, args, first)
	case receiver.name == pathType && name == "replace" && len(args.positional) == 2 && in.findsAccesses():
		return unknown(), true // that of str(path): a path's own takes one argument, and moves the file
	case receiver.kind == listTerm && in.spend(len(receiver.items)):
		return in.listMethod(receiver, name, args, first)
	case receiver.kind != objectTerm || receiver.class || in.language != Python || !in.spend(len(receiver.keys)):
	case name == "get" && len(first) == 1 && receiver.fields[first[0].text] != nil:
		return receiver.fields[first[0].text], true
	case name == "values":
		return fieldValues(receiver), true
	case name == "items":
		pairs := list()
		for _, key := range receiver.keys {
			pairs[0].push(list(text(key), receiver.fields[key]))
		}
		return pairs, true
	}
	return nil, false
}

func (in *interpreter) textMethod(receiver term, name string, args arguments, first value) (value, bool) {
	same := value{receiver}
	switch name {
	case "strip", "rstrip", "trim", "trimEnd", "toString", "encode", "decode":
		return same, true
	case "split":
		if first != nil && first[0].text != " " {
			return nil, false
		}
		words := list()
		words[0].push(collect.Map(strings.Fields(receiver.text), text)...)
		return words, true
	case "join":
		return in.join(spread(first), same), true
	case "concat":
		return in.join(append([]value{same}, args.positional...), text("")), true
	case "format":
		return in.format(receiver.text, args), true
	case "replace", "replaceAll":
		if len(first) != 1 || len(args.positional) != 2 || first[0].text == "" || strings.Count(receiver.text, first[0].text) > 8 ||
			slices.ContainsFunc(args.positional[1], func(t term) bool { return t.kind == functionTerm }) {
			return nil, false
		}
		// A pattern that is not a string leaves the text as it is: most trim a slash or expand a tilde.
		if in.findsAccesses() && isOpaque(first[0].text) {
			return same, true
		}
		return in.combine(same, args.positional[1], func(s, with string) string { return strings.ReplaceAll(s, first[0].text, with) }), true
	}
	return nil, false
}

func (in *interpreter) listMethod(receiver term, name string, args arguments, first value) (value, bool) {
	same := value{receiver}
	switch name {
	case "append", "push", "add":
		receiver.push(args.positional...)
		return nil, true
	case "extend":
		receiver.push(spread(first)...)
		return nil, true
	case "concat":
		return list(append(slices.Clone(receiver.items), spread(first)...)...), true
	case "join":
		return in.join(receiver.items, first), true
	case "forEach", "map", "flatMap", "filter", "find", "some", "every":
		if len(first) != 1 || first[0].kind != functionTerm {
			return nil, false
		}
		returned := in.enter(first[0].composite, arguments{positional: []value{same.elements().orUnknown()}, open: true})
		switch name {
		case "filter":
			return same, true
		case "find":
			return same.elements(), true
		}
		return list(returned), true
	}
	return nil, false
}

// format fills the fields of Python's str.format.
func (in *interpreter) format(template string, args arguments) value {
	filled := text("")
	for next := 0; ; next++ {
		before, rest, opened := strings.Cut(template, "{")
		field, after, closed := strings.Cut(rest, "}")
		if !opened || !closed || next == maxItems {
			return in.combine(filled, text(template), concatenate)
		}
		field, format, _ := strings.Cut(field, ":")
		argument, _ := args.keyword(field)
		position, err := strconv.Atoi(field)
		if field == "" {
			position, err = next, nil
		}
		if err == nil && position >= 0 && position < len(args.positional) {
			argument = args.positional[position]
		}
		filled, template = in.join([]value{filled, text(before), in.formatted(argument, format)}, text("")), after
	}
}

// percent fills the fields of Python's % operator.
func (in *interpreter) percent(templates, operand value) value {
	arguments := []value{operand}
	if len(operand) == 1 && operand[0].kind == listTerm {
		arguments = operand[0].items
	}
	return templates.each(func(t term) value {
		if t.kind != textTerm {
			return unknown()
		}
		pieces := strings.SplitN(t.text, "%", maxItems)
		filled := text(pieces[0])
		for i, piece := range pieces[1:] {
			argument := unknown()
			if i < len(arguments) {
				argument = arguments[i]
			}
			if _, after, keyed := strings.Cut(piece, ")"); keyed && piece[0] == '(' {
				piece = after
			}
			format := piece
			piece = strings.TrimLeft(piece, "0123456789.-+")
			argument = in.formatted(argument, strings.TrimSuffix(format, piece))
			filled = in.join([]value{filled, argument, text(piece[min(len(piece), 1):])}, text(""))
		}
		return filled
	})
}
