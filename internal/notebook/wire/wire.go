// Package wire is the envelope of Jupyter's messages, and its connection file:
//
//	[routing..., "<IDS|MSG>", signature, header, parent header, metadata, content, buffers...]
package wire

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Version is that of the messaging specification.
const Version = "5.3"

const delimiter = "<IDS|MSG>"

type header struct {
	ID       string `json:"msg_id"`
	Type     string `json:"msg_type"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Version  string `json:"version"`
}

// A Message has been received, with a right signature.
type Message struct {
	Type    string
	Routing [][]byte // what stood before the delimiter, for the reply
	Header  json.RawMessage
	Content json.RawMessage
}

// A Codec signs and checks the messages of one kernel. It is safe for concurrent use.
type Codec struct {
	key     []byte // if it is empty, messages have no signatures
	hash    func() hash.Hash
	session string
	sent    atomic.Int64

	mu           sync.Mutex
	seen, before map[string]bool // recent signatures, so that no message can be played again
}

const remembered = 1 << 15

func newCodec(key string, hash func() hash.Hash) *Codec {
	return &Codec{key: []byte(key), hash: hash, session: rand.Text(), seen: map[string]bool{}}
}

func (c *Codec) sign(parts [][]byte) []byte {
	if len(c.key) == 0 {
		return nil
	}
	mac := hmac.New(c.hash, c.key)
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (c *Codec) isNew(signature string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.seen[signature] || c.before[signature] {
		return false
	}
	if len(c.seen) == remembered {
		c.seen, c.before = map[string]bool{}, c.seen
	}
	c.seen[signature] = true
	return true
}

// Decode checks the signature before it reads anything else.
func (c *Codec) Decode(frames [][]byte) (*Message, error) {
	at := slices.IndexFunc(frames, func(frame []byte) bool { return string(frame) == delimiter })
	if at < 0 || len(frames) < at+6 {
		return nil, errors.New("it lacks parts")
	}
	signature, parts := frames[at+1], frames[at+2:at+6]
	if len(c.key) > 0 && !hmac.Equal(signature, c.sign(parts)) {
		return nil, errors.New("its signature is wrong")
	} else if len(c.key) > 0 && !c.isNew(string(signature)) {
		return nil, errors.New("it has come before")
	}
	for _, part := range parts {
		if !json.Valid(part) || bytes.TrimSpace(part)[0] != '{' {
			return nil, errors.New("a part is no JSON object")
		}
	}
	var h struct {
		ID   string `json:"msg_id"`
		Type string `json:"msg_type"`
	}
	if err := json.Unmarshal(parts[0], &h); err != nil || h.ID == "" || h.Type == "" {
		return nil, errors.New("its header has no id or no type")
	}
	return &Message{Type: h.Type, Routing: frames[:at], Header: parts[0], Content: parts[3]}, nil
}

// Encode returns the frames of a message. Parent may be nil. The content must be one that JSON can hold.
func (c *Codec) Encode(routing [][]byte, kind string, parent *Message, content any) [][]byte {
	h := header{
		ID: fmt.Sprint(c.session, "_", c.sent.Add(1)), Type: kind, Session: c.session, Username: "kernel",
		Date: time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"), Version: Version,
	}
	parts := [][]byte{mustMarshal(h), []byte("{}"), []byte("{}"), mustMarshal(content)}
	if parent != nil {
		parts[1] = parent.Header
	}
	return slices.Concat(routing, [][]byte{[]byte(delimiter), c.sign(parts)}, parts)
}

func mustMarshal(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
