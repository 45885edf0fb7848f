package cu

import (
	"errors"
	"os"
	"reflect"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/driver/platform"
	"github.com/gpurepl/gpurepl/internal/driver/worker"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

func TestMain(m *testing.M) {
	if handle := os.Getenv(ipcVariable); handle != "" {
		ipcChild(handle)
		return
	}
	os.Exit(m.Run())
}

// A rig is a test on one device, with or without a worker.
type rig struct {
	*testing.T
	device   string
	worker   bool
	platform *platform.Platform
	ctx      Context
}

// each runs f on every device, directly and through a worker, with the primary context current.
func each(t *testing.T, f func(rig)) {
	drivertest.Each(t, func(t *testing.T, device string) {
		t.Run("direct", func(t *testing.T) { run(t, device, false, f) })
		t.Run("worker", func(t *testing.T) { run(t, device, true, f) })
	})
}

func run(t *testing.T, device string, inWorker bool, f func(rig)) {
	if inWorker && !worker.Supported {
		t.Skip("this system has no worker")
	}
	defer func() {
		if p := recover(); p != nil {
			t.Errorf("%v\n%s", p, debug.Stack())
		}
	}()
	t.Setenv("GPUREPL_WORKER", "sim")
	p := must(platform.New(platform.Options{Device: device, Worker: inWorker, SimDevices: 2}))
	defer p.Close()
	saved := process
	process = binding{func() *platform.Platform { return p }}
	defer func() { process = saved }()

	r := rig{t, device, inWorker, p, must(DevicePrimaryCtxRetain(0))}
	r.ok(CtxPushCurrent(r.ctx))
	f(r)
}

func must[T any](v T, err error) T { return drivertest.Must(v, err) }

// second and third drop the results before an error.
func second[T any](_ T, err error) error        { return err }
func third[T, U any](_ T, _ U, err error) error { return err }

func (r rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Error(err)
	}
}

// fails checks an error's code, and that its text has the code's name and these words.
func (r rig) fails(err error, code Result, words ...string) {
	r.Helper()
	if !errors.Is(err, code) || ResultOf(err) != code {
		r.Errorf("got %v, want %v", err, code)
		return
	}
	for _, w := range append(words, code.String()) {
		if !strings.Contains(err.Error(), w) {
			r.Errorf("no %q in %q", w, err)
		}
	}
}

func (r rig) equal(got, want any) {
	r.Helper()
	if !reflect.DeepEqual(got, want) {
		r.Errorf("got %v, want %v", got, want)
	}
}

func (r rig) true(ok bool, format string, args ...any) {
	r.Helper()
	if !ok {
		r.Errorf(format, args...)
	}
}

func (r rig) upload(words ...uint32) DevicePtr {
	r.Helper()
	p := must(MemAlloc(4 * len(words)))
	r.ok(MemcpyHtoD(p, Bytes(words)))
	return p
}

// holds checks the words at p.
func (r rig) holds(p DevicePtr, want ...uint32) {
	r.Helper()
	got := make([]uint32, len(want))
	r.ok(MemcpyDtoH(Bytes(got), p))
	r.equal(got, want)
}

func kernel(name string) Function {
	return must(ModuleGetFunction(must(ModuleLoadDataEx(drivertest.Kernels, nil)), name))
}

// add launches the kernel of that name.
func add(f Function, stream Stream, p DevicePtr, n, v int) error {
	return LaunchKernel(f, (n+63)/64, 1, 1, 64, 1, 1, 0, stream, p, uint32(n), uint32(v))
}

// stall keeps a stream busy until the returned function is called.
func (r rig) stall(stream Stream) (resume func()) {
	r.Helper()
	mem := must(MemHostAlloc(4, CU_MEMHOSTALLOC_DEVICEMAP))
	clear(mem)
	r.ok(LaunchKernel(kernel("spin"), 1, 1, 1, 1, 1, 1, 0, stream, must(MemHostGetDevicePointer(mem, 0))))
	return func() { raise(mem) }
}

// raise sets a flag that a kernel polls, which Go's race detector cannot know to be meant.
//
//go:norace
//go:noinline
func raise(flag []byte) { flag[0] = 1 }
