package zmtp

import (
	"bufio"
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func decode(data []byte, room uint64) (Message, error) {
	m, _, err := readMessage(bufio.NewReader(bytes.NewReader(data)), room)
	return m, err
}

func TestMessagesComeBackWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var m Message
		size := 0
		for range 1 + random.IntN(5) {
			frame := bytes.Repeat([]byte{byte(random.Int())}, []int{0, 1, 255, 256, 5000}[random.IntN(5)])
			m, size = append(m, frame), size+len(frame)
		}
		data := encode(m, 0)
		if got, err := decode(data, uint64(size)); err != nil || !slices.EqualFunc(got, m, bytes.Equal) {
			t.Fatalf("%q came back as %q, %v", m, got, err)
		}
		if _, err := decode(data[:random.IntN(len(data))], MaxMessage); err == nil {
			t.Fatalf("a part of %q was taken for the whole", m)
		}
		if _, err := decode(data, uint64(max(size-1, 0))); size > 0 && err != errProtocol {
			t.Fatalf("%q passed its limit: %v", m, err)
		}
	}
}

func FuzzPeer(f *testing.F) {
	f.Add(appendProperty(appendProperty(nil, "Socket-Type", "DEALER"), "identity", "me"))
	f.Add([]byte("\x02\xff\xff\xff\xff\xff\xff\xff\xff"))
	f.Add(bytes.Repeat([]byte{more, 0}, 2*maxFrames))
	f.Fuzz(func(t *testing.T, data []byte) {
		if value, _ := property(data, "Identity"); !bytes.Contains(data, []byte(value)) {
			t.Errorf("the identity is %q", value)
		}
		if m, err := decode(data, MaxMessage); err == nil && (len(m) == 0 || len(m) > maxFrames) {
			t.Errorf("it has %d frames", len(m))
		}
	})
}
