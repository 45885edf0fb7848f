package wire

import (
	"cmp"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"net"
	"os"
	"strconv"

	"golang.org/x/text/encoding/unicode"
)

// A Connection says where a kernel listens, and how its messages are signed.
type Connection struct {
	Transport string  `json:"transport"`
	IP        string  `json:"ip"`
	Shell     int     `json:"shell_port"`
	Control   int     `json:"control_port"`
	Stdin     int     `json:"stdin_port"`
	IOPub     int     `json:"iopub_port"`
	Heartbeat int     `json:"hb_port"`
	Scheme    string  `json:"signature_scheme"`
	Key       *string `json:"key"`
	CurveKey  string  `json:"curve_secretkey"`
}

var schemes = map[string]func() hash.Hash{
	"hmac-sha256": sha256.New, "hmac-sha384": sha512.New384, "hmac-sha512": sha512.New,
}

// ParseConnection reads the text of a connection file. What is left out is an error, and never a wider default.
func ParseConnection(text []byte) (c Connection, err error) {
	if text, err = unicode.UTF8BOM.NewDecoder().Bytes(text); err == nil {
		err = json.Unmarshal(text, &c)
	}
	c.Transport, c.Scheme = cmp.Or(c.Transport, "tcp"), cmp.Or(c.Scheme, "hmac-sha256")
	switch {
	case err != nil:
		return c, err
	case c.Transport != "tcp" && c.Transport != "ipc":
		return c, fmt.Errorf("the transport %q is neither tcp nor ipc", c.Transport)
	case c.IP == "":
		return c, errors.New("it has no ip")
	case min(c.Shell, c.Control, c.Stdin, c.IOPub, c.Heartbeat) <= 0:
		return c, errors.New("it needs shell_port, control_port, stdin_port, iopub_port and hb_port")
	case c.Key == nil:
		return c, errors.New("it has no key")
	case schemes[c.Scheme] == nil:
		return c, fmt.Errorf("the signature scheme %q is not hmac-sha256, hmac-sha384 or hmac-sha512", c.Scheme)
	case c.CurveKey != "":
		return c, errors.New("it asks for CurveZMQ encryption, which this kernel does not have")
	}
	return c, nil
}

// Codec returns a new one for the connection's key.
func (c Connection) Codec() *Codec { return newCodec(*c.Key, schemes[c.Scheme]) }

// Listen listens on one of the connection's ports.
func (c Connection) Listen(port int) (net.Listener, error) {
	if c.Transport == "ipc" {
		return listenOnFile(fmt.Sprint(c.IP, "-", port))
	}
	network, host := "tcp", c.IP
	if host == "*" || host == "0.0.0.0" {
		network, host = "tcp4", "0.0.0.0" // or Go would take every IPv6 address too
	}
	return net.Listen(network, net.JoinHostPort(host, strconv.Itoa(port)))
}

// listenOnFile replaces the socket that a killed kernel has left.
func listenOnFile(path string) (net.Listener, error) {
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		_ = os.Remove(path) // if it stays, Listen says so
	}
	return net.Listen("unix", path)
}
