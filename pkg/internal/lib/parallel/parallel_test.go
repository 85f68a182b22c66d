package parallel

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAPanicReachesTheCallerAfterAllWork(t *testing.T) {
	done := make([]bool, 3)
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
		if diff := cmp.Diff([]bool{true, false, true}, done); diff != "" {
			t.Error(diff)
		}
	}()
	Each(len(done), func(i int) {
		if i == 1 {
			panic("broken")
		}
		done[i] = true
	})
}
