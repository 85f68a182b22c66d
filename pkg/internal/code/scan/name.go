package scan

import (
	"path"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/syntax"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

func (in *interpreter) isEnvironment(t term) bool {
	return t.kind == namedTerm && t.name == in.library.Environments
}

func (in *interpreter) lookup(n *syntax.Node, s *scope) value {
	if holder, _ := s.find(n.Text); holder != nil {
		return holder.names[n.Text]
	}
	for _, module := range in.starImports {
		name := module + "." + n.Text
		// os.open must not hide the built-in, whose mode is read differently.
		if in.library.calls[name] != nil && n.Text != "open" || name == in.library.Environments || name == "os.path" {
			return in.resolve(name, hole, n)
		}
	}
	return in.resolve(n.Text, hole, n)
}

// resolve returns what the library says of a name.
func (in *interpreter) resolve(name, self string, n *syntax.Node) value {
	name = in.library.canonical(name)
	if constant, found := in.library.Constants[name]; found {
		return text(strings.NewReplacer("{file}", in.file, "{folder}", path.Dir(in.file)).Replace(constant))
	}
	if words, found := in.commandLineOf(name); found {
		return words
	}
	if property := in.library.properties[name]; property != nil {
		return in.apply(property, arguments{self: self}, n)
	}
	if len(name) > maxNameLength {
		return unknown()
	}
	return value{{kind: namedTerm, name: name, text: hole, self: self}}
}

func (in *interpreter) module(name string, n *syntax.Node) value {
	if in.language == JavaScript {
		if file, reads := in.library.Imports[name]; reads && in.loader != nil {
			in.note(Load{Kind: EnvFile}, n, text(file))
		} else if reads {
			in.site(n).touch(permission.Read, file)
		} else if strings.HasSuffix(name, ".json") && (strings.HasPrefix(name, ".") || isAbsolute(name)) {
			in.site(n).touch(permission.Read, joinPath(dirname(in.file), name, true))
		}
		return named(in.library.canonical(strings.TrimPrefix(strings.TrimPrefix(name, "node:"), "npm:")))
	}
	if strings.HasPrefix(name, ".") || len(name) > maxNameLength {
		return unknown()
	}
	v := named("")
	for part := range strings.SplitSeq(name, ".") {
		v = in.member(v, part, n)
	}
	return v
}

func (in *interpreter) member(v value, key string, n *syntax.Node) value {
	return v.each(func(t term) value {
		switch {
		case in.isEnvironment(t) && in.language == JavaScript:
			return in.getenv(text(key), n)
		case t.kind == namedTerm && t.name == "":
			return in.resolve(key, hole, n)
		case t.kind == namedTerm && key == "default":
			return value{t}
		case t.kind == namedTerm:
			return in.resolve(t.name+"."+key, t.self, n)
		case t.kind == objectTerm:
			if field, found := t.fields[key]; found {
				return field
			}
			if len(t.copies) > 0 && in.language == JavaScript {
				return in.getenv(text(key), n)
			}
		}
		return named("*." + key)
	})
}

func (in *interpreter) getenv(names value, n *syntax.Node) value {
	return names.each(func(t term) value {
		if in.loader != nil {
			return in.loader.variable(t.text)
		}
		in.site(n).variable(permission.Read, t.text)
		return text(variableValue(t.text))
	})
}

func (in *interpreter) index(v, keys value, n *syntax.Node) value {
	if !in.spend(len(v)*len(keys)) && len(keys) > 1 {
		keys = unknown()
	}
	return v.each(func(t term) value {
		if in.isEnvironment(t) {
			return in.getenv(keys, n)
		}
		return keys.each(func(key term) value {
			position, err := strconv.Atoi(key.text)
			switch {
			case in.isPassed(t):
				return in.passedAt(t, key)
			case in.holdsEnvironment(t) && t.fields[key.text] == nil:
				return in.getenv(value{key}, n)
			case t.kind == listTerm && err == nil && position >= 0 && position < len(t.items):
				return t.items[position]
			case t.kind == listTerm && in.spend(len(t.items)):
				return value{t}.elements().or(unknown())
			case t.kind == objectTerm && strings.Contains(key.text, hole) && in.spend(len(t.keys)):
				return fieldValues(t).elements().or(unknown())
			case key.kind == textTerm && !strings.Contains(key.text, hole):
				return in.member(value{t}, key.text, n)
			}
			return unknown()
		})
	})
}

func fieldValues(object term) value {
	return list(collect.Map(object.keys, func(key string) value { return object.fields[key] })...)
}
