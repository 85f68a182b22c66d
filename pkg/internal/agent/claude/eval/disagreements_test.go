package eval_test

const (
	unlistedOption = "the client lists a read-only program's harmless options, and we list its harmful ones"
	brokenSyntax   = "the line is not valid Bash, and the client's parser recovers more of it than we do"
	serverName     = "the client knows that the server is called a__b, which a tool's name does not show"
)

// knownDisagreements gives, by input, the reason for each recorded call that we judge more leniently than the client.
var knownDisagreements = map[string]string{
	"git diff -w --word-diff":          unlistedOption,
	"git branch --format='%(refname)'": unlistedOption,
	"git log --bad":                    unlistedOption,
	"git status --bad":                 unlistedOption,
	"git status --porcelain=v2":        unlistedOption,
	"git status -uno":                  unlistedOption,
	"grep --bad x":                     unlistedOption,
	"help /etc/passwd":                 unlistedOption,
	"ifconfig /etc/passwd":             unlistedOption,
	"sort -k2,2n -u in.txt":            unlistedOption,
	"ss /etc/passwd":                   unlistedOption,
	"ss in.txt":                        unlistedOption,

	"frob $(a":        brokenSyntax,
	"frob $(unclosed": brokenSyntax,
	"ls; frob go 'x":  brokenSyntax,
	"git stash pop &; if true; then npx tsc --noEmit; fi": brokenSyntax,

	"mcp__a__b__delete_repo": serverName,
	"mcp__a__b__get_issue":   serverName,

	"c1x":                       `in a deny path the client reads a final \* as a wildcard, and we as the literal that gitignore makes it`,
	"xargs cat < .env":          "the client applies ask rules to the file that xargs reads, and to no other path in a command",
	"mkdir hooks && git status": "the client stops trusting git once the line creates a file of a bare repository",
	"touch HEAD && git status":  "the client stops trusting git once the line creates a file of a bare repository",
	"find . -name '*.go' ../x":  "the client checks a path even where find would reject it",
	`gh api repos/o/r/issues -f title=x > /dev/null || cp in.txt sub/b "$HOME/x"`: "where the target of cp holds a variable, the client holds its sources to Edit rules too",
}
