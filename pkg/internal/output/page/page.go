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
type Frame struct{ Title, Style, Script string }

// Write writes the page around what body writes.
func (f Frame) Write(w io.Writer, body func()) {
	// A browser reads CRLF as LF before it hashes, and a Windows checkout may have embedded either.
	style, script := strings.ReplaceAll(f.Style, "\r\n", "\n"), strings.ReplaceAll(f.Script, "\r\n", "\n")
	fmt.Fprintf(w, `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '%s'; script-src '%s'">
<title>%s</title>
<style>%s</style>
</head>
<body>
`, sourceHash(style), sourceHash(script), f.Title, style)
	body()
	fmt.Fprintf(w, "<script>%s</script>\n</body>\n</html>\n", script)
}

func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// escaper takes in #, because a CI runner acts on ##[.
var escaper = strings.NewReplacer("<", "&#60;", ">", "&#62;", "&", "&#38;", `"`, "&#34;", "'", "&#39;", "#", "&#35;")

// Text escapes for an element or a quoted attribute.
func Text(text string) string { return escaper.Replace(escape.Visible(text)) }
