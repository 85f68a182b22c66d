package service

import (
	"context"
	"net/http"
	"time"
)

// workers bounds how many operations run at once, and how long a caller waits for one.
type workers struct {
	// A large request takes much memory and time, so those run one by one, and hold up no small one.
	small, large chan struct{}
	// patience is how long a call waits for its turn, and timeout how long it may then take.
	patience, timeout time.Duration
}

const largeBody = 32 << 10

func newWorkers(patience, timeout time.Duration) *workers {
	return &workers{make(chan struct{}, 2), make(chan struct{}, 1), patience, timeout}
}

var errBusy = refusal(http.StatusServiceUnavailable, "the service is busy; try again in a second")

// answer runs an operation, or refuses to.
func (w *workers) answer(ctx context.Context, o operation, body []byte) ([]byte, error) {
	busy := w.small
	if len(body) > largeBody {
		busy = w.large
	}
	select {
	case busy <- struct{}{}:
	case <-time.After(w.patience):
		return nil, errBusy
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, w.timeout)
	defer cancel()
	type outcome struct {
		answer []byte
		err    error
	}
	done := make(chan outcome, 1)
	// The engine notices a deadline only between its steps. The caller is refused at once, and the turn is kept until the work has stopped.
	go func() {
		result := outcome{err: refusal(http.StatusInternalServerError, "internal error, please report it")}
		defer func() {
			_ = recover() // its text may hold the request's
			<-busy
			done <- result
		}()
		result.answer, result.err = o.answer(ctx, body)
	}()
	select {
	case result := <-done:
		if ctx.Err() == nil {
			return result.answer, result.err
		}
	case <-ctx.Done():
	}
	return nil, refusal(http.StatusUnprocessableEntity, "the request takes longer than the limit of %v; give it to the permgate command instead", w.timeout)
}
