package worker

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/gpurepl/gpurepl/internal/driver"
)

// An op says what a request is for.
type op uint8

// The requests that are not calls of the driver.
const (
	opStart  op = iota // asks whether the driver started
	opForget           // unmaps a region
	firstCall
)

type opInfo struct {
	name    string
	blocks  bool // it may wait for the device
	revokes bool // a call that succeeded before it may fail after it
	settles bool // it waits and returns nothing, so it can carry the error of a queued call
}

// A mode says how the worker serves a request.
type mode uint8

const (
	queued   mode = iota // without a reply
	inline               // at once
	blocking             // while the requests after it are served
)

// A header starts every request and reply.
type header struct {
	op   op
	mode mode
	id   uint32 // pairs a reply with its request
	size uint64 // of what follows
}

const headerSize = 16

// A place is a part of a region of the arena.
type place struct {
	region      extent
	offset, len int
}

// A message is a request or a reply. Both ends are the same binary, so it has no tags and no
// versions. Reading past its end gives zeros, which are the results of a call that got no reply.
type message struct {
	header
	buf      []byte // the header's room, then the fields
	read     int
	arena    *arena // in the session
	view     *view  // in the worker
	unshared bool   // a slice that was put is not in the arena
}

var messages = sync.Pool{New: func() any { return &message{buf: make([]byte, headerSize, 512)} }}

func newMessage() *message {
	m := messages.Get().(*message)
	*m = message{buf: m.buf[:headerSize], read: headerSize}
	return m
}

func (m *message) recycle() { messages.Put(m) }

func (m *message) clear() { m.buf, m.read = m.buf[:headerSize], headerSize }

func (m *message) writeTo(r *ring) bool {
	m.buf[0], m.buf[1] = byte(m.op), byte(m.mode)
	binary.LittleEndian.PutUint32(m.buf[4:], m.id)
	binary.LittleEndian.PutUint64(m.buf[8:], uint64(len(m.buf)-headerSize))
	return r.write(m.buf)
}

func (m *message) readFrom(r *ring) bool {
	if m.clear(); !r.read(m.buf) {
		return false
	}
	m.header = header{
		op(m.buf[0]), mode(m.buf[1]), binary.LittleEndian.Uint32(m.buf[4:]), binary.LittleEndian.Uint64(m.buf[8:]),
	}
	m.buf = slices.Grow(m.buf, int(m.size))[:headerSize+m.size]
	return r.read(m.buf[headerSize:])
}

func (m *message) putWord(v uint64) { m.buf = binary.LittleEndian.AppendUint64(m.buf, v) }

func (m *message) getWord() uint64 {
	if m.read == len(m.buf) {
		return 0
	}
	m.read += 8
	return binary.LittleEndian.Uint64(m.buf[m.read-8:])
}

func (m *message) putInts(values ...int) {
	for _, v := range values {
		m.putWord(uint64(v))
	}
}

func (m *message) getInt() int { return int(m.getWord()) }

func (m *message) putBool(b bool) {
	if b {
		m.putWord(1)
	} else {
		m.putWord(0)
	}
}

func (m *message) getBool() bool { return m.getWord() != 0 }

func (m *message) putFloat(f float32) { m.putWord(uint64(math.Float32bits(f))) }
func (m *message) getFloat() float32  { return math.Float32frombits(uint32(m.getWord())) }

func (m *message) putDims(d [3]int) { m.putInts(d[:]...) }
func (m *message) getDims() [3]int  { return [3]int{m.getInt(), m.getInt(), m.getInt()} }

func (m *message) putBytes(b []byte) {
	m.putInts(len(b))
	m.buf = append(m.buf, b...)
}

// getBytes returns a part of the message itself.
func (m *message) getBytes() []byte {
	n := m.getInt()
	m.read += n
	return m.buf[m.read-n : m.read : m.read]
}

func (m *message) putString(s string) { m.putBytes([]byte(s)) }
func (m *message) getString() string  { return string(m.getBytes()) }

func (m *message) putHandle(h driver.IpcMemHandle) { m.putBytes(h[:]) }

func (m *message) getHandle() (h driver.IpcMemHandle) {
	copy(h[:], m.getBytes())
	return h
}

func (m *message) putTensorMap(t driver.TensorMap) { m.putBytes(t[:]) }

func (m *message) getTensorMap() (t driver.TensorMap) {
	copy(t[:], m.getBytes())
	return t
}

func (m *message) putList(list []int) {
	m.putInts(len(list))
	m.putInts(list...)
}

func (m *message) getList() []int {
	list := make([]int, m.getInt())
	for i := range list {
		list[i] = m.getInt()
	}
	return list
}

func (m *message) putNodes(nodes []driver.GraphNode) {
	m.putInts(len(nodes))
	for _, node := range nodes {
		m.putWord(uint64(node))
	}
}

func (m *message) getNodes() (nodes []driver.GraphNode) {
	for range m.getInt() {
		nodes = append(nodes, driver.GraphNode(m.getWord()))
	}
	return nodes
}

func (m *message) putExtent(e extent) { m.putInts(e.start, e.size) }
func (m *message) getExtent() extent  { return extent{m.getInt(), m.getInt()} }

func (m *message) putHost(mem []byte) {
	p, ok := m.arena.locate(mem)
	m.unshared = m.unshared || !ok && len(mem) > 0
	m.putExtent(p.region)
	m.putInts(p.offset, p.len)
}

func (m *message) getHost() []byte {
	return m.view.resolve(place{m.getExtent(), m.getInt(), m.getInt()})
}

func (m *message) putOptions(options driver.JITOptions) {
	m.putInts(len(options))
	for option, value := range options {
		m.putInts(int(option), value)
	}
}

func (m *message) getOptions() driver.JITOptions {
	options := driver.JITOptions{}
	for range m.getInt() {
		option := driver.JITOption(m.getInt())
		options[option] = m.getInt()
	}
	return options
}

func (m *message) putLog(log driver.JITLog) {
	m.putString(log.Info)
	m.putString(log.Error)
	m.putFloat(log.Milliseconds)
}

func (m *message) getLog() driver.JITLog {
	return driver.JITLog{Info: m.getString(), Error: m.getString(), Milliseconds: m.getFloat()}
}

func (m *message) putError(err error) {
	m.putInts(int(driver.CodeOf(err)))
	if err == nil {
		return
	}
	e, ok := errors.AsType[*driver.Error](err)
	if !ok {
		e = &driver.Error{Cause: err}
	}
	m.putString(e.Call)
	m.putString(e.Description)
	if e.Cause == nil {
		m.putString("")
	} else {
		m.putString(e.Cause.Error())
	}
}

func (m *message) getError() error {
	code := driver.Result(m.getInt())
	if code == driver.CUDA_SUCCESS {
		return nil
	}
	e := &driver.Error{Code: code, Call: m.getString(), Description: m.getString()}
	if cause := m.getString(); cause != "" {
		e.Cause = errors.New(cause)
	}
	return e
}
