package tier

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// Fixed is Command for a line that an agent cannot vary, such as a hook's or an exact rule's.
// Code that is spelled out in it is then not any code.
func (c *Catalogue) Fixed(line string) Rating {
	fixed := *c
	fixed.isFixed = true
	return fixed.Command(line)
}

// runsAnyCode is the catalogue's reason for an interpreter's inline code.
const runsAnyCode = "runs any code"

var inlineCode = Rating{Unclassified, "runs the code that it spells out"}

// reachesOut finds what lets a script start programs, delete, send data or load more code, in the common languages.
var reachesOut = lazy.Regexp("(?i)exec|eval|system|spawn|popen|subprocess|child_process|`|\\bqx\\b|%x|\\bpty\\b|" +
	`rmtree|unlink|rmdir|os\.remove|rm_r|rmsync|\brm\b|urlopen|urllib|requests|fetch|https?\b|socket|environ|process\.env|__import__|importlib|base64|pickle|\.ssh|\.aws|\.env\b`)

// spellsMildCode reports whether an interpreter's code is all in its command, and shows nothing that reaches out.
func spellsMildCode(cmd shell.Command) bool {
	texts := slices.Concat(cmd.Values()[1:], inputOf(cmd))
	hasCode := slices.ContainsFunc(texts, func(text string) bool { return !strings.HasPrefix(text, "-") })
	hasFlag := slices.ContainsFunc(cmd.Values(), func(word string) bool { return len(word) > 1 && word[0] == '-' })
	isLiteral := !slices.ContainsFunc(cmd.Words, func(word shell.Word) bool { return !word.Literal })
	readsCode := slices.Contains(cmd.Values(), "-") || slices.Contains(cmd.Values(), "-i") && cmd.Piped != nil
	return hasCode && hasFlag && isLiteral && !readsCode && !slices.ContainsFunc(texts, reachesOut().MatchString)
}
