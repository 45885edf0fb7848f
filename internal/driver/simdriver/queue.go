package simdriver

import (
	gocontext "context"
	"errors"
	"sync"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/sim"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/internal/system/bug"
)

// ErrCancelled is the fault of a launch that Cancel stopped.
var ErrCancelled = errors.New("the kernel was interrupted")

// queueDepth is how far the host may run ahead, as a GPU's queue of launches also limits it.
const queueDepth = 1024

// A ticket is a task's place in the queue, from 1.
type ticket uint64

// A queue runs tasks in order, on a goroutine that lives only while there are some.
// It is guarded by the machine's lock, which tasks run without.
type queue struct {
	progress         sync.Cond
	tasks            []func()
	issued, finished ticket
	stopped          gocontext.Context // cancels the launches issued so far
	stop             gocontext.CancelCauseFunc
}

func (q *queue) init(mu *sync.Mutex) {
	q.progress.L = mu
	q.stopped, q.stop = gocontext.WithCancelCause(gocontext.Background())
}

func (q *queue) add(task func()) ticket {
	if q.issued == q.finished {
		go q.drain()
	}
	q.tasks = append(q.tasks, task)
	q.issued++
	return q.issued
}

func (q *queue) drain() {
	mu := q.progress.L
	mu.Lock()
	defer mu.Unlock()
	for len(q.tasks) > 0 {
		task := q.tasks[0]
		q.tasks[0], q.tasks = nil, q.tasks[1:]
		mu.Unlock()
		task()
		mu.Lock()
		q.finished++
		q.progress.Broadcast()
	}
}

// wait returns when a task has run. Any object may have been destroyed by then.
func (q *queue) wait(t ticket) {
	for q.finished < t {
		q.progress.Wait()
	}
}

// Cancel stops the running kernel and those that are queued. It does not wait.
func (m *machine) Cancel() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.queue.stop(ErrCancelled)
	m.queue.stopped, m.queue.stop = gocontext.WithCancelCause(gocontext.Background())
}

// An operation is a launch, a copy or a fill.
type operation func(*sim.Op) (report.Result, error)

// submit queues an operation in a stream. It must be the request's last use of any object.
func (r *request) submit(s *stream, name string, run operation) {
	d, call := r.Driver, r.call
	if d.dryRun {
		return
	}
	if call.Name == "" {
		call.Name = name
	}
	var op *sim.Op
	if !d.unseen {
		op = s.order.Issue(call)
	}
	t := r.enqueue(s, func() { d.perform(op, run) })
	if t > queueDepth {
		r.queue.wait(t - queueDepth)
	}
}

func (d *Driver) perform(op *sim.Op, run operation) {
	d.mu.Lock()
	earlier := d.fault
	d.mu.Unlock()
	var result report.Result
	var err error
	if earlier == nil {
		result, err = guard(op, run)
	} else {
		err = earlier
	}
	if d.done != nil {
		d.done(result, err)
		return
	}
	for i := range result.Reports {
		if d.options.OnReport != nil {
			d.options.OnReport(&result.Reports[i])
		}
	}
	if err != nil && earlier == nil {
		d.mu.Lock()
		d.fault, d.faultMet = driver.Fail("", faultCode(err), "%w", err), false
		d.mu.Unlock()
	}
}

// guard keeps a bug in the engine from ending the process, where no caller could catch it.
func guard(op *sim.Op, run operation) (result report.Result, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = bug.New("the simulator", p)
		}
	}()
	return run(op)
}

// faultCode returns what a GPU returns for a like fault.
func faultCode(err error) driver.Result {
	r, ok := errors.AsType[*report.Report](err)
	if !ok {
		return driver.CUDA_ERROR_LAUNCH_FAILED
	}
	switch r.Kind {
	case report.OutOfBounds, report.UseAfterFree, report.IllegalAccess:
		return driver.CUDA_ERROR_ILLEGAL_ADDRESS
	case report.Misaligned:
		return driver.CUDA_ERROR_MISALIGNED_ADDRESS
	case report.IllegalInstruction, report.WarpMask:
		return driver.CUDA_ERROR_ILLEGAL_INSTRUCTION
	case report.StackOverflow:
		return driver.CUDA_ERROR_HARDWARE_STACK_ERROR
	case report.AssertionFailed:
		return driver.CUDA_ERROR_ASSERT
	case report.Deadlock, report.BarrierDivergence, report.OverBudget:
		return driver.CUDA_ERROR_LAUNCH_TIMEOUT
	}
	return driver.CUDA_ERROR_LAUNCH_FAILED
}
