// Package lazy puts off work that most runs do not need, so that it costs nothing at start-up.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles a constant expression on its first call.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
