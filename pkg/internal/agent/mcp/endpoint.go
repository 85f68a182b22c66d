package mcp

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

var urlKeys = [...]string{"url", "serverUrl", "httpUrl", "tcp"}

func urlsOf(server *document.Node) []*document.Node {
	var urls []*document.Node
	for _, key := range urlKeys {
		urls = append(urls, server.Get(key), server.Get("transport", key))
	}
	return collect.Where(urls, func(url *document.Node) bool { return url.Str() != "" })
}

// endpoint is a URL without the parts that may hold a credential.
type endpoint struct {
	scheme string
	// address is the host with any port.
	address string
	// rest is the path and query.
	rest     string
	userinfo bool
}

// parseEndpoint is lenient, because a URL here may hold references that net/url refuses.
func parseEndpoint(text string) (endpoint, bool) {
	scheme, rest, found := strings.Cut(strings.TrimSpace(withDefaults(text)), "://")
	scheme = strings.ToLower(scheme)
	if !found || scheme == "" || scheme == "file" || strings.Trim(scheme, "abcdefghijklmnopqrstuvwxyz0123456789+:") != "" {
		return endpoint{}, false
	}
	end := strings.IndexAny(rest+"/", `/\?# `)
	at := strings.LastIndex(rest[:end], "@")
	return endpoint{scheme: scheme, address: rest[at+1 : end], rest: rest[end:], userinfo: at >= 0}, true
}

func (e endpoint) String() string {
	if e.address == "" {
		return e.scheme + "://" + e.rest // a socket's path
	}
	return e.scheme + "://" + e.address
}

// remote is false for this machine, and for a host that only a variable names.
func (e endpoint) remote() bool {
	host := strings.ToLower(e.address)
	if host == "" || wordlist.Has("unix pipe", e.scheme) || strings.ContainsRune("${%", rune(host[0])) && !strings.Contains(host, ".") {
		return false
	}
	if inside, bracketed := strings.CutPrefix(host, "["); bracketed {
		host, _, _ = strings.Cut(inside, "]")
	} else {
		host, _, _ = strings.Cut(host, ":")
	}
	if address, err := netip.ParseAddr(host); err == nil {
		return !address.Unmap().IsLoopback() && !address.IsUnspecified()
	}
	host = strings.TrimSuffix(host, ".")
	return !wordlist.Has("localhost host.docker.internal host.containers.internal", host) && !strings.HasSuffix(host, ".localhost")
}

// reachURL records a value if it is a URL that the server is given, and reports whether it is.
func (s *server) reachURL(value word) bool {
	e, ok := parseEndpoint(value.text)
	if ok && wordlist.Has("unix npipe", e.scheme) {
		s.inspectPath(word{e.address + e.rest, value.span})
	} else if ok {
		s.reach(agent.UsesEndpoint, e.String(), "")
	}
	return ok
}

// declaresAuth reports whether a key or header of the definition authenticates the client.
func (s *server) declaresAuth() bool {
	for key := range strings.FieldsSeq("oauth auth authProviderType headersHelper http_headers_helper bearer_token_env_var bearer_token env_http_headers") {
		if value := s.masked.Get(key); value != nil && !value.Is(document.Null) && value.Text != "false" {
			return true
		}
	}
	return slices.ContainsFunc(headersOf(s.masked), func(header document.Member) bool {
		return namesAuthentication(header.Key.Text) || namesAuthentication(header.Value.Str())
	})
}

func headersOf(server *document.Node) []document.Member {
	return slices.Concat(server.Get("headers").Fields(), server.Get("http_headers").Fields(), server.Get("requestInit", "headers").Fields())
}

func namesAuthentication(text string) bool {
	return mentions(text, "auth bearer token key secret cookie password signature "+strings.ToLower(secret.Placeholder))
}

// mentions reports whether text, in lower case, holds any of the parts that white space separates.
func mentions(text, parts string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(strings.Fields(parts), func(part string) bool { return strings.Contains(text, part) })
}

// checkEndpoint inspects the URL at which the client, or a bridge, reaches the server.
func (s *server) checkEndpoint(url word, authenticated bool) {
	e, ok := parseEndpoint(url.text)
	if !ok {
		s.reach(agent.UsesEndpoint, url.text, "")
		return
	}
	var risk agent.ProblemKind
	authenticated = authenticated || e.userinfo || namesAuthentication(e.rest) || strings.Contains(e.rest, "{")
	if e.remote() && !authenticated && !s.declaresAuth() {
		risk = agent.MCPNoAuth
		s.raise(agent.Problem{
			Kind: risk, Span: url.span, Quiet: true,
			Message: e.String() + " is reached by " + s.subject + " with no authentication that the file shows",
			Fix:     "nothing, if it is public or signs in by OAuth; otherwise add a header that refers to a token",
		})
	}
	if e.remote() && wordlist.Has("http ws", e.scheme) {
		risk = agent.MCPNoTLS
		s.report(risk, url.span, e.String()+" has no TLS, so anyone on the network can read and change what "+s.subject+" sends and returns",
			"use "+e.scheme+"s://"+e.address)
	}
	s.reach(agent.UsesEndpoint, e.String(), risk)
}
