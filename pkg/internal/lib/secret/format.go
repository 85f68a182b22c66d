package secret

import "strings"

// format is a kind of token that its prefix gives away.
type format struct {
	prefix string
	// least is the shortest body after the prefix.
	least int
	// extra lists the bytes that a body may hold beside letters and digits.
	extra string
	name  string
}

const shortestToken = 20

// formats is searched in order, so a prefix comes before its own prefixes.
var formats = [...]format{
	{"ghp_", 20, "", "GitHub token"},
	{"gho_", 20, "", "GitHub token"},
	{"ghu_", 20, "", "GitHub token"},
	{"ghs_", 20, "", "GitHub token"},
	{"ghr_", 20, "", "GitHub token"},
	{"github_pat_", 22, "_", "GitHub token"},
	{"glpat-", 20, "-_", "GitLab token"},
	{"glrt-", 20, "-_", "GitLab token"},
	{"sk-ant-", 20, "-_", "Anthropic API key"},
	{"sk-", 20, "-_", "API key"},
	{"sk_live_", 16, "", "Stripe key"},
	{"sk_test_", 16, "", "Stripe key"},
	{"rk_live_", 16, "", "Stripe key"},
	{"whsec_", 24, "", "webhook secret"},
	{"xoxb-", 20, "-", "Slack token"},
	{"xoxp-", 20, "-", "Slack token"},
	{"xoxa-", 20, "-", "Slack token"},
	{"xoxc-", 20, "-", "Slack token"},
	{"xapp-", 20, "-", "Slack token"},
	{"AKIA", 16, "", "AWS access key"},
	{"ASIA", 16, "", "AWS access key"},
	{"AIza", 30, "-_", "Google API key"},
	{"GOCSPX-", 20, "-_", "Google client secret"},
	{"ya29.", 30, "-_", "Google access token"},
	{"npm_", 30, "", "npm token"},
	{"pypi-AgE", 30, "-_", "PyPI token"},
	{"dckr_pat_", 20, "-_", "Docker token"},
	{"hf_", 30, "", "Hugging Face token"},
	{"gsk_", 40, "", "Groq API key"},
	{"xai-", 40, "", "xAI API key"},
	{"pplx-", 40, "", "Perplexity API key"},
	{"tvly-", 24, "-", "Tavily API key"},
	{"ctx7sk-", 24, "-", "Context7 API key"},
	{"sbp_", 36, "", "Supabase token"},
	{"sb_secret_", 20, "-_", "Supabase key"},
	{"ntn_", 36, "", "Notion token"},
	{"lin_api_", 30, "", "Linear API key"},
	{"figd_", 30, "-_", "Figma token"},
	{"sntryu_", 40, "", "Sentry token"},
	{"glsa_", 32, "_", "Grafana token"},
	{"dop_v1_", 40, "", "DigitalOcean token"},
	{"shpat_", 32, "", "Shopify token"},
	{"hvs.", 24, "-_", "Vault token"},
	{"SG.", 60, "-_.", "SendGrid key"},
	{"ATATT3", 40, "-_=", "Atlassian token"},
	{"AGE-SECRET-KEY-1", 40, "", "age key"},
	{"eyJ", 30, "-_.", "JSON web token"},
}

// tokens finds known formats at the start of the word text[start:end] and of each of its parts.
func (s *scanner) tokens(start, end int) {
	for i := start; i+shortestToken <= end; i = skip(s.text, i, isAlnum) + 1 {
		for f := range formats {
			format := &formats[f]
			if s.text[i] != format.prefix[0] || !strings.HasPrefix(s.text[i:], format.prefix) {
				continue
			}
			body := i + len(format.prefix)
			if format.admits(s.text[body:skip(s.text[:min(len(s.text), body+judged)], body, format.holds)]) {
				last := skip(s.text[:end], body, format.holds)
				if strings.Contains(format.extra, "=") {
					last = skip(s.text, last, func(c byte) bool { return isAlnum(c) || c == '=' })
				}
				s.add(i, last, format.name)
				i = last
				break
			}
		}
	}
}

func (f *format) holds(c byte) bool { return isAlnum(c) || strings.IndexByte(f.extra, c) >= 0 }

// admits tells a token's body from a placeholder's, and from a name such as sk-learn-model-selection.
func (f *format) admits(body string) bool {
	switch {
	case len(body) < f.least || hasMarker(body):
		return false
	case f.prefix == "AKIA" || f.prefix == "ASIA":
		return len(body) == f.least && !some(body, isLower)
	case f.prefix == "eyJ":
		return strings.Contains(body, ".eyJ")
	}
	return f.extra == "" || looksRandom(body) || longestRun(body) >= 16
}

func longestRun(text string) int {
	longest := 0
	for i := 0; i < len(text); i++ {
		end := skip(text, i, isAlnum)
		longest, i = max(longest, end-i), end
	}
	return longest
}

// privateKey reads the lines of a PEM block whose label starts at i. Each is masked alone, so line numbers hold.
func (s *scanner) privateKey(i int) {
	const fullLine = 40
	text := s.text
	label := skip(text, i, func(c byte) bool { return isUpper(c) || c == ' ' })
	if !strings.Contains(text[i:label], "PRIVATE KEY") {
		return
	}
	i = skip(text, label, func(c byte) bool { return c == '-' })
	found := false
	// An encrypted key has a few short header words first.
	for headers := 0; headers < 8; {
		start := skipLineBreaks(text, i)
		i = skip(text, start, isBase64Byte)
		switch {
		case i-start >= fullLine, i-start >= 4 && strings.HasPrefix(text[skipLineBreaks(text, i):], "-----END") && (found || !isWordy(text[start:i])):
			found = true
			s.add(start, i, "private key")
		case found:
			return
		default:
			headers++
			i = skip(text, i, func(c byte) bool { return isNameByte(c) || c == ':' || c == ',' })
		}
	}
}

// skipLineBreaks skips white space, real or escaped.
func skipLineBreaks(text string, i int) int {
	for {
		i = skip(text, i, func(c byte) bool { return c <= ' ' })
		escaped := skip(text, i, func(c byte) bool { return c == '\\' })
		if c := at(text, escaped); escaped == i || c != 'n' && c != 'r' {
			return i
		}
		i = escaped + 1
	}
}
