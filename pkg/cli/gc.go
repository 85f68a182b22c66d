package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// deferCollection puts the first garbage collection off until the heap is 12 MB
// and not 4, which most runs never reach. After it, the usual pace applies.
func deferCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(300)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
