// Package notebook is the Jupyter kernel, the front end of a session for notebooks:
//
//	Jupyter <-> zmtp, wire <-> (this package) <-> session/console
//
// One goroutine answers the shell channel, a request at a time. The control channel and the
// heartbeat are answered at once, also while a cell runs.
package notebook

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/notebook/wire"
	"github.com/gpurepl/gpurepl/internal/notebook/zmtp"
	"github.com/gpurepl/gpurepl/internal/session/console"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
	"github.com/gpurepl/gpurepl/internal/session/supervisor"
)

// Config says how a kernel runs.
type Config struct {
	ConnectionFile string
	GPU            gpurt.Options // only plain values reach the interpreter
	Version        string        // of gpurepl
	Log            io.Writer     // gets what has no cell to go to
}

type kernel struct {
	Config
	console *console.Console
	codec   *wire.Codec
	out     *output

	shell, control, stdin, iopub, heartbeat *zmtp.Socket

	listening chan struct{} // closed when all of these are set
	queue     chan *request // of the shell channel
	ended     chan struct{}
	end       func()

	running atomic.Pointer[request]            // the cell
	awaited atomic.Pointer[func(string, bool)] // gets the next line of input
	dropped atomic.Int64

	received atomic.Int64 // requests on the shell channel
	toAbort  int64        // the last of them that came before a cell failed
}

// A request is a message, with the way back to its sender.
type request struct {
	*wire.Message
	socket     *zmtp.Socket
	peer       *zmtp.Peer
	number     int64 // on the shell channel
	allowStdin bool
}

// Run serves until it is told to shut down, or the process that started it has gone.
// The caller must then exit, which ends the interpreter whatever that is doing.
func Run(config Config) error {
	text, err := os.ReadFile(config.ConnectionFile)
	if err != nil {
		return err
	}
	connection, err := wire.ParseConnection(text)
	if err != nil {
		return fmt.Errorf("%s is no connection file that can be used: %w", config.ConnectionFile, err)
	}
	k := newKernel(config, connection.Codec())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	if err := k.listen(connection); err != nil {
		return err
	}
	go k.serveShell()
	go func() {
		awaitParent()
		k.end()
	}()
	for {
		select {
		case s := <-signals:
			if s == os.Interrupt {
				k.interrupt()
			} else {
				k.end()
			}
		case <-k.ended:
			k.close()
			return nil
		}
	}
}

func newKernel(config Config, codec *wire.Codec) *kernel {
	k := &kernel{
		Config: config, codec: codec,
		listening: make(chan struct{}), queue: make(chan *request, 4096), ended: make(chan struct{}),
	}
	k.end = sync.OnceFunc(func() { close(k.ended) })
	k.out = newOutput(k.publish)
	stdout := k.out.stream("stdout")
	k.console = &console.Console{
		Supervisor: supervisor.New(supervisor.Config{
			GPU: config.GPU, Mode: protocol.Notebook, Watcher: k, Notebook: k,
			Stdout: stdout, Stderr: k.out.stream("stderr"),
		}),
		Noun:     "cell",
		Keys:     "Tab completes, and Shift-Tab documents. Interrupting stops what is running, a kernel too.",
		Print:    func(text string) { _, _ = io.WriteString(stdout, text+"\n") }, // a stream does not fail
		Commands: terminalCommands,
	}
	return k
}

func (k *kernel) listen(c wire.Connection) (err error) {
	serve := func(port int, kind string, handle func(*zmtp.Peer, zmtp.Message)) *zmtp.Socket {
		if err != nil {
			return nil
		}
		listener, failure := c.Listen(port)
		if err = failure; err != nil {
			return nil
		}
		return zmtp.Serve(listener, kind, handle)
	}
	k.iopub = serve(c.IOPub, zmtp.Pub, func(*zmtp.Peer, zmtp.Message) {}) // subscribers filter for themselves
	k.heartbeat = serve(c.Heartbeat, zmtp.Rep, (*zmtp.Peer).Send)
	k.stdin = serve(c.Stdin, zmtp.Router, k.receiver(&k.stdin, k.takeInput))
	k.control = serve(c.Control, zmtp.Router, k.receiver(&k.control, func(r *request) { k.answer(r, controlHandlers) }))
	k.shell = serve(c.Shell, zmtp.Router, k.receiver(&k.shell, k.enqueue))
	if err == nil {
		close(k.listening)
	}
	return err
}

// receiver passes on the messages that are signed and well formed.
func (k *kernel) receiver(socket **zmtp.Socket, handle func(*request)) func(*zmtp.Peer, zmtp.Message) {
	return func(peer *zmtp.Peer, frames zmtp.Message) {
		<-k.listening
		if m, err := k.codec.Decode(frames); err != nil {
			k.drop(err)
		} else {
			handle(&request{Message: m, socket: *socket, peer: peer})
		}
	}
}

// drop tells of the first few messages that it is called for.
func (k *kernel) drop(why error) {
	if k.dropped.Add(1) <= 20 {
		_, _ = fmt.Fprintf(k.Log, "gpurepl: dropped a message: %.200v\n", why) // there is nowhere else to say it
	}
}

func (k *kernel) enqueue(r *request) {
	r.number = k.received.Add(1)
	k.queue <- r
}

func (k *kernel) serveShell() {
	if _, err := k.console.Open(); err != nil {
		_, _ = fmt.Fprintln(k.Log, "gpurepl:", err) // each cell that needs the device will say it too
	}
	for r := range k.queue {
		k.answer(r, shellHandlers)
	}
}

func (k *kernel) publish(parent *wire.Message, kind string, content any) {
	frames := k.codec.Encode([][]byte{[]byte(kind)}, kind, parent, content)
	for _, peer := range k.iopub.Peers() {
		peer.Send(frames)
	}
}

// send reaches the sender of r on a socket, even if it has connected anew.
func (k *kernel) send(socket *zmtp.Socket, r *request, kind string, content any) (sent bool) {
	peer := socket.Like(r.peer)
	peer.Send(k.codec.Encode(r.Routing, kind, r.Message, content))
	return peer != nil
}

// interrupt stops the cell or, between cells, the goroutines that are printing.
func (k *kernel) interrupt() {
	if k.running.Load() == nil {
		go k.console.Silence() //nolint:errcheck // a loss is told by Lost, or by the next cell
		return
	}
	select {
	case k.console.Interrupts <- os.Interrupt:
	default:
	}
}

func (k *kernel) close() {
	deadline := time.Now().Add(time.Second)
	for _, socket := range []*zmtp.Socket{k.control, k.shell, k.iopub, k.stdin, k.heartbeat} {
		socket.Close(deadline)
	}
	k.console.Kill()
	endGroup()
}

// Waiting implements supervisor.Watcher. Jupyter has its own sign for that.
func (k *kernel) Waiting(func() bool) (done func()) { return func() {} }

// Interrupted implements supervisor.Watcher.
func (k *kernel) Interrupted() {}

// Lost implements supervisor.Watcher.
func (k *kernel) Lost(err error) { k.out.warn(err.Error() + "\n") }

// Display implements supervisor.Notebook.
func (k *kernel) Display(d *protocol.Display) { k.out.display(d) }
