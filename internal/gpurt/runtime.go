package gpurt

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/gpurepl/gpurepl/internal/driver/platform"
	"github.com/gpurepl/gpurepl/internal/gpurt/compiled"
	"github.com/gpurepl/gpurepl/internal/gpurt/gpu"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// Options are the settings of a Runtime. The zero value has the defaults.
type Options struct {
	Device         string      // "auto", "sim", "cuda" or "cuda:N"; "" means $GPUREPL_DEVICE, or else auto
	Host           kernel.Host // nil for a compiled program
	Stdout, Stderr io.Writer   // for what kernels print, and for reports and hints
	NoCheck        bool        // turns the simulator's checkers off
	NoBounds       bool        // leaves index checks out of kernels
	FMA            string      // "on" or "off": whether kernels fuse x*y + z; "" means $GPUREPL_FMA, or else on
	Profile        bool        // profiles every launch on the simulator; Close prints the result
	NVIDIAMath     bool        // kernels call NVIDIA's libdevice
	Worker         bool        // keeps the driver in a child process
	PrintLimit     int         // bytes of output that one launch keeps; 0 means 16 MiB
	// BeforeCollecting is called by a goroutine that is about to look for unreachable arrays.
	BeforeCollecting func()
	// OnVariant hears of each compiled variant of a Go kernel when it first runs.
	OnVariant func(Variant)
	// OnRestart is called before a worker is replaced, which takes as long as the driver's start.
	OnRestart func()
}

// A Variant is one compiled form of a Go kernel.
type Variant struct {
	Kernel, PTX string
	Code        *kernel.Code
}

// A Runtime has the devices, the pending faults and the compiled kernels of one program.
// It is safe for use from several goroutines, and touches no device until one is needed.
type Runtime struct {
	opts     Options
	host     kernel.Host
	platform *platform.Platform

	life    sync.Mutex // held while devices and contexts come and go
	devices []*Device
	current atomic.Pointer[Device]
	// interrupted says that the loss of the worker was asked for.
	interrupted atomic.Bool
	aborted     *gpu.Error // what that cost, until Finish tells; guarded by life

	programs       sync.Map // *ssa.Function to *program
	recentPrograms [31]atomic.Pointer[knownProgram]
	elements       sync.Map // the type of a slice to its *element
	helpers        sync.Map // helperKey to *Kernel

	outbox    outbox
	tries     tries
	timers    timers
	stopwatch atomic.Pointer[stopwatch]
	observers observers
	recopies  recopies
	pins      pins
	repeats   atomic.Int64 // for Repeats
	profile   *profiler    // for Options.Profile
}

// New returns a runtime. It fails only for options that make no sense.
func New(opts Options) (*Runtime, error) {
	if opts.PrintLimit < 0 {
		return nil, fmt.Errorf("the limit of a launch's output is %d bytes, but must not be negative", opts.PrintLimit)
	}
	rt := newRuntime(opts, nil)
	var err error
	rt.platform, err = platform.New(platform.Options{
		Device: opts.Device, NoCheck: opts.NoCheck, Worker: opts.Worker,
		Stdout: opts.Stdout, Stderr: opts.Stderr, OnReport: rt.outbox.addReport, OnRestart: opts.OnRestart,
	})
	if err != nil {
		return nil, err
	}
	return rt, nil
}

func newRuntime(opts Options, p *platform.Platform) *Runtime {
	opts.PrintLimit = cmp.Or(opts.PrintLimit, 16<<20)
	rt := &Runtime{opts: opts, host: opts.Host, platform: p}
	if rt.host == nil {
		rt.host = new(compiled.Host)
	} else {
		rt.register()
	}
	if opts.Profile {
		rt.profile = rt.startProfile()
	}
	return rt
}

// Platform returns the drivers of this runtime, which package cu shares.
func (rt *Runtime) Platform() *platform.Platform { return rt.platform }

func (rt *Runtime) stdout() io.Writer { return cmp.Or[io.Writer](rt.opts.Stdout, os.Stdout) }
func (rt *Runtime) stderr() io.Writer { return cmp.Or[io.Writer](rt.opts.Stderr, os.Stderr) }

// Open finds the chosen device now, instead of at its first use.
func (rt *Runtime) Open() error {
	_, err := rt.device()
	return err
}

// Finish ends an entry or a script. It waits for every device in use, prints what kernels and
// checkers have to say, and returns the faults that have not surfaced, as one *gpu.Error.
func (rt *Runtime) Finish() error {
	var unmet *gpu.Error // of a launch made through package cu
	if err := rt.platform.Settle(); err != nil {
		unmet = gpu.Fault(fmt.Errorf("a kernel failed: %w", errors.Unwrap(err)))
	}
	failure := rt.settle()
	rt.life.Lock()
	defer rt.life.Unlock()
	if rt.aborted != nil {
		failure, rt.aborted = rt.aborted, nil
	}
	rt.healLocked()
	rt.interrupted.Store(false)
	return gpu.Join(append(rt.outbox.takeFaults(nil), unmet, failure))
}

// settle waits for every device in use, and delivers the output.
func (rt *Runtime) settle() *gpu.Error {
	var failure *gpu.Error
	for _, c := range rt.contexts() {
		if c.lost.Load() != nil {
			continue
		}
		if err := c.drain(); err != nil && failure == nil {
			failure = c.explain("Sync", err)
		}
	}
	rt.deliver()
	return failure
}

// Close stops what is still running, prints the profile if one was asked for, and frees the devices.
func (rt *Runtime) Close() error {
	rt.Interrupt()
	var errs []error
	for _, c := range rt.contexts() {
		errs = append(errs, c.close(errors.New("the session was closed")))
	}
	if rt.profile != nil {
		rt.printProfile()
	}
	rt.platform.Close()
	return errors.Join(errs...)
}
