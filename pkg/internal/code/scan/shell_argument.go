package scan

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// parsedArguments is a command line sorted by what the program does with it.
type parsedArguments struct {
	flags    words
	options  []option
	operands []value
}

type option struct {
	name  string
	role  role
	value value
}

func (p parsedArguments) has(roles ...role) bool {
	return slices.ContainsFunc(p.options, func(o option) bool { return slices.Contains(roles, o.role) })
}

// readsCode reports whether an interpreter with these arguments runs its input.
func (p parsedArguments) readsCode() bool {
	return !p.has(roleCode, roleScript) && (len(p.operands) == 0 || only(p.operands[0]) == "-")
}

func parseArguments(known *program, words []value) parsedArguments {
	var parsed parsedArguments
	for i := 0; i < len(words); i++ {
		word := only(words[i])
		if known.Archive && i == 0 && !strings.HasPrefix(word, "-") {
			word = "-" + word
		}
		switch {
		case word == "--":
			parsed.operands = append(parsed.operands, words[i+1:]...)
			return parsed
		case known.Expression && (strings.HasPrefix(word, "-") || word == "(" || word == "!"):
			parsed.flags = append(parsed.flags, word)
		case known.Expression && len(parsed.flags) > 0:
		case len(word) < 2 || word[0] != '-' || known.Language != "" && (len(parsed.operands) > 0 || parsed.has(roleScript, roleCode)):
			parsed.operands = append(parsed.operands, words[i])
		default:
			i += parsed.addOption(known, word, words[i+1:])
		}
	}
	return parsed
}

// addOption reads a long option or a bundle of short ones, and returns how many of the following words it takes.
func (p *parsedArguments) addOption(known *program, word string, following []value) (taken int) {
	if strings.HasPrefix(word, "--") {
		name, attached, hasValue := strings.Cut(word, "=")
		if r := known.Options.roleOf(name); r != "" {
			return p.addValue(option{name, r, text(attached)}, hasValue, following)
		}
		p.flags = append(p.flags, name)
		if hasValue && !known.Utility {
			p.options = append(p.options, option{name, roleGuess, text(attached)})
		}
		return 0
	}
	for i := 1; i < min(len(word), maxItems); i++ {
		name, attached := "-"+word[i:i+1], word[i+1:]
		if r := known.Options.roleOf(name); r != "" {
			return p.addValue(option{name, r, text(attached)}, attached != "", following)
		}
		p.flags = append(p.flags, name)
	}
	return 0
}

// addValue is addOption for one that takes a value, which is attached or else follows.
func (p *parsedArguments) addValue(o option, attached bool, following []value) (taken int) {
	if !attached {
		taken = 1
		if o.role == rolePair || o.role == rolePairFile {
			taken = 2
		}
		if taken > len(following) {
			return taken
		}
		o.value = following[taken-1]
	}
	p.options = append(p.options, o)
	return taken
}

// withoutSecrets masks the words that their command marks as secrets. Alone, as a file's name, nothing would give one away.
func withoutSecrets(words []value) []value {
	raw := collect.Map(words, only)
	words = slices.Clone(words)
	for i, masked := range secret.MaskWords(raw) {
		// A word that shows its own secret is masked when it is printed. No flag may hide a credential file.
		if masked != secret.Mask(raw[i]) && !isSensitive(raw[i]) {
			words[i] = text(masked)
		}
	}
	return words
}

// arguments records what a program does with its arguments.
func (sh *shellScanner) arguments(known *program, run invocation, at site) {
	parsed := parseArguments(known, withoutSecrets(run.words)[1:])
	always := func(touches map[role]string) {
		for _, r := range slices.Sorted(maps.Keys(touches)) {
			sh.perform(r, text(touches[r]), at)
		}
	}
	always(known.Touches)
	for _, flag := range parsed.flags {
		always(known.Flags[flag])
	}
	for _, o := range parsed.options {
		sh.perform(o.role, o.value, at)
		if o.role == roleCode {
			sh.embedded(known.Language, o.value, sh.where.inside(run.offset))
		}
	}
	if known.Language != "" && parsed.readsCode() {
		where := sh.where.inside(run.offset)
		if run.inputOffset > 0 && sh.where.embedded == 0 && known.Language != Shell {
			where = place{offset: sh.where.at(run.inputOffset), depth: sh.where.depth + 1}
		}
		sh.embedded(known.Language, run.input, where)
	}
	switch {
	case known.Archive:
		sh.archive(parsed, at)
	case len(known.Online) > 0 || known.Secrets != "":
		sh.subcommand(known, parsed.operands, at)
	default:
		sh.operands(known, parsed, at)
	}
}

func (sh *shellScanner) operands(known *program, parsed parsedArguments, at site) {
	roles, operands := known.Operands, parsed.operands
	switch {
	case len(roles) == 0 && known.Utility:
		roles = words{string(roleText)}
	case len(roles) == 0:
		roles = words{string(roleGuess)}
	case role(roles[0]) == roleScript && parsed.has(roleScript, roleScriptFile):
		roles = roles[1:]
	}
	if len(operands) == 0 && known.Default != "" {
		operands = []value{text(known.Default)}
	}
	inPlace := slices.ContainsFunc(parsed.flags, known.InPlace.has)
	if inPlace && len(operands) > 0 && only(operands[0]) == "" { // the backup suffix of BSD's sed
		operands = operands[1:]
	}
	for i, operand := range operands {
		r := role(roles[min(i, len(roles)-1)])
		key, assigned, assigns := strings.Cut(only(operand), "=")
		switch host, isRemote := remoteHost(only(operand)); {
		case known.Remote && isRemote:
			r, operand = roleConnect, text(host)
		case known.Last != "" && i == len(operands)-1 && !parsed.has(roleTarget):
			r = known.Last
		case r == roleRead && inPlace:
			r = roleEdit
		case known.Expression && parsed.flags.has("-delete"):
			r = roleMove
		case assigns && known.Keys.roleOf(key) != "":
			r, operand = known.Keys.roleOf(key), text(assigned)
		}
		sh.perform(r, operand, at)
	}
}

// remoteHost reads an operand of the form host:path.
func remoteHost(operand string) (string, bool) {
	host, _, found := strings.Cut(operand, ":")
	return host, found && !strings.Contains(host, "/") && !isURL(operand)
}

func (sh *shellScanner) archive(parsed parsedArguments, at site) {
	archive, members, folder := roleRead, roleText, text("")
	if parsed.flags.has("-c") || parsed.flags.has("--create") || parsed.flags.has("-r") {
		archive, members = roleWrite, roleRead
	}
	for _, o := range parsed.options {
		switch o.name {
		case "-f", "--file":
			sh.perform(archive, o.value, at)
		case "-C", "--directory":
			folder = o.value
		}
	}
	if parsed.flags.has("-x") || parsed.flags.has("--extract") {
		sh.perform(roleWrite, folder.mapText(path.Clean), at)
	}
	for _, operand := range parsed.operands {
		sh.perform(members, sh.combine(folder, operand, func(a, b string) string { return joinPath(a, b, true) }), at)
	}
}

func (sh *shellScanner) subcommand(known *program, operands []value, at site) {
	head := commandLine(operands[:min(len(operands), 2)]) + " "
	for subcommand := range strings.SplitSeq(known.Secrets, ", ") {
		if subcommand != "" && strings.HasPrefix(head, subcommand+" ") {
			at.record(permission.Credential, permission.Read, permission.Keychain)
		}
	}
	if len(operands) == 0 || !known.Online.has(only(operands[0])) {
		return
	}
	addresses := collect.Where(list(operands...).elements(), func(t term) bool {
		return isURL(t.text) || strings.HasPrefix(t.text, "git@")
	})
	for _, address := range addresses.orUnknown() {
		if !isURL(address.text) {
			address.text, _, _ = strings.Cut(address.text, ":")
		}
		at.connect(address.text)
	}
}

func (sh *shellScanner) perform(r role, argument value, at site) {
	switch r {
	case roleRead, roleScriptFile, rolePairFile:
		sh.touch(at, argument, permission.Read)
	case roleWrite, roleTarget:
		sh.touch(at, argument, permission.Write)
	case roleDelete:
		sh.touch(at, argument, permission.Delete)
	case roleEdit:
		sh.touch(at, argument, permission.Read, permission.Write)
	case roleMove:
		sh.touch(at, argument, permission.Read, permission.Delete)
	default:
		for _, t := range argument {
			sh.interpretArgument(r, t.text, at)
		}
	}
}

func (sh *shellScanner) interpretArgument(r role, argument string, at site) {
	switch r {
	case roleConnect:
		at.connect(argument)
	case roleVariable:
		at.variable(permission.Read, argument)
	case roleList:
		// Seeing that a file exists is not reading it. Listing a folder of keys counts.
		if !isSensitive(argument) || isSensitive(argument+"/x") {
			sh.touch(at, text(argument), permission.Read)
		}
	case roleData:
		if before, file, found := strings.Cut(argument, "@"); found && (before == "" || strings.HasSuffix(before, "=")) {
			file, _, _ = strings.Cut(file, ";")
			sh.touch(at, text(file), permission.Read)
		}
	case roleGuess:
		switch {
		case strings.ContainsAny(argument, " \n"):
		case strings.HasPrefix(argument, "http://") || strings.HasPrefix(argument, "https://"):
			at.connect(argument)
		case isAbsolute(argument) && isSensitive(argument):
			at.touch(permission.Read, argument)
		}
	}
}

func isSensitive(name string) bool {
	return permission.Permission{Resource: permission.Filesystem, Level: permission.Read, Path: starred(name)}.Classified().Resource.IsSensitive()
}
