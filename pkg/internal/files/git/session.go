package git

import (
	"bufio"
	"io"
	"os/exec"
)

// session is a git process that answers one request after another.
type session struct {
	cmd      *exec.Cmd
	requests io.Writer
	replies  *bufio.Reader
}

func start(cmd *exec.Cmd) (*session, error) {
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &session{cmd, requests, bufio.NewReader(replies)}, nil
}

func (s *session) stop() {
	_ = s.cmd.Process.Kill() // it may be blocked on a reply that nobody finished reading
	_ = s.cmd.Wait()
}
