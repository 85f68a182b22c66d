package gate_test

import (
	"fmt"
	"log"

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
