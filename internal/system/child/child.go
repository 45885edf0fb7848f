// Package child runs this binary again in another role, and exchanges messages with it:
//
//	Start -> Process -- requests --> Parent <- Join
//	                 <-- events ---
//
// Both ends are one binary, so the messages need no version. They travel on pipes of their own,
// which leaves the standard streams to the user's code.
package child

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// roleVariable holds a child's role and the numbers of its two pipes.
const roleVariable = "GPUREPL_CHILD"

// Patience is how long a child may take to end before it is killed.
const Patience = 3 * time.Second

// A Process is a parent's handle on a child.
type Process[Request any] struct {
	*sender[Request]
	process  *os.Process
	requests *os.File
	ended    chan struct{}
	state    *os.ProcessState
}

// Start starts a child, and passes its events to handle, one at a time.
func Start[Request, Event any](role string, stdout, stderr io.Writer, handle func(Event)) (*Process[Request], error) {
	requestsIn, requestsOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	eventsIn, eventsOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, requestsIn.Close(), requestsOut.Close())
	}
	cmd, pipes, err := command(role, requestsIn, eventsOut)
	if err == nil {
		cmd.Env = append(os.Environ(), fmt.Sprintf("%s=%s %d %d", roleVariable, role, pipes[0], pipes[1]))
		cmd.Stdout, cmd.Stderr = stdout, stderr
		cmd.WaitDelay = 200 * time.Millisecond // a process that the child started may hold its stderr
		err = cmd.Start()
	}
	if err = errors.Join(err, requestsIn.Close(), eventsOut.Close()); err != nil {
		return nil, errors.Join(err, requestsOut.Close(), eventsIn.Close())
	}

	p := &Process[Request]{
		sender: newSender[Request](requestsOut), process: cmd.Process,
		requests: requestsOut, ended: make(chan struct{}),
	}
	go func() {
		defer close(p.ended)
		receive(eventsIn, handle)
		// It may have only closed its pipe, or damaged what is in it.
		defer time.AfterFunc(Patience, p.Kill).Stop()
		_, _, _ = eventsIn.Close(), requestsOut.Close(), cmd.Wait() // the state says how it ended
		p.state = cmd.ProcessState
	}()
	return p, nil
}

// Ended is closed when the child is gone and all its events are handled.
func (p *Process[Request]) Ended() <-chan struct{} { return p.ended }

// Wait returns how the child has ended.
func (p *Process[Request]) Wait() *os.ProcessState {
	<-p.ended
	return p.state
}

// Kill ends the child at once.
func (p *Process[Request]) Kill() { _ = p.process.Kill() } // it fails if the process has ended already

// Stop tells the child that no more requests will come, and waits for it to end.
func (p *Process[Request]) Stop() {
	_ = p.requests.Close() // it is closed already if the child has ended
	defer time.AfterFunc(Patience, p.Kill).Stop()
	<-p.ended
}

// A Parent is a child's connection to the process that started it.
type Parent[Request, Event any] struct {
	*sender[Event]
	requests *os.File
}

// Join returns nil unless this process was started in that role.
func Join[Request, Event any](role string) *Parent[Request, Event] {
	var pipes [2]uintptr
	if _, err := fmt.Sscanf(os.Getenv(roleVariable), role+" %d %d", &pipes[0], &pipes[1]); err != nil {
		return nil
	}
	_ = os.Unsetenv(roleVariable) // the user's code may run gpurepl
	return &Parent[Request, Event]{newSender[Event](inherited(pipes[1])), inherited(pipes[0])}
}

// Receive handles requests until the parent stops the child, or is gone.
func (p *Parent[Request, Event]) Receive(handle func(Request)) { receive(p.requests, handle) }
