package gate_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"
	"time"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/gate"
)

func ExampleCheck() {
	result, err := gate.Check(gate.Options{Dir: "../../testdata/example"})
	if err != nil {
		log.Fatal(err) // no verdict is not a pass
	}
	fmt.Println("passed:", result.Passed)
	for _, found := range result.Findings {
		if found.Severity >= finding.Warning {
			fmt.Printf("%s:%d: %s: %s\n", found.File, found.Line, found.Check, found.Subject)
		}
	}
	// Output:
	// passed: true
	// .claude/settings.json:7: tier4-allowed: Bash(git push *)
	// .permgate.yml:9: stale-approval: Bash(make lint)
}

// A service can check a change that is not on the disk, under its organisation's policy.
func ExampleCheckContext() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	result, err := gate.CheckContext(ctx, gate.Options{
		BaseFiles: fstest.MapFS{
			".permgate.yml": {Data: []byte("version: 1")},
			"CODEOWNERS":    {Data: []byte("* @acme/security")},
		},
		Files: fstest.MapFS{
			".permgate.yml":         {Data: []byte("version: 1\nallow: [Bash(make test)]")},
			".claude/settings.json": {Data: []byte(`{"permissions": {"allow": ["Bash(make test)"]}}`)},
		},
		PolicyText: "version: 1\ndeny: [Read(.env)]",
	})
	if err != nil {
		fmt.Println("no verdict:", err)
		return
	}
	fmt.Println("passed:", result.Passed)
	for _, found := range result.Findings {
		fmt.Printf("%s: %s: %s\n", found.Severity, found.Check, found.Subject)
	}
	// Output:
	// passed: false
	// error: missing-guard: Read(.env)
	// warning: manifest-changed: Bash(make test)
}
