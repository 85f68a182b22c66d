package usage

import (
	"errors"
	"io"
	"path/filepath"
)

const (
	batchCalls = 512
	batchBytes = 256 << 10
	batches    = 8
	// mostAwaited calls of a transcript wait for their results. An agent runs far fewer at once.
	mostAwaited = 128
	idsKept     = 200_000
)

// stream carries one log's calls to the consumer, in order and in batches.
type stream struct {
	reader      *Reader
	name, under string
	line        int

	awaited []awaited
	calls   []Call
	bytes   int
	full    chan batch
	spare   chan []Call
}

type batch struct {
	calls []Call
	lines int
}

// awaited is a call held back until its result shows whether it was refused.
type awaited struct {
	Call
	id   uint64
	open bool
}

func newStream(r *Reader, name string) *stream {
	s := &stream{reader: r, name: name, under: filepath.ToSlash(r.Under), full: make(chan batch, batches), spare: make(chan []Call, batches)}
	for range batches - 1 {
		s.spare <- nil
	}
	return s
}

func (s *stream) run(log io.Reader) error {
	r := s.reader
	if err := r.input.reset(log); err != nil {
		return err
	}
	for {
		if r.Context != nil && r.Context.Err() != nil {
			return r.Context.Err()
		}
		line, err := r.input.next()
		if errors.Is(err, io.EOF) {
			s.release(0)
			s.flush()
			return nil
		} else if err != nil {
			return err
		}
		s.line++
		r.lines++
		if !r.decoder.decode(line, s) {
			r.Skipped++
		}
		if len(s.calls) >= batchCalls || s.bytes >= batchBytes || s.line%(16*batchCalls) == 0 {
			s.flush()
		}
	}
}

// call takes a decoded call. Its id is 0 where the log has none.
func (s *stream) call(call Call, id uint64, awaitsResult bool) {
	r := s.reader
	r.usable++
	if _, inside := below(s.under, call.Cwd); s.under != "" && !inside {
		return
	}
	var how dating
	if call.Time, how = r.decoder.when(); how != sure {
		r.times.add(how, s.name, s.line, r.decoder.timeText())
	}
	if !call.Time.IsZero() && call.Time.Before(r.Since) {
		return
	}
	call.Log, call.Line, call.Repeat = s.name, s.line, id != 0 && !r.ids.add(id)
	if !awaitsResult && len(s.awaited) == 0 {
		s.emit(call)
		return
	}
	s.awaited = append(s.awaited, awaited{call, id, awaitsResult})
	s.release(mostAwaited)
}

func (s *stream) result(id uint64, refused bool) {
	for i := range s.awaited {
		if call := &s.awaited[i]; call.id == id && call.open {
			call.Refused, call.open = refused, false
			break
		}
	}
	s.release(mostAwaited)
}

// release passes on the calls at the front that are settled, and as many more as leaves keep waiting.
func (s *stream) release(keep int) {
	for len(s.awaited) > 0 && (len(s.awaited) > keep || !s.awaited[0].open) {
		s.emit(s.awaited[0].Call)
		s.awaited[0] = awaited{}
		s.awaited = s.awaited[1:]
	}
}

func (s *stream) emit(call Call) {
	if !call.Repeat || call.Refused {
		s.calls = append(s.calls, call)
		s.bytes += len(call.Input)
	}
}

func (s *stream) flush() {
	s.full <- batch{s.calls, s.reader.lines}
	s.calls, s.bytes = <-s.spare, 0
}

// idSet remembers at least the latest idsKept ids.
type idSet struct {
	recent, older map[uint64]struct{}
	forgot        bool
}

// add reports whether id is new.
func (s *idSet) add(id uint64) bool {
	if _, found := s.recent[id]; found {
		return false
	}
	if _, found := s.older[id]; found {
		return false
	}
	if len(s.recent) >= idsKept {
		s.forgot = s.older != nil
		s.older, s.recent = s.recent, s.older
		clear(s.recent)
	}
	if s.recent == nil {
		s.recent = map[uint64]struct{}{}
	}
	s.recent[id] = struct{}{}
	return true
}
