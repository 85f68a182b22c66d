package usage

import (
	"io/fs"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/policies"
)

// hole stands in a shape for what makes no difference.
const hole = '\x02'

// shaper gives one key to commands that differ only in names, numbers and
// messages of which neither a rule nor the catalogue knows. Judging a command
// costs many times more than reading it, and in a long log most are distinct.
// A shape is only a cache key: what is judged is the first real command that has it.
type shaper struct {
	// known is what matters in a command, and inMessage what matters in a commit message too.
	known, inMessage vocabulary
}

// vocabulary is held in lower case.
type vocabulary struct {
	// words count where they are a whole argument, and runs wherever they are a whole run of letters and digits.
	words, runs map[string]bool
	// prefixes are followed by a wildcard, so they count at the start of a run, and
	// fragments follow one, so they count anywhere. Both are indexed by their first byte.
	prefixes, fragments [128][]string
	// terse is set for a text in which a few letters may be an instruction, as in tar xzf and sed 1e.
	terse  bool
	folded []byte
}

func newShaper(rules []agent.Rule, ownCommands []string) *shaper {
	s := &shaper{}
	for _, v := range []*vocabulary{&s.known, &s.inMessage} {
		v.words, v.runs = map[string]bool{}, map[string]bool{}
	}
	// These decide where a program or a path is, and are in the code.
	s.known.addRuns("bin sbin shims dev null stdin tcp udp home users root tmp localhost 127 agent scripts worktrees")
	files, _ := fs.Glob(policies.Files, "tiers/*")
	for _, name := range files {
		data, _ := policies.Files.ReadFile(name)
		s.addCatalogue(string(data))
	}
	for _, command := range ownCommands {
		s.known.addRuns(command)
	}
	for _, r := range rules {
		_, specifier, _ := strings.Cut(strings.TrimSuffix(r.Text, ")"), "(")
		stem := strings.TrimSuffix(strings.TrimSuffix(specifier, ":*"), " *")
		if strings.ContainsAny(stem, `*"'`) {
			s.inMessage.addRuns(stem)
		}
		if strings.HasPrefix(r.Text, "Bash(") && !strings.ContainsAny(stem, `*\`) && !strings.Contains(" "+stem, " /") {
			s.known.addWords(stem)
		} else {
			s.known.addRuns(stem)
		}
	}
	return s
}

// addCatalogue takes the names and conditions of a data file, and leaves its reasons and examples.
func (s *shaper) addCatalogue(data string) {
	for line := range strings.Lines(data) {
		key, conditions, _ := strings.Cut(strings.TrimLeft(line, " -"), ": ")
		switch {
		case strings.HasPrefix(key, "#"), key == "eg", key == "deny", key == "aside":
			continue
		case line[0] != ' ':
			conditions = strings.ReplaceAll(line, ":", " ")
		}
		for condition := range strings.FieldsSeq(conditions) {
			if _, expression, found := strings.Cut(condition, "re:"); found {
				s.known.addExpression(expression)
				continue
			}
			for _, prefix := range []string{"not:", "^", "last:", "~"} {
				condition = strings.TrimPrefix(condition, prefix)
			}
			for word := range strings.FieldsFuncSeq(condition, func(r rune) bool { return r == '|' || r == '=' || r == ',' }) {
				if strings.ContainsAny(word, "*/") {
					s.known.addRuns(word)
				} else {
					s.known.addWords(word)
				}
			}
		}
	}
}

func (v *vocabulary) addWords(text string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r < 0x80 && endsWord(byte(r)) }) {
		v.words[word] = true
	}
}

func (v *vocabulary) addRuns(text string) {
	text = strings.ToLower(text)
	for start := 0; start < len(text); start++ {
		end := runEnd(text, start)
		if end == start {
			continue
		}
		run := text[start:end]
		v.runs[run] = true
		if first := run[0]; start > 0 && isWildcard(text[start-1]) {
			v.fragments[first] = appendNew(v.fragments[first], run)
		} else if end < len(text) && isWildcard(text[end]) {
			v.prefixes[first] = appendNew(v.prefixes[first], run)
		}
		start = end
	}
}

// addExpression takes the literal runs of a regular expression. Nothing may anchor them, so the longer ones are fragments.
func (v *vocabulary) addExpression(expression string) {
	for run := range strings.FieldsFuncSeq(expression, func(r rune) bool { return r >= 0x80 || !isWordByte(byte(r)) }) {
		if len(run) >= 5 {
			run = "*" + run
		}
		if len(run) > 1 {
			v.addRuns(run)
		}
	}
}

func isWildcard(c byte) bool { return c == '*' || c == '?' || c == '[' || c == ']' }

// learn makes the words of a pattern count, since they tell rows apart.
func (s *shaper) learn(pattern string) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(pattern, "*", " ")) {
		// A path or a host is only a part of the argument that it came from.
		if strings.Contains(word, "/") || strings.HasPrefix(word, "WebFetch(") {
			s.known.addRuns(word)
		} else {
			s.known.addWords(word)
		}
	}
}

// append adds the shape of text to key.
func (s *shaper) append(key []byte, text string) []byte {
	// Any file mode may matter.
	if strings.Contains(text, "chmod ") {
		return append(key, text...)
	}
	s.known.terse = strings.Contains(text, "sed ") || strings.Contains(text, "tar ")
	if start, end := writtenFile(text); end > start {
		return s.append(s.appendMessage(s.append(key, text[:start]), text[start:end]), text[end:])
	}
	for at := 0; at < len(text); {
		if endsWord(text[at]) {
			key = append(key, text[at])
			at++
			continue
		}
		end := at + 1
		for end < len(text) && !endsWord(text[end]) {
			end++
		}
		word := text[at:end]
		switch {
		case word[0] == '-':
			key = appendFlag(key, word)
			if size := messageSize(word, text[end:]); size > 0 {
				key, end = s.appendMessage(key, text[end:end+size]), end+size
			}
		case end < len(text) && text[end] == '=', s.known.words[string(s.known.fold(word))]:
			key = append(key, word...)
		default:
			key = s.known.appendRuns(key, word)
		}
		at = end
	}
	return key
}

// writtenFile returns where the content is in a text that starts with cat > FILE <<'EOF'.
func writtenFile(text string) (start, end int) {
	if !strings.HasPrefix(text, "cat >") {
		return 0, 0
	}
	first, body, found := strings.Cut(text, "\n")
	if !found || !strings.HasSuffix(first, "'EOF'") || !strings.Contains(first, "<<") || strings.ContainsAny(first, "|;&(-") {
		return 0, 0
	}
	if size := strings.Index("\n"+body+"\n", "\nEOF\n"); size >= 0 {
		return len(first), len(first) + size
	}
	return len(first), len(text)
}

// appendFlag keeps a flag whole, unless it is a count such as -20.
func appendFlag(key []byte, flag string) []byte {
	if len(flag) > 2 && strings.Trim(flag[1:], "0123456789") == "" {
		return append(key, '-', hole)
	}
	return append(key, flag...)
}

// messageSize returns how much of rest is the quoted prose that flag takes, less what closes it, or 0.
func messageSize(flag, rest string) int {
	if flag != "-m" && flag != "-am" && flag != "--message" && flag != "--title" && flag != "--body" || len(rest) < 3 || rest[0] != ' ' && rest[0] != '=' {
		return 0
	}
	const opening, closing = `"$(cat <<'EOF'` + "\n", "\nEOF\n"
	if strings.HasPrefix(rest[1:], opening) {
		switch end := strings.Index(rest, closing); {
		case end < 0: // the logger cut it off
			return len(rest)
		case strings.HasPrefix(rest[end+len(closing):], `)"`):
			return end + len(closing)
		}
		return 0
	}
	if rest[1] != '"' && rest[1] != '\'' {
		return 0
	}
	message, _, _ := strings.Cut(rest[2:], rest[1:2])
	if !strings.Contains(message, " ") || strings.ContainsAny(message, "$`\\") {
		return 0
	}
	return len(` "`) + len(message)
}

// appendMessage keeps of a message the runs that a rule could see, and which of the characters that unsettle the client it has.
func (s *shaper) appendMessage(key []byte, message string) []byte {
	key = append(key, message[0], hole)
	for _, c := range []byte("\n$`\\#\"") {
		if strings.IndexByte(message, c) >= 0 {
			key = append(key, c)
		}
	}
	for start := 0; start < len(message) && len(s.inMessage.runs) > 0; start++ {
		if end := runEnd(message, start); end > start {
			key, start = s.inMessage.appendRun(key, message[start:end]), end
		}
	}
	return key
}

// appendRuns adds a word's punctuation and known runs.
func (v *vocabulary) appendRuns(key []byte, word string) []byte {
	for at := 0; at < len(word); {
		end := runEnd(word, at)
		switch c := word[at]; {
		case end == at:
			// Names of one word or of several, and folders of any depth, are all one hole.
			// The first slash stays, because it makes a path of a name.
			joins := key[len(key)-1] == hole && (c == '_' || c == '-' || c == '/' && strings.IndexByte(word, '/') < at)
			end++
			if next := runEnd(word, end); joins && next > end && len(v.appendRun(key, word[end:next])) == len(key) {
				end = next
			} else {
				key = append(key, c)
			}
		case isNamedByPlace(word[:at]):
			key = append(key, word[at:end]...)
		default:
			key = v.appendRun(key, word[at:end])
		}
		at = end
	}
	return key
}

// isNamedByPlace reports whether the run after before is a variable, a dot file, an extension, a program or a host.
func isNamedByPlace(before string) bool {
	if before == "" {
		return false
	}
	last := before[len(before)-1]
	return last == '$' || last == '{' || last == '.' && !strings.ContainsAny(before[max(len(before)-2, 0):], "0123456789") ||
		strings.HasSuffix(before, "bin/") || strings.HasSuffix(before, "://")
}

func (v *vocabulary) appendRun(key []byte, run string) []byte {
	folded := v.fold(run)
	if v.runs[string(folded)] || v.terse && len(run) <= 4 && !isDigit(run[0]) {
		return append(key, run...)
	}
	if last := len(run) - 1; v.terse && last > 0 && isDigit(run[last-1]) && !isDigit(run[last]) {
		return append(key, hole, run[last])
	}
	keepUntil := 0
	for _, prefix := range v.prefixes[folded[0]] {
		if len(prefix) <= len(folded) && string(folded[:len(prefix)]) == prefix {
			keepUntil = max(keepUntil, len(prefix))
		}
	}
	for i, c := range folded {
		for _, fragment := range v.fragments[c] {
			if end := i + len(fragment); end <= len(folded) && folded[end-1] == fragment[len(fragment)-1] && string(folded[i:end]) == fragment {
				keepUntil = max(keepUntil, end)
			}
		}
		if i < keepUntil {
			key = append(key, run[i])
		} else if key[len(key)-1] != hole {
			key = append(key, hole)
		}
	}
	return key
}

// fold returns text in lower case, valid until the next call.
func (v *vocabulary) fold(text string) []byte {
	v.folded = append(v.folded[:0], text...)
	for i, c := range v.folded {
		if 'A' <= c && c <= 'Z' {
			v.folded[i] = c | 0x20
		}
	}
	return v.folded
}

// runEnd returns the end of the ASCII letters and digits at start. Other letters stay in a shape, as punctuation does.
func runEnd(text string, start int) int {
	for start < len(text) && text[start] < 0x80 && isWordByte(text[start]) {
		start++
	}
	return start
}

func endsWord(c byte) bool {
	switch c {
	case '"', '\'', '`', ';', '|', '&', '(', ')', '<', '>', '=', ',':
		return true
	}
	return c <= ' '
}
