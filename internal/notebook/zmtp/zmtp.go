// Package zmtp is the listening side of ZMTP 3.0, ZeroMQ's protocol (RFC 23), with no encryption.
//
// It has only what a Jupyter kernel needs. The library without cgo, go-zeromq/zmq4, would not do as of v0.17.0:
// it allocates whatever size a peer announces, before any signature can be checked, and it greets each peer
// inside its accept loop, so that one silent connection keeps all others out. A kernel must survive both.
package zmtp

import (
	"net"
	"slices"
	"sync"
	"time"
)

// A Message is a list of frames.
type Message [][]byte

// A Socket accepts peers on one address.
type Socket struct {
	listener net.Listener
	kind     string
	handle   func(*Peer, Message)

	mu    sync.Mutex
	peers []*Peer // the oldest first
}

// The kinds of Socket. The kind is only announced: what is done with a message is up to the caller.
const (
	Router = "ROUTER"
	Pub    = "PUB"
	Rep    = "REP"
)

// Serve passes each message that arrives to handle, on a goroutine for each peer.
func Serve(listener net.Listener, kind string, handle func(*Peer, Message)) *Socket {
	s := &Socket{listener: listener, kind: kind, handle: handle}
	go s.accept()
	return s
}

func (s *Socket) accept() {
	for {
		conn, err := s.listener.Accept()
		if isClosed(err) {
			return
		} else if err != nil {
			time.Sleep(10 * time.Millisecond) // out of descriptors
			continue
		}
		go s.serve(conn)
	}
}

func (s *Socket) serve(conn net.Conn) {
	defer conn.Close() //nolint:errcheck // the peer has gone, or is at fault
	p, err := greet(conn, s.kind)
	if err != nil {
		return
	}
	go p.write()
	defer close(p.gone)
	s.update(func() { s.peers = append(s.peers, p) })
	defer s.update(func() { s.peers = slices.DeleteFunc(s.peers, func(other *Peer) bool { return other == p }) })
	for {
		m, isCommand, err := readMessage(p.in, MaxMessage)
		if err != nil {
			return
		} else if !isCommand {
			s.handle(p, m)
		}
	}
}

func (s *Socket) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// Peers returns those that are connected, the oldest first.
func (s *Socket) Peers() []*Peer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.peers)
}

// Like returns the newest peer that has the identity of p, which may be of another socket, or nil.
func (s *Socket) Like(p *Peer) *Peer {
	for _, other := range slices.Backward(s.Peers()) {
		if other == p || p.identity != "" && other.identity == p.identity {
			return other
		}
	}
	return nil
}

// Close stops listening, and gives the peers until the deadline to take what is queued for them.
func (s *Socket) Close(deadline time.Time) {
	_ = s.listener.Close() // nothing is lost by that
	for _, p := range s.Peers() {
		for p.queued.Load() > 0 && time.Now().Before(deadline) {
			time.Sleep(time.Millisecond)
		}
		_ = p.conn.Close()
	}
}
