package secret

import (
	"slices"
	"strings"
)

// strength says how readily a name makes its value a secret.
type strength int

const (
	unrelated strength = iota
	// weak names also label harmless things (CACHE_KEY), so the value must look random.
	weak
	// guarded names also occur in prose and code, so the value must not be plain words.
	guarded
	// token names make any literal a secret.
	token
	// password names do too, even a phrase or a long number.
	password
)

const longestName = 100

// IsName reports whether a variable, flag, header or key is named like a credential.
func IsName(name string) bool {
	if level := nameStrength(name); level != weak {
		return level != unrelated
	}
	rest, last := cutLastWord(name)
	return !strings.EqualFold(last, "key") || isUpperSnake(rest)
}

// nameStrength judges a name by its last word, which is the noun: API_TOKEN is a token, TOKEN_FILE a file.
func nameStrength(name string) strength {
	if len(name) < 3 || len(name) > longestName {
		return unrelated
	}
	var nounBuffer, qualifierBuffer [longestName]byte
	rest, last := cutLastWord(name)
	noun := lower(nounBuffer[:0], last)
	for rest != "" && slices.Contains(variants, string(noun)) {
		rest, last = cutLastWord(rest)
		noun = lower(nounBuffer[:0], last)
	}
	found := nounStrength(string(noun))
	if found == unrelated {
		return unrelated
	}
	_, before := cutLastWord(rest)
	qualifier := string(lower(qualifierBuffer[:0], before))
	if !all(name, isNameByte) || slices.Contains(harmlessQualifiers, qualifier) || isSwitch(name) {
		return unrelated
	}
	switch string(noun) {
	case "key":
		if slices.Contains(secretKeyQualifiers, qualifier) {
			return token
		}
	case "pwd", "pw", "pass", "pat":
		// Alone these are a folder, a verdict and a person.
		if qualifier == "" && name != "Pwd" && name != "--pass" {
			return unrelated
		}
	case "secret":
		// Orchestrators use the bare word for the name of a stored secret.
		if qualifier == "" && name != "SECRET" {
			return guarded
		}
	}
	return found
}

func nounStrength(noun string) strength {
	switch noun {
	case "pass", "pwd", "pw", "sshpass", "requirepass", "storepass", "keypass":
		return password
	case "pat", "apikey", "accesskey", "secretkey", "privatekey", "authkey":
		return token
	case "authorization", "bearer", "jwt":
		return guarded
	case "key", "auth", "credential", "credentials", "creds", "cookie", "sig":
		return weak
	}
	switch {
	case strings.HasSuffix(noun, "password"), strings.HasSuffix(noun, "passwd"), strings.HasSuffix(noun, "passphrase"):
		return password
	case strings.HasSuffix(noun, "token"), strings.HasSuffix(noun, "secret"):
		return token
	}
	return unrelated
}

// variants are last words that only tell one credential from its siblings: API_KEY_PROD.
var variants = []string{"", "v", "value", "prod", "production", "staging", "dev", "live", "b", "base"}

var secretKeyQualifiers = []string{
	"api", "access", "secret", "private", "auth", "license", "master", "encryption", "subscription", "admin", "role",
}

var harmlessQualifiers = []string{
	"public", "pub", "publishable", "anon", "site", "cache", "partition", "sort", "primary", "foreign", "idempotency",
	"project", "object", "s", "row", "issue", "host", "gpg", "recv", "kms", // keys that name or locate something
	"page", "next", "continuation", "starting", "sync", "eos", "bos", "pad", "unk", "stop", "per", // tokens of paging and of models
	"first", "second", "single", "multi", "render", "must", "should", "existing", "pull",
}

// isSwitch reports whether the name starts with a verb that makes it a setting about a credential: --no-password.
func isSwitch(name string) bool {
	name = strings.TrimLeft(name, "-_")
	end := 0
	for end < len(name) && isLetter(name[end]) && (end == 0 || !isUpper(name[end]) || isUpper(name[end-1])) {
		end++
	}
	return end < len(name) && slices.Contains([]string{
		"no", "use", "has", "is", "with", "without", "require", "skip", "enable", "disable", "allow", "ask", "prompt",
		"show", "print", "get", "generate", "reset", "rotate", "max", "min",
	}, strings.ToLower(name[:end]))
}

// cutLastWord splits off the last word of a snake, kebab, dotted or camel case name, less trailing digits.
func cutLastWord(name string) (rest, word string) {
	end := len(name)
	for end > 0 && !isLetter(name[end-1]) {
		end--
	}
	start := end
	for start > 0 && isLower(name[start-1]) {
		start--
	}
	if start == end {
		for start > 0 && isUpper(name[start-1]) {
			start--
		}
	} else if start > 0 && isUpper(name[start-1]) {
		start--
	}
	return name[:start], name[start:end]
}

func lower(buffer []byte, letters string) []byte {
	for i := range len(letters) {
		buffer = append(buffer, letters[i]|0x20)
	}
	return buffer
}

func isUpperSnake(name string) bool {
	return strings.Contains(name, "_") && all(name, func(c byte) bool { return isUpper(c) || isDigit(c) || c == '_' })
}
