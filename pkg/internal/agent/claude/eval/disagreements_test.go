package eval_test

const (
	unlistedOption = "the client lists a read-only program's harmless options, and we list its harmful ones"
	brokenSyntax   = "the line is not valid Bash, and the client's parser recovers more of it than we do"
	firstLoop      = "the client asks about a for loop until the session has run its first command"
	xargsReads     = "the client stops trusting a reader behind xargs once any Read rule guards a path"
	strayPath      = "the client checks a path even where find would reject it"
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

	"for i in 1; do frob go; done":                 firstLoop,
	"for i in 1 2; do cat in.txt; done":            firstLoop,
	"for i in 1 2; do ./scripts/ci.sh quick; done": firstLoop,

	"xargs cat < .env":   xargsReads,
	"xargs wc -l in.txt": xargsReads,

	"find . -name '*.go' ../x || nice sed -i s/a/b/ in.txt":              strayPath,
	`kubectl get pods -n dev ../x && node -e "console.log(1)" "$HOME/x"`: "the client quotes a command anew where it holds a variable, so a rule with double quotes misses",
	"zap it <<< x":              "the client compares a here-string with an exact rule too",
	"c1x":                       `in a deny path the client reads a final \* as a wildcard, and we as the literal that gitignore makes it`,
	"mkdir hooks && git status": "the client stops trusting git once the line creates a file of a bare repository",
	"touch HEAD && git status":  "the client stops trusting git once the line creates a file of a bare repository",
	"find . -name '*.go' ../x":  strayPath,
	`gh api repos/o/r/issues -f title=x > /dev/null || cp in.txt sub/b "$HOME/x"`: "where the target of cp holds a variable, the client holds its sources to Edit rules too",
}
