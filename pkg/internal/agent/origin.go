package agent

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/permgate/permgate/pkg/internal/lib/lazy"
)

// OriginKind is a key under a policy's "only".
type OriginKind string

// The kinds of origin.
const (
	Servers      OriginKind = "servers"
	Marketplaces OriginKind = "marketplaces"
	Hosts        OriginKind = "hosts"
)

// OriginKinds lists them all.
var OriginKinds = []OriginKind{Servers, Marketplaces, Hosts}

// Origin is somewhere that a grant takes code from or sends data to.
type Origin struct {
	// Name is a package, image, URL, host or ./path. Exact is the same with its version, or empty.
	Name, Exact string
	// Doubt says why it cannot be identified. It then has no Name, and no glob permits it.
	Doubt string
}

// PermittedBy reports whether one of globs matches. A * stops at a slash, unless it ends the glob after one.
func (o Origin) PermittedBy(globs []string) bool {
	return o.Doubt == "" && slices.ContainsFunc(globs, func(glob string) bool {
		if glob == "*" || strings.HasSuffix(glob, "/*") {
			glob += "*"
		}
		glob = strings.TrimSuffix(glob, "/")
		return doublestar.MatchUnvalidated(glob, o.Name) || o.Exact != "" && doublestar.MatchUnvalidated(glob, o.Exact)
	})
}

var plainHost = lazy.Regexp(`^([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d+)?$`)

// OriginOfURL identifies an address by its scheme, host and path.
func OriginOfURL(address string) Origin {
	parsed, err := url.Parse(address)
	switch {
	case err != nil || strings.Contains(address, `\`) || !plainHost().MatchString(strings.ToLower(parsed.Host)):
		return Origin{Doubt: "its address is filled in later, or is not a plain URL"}
	case parsed.User != nil && !strings.HasSuffix(parsed.Scheme, "ssh"):
		return Origin{Doubt: "its address has a user part, and leads to " + parsed.Hostname()}
	}
	return Origin{Name: parsed.Scheme + "://" + strings.ToLower(parsed.Host) + strings.TrimSuffix(path.Clean("/"+parsed.Path), "/")}
}

// HostOf returns the host of an address or of a pattern for addresses, with any port.
func HostOf(address string) string {
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	host, _, _ := strings.Cut(address, "/")
	return host
}

var steering = lazy.Regexp(`(?i)^(npm_config_(.*registry|.*config|prefix|cache|node_options|script_shell|call|package)|(pnpm|yarn|bun)_.*(registry.*|options)|` +
	`(uv|pip)_(.*index.*|find_links|config_file|.*constraint|override|python|env_file)|docker_(host|context|config)|go(proxy|flags)|` +
	`node_(options|path)|python(path|home|startup)|path|home|bash_env|xdg_config_home|(ld|dyld)_.*)$`)

// SteersPrograms reports whether a variable can change which code a server's command runs.
func SteersPrograms(variable string) bool { return steering().MatchString(variable) }
