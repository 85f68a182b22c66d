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
	// details holds a hash of each run that append may have left out, with its place.
	details []uint64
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
			s.noteDetails(len(key), word)
			key = s.known.appendRuns(key, word)
		}
		at = end
	}
	return key
}

// noteDetails hashes the runs of the word that starts at that place of a shape.
func (s *shaper) noteDetails(at int, word string) {
	const prime = 0x100000001b3 // FNV's
	place := (uint64(at)<<16 | uint64(strings.Count(word, "/"))<<1) + 1
	for start := 0; start < len(word); start++ {
		end := runEnd(word, start)
		if end == start {
			continue
		}
		hash := place * prime
		if end-start == len(word) {
			hash = (hash + 1) * prime
		}
		for _, c := range []byte(gist(word[start:end])) {
			hash = (hash ^ uint64(c)) * prime
		}
		s.details, start = append(s.details, hash), end
	}
}

// gist returns what tells a run from others, where counters, hashes and ids are each all alike.
func gist(run string) string {
	firstDigit, highest := -1, byte(0)
	for i, c := range []byte(run) {
		if highest = max(highest, c|0x20); firstDigit < 0 && isDigit(c) {
			firstDigit = i
		}
	}
	switch {
	case firstDigit < 0 || len(run) <= 2:
		return run
	case isDigit(highest):
		return "#"
	case highest <= 'f' || len(run) >= 12:
		return "#id"
	}
	return run[:firstDigit]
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
