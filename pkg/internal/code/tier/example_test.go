package tier_test

import (
	"fmt"

	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

func Example() {
	catalogue := tier.Builtin()
	fmt.Println(catalogue.Command("git push -uf origin main"))

	allowed := []wildcard.Pattern{wildcard.Stars("git push origin *")}
	denied := wildcard.Stars("git push * -f")
	worst := catalogue.Admits(allowed, func(command string) bool { return !denied.Match(command) })
	fmt.Println(worst.Tier, worst.Example)
	fmt.Println("the first deny:", worst.Deny[0])
	// Output:
	// {4 runs a force push}
	// 4 git push origin --force main
	// the first deny: git push* --force*
}
