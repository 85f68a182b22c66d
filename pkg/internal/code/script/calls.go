package script

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// This file reads just enough Python and JavaScript to tell which path or
// command a call is given: strings, lists, variables and the usual path helpers.

var (
	pythonCall = pattern(`\b(run|call|check_call|check_output|Popen|system|popen|getoutput|exec[lv]p?|run_path|spec_from_file_location|import_module|__import__|exec|sys\.path\.(?:insert|append))\(`)
	nodeCall   = pattern(`\b(exec|execSync|execAsync|execFile|execFileSync|spawn|spawnSync|execa|execaSync|fork|require|import)\s*\(`)
	definition = pattern(`(?m)^[ \t]*(?:export[ \t]+)?(?:(?:const|let|var)[ \t]+)?([A-Za-z_$][\w$]*)[ \t]*(?::[^=\n]{1,40})?=[^=]`)
)

// maxExpression bounds the text that one call's arguments are read from.
const maxExpression = 2000

// calls traces the calls that start a program or load a module.
func (t *tracer) calls(content string, as language, in *scope) {
	finder := pythonCall
	if as == javascript {
		finder = nodeCall
	}
	source := &foreign{tracer: t, content: content, language: as, in: in}
	for _, match := range t.find(finder(), content) {
		if commentedOut(content, match[0]) || !t.spend(200) {
			continue
		}
		args := source.at(match[1], 0).list(')')
		if len(args) > 0 {
			source.call(content[match[2]:match[3]], args)
		}
	}
}

// foreign is one Python or JavaScript text.
type foreign struct {
	*tracer
	content     string
	language    language
	in          *scope
	definitions map[string][]int
	variables   map[string]operand
}

// operand is an expression's possible values, or its elements if it is a list.
type operand struct {
	values   []string
	elements []operand
}

func (f *foreign) call(function string, args []operand) {
	first, last := args[0], args[len(args)-1]
	switch function {
	case "sys.path.insert", "sys.path.append":
		for _, value := range last.values {
			f.in.modules = union(f.in.modules, f.in.resolve(value))
		}
	case "import_module", "__import__":
		for _, value := range first.values {
			f.pythonModule(value, f.in.modules, f.in)
		}
	case "require", "import":
		for _, value := range first.values {
			if !strings.Contains(value, unknown) {
				f.require(value, f.in)
			}
		}
	case "spec_from_file_location":
		f.launch([]operand{{values: []string{"python"}}, args[min(1, len(args)-1)]})
	case "run_path":
		f.launch([]operand{{values: []string{"python"}}, first})
	case "fork":
		f.launch([]operand{{values: []string{"node"}}, first})
	default:
		switch {
		case first.elements != nil:
			f.launch(first.elements)
		case len(args) > 1 && args[1].elements != nil && strings.HasPrefix(function, "execv"):
			f.launch(args[1].elements)
		case len(args) > 1 && args[1].elements != nil:
			f.launch(append([]operand{first}, args[1].elements...))
		default:
			f.commandLines(function, first.values)
		}
	}
}

func (f *foreign) commandLines(function string, lines []string) {
	for _, line := range lines {
		switch {
		case function == "exec" && f.language == python:
			if strings.HasPrefix(line, contentOf) {
				f.program(line, python, call{text: f.in.file}, f.in)
			}
		case !strings.HasPrefix(line, unknown):
			// Other functions share these names, so text that is no command is passed over.
			f.nested(func() { f.bash(line, f.in.subshell()) })
		}
	}
}

func (f *foreign) launch(argv []operand) {
	for _, args := range variants(collect.Map(argv, operand.known)) {
		f.nested(func() { f.run(call{args: args, text: strings.Join(args, " ")}, f.in.subshell()) })
	}
}

// variable returns what a name is assigned anywhere in the text.
func (f *foreign) variable(name string, depth int) operand {
	if f.definitions == nil {
		f.definitions, f.variables = map[string][]int{}, map[string]operand{}
		for _, match := range f.find(definition(), f.content) {
			if name := f.content[match[2]:match[3]]; len(f.definitions[name]) < 4 {
				f.definitions[name] = append(f.definitions[name], match[1]-1)
			}
		}
	}
	all, known := f.variables[name]
	if known {
		return all
	}
	f.variables[name] = all // a name may be defined by itself
	for _, offset := range f.definitions[name] {
		value := f.at(offset, depth+1).expression()
		all.values = union(all.values, value.values)
		if all.elements == nil {
			all.elements = value.elements
		}
	}
	f.variables[name] = all
	return all
}

func (f *foreign) at(offset, depth int) *expressionReader {
	return &expressionReader{foreign: f, rest: f.content[offset:min(len(f.content), offset+maxExpression)], depth: depth}
}

// expressionReader evaluates an expression from left to right.
type expressionReader struct {
	*foreign
	rest  string
	depth int
}

func (r *expressionReader) take(prefix string) bool {
	rest, found := strings.CutPrefix(strings.TrimLeft(r.rest, " \t\n"), prefix)
	if found {
		r.rest = rest
	}
	return found
}

func (r *expressionReader) name() string {
	rest := strings.TrimLeft(r.rest, " \t\n")
	r.rest = strings.TrimLeftFunc(rest, func(c rune) bool {
		return c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
	})
	return rest[:len(rest)-len(r.rest)]
}

// list reads operands up to closer, passing over what it does not understand.
func (r *expressionReader) list(closer byte) []operand {
	operands := []operand{}
	for r.rest != "" && !r.take(string(closer)) {
		operands = append(operands, r.expression())
		r.skip()
		if !r.take(",") {
			r.take(string(closer))
			break
		}
	}
	return operands
}

// skip moves to the next comma or closing bracket of this level.
func (r *expressionReader) skip() {
	for level := 0; r.rest != "" && r.spend(1); r.rest = r.rest[min(1, len(r.rest)):] {
		switch c := r.rest[0]; {
		case c == '"' || c == '\'':
			if end := strings.IndexByte(r.rest[1:], c); end >= 0 {
				r.rest = r.rest[end+1:]
			}
		case c == '(' || c == '[' || c == '{':
			level++
		case level == 0 && strings.IndexByte(",)]}", c) >= 0:
			return
		case c == ')' || c == ']' || c == '}':
			level--
		}
	}
}

func (r *expressionReader) expression() operand {
	if r.depth++; r.depth > 32 || !r.spend(50) {
		r.rest = ""
	}
	defer func() { r.depth-- }()
	left := r.term()
	for {
		switch {
		case r.take("||"), r.take("??"), r.take("or "):
			left.values = union(left.values, r.term().values)
		case r.take("+"):
			right := r.term()
			words := slices.Concat(left.elements, right.elements)
			left = operand{combine(left.known(), right.known(), concatenate), words[:min(len(words), maxExpression)]}
		case r.language == python && r.take("/"):
			left = operand{values: combine(left.known(), r.term().known(), joinPath)}
		default:
			return left
		}
	}
}

func (o operand) known() []string {
	if len(o.values) == 0 {
		return []string{unknown}
	}
	return o.values
}

func joinPath(a, b string) string {
	if path.IsAbs(b) && strings.HasPrefix(b, root) {
		return b
	}
	return a + "/" + b
}

// term reads a value and the attributes, calls and indexes that follow it.
func (r *expressionReader) term() operand {
	var value operand
	switch {
	case r.take("["):
		value.elements = r.list(']')
	case r.take("("):
		if inside := r.list(')'); len(inside) == 1 {
			value = inside[0]
		} else {
			value.elements = inside
		}
	default:
		name := r.name()
		if name == "new" || name == "await" {
			name = r.name()
		}
		if r.rest != "" && strings.IndexByte("\"'`", r.rest[0]) >= 0 {
			value.values = r.text(name == "f" || r.rest[0] == '`')
		} else if name != "" {
			value = r.member(operand{}, name, false)
		}
	}
	for r.take(".") {
		value = r.member(value, r.name(), true)
	}
	return value
}

// text reads a string, and fills in the expressions of a template.
func (r *expressionReader) text(template bool) []string {
	body, rest, _ := strings.Cut(r.rest[1:], r.rest[:1])
	r.rest = rest
	opener := "{"
	if r.language == javascript {
		opener = "${"
	}
	values := []string{""}
	for template {
		before, after, opened := strings.Cut(body, opener)
		if !opened {
			break
		}
		var inside string
		inside, body, _ = strings.Cut(after, "}")
		filled := (&expressionReader{r.foreign, inside, r.depth + 1}).expression()
		values = combine(values, filled.known(), func(a, b string) string { return a + before + b })
	}
	return combine(values, []string{body}, concatenate)
}

// member evaluates a name, as an attribute of receiver or on its own.
func (r *expressionReader) member(receiver operand, name string, attribute bool) operand {
	var args []operand
	called := strings.HasPrefix(r.rest, "(") || strings.HasPrefix(r.rest, "[")
	if r.take("(") {
		args = r.list(')')
	} else if called && r.take("[") {
		if index := strings.TrimSpace(r.rest); name == "parents" && index != "" && '0' <= index[0] && index[0] <= '9' {
			r.list(']')
			return operand{values: each(receiver.values, func(value string) string { return join(value, strings.Repeat("../", int(index[0]-'0')+1)) })}
		}
		args = r.list(']')
	}
	if values, known := r.helper(receiver.values, name, args, called); known {
		return operand{values: values}
	}
	if attribute || called {
		return operand{}
	}
	return r.variable(name, r.depth)
}

// helper evaluates the names that scripts use to find their own files.
func (r *expressionReader) helper(receiver []string, name string, args []operand, called bool) (values []string, known bool) {
	switch name {
	case "__file__", "__filename", "url", "filename":
		return []string{r.realPath(path.Join(root, r.in.file))}, r.in.file != "" && !called && (name[0] == '_' || receiver != nil)
	case "meta":
		return []string{unknown}, true
	case "__dirname", "dirname", "dir", "parent":
		switch {
		case len(args) > 0:
			return each(args[0].values, dirName), true
		case name == "parent":
			return each(receiver, dirName), receiver != nil
		}
		return r.here(r.in), name == "__dirname" || receiver != nil
	case "cwd", "getcwd":
		return r.in.dirs, called
	case "executable":
		return []string{"python"}, true
	case "execPath":
		return []string{"node"}, true
	case "CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_SKILL_DIR":
		return r.in.lookUp(name), true
	case "environ", "getenv", "get", "env":
		if len(args) == 0 {
			return nil, false
		}
		if values = r.in.lookUp(args[0].known()[0]); values == nil && len(args) > 1 {
			values = args[1].values
		}
		return values, true
	case "URL":
		if len(args) == 2 {
			return combine(each(args[1].values, dirName), args[0].values, joinPath), true
		}
	case "open", "readFileSync":
		return combine([]string{contentOf}, slices.Concat(args, []operand{{values: receiver}})[0].values, concatenate), true
	case "read_text":
		return combine([]string{contentOf}, receiver, concatenate), true
	case "Path", "str", "String", "fspath", "abspath", "realpath", "normpath", "resolve", "absolute", "join", "joinpath",
		"fileURLToPath", "pathToFileURL", "pathname", "href", "as_posix", "read", "compile":
		if name == "compile" {
			args = args[:min(1, len(args))]
		}
		values = receiver
		for i, arg := range args {
			if i == 0 && name != "joinpath" {
				values = arg.known()
			} else {
				values = combine(values, arg.known(), joinPath)
			}
		}
		return values, true
	}
	return nil, false
}
