package service

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"

	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/output/report"
)

// The limits of the HTTP service. docs/reference/service.md gives them to users.
const (
	maxBody        = 256 << 10
	maxRequests    = 128
	maxConnections = 1024
	waitLimit      = 2 * time.Second
	workLimit      = 10 * time.Second
	readLimit      = 10 * time.Second
	// requestLimit is enough for a request to be read, wait, run and be written.
	requestLimit = 30 * time.Second
)

const (
	matrixRoute = "/api/v1/skills/matrix"
	schemaRoute = "/api/v1/tool"
	jsonType    = "application/json"
	htmlType    = "text/html; charset=utf-8"
)

// Serve answers on a listener until ctx ends. It then finishes the requests that it has begun.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadTimeout: readLimit, WriteTimeout: requestLimit, IdleTimeout: requestLimit, MaxHeaderBytes: 16 << 10}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(netutil.LimitListener(listener, maxConnections)) }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestLimit)
	defer cancel()
	return server.Shutdown(draining)
}

// Handler returns every route. version is permgate's.
func Handler(version string, callers Callers) http.Handler {
	all, turns, routes := operations(), newWorkers(waitLimit, workLimit), http.NewServeMux()
	routes.Handle("GET /{$}", pageHandler())
	routes.Handle("POST /drawing", answering(turns, taking(draw), htmlType))
	for _, o := range all {
		routes.Handle("POST "+o.route, answering(turns, o, jsonType))
	}
	routes.Handle("GET "+matrixRoute, constant(report.BuiltinRiskTables()))
	routes.Handle("GET "+schemaRoute, constant(requestSchema[graphRequest]()))
	routes.Handle("GET /openapi.json", constant(describe(version, all)))
	routes.Handle("/mcp", mcpHandler(mcpServer(version, turns, all)))
	return callers.guard(atMost(maxRequests, routes))
}

// atMost refuses a request at once, before its body is read, while too many others are open.
func atMost(count int, next http.Handler) http.Handler {
	open := make(chan struct{}, count)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case open <- struct{}{}:
			defer func() { <-open }()
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("Connection", "close") // or else the server would first wait for the body
			refuse(w, errBusy)
		}
	})
}

func answering(turns *workers, o operation, contentType string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := readBody(w, r)
		if err == nil {
			body, err = turns.answer(r.Context(), o, body)
		}
		if err != nil {
			refuse(w, err)
			return
		}
		w.Header().Set("Content-Type", contentType)
		_, _ = w.Write(body) // a client that has left needs no answer
	}
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, refusal(http.StatusRequestEntityTooLarge, "the request exceeds the limit of %d KiB; give the file to the permgate command instead", maxBody>>10)
	} else if err != nil {
		return nil, refusal(http.StatusRequestTimeout, "the request's body did not arrive whole within %v", readLimit)
	}
	return body, nil
}

// constant serves a value that never changes, as JSON.
func constant[T any](value T) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", jsonType)
		_ = escape.WriteJSON(w, value) // a client that has left needs no answer
	}
}
