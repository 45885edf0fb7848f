// Package platform gives a session its drivers:
//
//	--device -> Platform -> libcuda, the worker or simdriver -> packages gpu and cu
//
// It chooses the device, opens each driver when it is first needed, and holds the current context
// that gpu and cu share.
package platform

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/libcuda"
	"github.com/gpurepl/gpurepl/internal/driver/simdriver"
	"github.com/gpurepl/gpurepl/internal/driver/worker"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// Options configures a Platform.
type Options struct {
	// Device is "auto", "sim", "cuda" or "cuda:N". Empty means GPUREPL_DEVICE, or else "auto".
	Device string
	// Worker puts NVIDIA's driver in a child process, on systems that have one. With
	// GPUREPL_WORKER=sim the simulator goes there too, and behaves as a GPU would.
	Worker bool
	// Stdout and Stderr default to the process's own.
	Stdout, Stderr io.Writer

	NoCheck    bool // turns the simulator's checkers off
	SimDevices int  // zero means GPUREPL_SIM_DEVICES, or else 1
	SimMemory  int  // bytes on each simulated device; zero means the default
	// OnReport is given what the checkers find in work that has no description.
	// By default each finding is printed once to Stderr.
	OnReport func(*report.Report)
	// OnRestart, if set, is called before a worker is replaced.
	OnRestart func()
}

// maxSimDevices is the most GPUs that CUDA lets be peers of each other.
const maxSimDevices = 8

// A Platform is safe for use from several goroutines.
type Platform struct {
	options Options
	invalid error  // why the options are of no use
	kind    string // "auto", "sim" or "cuda"
	ordinal int

	cuda, sim, chosen lazy
	current           current
	trialHeld         atomic.Bool // see firstThatWorks
}

// A lazy is a driver that is opened once, when it is first asked for.
type lazy struct {
	once   sync.Once
	mu     sync.Mutex
	driver driver.Driver
	err    error
}

func (l *lazy) get(open func() (driver.Driver, error)) (driver.Driver, error) {
	l.once.Do(func() {
		d, err := open()
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.err = err; err == nil {
			l.driver = d
		}
	})
	return l.driver, l.err
}

// peek returns the driver if it is open, or nil.
func (l *lazy) peek() driver.Driver {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.driver
}

// New checks the options. It touches no device.
func New(o Options) (*Platform, error) {
	p := build(o)
	if p.invalid != nil {
		return nil, p.invalid
	}
	return p, nil
}

// Process returns the platform of a compiled program. If the environment names no valid device,
// its methods say so.
func Process() *Platform { return process() }

// CheckVariable, set to "off" in the environment, is a compiled program's --check=off.
const CheckVariable = "GPUREPL_CHECK"

var process = sync.OnceValue(func() *Platform { return build(Options{NoCheck: os.Getenv(CheckVariable) == "off"}) })

// Invalid returns why the options or the environment name no device, or nil.
func (p *Platform) Invalid() error { return p.invalid }

// SetOnReport replaces Options.OnReport. It must come before any use of the simulator.
func (p *Platform) SetOnReport(hear func(*report.Report)) { p.options.OnReport = hear }

func build(o Options) *Platform {
	o.Stdout, o.Stderr = cmp.Or[io.Writer](o.Stdout, os.Stdout), cmp.Or[io.Writer](o.Stderr, os.Stderr)
	if o.OnReport == nil {
		o.OnReport = printOnce(o.Stderr)
	}
	p := &Platform{options: o}
	p.invalid = cmp.Or(p.parseDevice(), p.parseSimDevices())
	return p
}

func (p *Platform) parseDevice() error {
	name, source := p.options.Device, ""
	if name == "" {
		name, source = cmp.Or(os.Getenv("GPUREPL_DEVICE"), "auto"), " in GPUREPL_DEVICE"
	}
	kind, number, numbered := strings.Cut(name, ":")
	ordinal, err := strconv.ParseUint(number, 10, 31)
	if numbered && (kind != "cuda" || err != nil) || kind != "auto" && kind != "sim" && kind != "cuda" {
		return fmt.Errorf("unknown device %q%s: want auto, sim, cuda or cuda:N", name, source)
	}
	p.kind, p.ordinal = kind, int(ordinal)
	return nil
}

func (p *Platform) parseSimDevices() error {
	if text := os.Getenv("GPUREPL_SIM_DEVICES"); p.options.SimDevices == 0 && text != "" {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > maxSimDevices {
			return fmt.Errorf("GPUREPL_SIM_DEVICES is %q: want a number from 1 to %d", text, maxSimDevices)
		}
		p.options.SimDevices = n
	}
	return nil
}

func printOnce(w io.Writer) func(*report.Report) {
	var seen sync.Map
	return func(r *report.Report) {
		if _, again := seen.LoadOrStore(r.Key(), true); !again {
			_, _ = fmt.Fprintln(w, r.Error())
		}
	}
}

// CUDA returns NVIDIA's driver, started. If there is no GPU, the error is a *driver.UnavailableError.
func (p *Platform) CUDA() (driver.Driver, error) {
	return p.cuda.get(func() (driver.Driver, error) {
		if p.options.Worker && worker.Supported {
			return p.startWorker(worker.Backend{})
		}
		return libcuda.Open()
	})
}

// Sim returns the simulator's driver.
func (p *Platform) Sim() (driver.Driver, error) {
	return p.sim.get(func() (driver.Driver, error) {
		o := p.options
		if o.Worker && worker.Supported && os.Getenv("GPUREPL_WORKER") == "sim" {
			return p.startWorker(worker.Backend{Simulator: true, Devices: o.SimDevices, Memory: o.SimMemory})
		}
		return simdriver.New(simdriver.Options{
			Devices: o.SimDevices, Memory: o.SimMemory, NoCheck: o.NoCheck,
			Stdout: o.Stdout, Stderr: o.Stderr, OnReport: o.OnReport,
		}), nil
	})
}

func (p *Platform) startWorker(b worker.Backend) (driver.Driver, error) {
	return worker.Start(worker.Options{Backend: b, Stdout: p.options.Stdout, Stderr: p.options.Stderr})
}

// Default returns the device that the options name. A device that is named is never replaced by
// another; "auto" says on Stderr why it takes the simulator.
func (p *Platform) Default() (driver.Driver, driver.Device, error) {
	d, err := p.chosen.get(p.choose)
	return d, driver.Device(p.ordinal), err
}

func (p *Platform) choose() (driver.Driver, error) {
	switch {
	case p.invalid != nil:
		return nil, p.invalid
	case p.kind == "sim":
		return p.Sim()
	}
	d, err := p.CUDA()
	if err == nil && p.kind == "auto" {
		p.ordinal, err = p.firstThatWorks(d)
	} else if err == nil {
		err = Usable(d, p.ordinal)
	}
	switch {
	case err == nil:
		return d, nil
	case p.kind == "cuda":
		return nil, fmt.Errorf("device cuda:%d is not available: %w; see gpurepl doctor", p.ordinal, err)
	}
	_, _ = fmt.Fprintf(p.options.Stderr, "gpurepl: using the simulator: %v\n", err)
	return p.Sim()
}

// Usable returns why a driver's device cannot run our kernels, as far as its properties tell, or nil.
func Usable(d driver.Driver, ordinal int) error {
	count, err := d.DeviceGetCount()
	if err != nil {
		return err
	}
	if ordinal >= count {
		return fmt.Errorf("the last GPU is cuda:%d", count-1)
	}
	major, minor, err := d.DeviceComputeCapability(driver.Device(ordinal))
	if sm := 10*major + minor; err == nil && sm < driver.MinSM {
		return fmt.Errorf("the GPU is sm_%d, and sm_%d or later is needed", sm, driver.MinSM)
	}
	return err
}

// each calls a function for every driver that is open.
func (p *Platform) each(onSim func(*simdriver.Driver), onWorker func(*worker.Client)) {
	for _, l := range []*lazy{&p.cuda, &p.sim} {
		switch d := l.peek().(type) {
		case *simdriver.Driver:
			onSim(d)
		case *worker.Client:
			onWorker(d)
		}
	}
}

// grace is how long a GPU's kernels may run on after an interrupt.
const grace = 400 * time.Millisecond

// Interrupt stops the kernels that are running. A worker is killed only if its work does not end
// very soon. A GPU without a worker cannot be stopped.
func (p *Platform) Interrupt() {
	p.each((*simdriver.Driver).Cancel, func(w *worker.Client) { w.Interrupt(grace) })
}

// Settle waits for the simulator's work, and returns a fault of it that no call has returned.
func (p *Platform) Settle() (err error) {
	p.each(func(d *simdriver.Driver) { err = d.Settle() }, func(*worker.Client) {})
	return err
}

// Heal clears the simulator's sticky fault, and replaces a worker that has died or faulted.
// It reports whether it did the latter, which loses all that the worker held.
func (p *Platform) Heal() (lost bool) {
	p.each((*simdriver.Driver).Recover, func(w *worker.Client) {
		if w.Broken() {
			lost = true
			if p.options.OnRestart != nil {
				p.options.OnRestart()
			}
			p.endTrial()
			_ = w.Restart() // then calls go on failing, and the next Heal tries again
			p.current.forget(w)
		}
	})
	return lost
}

// Close ends the worker and the simulator.
func (p *Platform) Close() {
	p.endTrial()
	p.each((*simdriver.Driver).Close, (*worker.Client).Close)
}
