package wire

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestNoChangedMessageIsTaken(t *testing.T) {
	c, random := newCodec("key", sha256.New), rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		frames := c.Encode(nil, "execute_request", nil, map[string]int{"code": 1})
		frame := frames[random.IntN(len(frames))]
		at, bit := random.IntN(len(frame)), byte(1)<<random.IntN(8)
		frame[at] ^= bit
		if _, err := c.Decode(frames); err == nil {
			t.Fatalf("took %q", frames)
		}
		frame[at] ^= bit
		if m, err := c.Decode(frames); err != nil || m.Type != "execute_request" || string(m.Content) != `{"code":1}` {
			t.Fatalf("%q gave %+v, %v", frames, m, err)
		}
	}
}

func TestParseConnection(t *testing.T) {
	const file = `{"ip": "127.0.0.1", "shell_port": 1, "control_port": 2, "stdin_port": 3, "iopub_port": 4, "hb_port": 5, "key": ""}`
	for _, test := range [][3]string{
		{"{", "\uFEFF{\r\n", "<nil>"},
		{`"ip"`, `"no"`, "no ip"},
		{`"key"`, `"no"`, "no key"},
		{`: 5`, `: 0`, "hb_port"},
		{"{", `{"transport": "udp",`, "udp"},
		{"{", `{"signature_scheme": "hmac-md5",`, "hmac-md5"},
		{"{", `{"curve_secretkey": "x",`, "encryption"},
		{"}", "", "end of JSON"},
	} {
		if _, err := ParseConnection([]byte(strings.Replace(file, test[0], test[1], 1))); !strings.Contains(fmt.Sprint(err), test[2]) {
			t.Errorf("%q: %v", test, err)
		}
	}
}

func TestListensOnlyWhereItIsTold(t *testing.T) {
	listener, err := Connection{Transport: "tcp", IP: "127.0.0.1"}.Listen(0)
	if err != nil {
		t.Fatal(err)
	}
	if address := listener.Addr().String(); listener.Close() != nil || !strings.HasPrefix(address, "127.0.0.1:") {
		t.Errorf("it listens on %s", address)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`peer~<IDS|MSG>~~{"msg_id":"1","msg_type":"t"}~{}~{}~ {}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		c := newCodec("", sha256.New)
		if m, err := c.Decode(bytes.Split(data, []byte("~"))); err == nil {
			if _, err := c.Decode(c.Encode(nil, "reply", m, struct{}{})); err != nil {
				t.Errorf("the reply is malformed: %v", err)
			}
		}
	})
}
