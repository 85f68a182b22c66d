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

// InOrder converts inputs on some workers, and hands the results to use in the inputs' order.
// Only a few results wait at a time. It stops at use's first error.
func InOrder[T, R any](workers int, inputs []T, convert func(T) R, use func(R) error) error {
	var group sync.WaitGroup
	defer group.Wait()
	turns := make(chan struct{}, workers)
	var waiting []chan R
	for next := 0; next < len(inputs) || len(waiting) > 0; waiting = waiting[1:] {
		// More are started than can run, so that one slow input leaves no worker idle.
		for ; next < len(inputs) && len(waiting) < 4*workers; next++ {
			input, result := inputs[next], make(chan R, 1)
			waiting = append(waiting, result)
			group.Go(func() {
				turns <- struct{}{}
				result <- convert(input)
				<-turns
			})
		}
		if err := use(<-waiting[0]); err != nil {
			return err
		}
	}
	return nil
}
