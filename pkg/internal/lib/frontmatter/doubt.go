package frontmatter

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/permgate/permgate/pkg/internal/lib/lazy"
)

// maxSureBytes is half of the size at which the client stops reading frontmatter.
const maxSureBytes = 32 << 10

// FirstDoubt returns the first line of the file that the client's parser may refuse or read in
// another way than ours. It returns 0 where the client is sure to read every key as Document has it.
func (f File) FirstDoubt() int {
	if f.Document == nil {
		return 0
	}
	data, start, end := f.Document.Data, f.Document.Root.Start, f.Body-len(fence)
	lines := strings.Split(strings.ReplaceAll(string(data[start:end]), "\r\n", "\n"), "\n")
	doubt := slices.IndexFunc(lines, hasOddCharacter)
	switch {
	case doubt >= 0:
	case end-start > maxSureBytes:
		doubt = 0
	case data[end-1] != '\n':
		doubt = len(lines) - 1 // the client stops at these dashes
	case f.Strict:
		doubt = firstUnusual(lines)
	default:
		doubt = firstUnusual(requoted(lines))
	}
	if doubt < 0 {
		return 0
	}
	return bytes.Count(data[:start], []byte("\n")) + 1 + doubt
}

func hasOddCharacter(line string) bool {
	content := strings.TrimLeft(line, " ")
	first, _ := utf8.DecodeRuneInString(content)
	return IsSpace(first) || !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool {
		return unicode.IsControl(r) && r != '\t' || strings.ContainsRune("\u2028\u2029\uFEFF\uFFFE\uFFFF", r)
	})
}

var (
	oneLineEntry = lazy.Regexp(`^([A-Za-z_-]+): +(\S.*)$`)
	// errorLine finds the line in an error of the YAML parser.
	errorLine = lazy.Regexp(`^yaml: line (\d+):`)
)

// requoted is the client's second try at invalid YAML: it puts quotes around each top-level value
// that holds a special character. Only the structure matters here, so those values are left empty.
func requoted(lines []string) []string {
	lines = slices.Clone(lines)
	for i, line := range lines {
		entry := oneLineEntry().FindStringSubmatch(line)
		if entry == nil {
			continue
		}
		value := entry[2]
		isQuoted := (value[0] == '"' || value[0] == '\'') && value[len(value)-1] == value[0]
		if !isQuoted && (strings.ContainsAny(value, "{}[]*&#!|>%@`") || strings.Contains(value, ": ")) {
			lines[i] = entry[1] + `: ""`
		}
	}
	return lines
}

// firstUnusual returns the index of the first line that is not everyday YAML, or -1.
func firstUnusual(lines []string) int {
	var whole yaml.Node
	if err := yaml.Unmarshal([]byte(strings.Join(lines, "\n")), &whole); err != nil {
		if found := errorLine().FindStringSubmatch(err.Error()); found != nil {
			line, _ := strconv.Atoi(found[1])
			return min(max(line, 1), len(lines)) - 1
		}
		return 0
	}
	if len(whole.Content) == 0 {
		return -1
	}
	root := whole.Content[0]
	if root.Kind != yaml.MappingNode || root.Style != 0 || root.Column != 1 {
		return root.Line - 1
	}
	facts := make(outline, len(lines)+1)
	facts.note(root, false)
	return facts.firstUnusual(lines)
}

// outline says what starts on each line of parsed YAML.
type outline []lineFacts

type lineFacts struct {
	// column is that of the last key or list item that opens on the line, from 1, or 0 if none does.
	column int
	// delimited marks quotes or brackets, and block a value after | or >.
	delimited, block bool
	// unusual marks an anchor, an alias, a tag, or a key that is not a plain word.
	unusual bool
}

func (o outline) note(node *yaml.Node, inFlow bool) {
	line := &o[node.Line-1]
	line.unusual = line.unusual || node.Anchor != "" || node.Kind == yaml.AliasNode || node.Style&yaml.TaggedStyle != 0
	line.delimited = line.delimited || node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle|yaml.FlowStyle) != 0
	line.block = line.block || node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
	inFlow = inFlow || node.Style&yaml.FlowStyle != 0
	for i, child := range node.Content {
		switch line := &o[child.Line-1]; {
		case node.Kind == yaml.MappingNode && i%2 == 0:
			line.unusual = line.unusual || !isOrdinaryKey(child)
			if !inFlow {
				line.column = child.Column
			}
		case node.Kind == yaml.SequenceNode && !inFlow:
			line.column = node.Column
		}
		o.note(child, inFlow)
	}
}

// isOrdinaryKey leaves out the names that mean something to a JavaScript object.
func isOrdinaryKey(key *yaml.Node) bool {
	isOdd := func(r rune) bool { return !isWordRune(r) && !strings.ContainsRune(" ./", r) && !unicode.IsLetter(r) }
	return key.Kind == yaml.ScalarNode && key.Value != "" && !strings.ContainsFunc(key.Value, isOdd) &&
		key.Value != "__proto__" && key.Value != "toString"
}

// lenientSyntax is what our parser lets pass in and around quotes, and a strict one does not:
// a comment with no space before it, and an escaped apostrophe.
var lenientSyntax = lazy.Regexp(`[^ \[,]["']#|[\]}]#|\\'`)

// blockHeader ends a line that opens a block of text and leaves its indentation to be found.
var blockHeader = lazy.Regexp(`(^| )[|>][-+]?( +#.*| *)$`)

func (o outline) firstUnusual(lines []string) int {
	var open lineFacts // the key or item whose value is being read
	for i, line := range lines {
		content := strings.TrimLeft(line, " ")
		indent, here := len(line)-len(content), o[i]
		if here.column > 0 {
			open = here
		}
		open.delimited, open.block = open.delimited || here.delimited, open.block || here.block
		switch {
		case content == "", content[0] == '#' && !open.delimited:
		case here.unusual, here.block && !blockHeader().MatchString(line):
			return i
		case here.column > 0 && (content[0] == '?' || strings.Contains(line, ":\t")):
			return i
		case open.delimited && lenientSyntax().MatchString(line):
			return i
		case here.column == 0 && indent < max(open.column, 1) && content[0] != '#':
			return i // a value that runs on must be indented below its key
		}
	}
	return -1
}
