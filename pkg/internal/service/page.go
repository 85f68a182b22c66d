package service

import (
	_ "embed" // for the page's parts
	"fmt"
	"net/http"

	"github.com/permgate/permgate/pkg/internal/output/graph"
	"github.com/permgate/permgate/pkg/internal/output/page"
)

var (
	//go:embed web/body.html
	pageBody string
	//go:embed web/page.css
	pageStyle string
	//go:embed web/examples.js
	pageExamples string
	//go:embed web/page.js
	pageScript string
)

func pageHandler() http.HandlerFunc {
	frame := page.Frame{Title: "permgate", Style: graph.Style + pageStyle, Script: graph.Script + pageExamples + pageScript, CallsItsServer: true}
	policy := frame.Policy() + "; " + noFraming
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", htmlType)
		w.Header().Set("Content-Security-Policy", policy)
		frame.Write(w, func() { fmt.Fprint(w, pageBody) })
	}
}
