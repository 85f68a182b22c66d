package rule

import (
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Host is the pattern of a WebFetch(domain:...) rule.
type Host struct {
	// Subdomains means that one or more further labels come before Labels.
	// With no Labels, that is every host.
	Subdomains bool
	// Labels match one label each, in lower case: a * in them stops at dots.
	Labels []wildcard.Pattern
}

// Match reports whether the pattern matches host, which is as HostOf returns it.
func (h Host) Match(host string) bool {
	labels := strings.Split(host, ".")
	if extra := len(labels) - len(h.Labels); h.Subdomains && extra > 0 {
		labels = labels[extra:]
	} else if h.Subdomains {
		return false
	}
	return slices.EqualFunc(h.Labels, labels, wildcard.Pattern.Match)
}

// String returns the spelling that all respellings of the pattern share.
func (h Host) String() string {
	labels := collect.Map(h.Labels, wildcard.Pattern.String)
	if h.Subdomains {
		labels = slices.Insert(labels, 0, "*")
	} else if len(labels) > 0 && h.Labels[0] == wildcard.Any {
		labels[0] = "**" // a single * here would mean any depth
	}
	return strings.Join(labels, ".")
}

// HostOf returns the host that rules see in a URL or a bare host name, or "".
func HostOf(address string) string {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	scheme, rest, _ := strings.Cut(address, "://")
	// The client, like a browser, ends the host at a backslash too.
	if end := strings.IndexAny(rest, `/\?#`); end >= 0 {
		rest = rest[:end]
	}
	parsed, err := url.Parse(scheme + "://" + rest)
	if err != nil {
		return ""
	}
	return normalHost(parsed.Hostname())
}

func normalHost(name string) string {
	labels := strings.Split(strings.TrimRight(strings.ToLower(name), "."), ".")
	return strings.Join(collect.Map(labels, asciiLabel), ".")
}

// asciiLabel returns one label of a host as DNS spells it. A wildcard, or what can be no label, stays as it is.
func asciiLabel(label string) string {
	const longestLabel = 63
	if utf8.RuneCountInString(label) > longestLabel || strings.Contains(label, "*") || strings.HasPrefix(label, "xn--") {
		return label
	}
	// An error says that no registry would take the label, which is encoded all the same.
	encoded, _ := idna.ToASCII(norm.NFKC.String(label))
	if strings.ContainsAny(encoded, ".*") { // a full-width dot or star is neither to the client
		return label
	}
	return encoded
}

func (r *Rule) domain() {
	name, found := strings.CutPrefix(r.Specifier, "domain:")
	isIPv6 := strings.HasPrefix(name, "[") && strings.HasSuffix(name, "]") && strings.Contains(name, ":")
	switch bare := strings.TrimRight(name, "."); {
	case !found:
		r.ignoreHost("matches no host: the pattern must start with domain:", r.Specifier)
	case name == "" || strings.ContainsAny(name, " \t/,:@[]") && !isIPv6 || name[0] == '.':
		r.ignoreHost("matches no host: only a host name may follow domain:", name)
	case bare != name && strings.HasSuffix(bare, "*"):
		r.ignore("matches no host: a final dot after * is not taken off", r.with("domain:"+bare))
	default:
		r.Kind = Domain
		labels := strings.Split(normalHost(strings.Trim(name, "[]")), ".")
		if labels[0] == "*" {
			r.Host.Subdomains, labels = true, labels[1:]
		}
		r.Host.Labels = collect.Map(labels, wildcard.Stars)
	}
}

// ignoreHost marks a miswritten domain rule, and finds the hosts that text was meant to name.
func (r *Rule) ignoreHost(reason, text string) {
	if field, rest, found := strings.Cut(text, ":"); found && wordlist.Has(" domain domains host url ", strings.ToLower(strings.TrimSpace(field))) {
		text = rest
	}
	var spellings []string
	for address := range strings.SplitSeq(text, ",") {
		address = strings.TrimSuffix(strings.TrimSpace(address), ":*")
		host := HostOf(address)
		_, path, _ := strings.Cut(address[strings.LastIndex(address, "//")+1:], "/")
		// A rule for the whole host would do more than one for a path asked for.
		if path = strings.TrimPrefix(strings.ToLower(path), host); host == "" || strings.Trim(path, "/*:0123456789") != "" {
			r.ignore(reason)
			r.Dead.Advice = "write WebFetch(domain:<host>); a rule cannot match a path"
			return
		}
		if host[0] == '.' {
			host = "*" + host
		}
		spellings = append(spellings, r.with("domain:"+host))
	}
	r.ignore(reason, spellings...)
}
