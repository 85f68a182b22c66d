package report

import (
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

const (
	homePage = "https://github.com/permgate/permgate"
	// sarifResults is the most that code scanning takes in one run, and sarifRelated the most places that it shows of each.
	sarifResults = 25000
	sarifRelated = 100
)

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID            string    `json:"id"`
	Short         sarifText `json:"shortDescription"`
	Full          sarifText `json:"fullDescription"`
	Help          sarifText `json:"help"`
	HelpURI       string    `json:"helpUri"`
	Configuration struct {
		Level string `json:"level"`
	} `json:"defaultConfiguration"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region sarifRegion `json:"region"`
	} `json:"physicalLocation"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

type sarifResult struct {
	RuleID       string            `json:"ruleId"`
	RuleIndex    int               `json:"ruleIndex"`
	Level        string            `json:"level"`
	Message      sarifText         `json:"message"`
	Locations    []sarifLocation   `json:"locations"`
	Related      []sarifLocation   `json:"relatedLocations,omitempty"`
	Fingerprints sarifFingerprints `json:"partialFingerprints"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name           string      `json:"name"`
			Version        string      `json:"version,omitempty"`
			InformationURI string      `json:"informationUri"`
			Rules          []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	ColumnKind string        `json:"columnKind"`
	Results    []sarifResult `json:"results"`
}

func sarifLevel(severity finding.Severity) string {
	if severity == finding.Notice {
		return "note"
	}
	return severity.String()
}

// SARIF writes a report as SARIF 2.1.0. Notices, which would each become an alert, need Verbose.
func SARIF(w io.Writer, r *engine.Result, options Options) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.InformationURI = "permgate", options.Version, homePage
	checks := check.All()
	for _, check := range checks {
		rule := sarifRule{
			ID: check.Name, Short: sarifText{check.Summary}, Full: sarifText{check.Summary + " " + check.Remedy}, Help: sarifText{check.Remedy},
			HelpURI: homePage + "/blob/main/docs/checks.md#" + check.Name,
		}
		rule.Configuration.Level = sarifLevel(check.Severity)
		driver.Rules = append(driver.Rules, rule)
	}
	causes := r.Causes(func(found engine.Finding) bool { return found.Severity > finding.Notice || options.Verbose })
	identities := fingerprints(causes)
	for _, found := range causes[:min(len(causes), sarifResults)] {
		locate := func(found engine.Finding) (location sarifLocation) {
			location.Physical.Artifact.URI = (&url.URL{Path: workspacePath(found, options)}).String()
			location.Physical.Region = sarifRegion{found.Line, found.Column, max(found.EndLine, found.Line), max(found.EndColumn, 1)}
			return location
		}
		run.Results = append(run.Results, sarifResult{
			RuleID: found.Check, RuleIndex: slices.IndexFunc(checks, func(known check.Check) bool { return known.Name == found.Check }),
			Level: sarifLevel(found.Severity), Locations: []sarifLocation{locate(found.Finding)},
			Related: collect.Unique(collect.Map(found.Others[:min(len(found.Others), sarifRelated)], locate)),
			// A viewer reads [text](target) as a link.
			Message:      sarifText{strings.ReplaceAll(annotationText(found), "](", `\]\(`)},
			Fingerprints: identities[found.Cause],
		})
	}
	return escape.WriteJSON(w, struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}
