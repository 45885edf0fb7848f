package zmtp

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"time"
)

// The limits on a peer. One that sends more is disconnected. One that does not read loses messages, as in ZeroMQ.
const (
	MaxMessage     = 64 << 20 // bytes
	maxFrames      = 1024
	maxHandshake   = 64 << 10
	handshakeTime  = 30 * time.Second
	maxQueued      = 128 << 20
	maxQueueLength = 8192
)

// The flags of a frame.
const (
	more = 1 << iota
	long
	command
)

var errProtocol = errors.New("not ZMTP 3 within the limits")

func isClosed(err error) bool { return errors.Is(err, net.ErrClosed) }

// A Peer is one connection.
type Peer struct {
	conn     net.Conn
	in       *bufio.Reader
	identity string
	queue    chan []byte
	queued   atomic.Int64 // bytes
	gone     chan struct{}
}

// Send queues a message, and never waits. A nil Peer drops it.
func (p *Peer) Send(m Message) {
	if p == nil || p.queued.Load() > maxQueued {
		return
	}
	data := encode(m, 0)
	p.queued.Add(int64(len(data)))
	select {
	case p.queue <- data:
	default:
		p.queued.Add(-int64(len(data)))
	}
}

func (p *Peer) write() {
	for {
		select {
		case data := <-p.queue:
			_, _ = p.conn.Write(data) // the reader notices a broken connection
			p.queued.Add(-int64(len(data)))
		case <-p.gone:
			return
		}
	}
}

// greeting announces version 3.0 and the mechanism NULL.
var greeting = [64]byte{0: 0xff, 9: 0x7f, 10: 3, 12: 'N', 'U', 'L', 'L'}

const ready = "\x05READY"

func greet(conn net.Conn, kind string) (*Peer, error) {
	p := &Peer{conn: conn, in: bufio.NewReader(conn), gone: make(chan struct{})}
	_ = conn.SetDeadline(time.Now().Add(handshakeTime)) // if that fails, so will the rest
	if _, err := conn.Write(greeting[:]); err != nil {
		return nil, err
	}
	var theirs [len(greeting)]byte
	if _, err := io.ReadFull(p.in, theirs[:]); err != nil {
		return nil, err
	}
	if theirs[0] != 0xff || theirs[9]&1 == 0 || theirs[10] < 3 || !bytes.Equal(theirs[12:32], greeting[12:32]) {
		return nil, errProtocol
	}
	if _, err := conn.Write(encode(Message{appendProperty([]byte(ready), "Socket-Type", kind)}, command)); err != nil {
		return nil, err
	}
	m, isCommand, err := readMessage(p.in, maxHandshake)
	if err != nil {
		return nil, err
	}
	metadata, isReady := bytes.CutPrefix(m[0], []byte(ready))
	if p.identity, err = property(metadata, "Identity"); err != nil || !isCommand || !isReady {
		return nil, errProtocol
	}
	p.queue = make(chan []byte, maxQueueLength)
	return p, conn.SetDeadline(time.Time{})
}

func appendProperty(to []byte, name, value string) []byte {
	to = append(append(to, byte(len(name))), name...)
	return append(binary.BigEndian.AppendUint32(to, uint32(len(value))), value...)
}

// property returns the value that metadata has for a name, or "".
func property(metadata []byte, name string) (value string, err error) {
	for len(metadata) > 0 {
		start := 1 + int(metadata[0]) + 4
		if len(metadata) < start {
			return "", errProtocol
		}
		size := binary.BigEndian.Uint32(metadata[start-4:])
		if uint64(size) > uint64(len(metadata)-start) {
			return "", errProtocol
		}
		if strings.EqualFold(string(metadata[1:start-4]), name) {
			value = string(metadata[start:][:size])
		}
		metadata = metadata[start+int(size):]
	}
	return value, nil
}

func encode(m Message, flags byte) (data []byte) {
	for i, frame := range m {
		flags := flags
		if i < len(m)-1 {
			flags |= more
		}
		if len(frame) > 255 {
			data = binary.BigEndian.AppendUint64(append(data, flags|long), uint64(len(frame)))
		} else {
			data = append(data, flags, byte(len(frame)))
		}
		data = append(data, frame...)
	}
	return data
}

// readMessage returns at least one frame. It takes memory only for bytes that have arrived.
func readMessage(in *bufio.Reader, budget uint64) (m Message, isCommand bool, err error) {
	for flags := byte(more); flags&more != 0; {
		if flags, err = in.ReadByte(); err != nil {
			return nil, false, err
		}
		var size [8]byte
		field := size[7:]
		if flags&long != 0 {
			field = size[:]
		}
		if _, err := io.ReadFull(in, field); err != nil {
			return nil, false, err
		}
		n := binary.BigEndian.Uint64(size[:])
		if n > budget || len(m) == maxFrames {
			return nil, false, errProtocol
		}
		var frame bytes.Buffer
		if _, err := io.CopyN(&frame, in, int64(n)); err != nil {
			return nil, false, err
		}
		m, budget, isCommand = append(m, frame.Bytes()), budget-n, isCommand || flags&command != 0
	}
	return m, isCommand, nil
}
