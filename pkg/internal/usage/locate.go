package usage

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"
)

// DefaultLog returns where the hook log is kept.
func DefaultLog() (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".claude", "tool-use-log.jsonl"), err
}

// transcriptFolders returns the folders that may hold transcripts of sessions in root or below it.
func transcriptFolders(root string) ([]string, error) {
	config := os.Getenv("CLAUDE_CONFIG_DIR")
	if config == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, err
		}
		config = filepath.Join(home, ".claude")
	}
	projects := filepath.Join(config, "projects")
	entries, err := os.ReadDir(projects)
	if err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	var folders []string
	name := folderName(root)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name()+"-", name) {
			folders = append(folders, filepath.Join(projects, entry.Name()))
		}
	}
	if len(folders) == 0 {
		return nil, fmt.Errorf("no transcripts of %s found in %s", root, projects)
	}
	return folders, nil
}

// folderName returns how the client's folders for root and for what is below it start.
func folderName(root string) string {
	const longest = 200 // the client cuts a name here and adds a hash
	var name []byte
	for _, r := range root + "/" {
		switch {
		case r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			name = append(name, byte(r))
		case r > 0xFFFF: // two UTF-16 units
			name = append(name, "--"...)
		default:
			name = append(name, '-')
		}
	}
	return string(name[:min(len(name), longest)])
}
