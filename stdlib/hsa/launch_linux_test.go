package hsa

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/testkit/hsatest"
	"github.com/gpurepl/gpurepl/stdlib/hsa/rt"
)

func TestSaxpy(t *testing.T) {
	b := onEmulator(t)
	if b == nil {
		return
	}
	saxpy := b.saxpy(t)
	type weight float32
	const n = 150
	for _, c := range []Config{Items(n), Items(n).Workgroup(32), Items(200).Workgroup(100)} {
		xs, ys, want := make([]weight, n), make([]weight, n+2), make([]weight, n+2)
		for i := range xs {
			xs[i], ys[i+1], want[i+1] = weight(i), 1000, 1000+3*weight(i)
		}
		x, y := must(ToDevice(must(CPU()).DefaultPool(), xs)), must(ToDevice(b.gpu.DefaultPool(), ys))
		must(b.Launch(b.ctx, saxpy, c, 2, x, must(y.Slice(1, n+1)), n))
		must(b.Launch(b.ctx, saxpy, c, 0.5, x.Buffer(), must(y.Slice(1, n+1)), uint32(n)))
		must(b.Launch(b.ctx, saxpy, c, weight(0.5), x.Buffer().Pointer(), must(y.Slice(1, n+1)), n))
		equal(t, must(y.ToHost()), want) // which waits
		runtime.KeepAlive(x)
	}
	ok(t, must(b.Launch(b.ctx, saxpy, Items(0), 2, nil, nil, n)).Wait(b.ctx))
}

func TestWhatTheKernelSees(t *testing.T) {
	b := onEmulator(t)
	if b == nil {
		return
	}
	out := must(Alloc[byte](b.gpu.DefaultPool(), 4*72))
	address := uint64(uintptr(out.Buffer().Pointer()))
	type pair struct {
		a int16
		b float64
	}
	check := func(k *Kernel, c Config, want map[[2]int]uint64) {
		t.Helper()
		must(b.Launch(b.ctx, k, c, out, int8(-2), pair{-3, 1.5}, 100, 8))
		seen := must(out.ToHost())
		for place, value := range want {
			var word [8]byte
			copy(word[:], seen[place[0]:][:place[1]])
			if got := binary.LittleEndian.Uint64(word[:]); got != value {
				t.Errorf("at offset %d: got %#x, want %#x", place[0], got, value)
			}
		}
	}
	// The hidden arguments' offsets are those of the ABI, not taken from the metadata.
	const hidden = 40
	check(b.kernel("arguments"), Items(150, 5, 1).Workgroup(72, 2).GroupMemory(10), map[[2]int]uint64{
		{0, 8}: address, {8, 1}: 0xfe, {16, 2}: 0xfffd, {24, 8}: math.Float64bits(1.5),
		{32, 4}: 16, {36, 4}: 128, // group memory, aligned
		{hidden, 4}: 2, {hidden + 4, 4}: 2, {hidden + 8, 4}: 1, // whole workgroups
		{hidden + 12, 2}: 72, {hidden + 14, 2}: 2, {hidden + 16, 2}: 1, // their size
		{hidden + 18, 2}: 6, {hidden + 20, 2}: 1, {hidden + 22, 2}: 0, // remainders
		{hidden + 40, 8}: 0, {hidden + 64, 2}: 3, // global offset, dimensions
		{hidden + 200, 8}: uint64(uintptr(unsafe.Pointer(b.Handle()))),
	})
	version4 := must(b.gpu.LoadFile(hsatest.CodeObject(t, hsatest.Kernels, "-mcpu=gfx90a", "--amdhsa-code-object-version=4")))
	check(must(version4.Kernel("arguments")), Items(16), map[[2]int]uint64{{0, 8}: address, {36, 4}: 112, {40, 8}: 0, {48, 8}: 0})

	packets := must(Alloc[packet](b.gpu.DefaultPool(), 1))
	must(b.Launch(b.ctx, b.kernel("packet"), Items(16, 3).GroupMemory(64), packets))
	p := *must(packets.ToHost())[0].kernelDispatch()
	equal(t, uintptr(p.KernargAddress)%16, 0)
	equal(t, p, rt.KernelDispatchPacket{Header: 0x1502, Setup: 2, WorkgroupSizeX: 16, WorkgroupSizeY: 3, WorkgroupSizeZ: 1,
		GridSizeX: 16, GridSizeY: 3, GridSizeZ: 1, GroupSegmentSize: 64,
		KernelObject: b.kernel("packet").object, KernargAddress: p.KernargAddress, CompletionSignal: p.CompletionSignal})

	hsatest.CC(t, fmt.Sprintf(`#include <hsa/amd_hsa_queue.h>
		_Static_assert(offsetof(amd_queue_t, group_segment_aperture_base_hi) == %d && offsetof(amd_queue_t, private_segment_aperture_base_hi) == %d, "");`,
		unsafe.Offsetof(amdQueue{}.groupAperture), unsafe.Offsetof(amdQueue{}.privateAperture)), "-fsyntax-only", "-xc", "-")
}

func TestWrongLaunches(t *testing.T) {
	b := onEmulator(t)
	if b == nil {
		return
	}
	saxpy, arguments, fixed, uniform := b.saxpy(t), b.kernel("arguments"), b.kernel("fixed"), b.kernel("uniform")
	x, doubles, freed := must(Alloc[float32](b.gpu.DefaultPool(), 1)), must(Alloc[float64](b.gpu.DefaultPool(), 1)), must(Alloc[float32](b.gpu.DefaultPool(), 1))
	freed.Free()
	one, good := Items(1), []any{2, x, x, 1}
	for _, c := range []struct {
		kernel *Kernel
		config Config
		args   []any
		want   string
	}{
		{nil, one, nil, "the kernel is nil"},
		{saxpy, one, good[:3], "the launch of saxpy: got 3 arguments, and saxpy(float a, float* x, float* y, uint n) takes 4"},
		{saxpy, one, []any{int32(2), x, x, 1}, "argument 1 (float a): got int32, want float32"},
		{saxpy, one, []any{x, x, x, 1}, "argument 1 (float a): got an array of float32, want a value"},
		{saxpy, one, []any{nil, x, x, 1}, "got nil, want a value"},
		{saxpy, one, []any{2, []float32{1}, x, 1}, "argument 2 (float* x): got []float32, which is in Go's memory"},
		{saxpy, one, []any{2, x, doubles, 1}, "argument 3 (float* y): got an array of float64, want an array of float32"},
		{saxpy, one, []any{2, x, freed, 1}, "argument 3 (float* y): the array has been freed"},
		{saxpy, one, []any{2, x, (*Array[float32])(nil), 1}, "got nil, want an array"},
		{saxpy, one, []any{2, x, 7, 1}, "got int, want an array"},
		{saxpy, one, []any{2, x, x, -1}, "argument 4 (uint n): -1 does not fit uint32"},
		{saxpy, one, []any{2, x, x, 1.5}, "got float64, want uint32"},
		{arguments, one, []any{x, 1, [2]int{}, 0, 0}, "argument 2 (<1 bytes> small): got int of 8 bytes, want 1; the metadata names no type"},
		{arguments, one, []any{x, true, "16 bytes", 0, 0}, "string is not a boolean"},
		{arguments, one, []any{x, true, [2]int{}, x, 0}, "want its bytes of group memory"},
		{arguments, one, []any{x, true, [2]int{}, 40_000, 40_000}, "it needs 80000 bytes of group memory, and the agent has 65536"},
		{saxpy, one.GroupMemory(-1), good, "the group memory is -1 bytes"},
		{saxpy, Config{}, good, "work-items: got 0 dimensions"},
		{saxpy, Items(1, 1, 1, 1), good, "got 4 dimensions"},
		{saxpy, Items(-1), good, "got [-1], want each from 0 to 4294967295"},
		{saxpy, Items(1 << 32), good, "want each from 0"},
		{saxpy, one.Workgroup(0), good, "workgroup: got [0], want each from 1 to 1024"},
		{saxpy, one.Workgroup(64, 32), good, "has 2048 work-items, and the limit is 1024"},
		{fixed, one.Workgroup(32), nil, "the kernel requires [8 4 1]"},
		{uniform, Items(256).Workgroup(256), nil, "from 1 to 128"},
		{uniform, Items(100).Workgroup(64), nil, "compiled for whole workgroups"},
	} {
		fails(t, errorOf(b.Launch(b.ctx, c.kernel, c.config, c.args...)), c.want)
	}
	equal(t, x.Buffer().mem.lease.users, 0)

	// Without a workgroup size, one is found that these kernels accept.
	must(b.Launch(b.ctx, fixed, Items(16, 8)))
	must(b.Launch(b.ctx, uniform, Items(300, 7)))
	ok(t, b.Sync(b.ctx))
}

func TestWrongCodeObjects(t *testing.T) {
	good := hsatest.CodeObject(t, hsatest.Saxpy)
	if !hsatest.InChild(t, hsatest.StandIn) {
		return
	}
	gpu := must(GPU())
	for path, want := range map[string]string{
		hsatest.CodeObject(t, hsatest.Saxpy, "-mcpu=gfx906"):                  "is for amdgcn-amd-amdhsa--gfx906, and the agent runs amdgcn-amd-amdhsa--gfx90a",
		hsatest.CodeObject(t, hsatest.Saxpy, "-mcpu=gfx1200"):                 "is for amdgcn-amd-amdhsa--gfx1200, and", // unknown to the runtime
		hsatest.CodeObject(t, hsatest.Saxpy, "-mcpu=gfx90a", "-mattr=+xnack"): "gfx90a:xnack+, and the agent runs amdgcn-amd-amdhsa--gfx90a:sramecc-:xnack-",
		good + ".o":                 "not linked",
		hsatest.Path(hsatest.Saxpy): "not a code object",
		os.Args[0]:                  "not a 64-bit AMDGPU code object",
		"missing.co":                "no such file",
	} {
		fails(t, errorOf(gpu.LoadFile(path)), path, want)
	}
	whole := must(os.ReadFile(good))
	for n := 4; n < len(whole); n++ {
		fails(t, errorOf(gpu.Load(whole[:n])), "truncated")
	}
	// Each of these made the runtime's loader abort: a segment's type and address, a
	// symbol's name, section and address, and the type of the section of its names.
	symtab := must(elf.NewFile(bytes.NewReader(whole))).Section(".symtab")
	lastSymbol := int(symtab.Offset+symtab.Size) - 24
	sectionHeaders := int(binary.LittleEndian.Uint64(whole[40:]))
	for _, offset := range []int{0x78, 0x8a, lastSymbol + 2, lastSymbol + 7, lastSymbol + 10, sectionHeaders + 64*int(symtab.Link) + 5} {
		damaged := bytes.Clone(whole)
		damaged[offset] ^= 0x80
		fails(t, errorOf(gpu.Load(damaged)), "damaged")
	}

	spaced := filepath.Join(t.TempDir(), "my kernels.co")
	ok(t, os.WriteFile(spaced, whole, 0o644))
	exe := must(gpu.LoadFile(spaced))
	fails(t, errorOf(exe.Kernel("daxpy")), `no kernel "daxpy"`, `["saxpy"]`)
	saxpy := must(exe.Kernel("saxpy"))
	exe.Unload()
	is(t, errorOf(exe.Kernel("saxpy")), errUnloaded)
	is(t, errorOf(must(gpu.NewQueue(1)).Launch(t.Context(), saxpy, Items(1), 2, nil, nil, 0)), errUnloaded)
}

func TestNothingIsFreedUnderQueuedWork(t *testing.T) {
	b := onEmulator(t)
	if b == nil {
		return
	}
	gate := must(NewSignal(1))
	must(b.BarrierAnd(b.ctx, gate))
	// Blocks this large go straight back to the driver, where touching them is a fault.
	const size = 8 << 20
	freed := must(Alloc[byte](b.gpu.DefaultPool(), size))
	must(b.Launch(b.ctx, b.kernel("increment"), Items(1), freed))
	must(b.Launch(b.ctx, b.kernel("increment"), Items(1), must(Alloc[byte](b.gpu.DefaultPool(), size))))
	held := driverBytes(t)
	freed.Free()
	b.exe.Unload()
	collect()
	equal(t, driverBytes(t), held)

	ok(t, gate.Store(0))
	ok(t, b.Sync(b.ctx))
	if now := driverBytes(t); now > held-2*size {
		t.Errorf("only %d bytes were freed after the work", held-now)
	}
}
