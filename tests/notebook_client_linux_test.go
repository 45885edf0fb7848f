package tests

import (
	"bufio"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	byteorder "encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A notebook is a client of the binary's Jupyter kernel that needs no Python, and shares no code with the kernel.
// They talk over sockets in a directory of the test's own.
type notebook struct {
	t                     *testing.T
	server                *exec.Cmd // a shell that stands for Jupyter's server
	pid                   int       // the kernel's
	dir                   string
	shell, control, iopub *channel
}

const (
	notebookKey = "a key"

	shellPort, controlPort, stdinPort, iopubPort, heartbeatPort = 1, 2, 3, 4, 5
)

// openNotebook starts a kernel as Jupyter does, and adds settings to its environment.
func openNotebook(t *testing.T, settings ...string) *notebook {
	t.Helper()
	dir, err := os.MkdirTemp("", "nb") // the path of a socket must be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	connection, _ := json.Marshal(map[string]any{
		"transport": "ipc", "ip": "socket", "key": notebookKey, "signature_scheme": "hmac-sha256",
		"shell_port": shellPort, "control_port": controlPort, "stdin_port": stdinPort,
		"iopub_port": iopubPort, "hb_port": heartbeatPort,
	})
	if err := os.WriteFile(filepath.Join(dir, "kernel.json"), connection, 0o600); err != nil {
		t.Fatal(err)
	}
	const server = `JPY_PARENT_PID=$$ setsid "$0" jupyter kernel kernel.json & echo $!; wait`
	nb := &notebook{t: t, dir: dir, server: exec.Command("/bin/sh", "-c", server, binary)}
	nb.server.Dir, nb.server.Env = dir, append(append(os.Environ(), "GPUREPL_DEVICE=sim"), settings...)
	stdout, err := nb.server.StdoutPipe()
	if err == nil {
		err = nb.server.Start()
	}
	if err == nil {
		_, err = fmt.Fscan(stdout, &nb.pid)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_, _ = nb.server.Process.Kill(), nb.server.Wait() // it may have ended
		awaitGone(t, nb.pid)
	})
	nb.iopub, nb.shell, nb.control = nb.connect(iopubPort, "SUB"), nb.connect(shellPort, "DEALER"), nb.connect(controlPort, "DEALER")
	for nb.iopub.in.Buffered() == 0 { // until the subscription holds
		nb.control.request("kernel_info_request", struct{}{})
		nb.control.receive()
		_ = nb.iopub.SetReadDeadline(time.Now().Add(time.Second))
		_, _ = nb.iopub.in.Peek(1)
	}
	return nb
}

// A channel is a connection that speaks ZMTP 3.0.
type channel struct {
	net.Conn
	t  *testing.T
	in *bufio.Reader
}

func (nb *notebook) dial(port int) net.Conn {
	nb.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		conn, err := net.Dial("unix", filepath.Join(nb.dir, fmt.Sprint("socket-", port)))
		if err == nil {
			nb.t.Cleanup(func() { _ = conn.Close() })
			return conn
		} else if time.Now().After(deadline) {
			nb.t.Fatal(err)
		}
	}
}

func (nb *notebook) connect(port int, kind string) *channel { return nb.connectAs("", port, kind) }

// connectAs gives the kernel an identity, by which it finds the stdin that belongs to a shell.
func (nb *notebook) connectAs(identity string, port int, kind string) *channel {
	conn := nb.dial(port)
	c := &channel{conn, nb.t, bufio.NewReader(conn)}
	ready := fmt.Sprintf("\x05READY\x0bSocket-Type\x00\x00\x00%c%s", len(kind), kind)
	ready += fmt.Sprintf("\x08Identity\x00\x00\x00%c%s", len(identity), identity)
	c.write(fmt.Sprintf("\xff\x00\x00\x00\x00\x00\x00\x00\x00\x7f\x03\x00NULL%s\x04%c%s",
		strings.Repeat("\x00", 48), len(ready), ready))
	c.read(64)
	c.frames()
	return c
}

func (c *channel) write(data string) {
	if _, err := io.WriteString(c, data); err != nil {
		c.t.Fatal(err)
	}
}

func (c *channel) read(n uint64) []byte {
	data := make([]byte, n)
	_ = c.SetReadDeadline(time.Now().Add(2 * time.Minute)) // only so that a hang names its test
	if _, err := io.ReadFull(c.in, data); err != nil {
		c.t.Fatal(err)
	}
	return data
}

func (c *channel) frames() (frames []string) {
	for flags := byte(1); flags&1 != 0; {
		head := c.read(2)
		size := uint64(head[1])
		if flags = head[0]; flags&2 != 0 {
			size = byteorder.BigEndian.Uint64(append(head[1:], c.read(7)...))
		}
		frames = append(frames, string(c.read(size)))
	}
	return frames
}

func (c *channel) sendFrames(frames ...string) {
	var data []byte
	for i, frame := range frames {
		data = append(data, 2|byte(min(len(frames)-1-i, 1)))
		data = append(byteorder.BigEndian.AppendUint64(data, uint64(len(frame))), frame...)
	}
	c.write(string(data))
}

func signed(key string, parts ...string) []string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(strings.Join(parts, "")))
	return append([]string{"<IDS|MSG>", hex.EncodeToString(mac.Sum(nil))}, parts...)
}

func messageHeader(id, kind string) string {
	return fmt.Sprintf(`{"msg_id":%q,"msg_type":%q}`, id, kind)
}

func (c *channel) request(kind string, content any) (id string) {
	id = rand.Text()
	text, _ := json.Marshal(content)
	c.sendFrames(signed(notebookKey, messageHeader(id, kind), "{}", "{}", string(text))...)
	return id
}

// A jupyterMessage has the fields that the tests look at.
type jupyterMessage struct {
	Type, Parent string
	Content      struct {
		Status, Text, Evalue string
		State                string `json:"execution_state"`
		Data                 map[string]string
	}
}

func (c *channel) receive() (m jupyterMessage) {
	frames := c.frames()
	frames = frames[slices.Index(frames, "<IDS|MSG>"):]
	if !slices.Equal(frames, signed(notebookKey, frames[2:]...)) {
		c.t.Fatalf("wrongly signed: %.500q", frames)
	}
	var header, parent struct {
		ID   string `json:"msg_id"`
		Type string `json:"msg_type"`
	}
	for i, to := range map[int]any{2: &header, 3: &parent, 5: &m.Content} {
		if err := json.Unmarshal([]byte(frames[i]), to); err != nil {
			c.t.Fatal(err)
		}
	}
	m.Type, m.Parent = header.Type, parent.ID
	return m
}

func (nb *notebook) start(code string) (id string) {
	return nb.shell.request("execute_request", map[string]any{"code": code, "allow_stdin": false})
}

// await returns the text of a cell's outputs, until one has the mark or, without one, until the cell ends.
func (nb *notebook) await(id, mark string) (text string) {
	for {
		m := nb.iopub.receive()
		if m.Parent != id {
			continue
		}
		if m.Content.State == "idle" {
			if reply := nb.shell.receive(); reply.Parent != id {
				nb.t.Fatalf("got a reply to another request: %+v", reply)
			}
			return text
		}
		piece := m.Content.Text + m.Content.Evalue + m.Content.Data["text/plain"]
		if text += piece; mark != "" && strings.Contains(piece, mark) {
			return text
		}
	}
}

func (nb *notebook) check(code, got string, parts []string) {
	nb.t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			nb.t.Errorf("%s: no %q in\n%.2000s", code, part, got)
		}
	}
}

// enter wants exactly this output.
func (nb *notebook) enter(code, want string) {
	nb.t.Helper()
	if got := strings.TrimSpace(nb.await(nb.start(code), "")); got != want {
		nb.t.Errorf("%s gave\n%.2000s\nwant\n%s", code, got, want)
	}
}

// expect wants an output with each of some parts.
func (nb *notebook) expect(code string, parts ...string) {
	nb.t.Helper()
	nb.check(code, nb.await(nb.start(code), ""), parts)
}

// interrupt starts a cell that does not end, and stops it once it has had time to get there.
func (nb *notebook) interrupt(code string, parts ...string) {
	nb.t.Helper()
	id := nb.start(`fmt.Println("under way")` + "\n" + code)
	nb.await(id, "under way")
	time.Sleep(500 * time.Millisecond)
	nb.check(code, nb.stop(id), parts)
}

func (nb *notebook) stop(id string) (rest string) {
	nb.control.request("interrupt_request", struct{}{})
	nb.control.receive()
	return nb.await(id, "")
}

func (nb *notebook) signal(pid int, sig syscall.Signal) {
	if err := syscall.Kill(pid, sig); err != nil {
		nb.t.Fatal(err)
	}
}
