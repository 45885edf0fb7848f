package symbols

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"sync"
)

// A Stream is a session's standard output or error. Scripts need it as an *os.File, so a writer of
// another kind is put behind a pipe when one first asks. Everything then passes through that pipe,
// which keeps the order. A Stream is safe for concurrent use.
type Stream struct {
	mu      sync.Mutex
	to      io.Writer
	pipe    *os.File
	marker  []byte        // written by Flush, and taken out again by forward
	flushed chan struct{} // receives for each marker; closed with the pipe
}

// NewStream returns a stream that writes to w.
func NewStream(w io.Writer) *Stream { return &Stream{to: w} }

func (s *Stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pipe != nil {
		if n, err := s.pipe.Write(p); !errors.Is(err, os.ErrClosed) {
			return n, err
		}
		<-s.flushed // the script has closed its file, which must not silence the session
	}
	return s.to.Write(p)
}

// Unwrap returns the writer behind the stream, so that a caller can tell whether it is a terminal.
func (s *Stream) Unwrap() io.Writer { return s.to }

// file returns the stream as a file. If no pipe can be had it is nil, whose methods return errors.
func (s *Stream) file() *os.File {
	if f, ok := s.to.(*os.File); ok {
		return f
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pipe == nil {
		r, w, err := os.Pipe()
		if err != nil {
			return nil
		}
		s.pipe, s.marker, s.flushed = w, []byte("\xff"+rand.Text()), make(chan struct{})
		go s.forward(r)
	}
	return s.pipe
}

func (s *Stream) forward(r *os.File) {
	defer close(s.flushed)
	defer r.Close() //nolint:errcheck // only read
	emit := func(p []byte) {
		if len(p) > 0 {
			_, _ = s.to.Write(p) // the script's write has returned, so there is nobody to tell
		}
	}
	var pending []byte
	for chunk := make([]byte, 32<<10); ; {
		n, err := r.Read(chunk)
		pending = append(pending, chunk[:n]...)
		if before, after, found := bytes.Cut(pending, s.marker); found {
			emit(before)
			s.flushed <- struct{}{}
			pending = after
		}
		// What may be the start of a marker waits for the next read.
		ready := bytes.LastIndexByte(pending, s.marker[0])
		if err != nil || ready < 0 || !bytes.HasPrefix(s.marker, pending[ready:]) {
			ready = len(pending)
		}
		emit(pending[:ready])
		pending = append(pending[:0], pending[ready:]...)
		if err != nil {
			return
		}
	}
}

// Flush returns when all that was written has reached the writer.
func (s *Stream) Flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pipe != nil {
		_, _ = s.pipe.Write(s.marker) // fails if the script closed the file, which ends forward
		<-s.flushed
	}
}

// Close flushes the stream and frees its pipe. It leaves the writer open.
func (s *Stream) Close() {
	s.Flush()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pipe != nil {
		_ = s.pipe.Close() // the script may have closed it
	}
}
