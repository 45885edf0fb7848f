package difftest

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/platform"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
	"github.com/gpurepl/gpurepl/internal/testkit/ptxtest"
	"github.com/gpurepl/gpurepl/ptx"
)

const sceneAnswersFile = "testdata/h100_scenes.txt.gz"

// A scene tries an instruction that works on memory and not on a thread's operands. Each block
// fills its shared memory, runs the code and writes that memory back. The answer is all of global memory.
type scene struct {
	name    string
	code    string
	blocks  int // 1 if 0
	cluster int // likewise
	shared  int // bytes in each block
	// memory returns each block's shared memory, and then whatever the code finds at extra.
	memory func(s source) []byte
	tensor *tensor // at extra
}

type tensor struct {
	element                    driver.TensorMapDataType
	sizes, strides, box, steps []int
	swizzle                    driver.TensorMapSwizzle
	fill                       driver.TensorMapFloatOOBFill
}

// inScene reports whether a scene, and no probe, tries the instruction.
func inScene(in *ptx.Instr) bool {
	return slices.Contains(strings.Fields("wgmma setmaxnreg mbarrier tensormap mapa getctarank"), in.Op) ||
		in.Has("bulk") || in.Has("async") && in.Op != "cp" || in.Op == "barrier" && in.Has("cluster")
}

var allScenes = sync.OnceValue(func() []*scene {
	scenes := slices.Concat(productScenes(), layoutScenes(), clusterScenes(), replaceScenes())
	for _, op := range strings.Fields("wgmma cp st red mbarrier barrier") {
		for _, form := range ptx.Forms(op) {
			if in := ptx.NewInstr(form.Opcode); inScene(in) {
				scenes = append(scenes, sceneOf(form, in)...)
			}
		}
	}
	return scenes
})

func sceneOf(form ptx.Form, in *ptx.Instr) []*scene {
	switch {
	case in.Has("mma_async"):
		return []*scene{productScene(form, form.Opcode, 1)}
	case in.Op == "wgmma", in.Has("commit_group"), in.Has("wait_group"), in.Has("prefetch"):
		return nil // they compute nothing, and the others use them
	case in.Op == "mbarrier":
		return []*scene{mbarrierScene(in)}
	case in.Op == "barrier":
		return []*scene{clusterBarrierScene(in)}
	case in.Has("tensor"):
		return []*scene{tensorScene(in, form.Opcode, func(source, *tensor) {})}
	case in.Has("bulk"):
		return []*scene{rangeScene(in)}
	}
	return []*scene{remoteStoreScene(form, in)}
}

const (
	meet = " barrier.cluster.arrive; barrier.cluster.wait; "
	// await returns when the first phase of the barrier at bar is over.
	await = " { again: mbarrier.try_wait.parity.shared.b64 p, [bar], 0; @!p bra again; } "
)

// kernel wraps the code. That may use tid, block, rank, the predicate first (of thread 0), the addresses
// tile, extra and map, a barrier for one arrival at bar, policy, and the scratch registers t, x and p.
func (s *scene) kernel(name string) string {
	move := func(load, store string) string {
		return fmt.Sprintf(`{ shl.b32 t0, tid, 4; next: setp.ge.u32 p, t0, %d; @p bra done;
		cvt.u64.u32 x0, t0; add.u64 x0, x0, image; add.u32 t1, t0, tile;
		ld.v2.b64.%s; st.v2.b64.%s; add.u32 t0, t0, %d; bra next; done: }`, s.shared, load, store, 16*blockSize)
	}
	return fmt.Sprintf(`.visible .entry %s(.param .align 64 .b8 encoded[128], .param .u64 data) .reqnctapercluster %d, 1, 1 {
	.reg .b64 image, extra, map, policy, x<8>;
	.reg .b32 tid, block, rank, tile, bar, t<8>;
	.reg .pred p, first;
	.shared .align 1024 .b8 memory[%d];
	.shared .align 8 .b64 barrier_;
	mov.u32 tid, %%tid.x; mov.u32 block, %%ctaid.x; mov.u32 rank, %%cluster_ctarank; setp.eq.u32 first, tid, 0;
	mov.u32 tile, memory; mov.u32 bar, barrier_; mov.u64 map, encoded; cvta.param.u64 map, map;
	createpolicy.fractional.L2::evict_last.b64 policy, 1.0;
	ld.param.u64 extra, [data]; cvta.to.global.u64 extra, extra;
	mad.wide.u32 image, block, %[3]d, extra; add.u64 extra, extra, %d;
	%s
	@first mbarrier.init.shared.b64 [bar], 1;
	fence.proxy.async; %s
	{ %s }
	%[6]s
	%[8]s
}
`, name, cmp.Or(s.cluster, 1), s.shared, s.extra(), move("global {x1, x2}, [x0]", "shared [t1], {x1, x2}"),
		meet, s.code, move("shared {x1, x2}, [t1]", "global [x0], {x1, x2}"))
}

func (s *scene) extra() int { return cmp.Or(s.blocks, 1) * s.shared }

func sceneModule(scenes []*scene) string {
	var b strings.Builder
	b.WriteString(".version 8.7\n.target sm_90a\n.address_size 64\n")
	for i, s := range scenes {
		b.WriteString(s.kernel(fmt.Sprint("k", i)))
	}
	return b.String()
}

// play returns the memory that each scene leaves.
func (d device) play(t *testing.T, scenes []*scene) (results [][]byte) {
	t.Helper()
	m, log, err := d.ModuleLoadDataEx(d.ctx, []byte(sceneModule(scenes)), nil)
	if err != nil {
		t.Fatal(err, log.Error)
	}
	for i, s := range scenes {
		memory := s.memory(newSource(s.name + " memory"))
		if err := d.playOne(s, drivertest.Must(d.ModuleGetFunction(d.ctx, m, fmt.Sprint("k", i))), memory); err != nil {
			t.Fatalf("%s: %v\n%s\n%+v", s.name, err, s.code, s.tensor)
		}
		results = append(results, memory)
	}
	if err := d.ModuleUnload(d.ctx, m); err != nil {
		t.Fatal(err)
	}
	return results
}

func (d device) playOne(s *scene, f driver.Function, memory []byte) error {
	data, err := d.MemAlloc(d.ctx, len(memory))
	if err != nil {
		return err
	}
	var encoded driver.TensorMap
	if x := s.tensor; x != nil {
		if encoded, err = d.encode(x, data+driver.DevicePtr(s.extra())); err != nil {
			return err
		}
	}
	params := d.pack(f, encoded, data)
	return cmp.Or(d.MemcpyHtoD(d.ctx, data, memory),
		d.LaunchKernel(d.ctx, f, [3]int{cmp.Or(s.blocks, 1), 1, 1}, [3]int{blockSize, 1, 1}, 0, 0, params),
		d.MemcpyDtoH(d.ctx, memory, data), d.MemFree(d.ctx, data))
}

// pack lays out a kernel's arguments. Only the driver knows where a tensor map goes.
func (d device) pack(f driver.Function, args ...any) (params []byte) {
	for i, arg := range args {
		offset, _, err := d.FuncGetParamInfo(d.ctx, f, i)
		params = append(params, make([]byte, drivertest.Must(offset, err)-len(params))...)
		params = drivertest.Must(binary.Append(params, binary.LittleEndian, arg))
	}
	return params
}

func (d device) encode(x *tensor, at driver.DevicePtr) (driver.TensorMap, error) {
	return d.TensorMapEncodeTiled(d.ctx, x.element, at, x.sizes, x.strides, x.box, x.steps,
		driver.CU_TENSOR_MAP_INTERLEAVE_NONE, x.swizzle, driver.CU_TENSOR_MAP_L2_PROMOTION_NONE, x.fill)
}

// openWatched returns a simulator that hands its reports to found.
func openWatched(t testing.TB, found func(*report.Report)) device {
	d, ctx := drivertest.Open(t, platform.Options{Device: "sim", OnReport: found})
	return device{d, ctx}
}

func openStrict(t testing.TB) device { return openWatched(t, func(r *report.Report) { t.Error(r) }) }

// inActs runs f on each module's worth of a seeded sample of one scene in n.
func inActs(t *testing.T, n int, f func(t *testing.T, scenes []*scene)) {
	scenes := slices.DeleteFunc(slices.Clone(allScenes()), func(s *scene) bool {
		return os.Getenv("GPUREPL_FULL") == "" && !*update && newSource(s.name+" sample").below(n) != 0
	})
	t.Run("from", func(t *testing.T) {
		for act := range slices.Chunk(scenes, probesPerModule/2) {
			t.Run(act[0].name, func(t *testing.T) {
				t.Parallel()
				f(t, act)
			})
		}
	})
}

func checksum(b []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(b)) }

func TestScenesAgainstRecordedAnswers(t *testing.T) {
	answers := readAnswers(t, sceneAnswersFile)
	if len(answers) != len(allScenes()) {
		t.Errorf("there are %d scenes but %d recorded answers", len(allScenes()), len(answers))
	}
	inActs(t, 3, func(t *testing.T, scenes []*scene) {
		for i, got := range openStrict(t).play(t, scenes) {
			if s := scenes[i]; checksum(got) != answers[s.name] {
				t.Errorf("%s differs from the H100; TestScenesAgainstGPU says where\n%s\n%+v", s.name, s.code, s.tensor)
			}
		}
	})
}

func TestScenesAgainstGPU(t *testing.T) {
	gpu := openHopper(t)
	var mu sync.Mutex
	answers := map[string]string{}
	inActs(t, 3, func(t *testing.T, scenes []*scene) {
		wanted := gpu.play(t, scenes)
		for i, got := range openStrict(t).play(t, scenes) {
			s, want := scenes[i], wanted[i]
			mu.Lock()
			answers[s.name] = checksum(want)
			mu.Unlock()
			for at := 0; at < len(want); at += 16 {
				if g, w := got[at:at+16], want[at:at+16]; !slices.Equal(g, w) {
					t.Errorf("%s: the bytes from %d are %x on the simulator and %x on the GPU\n%s", s.name, at, g, w, s.code)
					break
				}
			}
		}
	})
	if *update {
		if err := writeAnswers(sceneAnswersFile, answers); err != nil {
			t.Fatal(err)
		}
	}
}

func TestScenesAssemble(t *testing.T) {
	inActs(t, 60, func(t *testing.T, scenes []*scene) { ptxtest.Assemble(t, sceneModule(scenes)) })
}

// noise returns n bytes of numbers of a type. The regime, from 0 to 7, picks their sizes as for a warp of matrixRow.
func (s source) noise(t ptx.Type, regime, n int) []byte {
	b, word := make([]byte, 0, n+8), make([]uint64, 1)
	types := []ptx.Type{inWord(t)}
	for len(b) < n {
		if matrixRow(s, types, 32*regime, word); t == ptx.F64 {
			b = binary.LittleEndian.AppendUint64(b, word[0])
		} else {
			b = binary.LittleEndian.AppendUint32(b, uint32(word[0]))
		}
	}
	return b[:n]
}
