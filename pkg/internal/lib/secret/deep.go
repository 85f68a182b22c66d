package secret

import "reflect"

// MaskAll returns a copy of a value that shares nothing with it, with every string in it masked.
// A field tagged `secret:"masked"` is copied as it is: its structure found more than its text would.
//
// The value must be plain data. A function, channel or interface could hide text, so MaskAll panics on one.
func MaskAll[T any](value T) T {
	var masked T
	copier{seen: map[string]string{}}.copy(reflect.ValueOf(&masked).Elem(), reflect.ValueOf(&value).Elem(), true)
	return masked
}

// copier remembers what it has masked, as results repeat their paths and remedies.
type copier struct{ seen map[string]string }

func (c copier) mask(text string) string {
	masked, known := c.seen[text]
	if !known {
		masked = Mask(text)
		c.seen[text] = masked
	}
	return masked
}

func (c copier) copy(to, from reflect.Value, mask bool) {
	if from.IsZero() {
		return
	}
	switch from.Kind() {
	case reflect.String:
		text := from.String()
		if mask {
			text = c.mask(text)
		}
		to.SetString(text)
	case reflect.Pointer:
		to.Set(reflect.New(from.Type().Elem()))
		c.copy(to.Elem(), from.Elem(), mask)
	case reflect.Slice:
		to.Set(reflect.MakeSlice(from.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			c.copy(to.Index(i), from.Index(i), mask)
		}
	case reflect.Struct:
		for i := range from.NumField() {
			if field := from.Field(i); !field.IsZero() {
				c.copy(to.Field(i), field, mask && from.Type().Field(i).Tag.Get("secret") != "masked")
			}
		}
	case reflect.Array, reflect.Map, reflect.Func, reflect.Chan, reflect.Interface:
		panic("cannot mask a " + from.Type().String())
	default:
		to.Set(from)
	}
}

// MaskError returns err with its message masked. errors.Is and errors.As still find its causes.
func MaskError(err error) error {
	if err == nil {
		return nil
	}
	return maskedError{err}
}

type maskedError struct{ cause error }

func (e maskedError) Error() string { return Mask(e.cause.Error()) }

func (e maskedError) Unwrap() error { return e.cause }
