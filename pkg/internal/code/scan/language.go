package scan

import (
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/syntax"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Language is a language that can be scanned. JavaScript takes in TypeScript.
type Language string

// The languages.
const (
	Python     Language = "python"
	JavaScript Language = "javascript"
	Shell      Language = "shell"
)

// LanguageNamed returns the language with a name, file extension or interpreter, or "".
func LanguageNamed(name string) Language {
	switch strings.TrimRight(strings.ToLower(name), "0123456789.") {
	case "python", "py", "pyw", "pypy", "uv":
		return Python
	case "javascript", "typescript", "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "node", "nodejs", "deno", "bun", "ts-node", "zx":
		return JavaScript
	case "shell", "sh", "bash", "zsh", "dash", "ksh":
		return Shell
	}
	return ""
}

// Interpreter returns the program that usually runs the language.
func (l Language) Interpreter() string {
	switch l {
	case Python:
		return "python3"
	case JavaScript:
		return "node"
	}
	return "bash"
}

// OfName returns the language that a file's name shows, or "". foreign marks code in a language that cannot be scanned.
func OfName(name string) (language Language, foreign bool) {
	const others = `rb pl php ps1 psm1 bat cmd lua go rs swift java kt cs c cpp r fish scpt applescript pyc exe wasm node
		ipynb vbs dart jl exs jar so dll dylib pyo pyd pyz pth whl egg class`
	extension := strings.ToLower(strings.TrimPrefix(path.Ext(name), "."))
	if wordlist.Has(others, extension) {
		return "", true
	}
	return LanguageNamed(extension), false
}

// OfShebang is OfName for the first line of a file.
func OfShebang(source string) (language Language, foreign bool) {
	line, _, _ := strings.Cut(source, "\n")
	if strings.HasPrefix(source, "\x7fELF") || strings.HasPrefix(source, "\xcf\xfa\xed\xfe") {
		return "", true // a compiled program
	}
	line, found := strings.CutPrefix(line, "#!")
	if !found {
		return "", false
	}
	for word := range strings.FieldsSeq(line) {
		if language := LanguageNamed(basename(word)); language != "" {
			return language, false
		}
	}
	return "", true
}

// Detect returns the language of code that has no name: the one that its
// shebang gives, or else the one in which it parses and makes most sense.
func Detect(source string) Language {
	if language, _ := OfShebang(source); language != "" {
		return language
	}
	best, most := Python, -1<<31
	for _, language := range []Language{Python, JavaScript, Shell} {
		if score := evidence(language, source); score > most {
			best, most = language, score
		}
	}
	return best
}

// evidence counts the imports and known names of source when read as language. Parsing without an error counts for much more.
func evidence(language Language, source string) int {
	const parses = 1 << 20
	if language == Shell {
		commands, err := shell.Commands(source)
		if err != nil || len(commands) == 0 {
			return -1
		}
		score := parses
		for _, command := range commands {
			if shellTable().find(command.Name()) != nil {
				score++
			} else if isDeclaration(command) {
				return 0
			}
		}
		return score + 1
	}
	tree, defect := parse(language, source)
	score, bare := sense(tree, libraryOf(language))
	if defect == nil && !bare {
		score += parses
	}
	return score
}

// isDeclaration reports whether a command is more likely a statement of Python or JavaScript.
func isDeclaration(command shell.Command) bool {
	return wordlist.Has("import from const var", command.Name()) || len(command.Words) > 1 && command.Words[1].Text == "="
}

// sense counts what in a tree the library knows. The JavaScript parser accepts
// nearly anything, so bare also says whether a statement is a lone word, as in "git status".
func sense(tree *syntax.Node, known *library) (score int, bare bool) {
	for n := range tree.All() {
		switch n.Kind {
		case syntax.Module:
			score += 2
		case syntax.Call, syntax.Member:
			if name := dotted(n); known.calls[name] != nil || name == known.Environments {
				score += 2
			}
		case syntax.Scope:
			for _, statement := range n.Kids {
				bare = bare || statement.Kind == syntax.Name && !wordlist.Has("break continue default", statement.Text)
			}
		}
	}
	return score, bare
}

// dotted returns a name of up to three parts that n is or calls, or "".
func dotted(n *syntax.Node) string {
	if n.Kind == syntax.Call {
		n = n.Kids[0]
	}
	name := ""
	for parts := 1; parts < 3 && n.Kind == syntax.Member; parts++ {
		name, n = "."+n.Text+name, n.Kids[0]
	}
	if n.Kind != syntax.Name {
		return ""
	}
	return n.Text + name
}

func parse(language Language, source string) (*syntax.Node, *syntax.Error) {
	if language == Python {
		return syntax.Python(source)
	}
	return syntax.JavaScript(source)
}
