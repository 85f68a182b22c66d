package rule

import (
	"cmp"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/lib/document"
)

var cmdlets = sync.OnceValue(func() map[string]string { return *document.Embedded[map[string]string]("claude-powershell.yml") })

// PowerShellText returns a command as PowerShell rules see it: in lower case,
// with an alias replaced by its cmdlet.
func PowerShellText(command string) string {
	command = strings.ToLower(command)
	name, _, _ := strings.Cut(strings.TrimSuffix(command, ":*"), " ")
	return cmp.Or(cmdlets()[name], name) + command[len(name):]
}
