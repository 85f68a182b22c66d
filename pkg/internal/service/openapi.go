package service

import (
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/permgate/permgate/pkg/internal/output/graph"
	"github.com/permgate/permgate/pkg/internal/output/report"
)

// description is an OpenAPI 3.1 document.
type description struct {
	OpenAPI string `json:"openapi"`
	Info    struct {
		Title       string `json:"title"`
		Description string `json:"description"`
		Version     string `json:"version"`
	} `json:"info"`
	Servers []server `json:"servers"`
	// Security is empty, which says that no route takes a key.
	Security   []struct{}         `json:"security"`
	Paths      map[string]methods `json:"paths"`
	Components struct {
		Schemas map[string]*jsonschema.Schema `json:"schemas"`
	} `json:"components"`
}

type server struct {
	URL string `json:"url"`
}

type methods struct {
	Get  *method `json:"get,omitempty"`
	Post *method `json:"post,omitempty"`
}

type method struct {
	ID        string             `json:"operationId"`
	Summary   string             `json:"summary"`
	Request   *message           `json:"requestBody,omitempty"`
	Responses map[string]message `json:"responses"`
}

type message struct {
	Description string             `json:"description,omitempty"`
	Required    bool               `json:"required,omitempty"`
	Content     map[string]content `json:"content"`
}

type content struct {
	Schema *jsonschema.Schema `json:"schema"`
}

func describe(version string, all []operation) description {
	d := description{OpenAPI: "3.1.0", Servers: []server{{"/"}}, Security: []struct{}{}}
	d.Info.Title, d.Info.Version = "permgate", version
	d.Info.Description = "What a configuration lets a coding agent do. Each answer depends on its request alone, and no request is stored."
	d.Components.Schemas = map[string]*jsonschema.Schema{nodeName: schemaOf[graph.Node](), problemName: schemaOf[problem]()}
	d.Paths = map[string]methods{
		matrixRoute: {Get: methodOf(matrixRoute, "Give the tables behind a skill's score.", schemaOf[report.RiskTables]())},
		schemaRoute: {Get: methodOf(schemaRoute, "Give the JSON Schema of a request to "+graphRoute+".", &jsonschema.Schema{Type: "object"})},
	}
	for _, o := range all {
		post := methodOf(o.route, o.summary, o.response)
		post.Request = &message{Required: true, Content: map[string]content{jsonType: {o.request}}}
		d.Paths[o.route] = methods{Post: post}
	}
	return d
}

const problemName = "Problem"

func methodOf(route, summary string, response *jsonschema.Schema) *method {
	refused := map[string]content{problemType: {&jsonschema.Schema{Ref: "#/components/schemas/" + problemName}}}
	return &method{
		ID: strings.ReplaceAll(strings.TrimPrefix(route, "/api/v1/"), "/", "_"), Summary: summary,
		Responses: map[string]message{
			"200": {Description: "The answer.", Content: map[string]content{jsonType: {response}}},
			"4XX": {Description: "The request is bad, past a limit, or from a foreign host or origin.", Content: refused},
			"503": {Description: "The service is busy. Try again in a second.", Content: refused},
		},
	}
}
