package usage

import "strings"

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
