package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
)

func TestForeignCallersAreRefused(t *testing.T) {
	guarded := Handler("", Callers{Hosts: []string{"Gate.example"}, Origins: []string{"https://docs.example"}})
	for _, test := range []struct {
		method, host, origin string
		status               int
		shared               bool
	}{
		{"GET", "localhost:8080", "", 200, false},
		{"GET", "[::1]:8080", "http://[::1]:8080", 200, false},
		{"GET", "gate.example", "https://gate.example", 200, false},
		{"GET", "127.0.0.1:8080", "https://docs.example", 200, true},
		{"OPTIONS", "127.0.0.1:8080", "https://docs.example", 204, true},
		{"GET", "other.example:8080", "", 403, false},
		{"GET", "other.example:8080", "http://other.example:8080", 403, false},
		{"GET", "localhost.other.example", "", 403, false},
		{"GET", "docs.example", "https://docs.example", 403, false},
		{"GET", "", "", 403, false},
		{"GET", "localhost:8080", "http://localhost:3000", 403, false},
		{"GET", "localhost:8080", "null", 403, false},
		{"OPTIONS", "localhost:8080", "http://docs.example", 403, false},
	} {
		for _, route := range []string{"/", "/mcp"} {
			if route == "/mcp" && test.status != http.StatusForbidden {
				continue
			}
			request, response := httptest.NewRequest(test.method, route, nil), httptest.NewRecorder()
			request.Host = test.host
			request.Header.Set("Origin", test.origin)
			guarded.ServeHTTP(response, request)
			header := response.Header()
			if response.Code != test.status || (header.Get("Access-Control-Allow-Origin") != "") != test.shared ||
				!strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none'; ") {
				t.Errorf("%+v at %s: got %d with %v", test, route, response.Code, header)
			}
		}
	}
}

func TestCallersThatCannotMatchAreErrors(t *testing.T) {
	for _, callers := range []Callers{
		{Hosts: []string{"a.example:80"}}, {Hosts: []string{"*"}}, {Hosts: []string{"https://a.example"}},
		{Origins: []string{"a.example"}}, {Origins: []string{"https://a.example/"}}, {Origins: []string{"*"}},
	} {
		if callers.Validate() == nil {
			t.Errorf("%v is accepted", callers)
		}
	}
	if err := (Callers{Hosts: []string{"a.example", "fd00::1"}, Origins: []string{"http://localhost:3000"}}).Validate(); err != nil {
		t.Error(err)
	}
}

func TestWorkIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns, release := newWorkers(waitLimit, workLimit), make(chan struct{})
		status := func(answer func() []byte) int {
			_, err := turns.answer(t.Context(), operation{answer: func(context.Context, []byte) ([]byte, error) { return answer(), nil }}, nil)
			if err == nil {
				return http.StatusOK
			}
			if strings.Contains(err.Error(), "the body") {
				t.Errorf("the error is %v", err)
			}
			return problemOf(err).Status
		}
		quick, stuck, broken := func() []byte { return nil }, func() []byte { <-release; return nil }, func() []byte { panic("the body") }
		// Work that outlives its deadline keeps its turn.
		got := []int{status(broken), status(stuck), status(quick), status(stuck), status(quick)}
		if _, err := turns.answer(t.Context(), operations()[0], make([]byte, largeBody+1)); errors.Is(err, errBusy) {
			t.Error("a large request waits for the small ones")
		}
		close(release)
		if got = append(got, status(quick)); !slices.Equal(got, []int{500, 422, 200, 422, 503, 200}) {
			t.Errorf("got %v", got)
		}
	})
}

// held is a handler that says when a request has arrived, and answers once it is released.
type held struct{ arrived, release chan struct{} }

func (h held) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	h.arrived <- struct{}{}
	<-h.release
	fmt.Fprint(w, "done")
}

func TestOpenRequestsAreBounded(t *testing.T) {
	slow := held{make(chan struct{}), make(chan struct{})}
	defer close(slow.release)
	bounded, response := atMost(1, slow), httptest.NewRecorder()
	go bounded.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil))
	<-slow.arrived
	bounded.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
	if response.Code != http.StatusServiceUnavailable || response.Header().Get("Retry-After") != "1" {
		t.Errorf("got %d with %v", response.Code, response.Header())
	}
}

// watched says when its listener is closed.
type watched struct {
	net.Listener
	closed func()
}

func (w watched) Close() error {
	defer w.closed()
	return w.Listener.Close()
}

func TestServeDrains(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	slow, stopped := held{make(chan struct{}), make(chan struct{})}, make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	go func() { stopped <- Serve(ctx, watched{listener, func() { close(slow.release) }}, slow) }()
	go func() {
		<-slow.arrived
		stop()
	}()
	response, err := http.Get("http://" + listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	body, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close(), <-stopped); err != nil || string(body) != "done" {
		t.Errorf("got %q, %v", body, err)
	}
}
