package worker

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/libcuda"
	"github.com/gpurepl/gpurepl/internal/driver/simdriver"
)

// childVariable marks a process as a worker, and holds its orders.
const childVariable = "GPUREPL_WORKER_ORDERS"

type orders struct {
	Backend
	Rings int // where they start in the arena
}

// Any binary that can start a worker can be one, with no help from its main.
func init() {
	if text, ok := os.LookupEnv(childVariable); ok {
		serve(text)
	}
}

func die(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "gpurepl worker: "+format+"\n", args...)
	os.Exit(1)
}

type server struct {
	driver            driver.Driver
	unavailable       driver.UnavailableError // why there is no driver
	view              view
	requests, replies *ring

	mu       sync.Mutex // guards replies and deferred
	deferred error      // of a queued call
}

// serve runs the worker until the session closes its standard input or dies, which is the same.
func serve(text string) {
	debug.SetTraceback("none")
	var o orders
	if err := json.Unmarshal([]byte(text), &o); err != nil {
		die("%s must not be set by hand", childVariable)
	}
	const arenaFD = 3
	s := &server{view: view{file: os.NewFile(arenaFD, "arena"), mapped: map[extent][]byte{}}}
	s.requests, s.replies = ringsIn(s.view.resolve(place{extent{o.Rings, 2 * ringSpan}, 0, 2 * ringSpan}))
	go func() {
		s.open(o.Backend)
		for {
			go s.read()
			s.requests.awaitRelief()
		}
	}()
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(0)
}

func (s *server) open(b Backend) {
	if b.Simulator {
		s.driver = simdriver.New(simdriver.Options{
			Devices: b.Devices, Memory: b.Memory, NoCheck: true, Stdout: os.Stdout, Stderr: os.Stderr,
		})
		return
	}
	lib, err := libcuda.Open()
	if why, ok := errors.AsType[*driver.UnavailableError](err); ok {
		s.unavailable = *why
	}
	s.driver = lib
}

// read serves requests in order. If more come while one is blocked, another reader takes over.
func (s *server) read() {
	request, results := newMessage(), newMessage()
	defer request.recycle()
	defer results.recycle()
	request.view = &s.view
	for reading := true; reading && request.readFrom(s.requests); {
		if request.mode == blocking {
			s.requests.leave(request.id)
		}
		results.clear()
		err := s.perform(request, results)
		reading = request.mode != blocking || s.requests.resume(request.id)
		s.finish(request, results, err)
	}
}

func (s *server) perform(request, results *message) error {
	switch request.op {
	case opStart:
		results.putString(s.unavailable.Reason)
		results.putString(s.unavailable.Advice)
		return nil
	case opForget:
		s.view.forget(request.getExtent())
		return nil
	}
	return dispatch(s.driver, request.op, request, results)
}

// finish sends the error and the results, in the request's own message.
func (s *server) finish(request, results *message, err error) {
	if request.mode == queued && err == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if request.mode == queued {
		if s.deferred == nil && !driver.Fatal(err) { // every later call repeats a fatal one
			s.deferred = err
		}
		return
	}
	if err == nil && ops[request.op].settles {
		err, s.deferred = s.deferred, nil
	}
	request.clear()
	request.putError(err)
	request.buf = append(request.buf, results.buf[headerSize:]...)
	request.writeTo(s.replies)
}
