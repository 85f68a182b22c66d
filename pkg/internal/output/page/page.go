// Package page writes what permgate's HTML pages share: a frame that needs no network and runs only its own script.
package page

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

// Frame is a page without its body.
type Frame struct {
	Title, Style, Script string
	// CallsItsServer lets the script send requests to where the page came from.
	CallsItsServer bool
}

// Policy returns the page's content security policy.
func (f Frame) Policy() string {
	policy := fmt.Sprintf("default-src 'none'; style-src '%s'; script-src '%s'", sourceHash(f.Style), sourceHash(f.Script))
	if f.CallsItsServer {
		policy += "; connect-src 'self'"
	}
	return policy + "; base-uri 'none'; form-action 'none'"
}

// Write writes the page around what body writes.
func (f Frame) Write(w io.Writer, body func()) {
	fmt.Fprintf(w, `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="%s">
<title>%s</title>
<style>%s</style>
</head>
<body>
`, f.Policy(), f.Title, f.Style)
	body()
	fmt.Fprintf(w, "<script>%s</script>\n</body>\n</html>\n", f.Script)
}

func sourceHash(source string) string {
	// A browser reads CRLF as LF before it hashes, and a Windows checkout may have embedded either.
	sum := sha256.Sum256([]byte(strings.ReplaceAll(source, "\r\n", "\n")))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// escaper takes in #, because a CI runner acts on ##[.
var escaper = strings.NewReplacer("<", "&#60;", ">", "&#62;", "&", "&#38;", `"`, "&#34;", "'", "&#39;", "#", "&#35;")

// Text escapes for an element or a quoted attribute.
func Text(text string) string { return escaper.Replace(escape.Visible(text)) }
