package secret

import (
	"slices"
	"strings"
)

// scanner makes one pass over a text, word by word.
type scanner struct {
	text    string
	matches []Match
	command command
	// hostStart and hostEnd enclose the latest URL's host, which is never masked.
	hostStart, hostEnd int
	// bareStart and bareEnd remember the latest unquoted value, so that none is measured twice.
	bareStart, bareEnd int
	// taken is where the latest secret value ends.
	taken int
}

func (s *scanner) scan() {
	text := s.text
	for i := 0; i < len(text); {
		c := text[i]
		switch {
		case isNameByte(c):
			end := skip(text, i+1, isNameByte)
			s.word(i, end)
			i = end
			continue
		case c == '\\' && strings.IndexByte("nrt", at(text, i+1)) >= 0:
			i++ // an escaped line break is not the start of the next word
		case c == ':' && strings.HasPrefix(text[i:], "://"):
			s.url(i + len("://"))
		case c == '$' && at(text, i+1) == '{':
			s.fallback(i, "", unrelated)
		case c == ';' || c == '|' || c == '&' || c == '\n' && at(text, i-1) != '\\':
			s.command = command{}
		}
		i++
	}
}

// word looks at text[start:end] as a token, a name, a flag and a program.
func (s *scanner) word(start, end int) {
	word := s.text[start:end]
	if len(word) >= shortestToken {
		s.tokens(start, end)
	}
	if start < s.taken {
		return
	}
	if word == "-----BEGIN" {
		s.privateKey(end)
		return
	}
	next := at(s.text, end)
	if next == '=' || next == ':' || isQuote(next) || next == '\\' || isBlank(next) && isSeparator(at(s.text, skip(s.text, end, isBlank))) {
		s.assignment(start, end)
	}
	before := at(s.text, start-1)
	if before == '/' && !strings.HasSuffix(s.text[:start], "bin/") && s.command.previous != "set" {
		return
	}
	switch option := s.command.next(word); {
	case option.level == unrelated:
	case option.attached > 0:
		s.option(start+option.attached, option)
	case isBlank(next):
		if value := skip(s.text, end, isBlank); at(s.text, skip(s.text, value, isQuoteOrEscape)) != '-' {
			s.option(value, option)
		}
	case next == '=' && option.pair:
		s.option(end+1, option)
	case isQuote(next) && option.attaches:
		s.option(end, option)
	}
}

func isSeparator(c byte) bool     { return c == '=' || c == ':' }
func isQuoteOrEscape(c byte) bool { return isQuote(c) || c == '\\' }

// assignment reads NAME=value, Name: value and "name": "value".
func (s *scanner) assignment(start, end int) {
	text, name := s.text, s.text[start:end]
	level := nameStrength(name)
	if level == unrelated || at(text, start-1) == '$' || strings.HasSuffix(text[:start], "${") {
		return
	}
	closed := skip(text, end, isQuoteOrEscape)
	separator := skip(text, closed, isBlank)
	if !isSeparator(at(text, separator)) {
		return
	}
	from := skip(text, separator+1, isBlank)
	spaced := from > separator+1
	quoted := isQuote(at(text, skip(text, from, func(c byte) bool { return c == '\\' })))
	switch {
	case at(text, start-1) == '/' && (closed > end || at(text, start-2) > ' '):
		return // a path, or a script such as s/token=a/b/e, in which what follows acts
	case text[separator] == '=' && separator == end:
		if spaced || quoted && at(text, start-1) == text[from] {
			return // the value is empty
		}
	case quoted:
	case text[separator] == ':' && !spaced && !isHeader(name):
		return // a script, a scope or a rule's :*
	case level == password && s.fillsLine(start, from):
	default:
		level = min(level, guarded)
	}
	s.value(from, name, level)
}

func isHeader(name string) bool {
	_, last := cutLastWord(name)
	authorizes := strings.EqualFold(last, "authorization") || strings.EqualFold(last, "auth")
	return authorizes || strings.HasPrefix(name, "X-") || strings.HasPrefix(name, "x-") || name == "PRIVATE-TOKEN"
}

// fillsLine reports whether a name and its one-word value have a line to themselves, as in YAML.
func (s *scanner) fillsLine(name, value int) bool {
	for name > 0 && isBlank(s.text[name-1]) {
		name--
	}
	after := at(s.text, s.bare(value))
	return (name == 0 || s.text[name-1] == '\n') && (after == 0 || after == '\n' || after == '\r')
}

// option reads the value of a flag.
func (s *scanner) option(from int, option option) {
	if !option.pair {
		s.value(from, option.name, option.level)
		return
	}
	start, end := s.extent(from)
	s.pair(start, end, option.name)
}

// pair reads user:password.
func (s *scanner) pair(start, end int, name string) {
	for i := start; i < end; i++ {
		switch s.text[i] {
		case '{':
			i = skip(s.text[:end], i, func(c byte) bool { return c != '}' })
		case ':':
			// A password that repeats the user name is a stock default, such as postgres:postgres.
			if s.text[start:i] != s.text[i+1:end] {
				s.judge(i+1, end, name, password)
			}
			return
		}
	}
}

// value reads the quoted or unquoted value at from.
func (s *scanner) value(from int, name string, level strength) {
	start, end := s.extent(from)
	if after := afterScheme(s.text, start); after > start {
		start, end = s.extent(after)
		level = token
	}
	if at(s.text, end) == '(' && isLetter(at(s.text, end-1)) && isWordy(s.text[start:min(end, start+judged)]) {
		return // a call in some program's code
	}
	s.judge(start, end, name, level)
}

// afterScheme skips the "Bearer " of a header's value.
func afterScheme(text string, start int) int {
	end := skip(text, start, isLetter)
	after := skip(text, end, isBlank)
	schemes := []string{"bearer", "basic", "token", "bot", "apikey"}
	isScheme := func(scheme string) bool { return strings.EqualFold(text[start:end], scheme) }
	if after > end && at(text, after) != '-' && slices.ContainsFunc(schemes, isScheme) {
		return after
	}
	return start
}

// extent returns the content of the value at from, inside its quotes if it has them.
func (s *scanner) extent(from int) (start, end int) {
	text := s.text
	open := skip(text, from, func(c byte) bool { return c == '\\' })
	quote := at(text, open)
	switch {
	case !isQuote(quote):
		return from, s.bare(from)
	case at(text, open+1) == quote: // empty quotes, joined to what follows
		return open + 2, s.bare(open + 2)
	}
	start = open + 1
	end = skip(text, start, func(c byte) bool { return c != quote && c != '\n' })
	if at(text, end) != quote {
		return start, s.bare(start)
	}
	for end > start && text[end-1] == '\\' {
		end--
	}
	return start, end
}

// bare returns the end of the unquoted value at from.
func (s *scanner) bare(from int) int {
	if s.bareStart <= from && from < s.bareEnd {
		return s.bareEnd
	}
	end := from
	for end < len(s.text) && !isBoundary(s.text[end]) {
		if s.text[end] == '\\' && strings.IndexByte("!$#@%^*?", at(s.text, end+1)) < 0 {
			break
		}
		end++
	}
	s.bareStart, s.bareEnd = from, end
	return end
}

// judge masks text[start:end] if it is a credential.
func (s *scanner) judge(start, end int, name string, level strength) {
	switch value := s.text[start:end]; {
	case strings.HasPrefix(value, "${"):
		s.fallback(start, name, level)
	case start >= s.taken && isSecretValue(value, name, level):
		s.pieces(start, end, name)
		s.taken = end
	}
}

// fallback reads the default of a ${NAME:-default} at i, which is a secret under that name or the outer one.
func (s *scanner) fallback(i int, outer string, level strength) {
	start := i + len("${")
	end := skip(s.text, start, isIdentifierByte)
	name := s.text[start:end]
	if at(s.text, end) == ':' {
		end++
	}
	if operator := at(s.text, end); operator != '-' && operator != '=' {
		return
	}
	if own := nameStrength(name); own >= level {
		outer, level = name, own
	}
	if level != unrelated && at(s.text, end+1) != '$' {
		s.value(end+1, outer, level)
	}
}

// pieces records the inert runs of a secret value. Expansions stay, and so does all that follows a substitution.
func (s *scanner) pieces(start, end int, name string) {
	text := s.text[:end]
	inURL := start <= s.hostStart && end <= s.hostEnd
	for i := start; i < end; {
		run := i
		for i < end && isInert(text[i]) && windowsVariable(text, i) == 0 && (!inURL || text[i] != '@') {
			i++
		}
		if i > run && text[i-1] == ':' && at(text, i) == '*' {
			s.add(run, i-1, name)
		} else {
			s.add(run, i, name)
		}
		switch c, next := at(text, i), at(text, i+1); {
		case c == '`', c == '{', c == '$' && next == '{', next == '(' && (c == '$' || c == '<' || c == '>'):
			return
		case c == '$' && (isLetter(next) || next == '_'):
			i = skip(text, i+1, isIdentifierByte)
		case c == '$' || c == '\\':
			i += 2
		case c == '%':
			i = windowsVariable(text, i)
		default:
			i++
		}
	}
}

func (s *scanner) add(start, end int, name string) {
	if start < s.hostEnd && end > s.hostStart {
		end = s.hostStart
	}
	if start < end && s.text[start:end] != Placeholder {
		s.matches = append(s.matches, Match{Start: start, End: end, Name: name})
	}
}

// authorityEnd stops at the first slash, except in a database's password, which
// people paste in unescaped. What follows the colon is then no port.
func authorityEnd(text string, start int) int {
	inAuthority := func(c byte) bool { return c > ' ' && strings.IndexByte("/?#\\\"'`;|<>", c) < 0 }
	end := skip(text, start, inAuthority)
	_, port, hasColon := strings.Cut(text[start:end], ":")
	if !hasColon || !all(port, isBase64Byte) || strings.Trim(port, "0123456789") == "" {
		return end
	}
	scheme := text[max(start-len("mongodb+srv://"), 0):start]
	at := skip(text, end, isBase64Byte)
	for _, known := range [...]string{"postgres", "mysql", "mariadb", "mongodb", "redis", "amqp"} {
		if strings.Contains(scheme, known) && strings.HasPrefix(text[at:], "@") {
			return skip(text, at, inAuthority)
		}
	}
	return end
}

// url reads the authority that starts at start, and the paths of webhooks, which are credentials in themselves.
func (s *scanner) url(start int) {
	text := s.text
	end := authorityEnd(text, start)
	s.hostStart = start + max(strings.LastIndexByte(text[start:end], '@'), 0)
	s.hostEnd = skip(text[:end], s.hostStart, func(c byte) bool { return isNameByte(c) || c == '@' || c == ':' })
	if s.hostStart > start {
		s.pair(start, s.hostStart, "URL password")
		// A long user name with no password is a token. Sentry's public keys, at 32, are shorter.
		if user := text[start:s.hostStart]; len(user) >= 36 && all(user, isAlnum) && looksRandom(user) {
			s.add(start, s.hostStart, "URL token")
		}
	}
	for _, prefix := range []string{"hooks.slack.com/services/", "discord.com/api/webhooks/"} {
		if strings.HasPrefix(text[start:], prefix) {
			last := skip(text, start, func(c byte) bool { return isNameByte(c) || c == '/' })
			first := start + strings.LastIndexByte(text[start:last], '/') + 1
			if last-first >= 20 && !hasMarker(text[first:last]) {
				s.add(first, last, "webhook URL")
			}
		}
	}
}
