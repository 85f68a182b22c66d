package secret_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

const plain, masked = "PGPASSWORD=abc psql", "PGPASSWORD=REDACTED psql"

type label string

type record struct {
	Label  label
	Count  int
	Lines  []string
	Empty  []string
	Inner  []*record
	Tagged *record `secret:"masked"`
}

func nested(text string) record {
	inner := &record{Lines: []string{"ls", text}}
	return record{Label: label(text), Count: 2, Empty: []string{}, Inner: []*record{nil, inner}, Tagged: &record{Lines: []string{plain}}}
}

func TestMaskAllMasksACopy(t *testing.T) {
	input := nested(plain)
	got := secret.MaskAll(input)
	if diff := cmp.Diff(nested(masked), got); diff != "" {
		t.Fatalf("the result: %s", diff)
	}
	got.Inner[1].Lines[0], got.Tagged.Lines[0] = "edited", "edited"
	if diff := cmp.Diff(nested(plain), input); diff != "" {
		t.Errorf("the input: %s", diff)
	}
}

func TestMaskAllPanicsOnWhatCouldHideText(t *testing.T) {
	for name, mask := range map[string]func(){
		"map":           func() { secret.MaskAll(map[string]string{"a": plain}) },
		"array":         func() { secret.MaskAll([1]string{plain}) },
		"interface":     func() { secret.MaskAll([]any{plain}) },
		"function":      func() { secret.MaskAll(func() string { return plain }) },
		"channel":       func() { secret.MaskAll(make(chan string)) },
		"private field": func() { secret.MaskAll(struct{ text string }{plain}) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			mask()
		})
	}
}

func TestMaskErrorKeepsItsCauses(t *testing.T) {
	cause := &fs.PathError{Op: "run", Path: plain, Err: fs.ErrNotExist}
	err := secret.MaskError(fmt.Errorf("hook: %w", cause))
	if want := "hook: run PGPASSWORD=REDACTED psql: file does not exist"; err.Error() != want {
		t.Errorf("got %q, want %q", err, want)
	}
	if found, _ := errors.AsType[*fs.PathError](err); found != cause || !errors.Is(err, fs.ErrNotExist) {
		t.Error("a cause is lost")
	}
	if err := secret.MaskError(nil); err != nil {
		t.Errorf("nil became %v", err)
	}
}
