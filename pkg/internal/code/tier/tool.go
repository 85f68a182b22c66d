package tier

import (
	"strings"
	"unicode"

	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
)

// Host rates fetching from a host, or from the hosts that a glob matches.
func (c *Catalogue) Host(hostOrGlob string) Rating {
	host := strings.TrimSuffix(strings.ToLower(hostOrGlob), ".")
	// *, *.com and example.* all match names that anyone can register.
	if fixed := host[strings.LastIndexByte(host, '*')+1:]; host == "" || fixed != host && strings.Count(fixed, ".") < 2 && fixed != ".localhost" {
		return Rating{Write, "sends any data in a URL to hosts that anyone can own"}
	}
	rating, _ := rateWords("table:host", strings.ReplaceAll(host, "*", "x"))
	return rating
}

// Tool rates a rule that names a whole tool.
func (c *Catalogue) Tool(name string) Rating {
	if tool, isMCP := mcpname.Parse(name); isMCP {
		return c.MCPTool(tool.Server, tool.Tool)
	}
	if rating, listed := rateWords("table:tool", name); listed {
		return rating
	}
	return Rating{Unclassified, "uses a tool that the catalogue does not know"}
}

// MCPTool rates a server's tool by the words in its name, which is all that a
// repository shows of it. With "" or "*" it rates the whole server, if it is a well-known one.
func (c *Catalogue) MCPTool(server, tool string) Rating {
	words := nameWords(tool)
	if rating, listed := rateWords("table:mcp-tool", words...); listed && len(words) > 0 {
		return rating
	}
	// The first verb decides, so that get_deploy_status reads; one after "and" or "or" counts too.
	var worst Rating
	found := false
	for i, word := range words {
		if found && words[i-1] != "and" && words[i-1] != "or" {
			continue
		}
		if rating, listed := rateWords("table:mcp-verb", word); listed && (!found || rating.Tier.Rank() > worst.Tier.Rank()) {
			worst, found = rating, true
		}
	}
	if found && worst.Tier != Unclassified {
		return worst
	}
	whole, listed := rateWords("table:mcp-server", nameWords(server)...)
	if listed && (len(words) == 0 || whole.Tier == ReadOnly) {
		return whole
	}
	return Rating{Unclassified, "calls an MCP tool whose name does not say what it does"}
}

// nameWords splits snake_case, kebab-case and camelCase into lower-case words.
func nameWords(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
