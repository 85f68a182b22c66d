package usage

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// mend makes a cut-off command parse: it closes what the cut left open, and drops what cannot be closed.
func mend(cut string) string {
	cut = strings.TrimRight(cut, "\\\uFFFD")
	line, closers := cut, ""
	for range 12 {
		_, err := shell.Parse(line + closers)
		var syntaxError syntax.ParseError
		switch {
		case err == nil:
			return strings.TrimSpace(line + closers)
		case !errors.As(err, &syntaxError):
			return cut
		}
		at := int(syntaxError.Pos.Offset())
		if closer := closerFor(syntaxError.Text); closer != "" && at < len(line) {
			closers += closer
			continue
		}
		if at >= len(line) {
			at = strings.LastIndexAny(line, " \t\n")
		}
		if at <= 0 {
			break
		}
		line, closers = strings.TrimSpace(line[:at]), ""
	}
	return cut
}

// closerFor returns what the parser says is missing at the end, or "".
func closerFor(complaint string) string {
	switch {
	case strings.HasPrefix(complaint, "unclosed here-document"):
		return "\n" + strings.Trim(strings.TrimPrefix(complaint, "unclosed here-document "), "`\"'") + "\n"
	case strings.Contains(complaint, "must end with"):
		return "\n" + strings.Trim(complaint[strings.LastIndexByte(complaint, ' ')+1:], "`\"")
	case strings.Contains(complaint, "without closing quote"), strings.Contains(complaint, "without matching"):
		quoted := complaint[strings.LastIndexByte(complaint, ' ')+1:]
		if len(quoted) < 3 {
			return ""
		}
		if closer := quoted[1 : len(quoted)-1]; closer != "}" || strings.Contains(complaint, "${") {
			return closer
		}
		return "\n}"
	}
	return ""
}
