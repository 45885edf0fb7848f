package hsa

import (
	"context"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/gpurepl/gpurepl/internal/testkit/hsatest"
	"github.com/gpurepl/gpurepl/stdlib/hsa/rt"
)

func TestMain(m *testing.M) { hsatest.Main(m) }

func TestNoRuntime(t *testing.T) {
	if !hsatest.InChild(t, func(testing.TB) []string { return []string{"GPUREPL_HSA_LIBRARY=/nowhere/libhsa.so"} }) {
		return
	}
	for _, err := range []error{errorOf(Agents()), errorOf(GPU()), errorOf(NewSignal(0)), rt.Init()} {
		is(t, err, rt.ErrNoRuntime)
		fails(t, err, "/nowhere/libhsa.so (not found)")
	}
}

func TestNoKernelDriver(t *testing.T) {
	if _, err := os.Stat("/dev/kfd"); err == nil {
		t.Skip("this machine has /dev/kfd")
	}
	if _, err := rt.Library(); err != nil {
		hsatest.Missing(t, "%v", err)
	}
	for range 2 {
		_, err := Agents()
		is(t, err, rt.HSA_STATUS_ERROR_OUT_OF_RESOURCES)
		fails(t, err, "did not start", "there is no /dev/kfd", "amdgpu driver")
	}
}

func TestGPUThatTheRuntimeDoesNotKnow(t *testing.T) {
	if !hsatest.InChild(t, func(t testing.TB) []string { return append(hsatest.StandIn(t), "STANDIN_UNKNOWN_GPU=1") }) {
		return
	}
	equal(t, len(must(Agents())), 1)
	fails(t, errorOf(GPU()), "no gpu agent", "newer than the runtime")
	equal(t, must(must(ToDevice(must(CPU()).DefaultPool(), []int{1, 2})).ToHost()), []int{1, 2})
}

func TestAgents(t *testing.T) {
	if !hsatest.InChild(t, hsatest.StandIn) {
		return
	}
	cpu, gpu := must(CPU()), must(GPU())
	equal(t, must(Agents()), []*Agent{cpu, gpu})
	equal(t, *gpu, Agent{
		Name: "gfx90a", Product: "Stand-in GPU", Vendor: "AMD", Kind: "gpu", Node: 1, ComputeUnits: 1,
		ISA: "amdgcn-amd-amdhsa--gfx90a:sramecc-:xnack-", WavefrontSize: 64, MaxWorkgroupSize: 1024, MaxGroupMemory: 64 << 10,
		MinQueueSize: 64, MaxQueueSize: 131072, handle: gpu.Handle(), profile: rt.HSA_PROFILE_BASE, pools: gpu.Pools(),
	})
	equal(t, cpu.String(), "cpu Stand-in CPU, node 0, compute units: 2, memory: 1024 MiB")
	equal(t, [2]bool{cpu.DefaultPool().FineGrained, gpu.DefaultPool().FineGrained}, [2]bool{true, false})
	fails(t, errorOf(cpu.NewQueue(64)), "runs no kernels")
	fails(t, errorOf(cpu.Load(nil)), "runs no kernels")
}

// A bench is a GPU with a queue and the test kernels.
type bench struct {
	ctx context.Context
	gpu *Agent
	exe *Executable
	*Queue
}

// onEmulator returns a bench in the child process, and nil in the parent.
func onEmulator(t *testing.T) *bench {
	t.Helper()
	kernels := hsatest.CodeObject(t, hsatest.Kernels)
	if !hsatest.InChild(t, hsatest.Emulated) {
		return nil
	}
	gpu := must(GPU())
	return &bench{t.Context(), gpu, must(gpu.LoadFile(kernels)), must(gpu.NewQueue(1))}
}

func (b *bench) kernel(name string) *Kernel { return must(b.exe.Kernel(name)) }

func (b *bench) saxpy(t *testing.T) *Kernel {
	return must(must(b.gpu.LoadFile(hsatest.CodeObject(t, hsatest.Saxpy))).Kernel("saxpy"))
}

// briefly is for waits that must not end.
func briefly(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

func driverBytes(t *testing.T) uint64 { return hsatest.Probe(t, "standin_allocated_bytes") }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errorOf[T any](_ T, err error) error { return err }

func ok(t *testing.T, err error) {
	t.Helper()
	is(t, err, nil)
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got error %v, want %v", err, want)
	}
}

func fails(t *testing.T, err error, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if err == nil || !strings.Contains(err.Error(), fragment) {
			t.Errorf("got error %v, want one with %q", err, fragment)
		}
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
