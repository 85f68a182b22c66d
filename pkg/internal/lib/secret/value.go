package secret

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// judged bounds how much of a value decides what it is, which keeps scanning linear.
const judged = 256

// isSecretValue reports whether a value under a name of that strength is a credential.
func isSecretValue(value, name string, level strength) bool {
	value = value[:min(len(value), judged)]
	literal := strings.TrimSuffix(value[:skip(value, 0, isInert)], ":")
	switch {
	case !some(literal, isAlnum), isReference(value), isLocation(value), isPlaceholder(value, name):
		return false
	case len(literal) < len(value) && strings.IndexByte("_-.", literal[len(literal)-1]) >= 0 && len(literal) < 16:
		return false // only a prefix, as in ghp_* or sk-$SUFFIX
	case all(literal, func(c byte) bool { return isDigit(c) || c == '.' || c == ':' || c == '-' }) && !some(value, isLetter):
		return all(literal, isDigit) && (len(literal) >= 16 || level == password && len(literal) >= 6)
	case some(value, func(c byte) bool { return c <= ' ' }):
		return level == password && isPassphrase(value)
	case level == weak:
		return looksRandom(literal)
	case level == guarded:
		return len(value) >= 6 && !isWordy(value)
	}
	return true
}

// isReference reports whether the value says where a secret is: %V%, !command, @file, env:V, args.password.
func isReference(value string) bool {
	if value[0] == '!' || value[0] == '@' || value[0] == '#' || value[0] == '=' || windowsVariable(value, 0) > 0 {
		return true
	}
	head, _, found := strings.Cut(value, ":")
	if found && slices.Contains([]string{"env", "file", "cmd", "exec", "vault", "keychain", "keyring", "secret", "ssm", "arn"}, head) {
		return true
	}
	if head, rest, found := strings.Cut(value, "="); found && rest != "" {
		return slices.Contains([]string{"id", "src", "source", "type", "name"}, head)
	}
	if strings.HasPrefix(value, "os.environ") || strings.HasPrefix(value, "process.env") {
		return true
	}
	named := strings.ContainsAny(value, "_.") && isWordy(value) && IsName(value)
	return named || isUpperSnake(value) && IsName(value)
}

func isLocation(value string) bool {
	starts := func(prefix string) bool { return strings.HasPrefix(value, prefix) }
	relative := slices.ContainsFunc([]string{"./", "../", "~/", `.\`, `..\`, `~\`}, starts)
	if relative || wordlist.Has(".json .pem .key .txt .env .yml .yaml .toml .p12 .p8 .pub .sh .js .py", path.Ext(value)) {
		return true
	}
	if strings.Contains(value, "://") || isLetter(value[0]) && at(value, 1) == ':' && (at(value, 2) == '\\' || at(value, 2) == '/') {
		return true
	}
	if value[0] == '/' { // so does one base64 string in 64
		first, _, _ := strings.Cut(value[1:], "/")
		return len(value) < 32 || !all(value, isBase64Byte) || len(first) > 2 && isWordy(first)
	}
	return strings.Contains(value, "/") && isWordy(value)
}

// isPlaceholder reports whether the value is a keyword or stands in for a secret to come.
func isPlaceholder(value, name string) bool {
	folded := strings.ToLower(value)
	switch strings.TrimRight(folded, ".:*") {
	case "true", "false", "yes", "no", "on", "off", "null", "nil", "none", "undefined", "empty", "unset", "auto", "default",
		"allow", "ask", "deny", "read", "write", "optional", "enabled", "disabled", "inherit", "stdin", "prompt", "env",
		"string", "str", "value", "password", "passwd", "pass", "pwd", "secret", "token", "key", "apikey", "api-key", "x",
		"bearer", "basic", "oauth", "oauth2", "x-oauth-basic", "test", "testing", "mock", "any", "anything", "local", "n/a",
		"ollama", "lmstudio", "lm-studio", "vllm", "test-key", "test-token", "my-api-key", "my-token", "my-password":
		return true
	}
	if strings.EqualFold(value, strings.TrimLeft(name, "-")) || strings.Contains(value, "...") || strings.Contains(value, "…") {
		return true
	}
	return hasMarker(value) || isWordy(value) && isFixture(folded)
}

// isFixture reports whether lower-case words name a value made up for tests: dev-secret, sk-test.
func isFixture(value string) bool {
	words := strings.FieldsFunc(value, func(r rune) bool { return r == '-' || r == '_' })
	return len(words) > 1 && slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"test", "testing", "fake", "mock", "dev", "local", "ci"}, word)
	})
}

// hasMarker reports whether one of the value's words marks it as made up, and none looks random.
func hasMarker(value string) bool {
	marked := false
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return r < 0x80 && !isAlnum(byte(r)) }) {
		switch folded := strings.ToLower(word); {
		case len(word) >= 3 && strings.Trim(folded, "x") == "", strings.HasPrefix(folded, "your") && all(word, isLetter):
			marked = true
		case looksRandom(word):
			return false
		default:
			marked = marked || slices.Contains([]string{
				"here", "placeholder", "example", "sample", "dummy", "redacted", "masked", "changeme", "change", "replace",
				"replaceme", "insert", "enter", "paste", "todo", "tbd", "needed", "required", "unused",
			}, folded)
		}
	}
	return marked
}

// isPassphrase reports whether a value with spaces is words, and neither a sentence, a command with flags nor a path.
func isPassphrase(value string) bool {
	words := strings.Split(value, " ")
	return !slices.ContainsFunc(words, func(word string) bool {
		return word == "" || word[0] == '-' || !all(word, isInert) || strings.Contains(word, "/") ||
			slices.Contains([]string{"password", "the", "must", "be", "to", "for", "of"}, strings.ToLower(word))
	})
}

// isWordy reports whether the value reads as words or an identifier: db-password-2, getToken.
func isWordy(value string) bool {
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune("-_./:*", r) }) {
		if len(word) <= 2 || len(word) <= 4 && all(word, isDigit) {
			continue
		}
		if !all(word, isLetter) {
			return false
		}
		humps := 0
		for i := 1; i < len(word); i++ {
			if isUpper(word[i]) && isLower(word[i-1]) {
				humps++
			}
		}
		if humps*4 > len(word) || len(word) >= 16*(humps+1) {
			return false
		}
	}
	return true
}

// looksRandom reports whether the value is long, and mixes letters and digits as no name does.
func looksRandom(value string) bool {
	if len(value) < 16 || longestRun(value) < 10 || !some(value, isDigit) || !some(value, isLetter) {
		return false
	}
	changes := alternations(value)
	return changes >= 3 || changes > 0 && len(value) >= 20 && all(value, isAlnum)
}

// alternations counts the places where a letter and a digit meet.
func alternations(value string) int {
	changes := 0
	for i := 1; i < len(value); i++ {
		if isAlnum(value[i]) && isAlnum(value[i-1]) && isDigit(value[i]) != isDigit(value[i-1]) {
			changes++
		}
	}
	return changes
}

// windowsVariable returns the end of a %NAME% at i, or 0. Percent-encoding (%C3%A9) is not one.
func windowsVariable(text string, i int) int {
	if at(text, i) != '%' || isDigit(at(text, i+1)) {
		return 0
	}
	end := skip(text, i+1, isIdentifierByte)
	name := text[i+1 : end]
	if at(text, end) != '%' || name == "" || len(name) == 2 && name != "CD" {
		return 0
	}
	return end + 1
}
