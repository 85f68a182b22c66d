package service

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Callers says who may call the service besides a program or its own page on this machine.
type Callers struct {
	// Hosts are the names, without a port, under which it may be reached.
	Hosts []string
	// Origins are the web sites whose pages may call it, as https://example.com.
	Origins []string
}

// Validate refuses a value that could never match.
func (c Callers) Validate() error {
	for _, host := range c.Hosts {
		if _, _, err := net.SplitHostPort(host); err == nil || host == "" || strings.ContainsAny(host, "/* ") {
			return fmt.Errorf("--allow-host takes a name without a port, such as permgate.example.com, not %q", host)
		}
	}
	for _, origin := range c.Origins {
		if parsed, err := url.Parse(origin); err != nil || parsed.Host == "" || strings.Contains(origin, "*") || !strings.EqualFold(parsed.Scheme+"://"+parsed.Host, origin) {
			return fmt.Errorf("--allow-origin takes a scheme and a host, such as https://example.com, not %q", origin)
		}
	}
	return nil
}

// guard keeps other web sites from using the service through their visitors' browsers.
// Such a site sends its own Origin, or else its own name as Host once it has pointed that name here.
func (c Callers) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header, origin := w.Header(), r.Header.Get("Origin")
		header.Set("Content-Security-Policy", "default-src 'none'; "+noFraming)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		switch {
		case !c.knowsHost(r.Host):
			refuse(w, refusal(http.StatusForbidden, "the Host header names another machine; permgate serve --allow-host admits a name"))
		case origin == "" || isOneOf(origin, "http://"+r.Host, "https://"+r.Host):
			next.ServeHTTP(w, r)
		case !isOneOf(origin, c.Origins...):
			refuse(w, refusal(http.StatusForbidden, "the request comes from another site; permgate serve --allow-origin admits one"))
		case r.Method == http.MethodOptions:
			header.Set("Access-Control-Allow-Origin", origin)
			header.Set("Access-Control-Allow-Headers", "*")
			w.WriteHeader(http.StatusNoContent)
		default:
			header.Set("Access-Control-Allow-Origin", origin)
			next.ServeHTTP(w, r)
		}
	})
}

const noFraming = "frame-ancestors 'none'"

func (c Callers) knowsHost(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	return net.ParseIP(host).IsLoopback() || isOneOf(host, "localhost") || isOneOf(host, c.Hosts...) || isOneOf("["+host+"]", c.Hosts...)
}

func isOneOf(name string, known ...string) bool {
	return slices.ContainsFunc(known, func(other string) bool { return strings.EqualFold(name, other) })
}
