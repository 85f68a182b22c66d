// Package parallel runs independent pieces of work side by side.
package parallel

import "sync"

// Each calls work for 0 up to count, all at once, and waits. A panic is raised
// again in the caller, which can then report it without a stack trace.
func Each(count int, work func(i int)) {
	if count == 1 {
		work(0)
		return
	}
	var group sync.WaitGroup
	panics := make([]any, count)
	for i := range count {
		group.Go(func() {
			defer func() { panics[i] = recover() }()
			work(i)
		})
	}
	group.Wait()
	for _, cause := range panics {
		if cause != nil {
			panic(cause)
		}
	}
}
