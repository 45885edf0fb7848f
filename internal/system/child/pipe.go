package child

import (
	"encoding/gob"
	"io"
	"sync"
)

// A sender encodes messages from any goroutine.
type sender[T any] struct {
	mu      sync.Mutex
	encoder *gob.Encoder
}

func newSender[T any](w io.Writer) *sender[T] { return &sender[T]{encoder: gob.NewEncoder(w)} }

// Send drops errors: each side learns of the other's end from the pipe that it reads.
func (s *sender[T]) Send(message T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.encoder.Encode(message)
}

// receive handles messages until the pipe ends.
func receive[T any](r io.Reader, handle func(T)) {
	for decoder := gob.NewDecoder(r); ; {
		var message T
		if decoder.Decode(&message) != nil {
			return
		}
		handle(message)
	}
}
