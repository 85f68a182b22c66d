// Package shell reads Bash command lines. It runs nothing and expands nothing.
package shell

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxBytes = 256 << 10
	maxDepth = 64
	// maxRedirects keeps the work linear, since each command in a group inherits the group's.
	maxRedirects = 64
	// maxFrames stops the parser's recursion; it is far more than maxDepth levels need.
	maxFrames = 4000
)

var (
	errTooLong = errors.New("command exceeds the limit of 256 KiB")
	errTooDeep = errors.New("command exceeds the limit of 64 levels of nesting")

	errTooManyRedirects = errors.New("command exceeds the limit of 64 redirects")
)

type parser struct {
	syntax *syntax.Parser
	source boundedSource
}

var parsers = sync.Pool{New: func() any { return &parser{syntax: syntax.NewParser()} }}

// boundedSource feeds the parser, which has no depth limit of its own, and
// refuses to go on once the stack has grown too deep.
type boundedSource struct {
	text    strings.Reader
	started bool
}

func (s *boundedSource) Read(buffer []byte) (int, error) {
	var frame [1]uintptr
	if s.started && s.text.Len() > 0 && runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, errTooDeep
	}
	s.started = true
	return s.text.Read(buffer)
}

// Parse reads line as Bash, within limits of size and depth. It never panics.
func Parse(line string) (file *syntax.File, err error) {
	if len(line) > maxBytes {
		return nil, errTooLong
	}
	if isPlain(line) {
		return parsePlain(line), nil
	}
	defer func() {
		if cause := recover(); cause != nil {
			file, err = nil, fmt.Errorf("command cannot be parsed: %v", cause)
		}
	}()
	p := parsers.Get().(*parser)
	p.source.text.Reset(line)
	p.source.started = false
	file, err = p.syntax.Parse(&p.source, "")
	parsers.Put(p)
	if err != nil {
		return nil, err
	}
	// Each level takes at least two bytes, so a short line cannot be too deep.
	if len(line) > 2*maxDepth && tooDeep(file) {
		return nil, errTooDeep
	}
	return file, nil
}

func tooDeep(file *syntax.File) bool {
	depths, deepest := []int{0}, 0
	syntax.Walk(file, func(node syntax.Node) bool {
		depth := depths[len(depths)-1]
		switch node := node.(type) {
		case nil:
			depths = depths[:len(depths)-1]
			return true
		case *syntax.Stmt:
			if _, isIf := node.Cmd.(*syntax.IfClause); isIf { // not each IfClause, since an elif is one too
				depth++
			}
		case *syntax.Subshell, *syntax.Block, *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ParamExp, *syntax.ArithmExp,
			*syntax.ParenArithm, *syntax.ParenTest, *syntax.WhileClause, *syntax.ForClause, *syntax.CaseClause:
			depth++
		}
		depths = append(depths, depth)
		deepest = max(deepest, depth)
		return true
	})
	return deepest > maxDepth
}
