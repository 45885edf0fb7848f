package kernelgen

import (
	"encoding/binary"
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/compiler"
	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/compiler/ptxgen"
	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/kernel/status"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
	"github.com/gpurepl/gpurepl/internal/testkit/ptxtest"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first kernel's seed")
	count     = flag.Int("kernels", 0, "how many kernels to try (default 40, or 2000 with GPUREPL_FULL=1)")
)

const batchSize = 100

const devicePrelude = `
func unroll(n int) { gpu.Unroll(n) }

func atomicAdd(p *int32, v int32) { gpu.AtomicAdd(p, v) }

func sharedQuad[T any]() *[4]T { return &gpu.Shared[[32][4]T]()[gpu.ThreadIdx().X] }

func sharedRow() *[8]int32 {
	row := &gpu.Shared[[32][8]int32]()[gpu.ThreadIdx().X]
	*row = [8]int32{}
	return row
}
`

const launcher = `
func launch%s(threads int, %s) {
	if t := gpu.GlobalIdx().X; t < threads {
		%[1]s(t, out[t*%[3]d:][:%[3]d], own[t*%[4]d:][:%[4]d:%[4]d], a, b, c, d, n, m)
	}
}
`

func kernelCount() int {
	switch {
	case *count > 0:
		return *count
	case os.Getenv("GPUREPL_FULL") == "1":
		return 2000
	}
	return 40
}

func TestRandomKernels(t *testing.T) {
	total := kernelCount()
	for start := 0; start < total; start += batchSize {
		testBatch(t, *firstSeed+uint64(start), min(batchSize, total-start))
	}
}

func testBatch(t *testing.T, seed uint64, n int) {
	kernels, launchers := prelude, devicePrelude
	var names, sources []string
	for i := range uint64(n) {
		name := fmt.Sprint("k", seed+i)
		names, sources = append(names, name), append(sources, generateKernel(seed+i, name))
		launchers += fmt.Sprintf(launcher, name, signature, outWords, ownWords)
	}
	kernels += strings.Join(sources, "")
	answers := reference(t, kernels, names)
	pkg, err := load.Source("kernels.go", `package main; import ("math"; "math/bits"; "gpu")`+kernels+launchers)
	check(t, err)

	drivertest.Run(t, func(t *testing.T, d driver.Driver, ctx driver.Context) {
		dev := newDevice(t, d, ctx)
		for i, name := range names {
			t.Run(name, func(t *testing.T) {
				defer func() {
					if t.Failed() {
						t.Logf("the kernel, from line %d:\n%s",
							1+strings.Count(kernels[:strings.Index(kernels, sources[i])], "\n"), sources[i])
					}
				}()
				unit, err := compiler.Analyze(frontend.Request{Func: pkg.Func("launch" + name)}, ptxgen.Backend{})
				check(t, err)
				unit.Trace = func(pass string, f *ir.Func) {
					if err := f.Verify(); err != nil {
						t.Fatalf("after %s: %v", pass, err)
					}
				}
				dev.compare(t, unit, answers[i], i%10 == 0)
			})
		}
	})
}

// A device runs trials straight on a driver, which lets the test choose the passes.
type device struct {
	driver.Driver
	ctx                          driver.Context
	out, own, a, b, c, d, status driver.DevicePtr
	loaded                       map[*kernel.Code]driver.Function
}

const (
	maxThreads = 64
	// The kernels recurse seven calls deep at most. Less than Code.StackBytes lets many runs share a GPU.
	stackBytes = 12 << 10
)

func newDevice(t *testing.T, d driver.Driver, ctx driver.Context) *device {
	check(t, d.CtxSetLimit(ctx, driver.CU_LIMIT_STACK_SIZE, stackBytes))
	dev := &device{Driver: d, ctx: ctx, loaded: map[*kernel.Code]driver.Function{}}
	for p, contents := range map[*driver.DevicePtr]any{
		&dev.a: data.a, &dev.b: data.b, &dev.c: data.c, &dev.d: data.d,
		&dev.out: [maxThreads * outWords]uint64{}, &dev.own: [maxThreads * ownWords]int32{},
		&dev.status: status.Record{},
	} {
		var err error
		*p, err = d.MemAlloc(ctx, binary.Size(contents))
		check(t, err)
		dev.write(t, *p, contents)
	}
	return dev
}

func (dev *device) write(t *testing.T, p driver.DevicePtr, contents any) {
	bytes, err := binary.Append(nil, binary.LittleEndian, contents)
	check(t, err)
	check(t, dev.MemcpyHtoD(dev.ctx, p, bytes))
}

func (dev *device) read(t *testing.T, p driver.DevicePtr, into any) {
	bytes := make([]byte, binary.Size(into))
	check(t, dev.MemcpyDtoH(dev.ctx, bytes, p))
	_, err := binary.Decode(bytes, binary.LittleEndian, into)
	check(t, err)
}

// compare runs every trial as its own variant, and as general code at each level of the passes.
func (dev *device) compare(t *testing.T, unit *compiler.Unit, answers []answer, assemble bool) {
	const sm = 75
	for i, trial := range trials {
		shape := kernel.Shape{Grid: [3]int{(trial.threads + 31) / 32, 1, 1}, Block: [3]int{32, 1, 1}}
		var params []byte
		for _, word := range []int{
			trial.threads, int(dev.out), trial.threads * outWords, int(dev.own), trial.threads * ownWords,
			int(dev.a), trial.length, int(dev.b), trial.length, int(dev.c), trial.length, int(dev.d), trial.length,
			trial.n, trial.m, int(dev.status),
		} {
			params = binary.LittleEndian.AppendUint64(params, uint64(word))
		}
		for _, way := range []struct {
			name string
			code func() (*kernel.Code, error)
		}{
			{"without passes", func() (*kernel.Code, error) {
				return unit.General(compiler.Target{SM: sm, NoPasses: true})
			}},
			{"general", func() (*kernel.Code, error) { return unit.General(compiler.Target{SM: sm}) }},
			{"faithful", func() (*kernel.Code, error) {
				return unit.Code(compiler.Target{SM: sm, Faithful: true}, shape, params)
			}},
			{"specialized", func() (*kernel.Code, error) { return unit.Code(compiler.Target{SM: sm}, shape, params) }},
		} {
			code, err := way.code()
			check(t, err)
			if assemble && i == 0 && way.name == "specialized" {
				ptxtest.Assemble(t, code.PTX)
			}
			if got := dev.run(t, code, trial, shape, params); !reflect.DeepEqual(got, answers[i]) {
				t.Fatalf("%s, %+v: %s", way.name, trial, difference(got, answers[i]))
			}
		}
	}
}

func (dev *device) run(t *testing.T, code *kernel.Code, trial trial, shape kernel.Shape, params []byte) answer {
	if _, ok := dev.loaded[code]; !ok {
		module, _, err := dev.ModuleLoadDataEx(dev.ctx, []byte(code.PTX), driver.JITOptions{})
		check(t, err)
		t.Cleanup(func() { check(t, dev.ModuleUnload(dev.ctx, module)) })
		dev.loaded[code], err = dev.ModuleGetFunction(dev.ctx, module, code.Entry)
		check(t, err)
	}
	got := answer{Out: make([]uint64, trial.threads*outWords), Own: make([]int32, trial.threads*ownWords)}
	var record status.Record
	dev.write(t, dev.out, got.Out)
	dev.write(t, dev.own, got.Own)
	dev.write(t, dev.status, record)
	check(t, dev.LaunchKernel(dev.ctx, dev.loaded[code], shape.Grid, shape.Block, 0, 0, params))
	dev.read(t, dev.out, got.Out)
	dev.read(t, dev.own, got.Own)
	dev.read(t, dev.status, &record)
	if got.Faults = int(record.Faults); got.Faults > 0 {
		first := record.First()
		got.First = fmt.Sprintf("thread %d, line %d: %s", first.Key,
			code.Faults[first.Site].Pos.Line, code.Message(first))
	}
	return got
}

func difference(got, want answer) string {
	for i := range want.Out {
		if got.Out[i] != want.Out[i] {
			return fmt.Sprintf("out[%d] of thread %d is %d, want %d", i%outWords, i/outWords, got.Out[i], want.Out[i])
		}
	}
	if got.Faults != want.Faults || got.First != want.First {
		return fmt.Sprintf("%d faults, first %q; want %d, first %q", got.Faults, got.First, want.Faults, want.First)
	}
	return fmt.Sprintf("own is\n%v, want\n%v", got.Own, want.Own)
}
