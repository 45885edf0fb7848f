package cu

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/cudatest"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
	"github.com/gpurepl/gpurepl/internal/toolkit"
)

const (
	header = ".version 7.0\n.target sm_70\n.address_size 64\n"
	badPTX = header + ".visible .entry k() {\n\tfrobnicate;\n}\n"
	caller = header + `.extern .func (.param .b32 r) triple(.param .b32 x);
.visible .entry k(.param .u64 p) {
	.reg .b32 %r;
	.reg .b64 %a;
	.param .b32 in;
	.param .b32 out;
	ld.param.u64 %a, [p];
	ld.u32 %r, [%a];
	st.param.b32 [in], %r;
	call (out), triple, (in);
	ld.param.b32 %r, [out];
	st.u32 [%a], %r;
	ret;
}`
	callee = header + `.visible .func (.param .b32 r) triple(.param .b32 x) {
	.reg .b32 %r;
	ld.param.b32 %r, [x];
	mul.lo.u32 %r, %r, 3;
	st.param.b32 [r], %r;
	ret;
}`
)

func TestModules(t *testing.T) {
	each(t, func(r rig) {
		options := &JITOptions{Values: map[JITOption]int{CU_JIT_LOG_VERBOSE: 1, CU_JIT_MAX_REGISTERS: 32}}
		module := must(ModuleLoadDataEx(drivertest.Kernels, options))
		r.true(options.WallTime >= 0 && options.ErrorLog == "", "the results are %+v", options)
		f := must(ModuleGetFunction(module, "count"))
		r.equal(must(ModuleGetFunction(module, "count")), f)
		counter, size, err := ModuleGetGlobal(module, "counter")
		r.equal([]any{size, err}, []any{4, nil})
		r.ok(LaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0))
		r.holds(counter, 8)
		r.fails(second(ModuleGetFunction(module, "absent")), CUDA_ERROR_NOT_FOUND)
		r.fails(third(ModuleGetGlobal(module, "absent")), CUDA_ERROR_NOT_FOUND)

		r.ok(ModuleUnload(module))
		r.fails(ModuleUnload(module), CUDA_ERROR_INVALID_HANDLE)
		r.fails(LaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0), CUDA_ERROR_INVALID_HANDLE)

		r.fails(second(ModuleLoadDataEx([]byte(badPTX), options)), CUDA_ERROR_INVALID_PTX, "frobnicate")
		r.true(strings.Contains(options.ErrorLog, "5"), "no line in the log %q", options.ErrorLog)
		r.fails(second(ModuleLoadDataEx([]byte(caller), nil)), CUDA_ERROR_INVALID_PTX, "triple")
		r.fails(second(ModuleLoadDataEx(drivertest.Kernels, &JITOptions{Values: map[JITOption]int{CU_JIT_INFO_LOG_BUFFER: 1}})), CUDA_ERROR_INVALID_VALUE)
		for _, junk := range []string{"", "junk", "\x7fELF"} {
			r.true(second(ModuleLoadDataEx([]byte(junk), nil)) != nil, "%q loaded", junk)
		}
	})
}

func TestBinaryImages(t *testing.T) {
	nvcc, err := toolkit.Program("nvcc")
	if err != nil {
		cudatest.MissingTool(t, err)
	}
	dir := t.TempDir()
	source := filepath.Join(dir, "kernels.ptx")
	must(0, os.WriteFile(source, drivertest.Kernels, 0o644))
	each(t, func(r rig) {
		arch := "-arch=" + map[string]string{"sim": "sm_90", "cuda": "native"}[r.device]
		for _, kind := range []string{"cubin", "fatbin"} {
			path := filepath.Join(dir, r.device+"."+kind)
			if _, err := os.Stat(path); err != nil {
				if out, err := exec.Command(nvcc, "-"+kind, arch, "-o", path, source).CombinedOutput(); err != nil {
					r.Fatalf("nvcc: %v\n%s", err, out)
				}
			}
			image := must(os.ReadFile(path))
			module, err := ModuleLoadDataEx(image, nil)
			if r.device == "sim" {
				r.fails(err, CUDA_ERROR_NO_BINARY_FOR_GPU, "only PTX")
				continue
			}
			p := r.upload(1)
			r.ok(add(must(ModuleGetFunction(must(module, err), "add")), 0, p, 1, 2))
			r.holds(p, 3)
			r.fails(second(ModuleLoadDataEx(image[:len(image)/2], nil)), CUDA_ERROR_INVALID_IMAGE, "cut short")
		}
	})
}

func TestLinks(t *testing.T) {
	each(t, func(r rig) {
		options := new(JITOptions)
		link := must(LinkCreate(options))
		r.Chdir(r.TempDir())
		r.ok(os.WriteFile("the callee.ptx", []byte(callee), 0o644))
		r.ok(LinkAddData(link, CU_JIT_INPUT_PTX, []byte(caller), "caller.ptx", nil))
		r.ok(LinkAddFile(link, CU_JIT_INPUT_PTX, "the callee.ptx", nil))
		image := must(LinkComplete(link))
		r.ok(LinkDestroy(link))
		r.fails(LinkDestroy(link), CUDA_ERROR_INVALID_HANDLE)
		r.fails(second(LinkComplete(link)), CUDA_ERROR_INVALID_HANDLE)
		p := r.upload(14)
		r.ok(LaunchKernel(must(ModuleGetFunction(must(ModuleLoadDataEx(image, nil)), "k")), 1, 1, 1, 1, 1, 1, 0, 0, p))
		r.holds(p, 42)

		link = must(LinkCreate(options))
		r.ok(LinkAddData(link, CU_JIT_INPUT_PTX, []byte(caller), "caller.ptx", nil))
		_, err := LinkComplete(link)
		code := CUDA_ERROR_INVALID_SOURCE
		if r.device == "cuda" && ResultOf(err) == CUDA_ERROR_UNKNOWN { // after earlier failures in the process
			code = CUDA_ERROR_UNKNOWN
		}
		r.fails(err, code, "triple")
		r.true(strings.Contains(options.ErrorLog, "triple"), "the log is %q", options.ErrorLog)
		r.ok(LinkDestroy(link))

		// Nothing that follows a failed link may depend on its thread.
		runtime.LockOSThread()
		var other sync.WaitGroup
		other.Go(func() {
			link = must(LinkCreate(nil))
			r.ok(add(kernel("add"), 0, p, 1, 1))
			r.holds(p, 43)
		})
		other.Wait()
		runtime.UnlockOSThread()
		r.fails(LinkAddFile(link, CU_JIT_INPUT_PTX, "absent.ptx", nil), CUDA_ERROR_FILE_NOT_FOUND)
		r.fails(LinkAddData(link, CU_JIT_INPUT_PTX, []byte(badPTX), "bad.ptx", nil), CUDA_ERROR_INVALID_PTX, "frobnicate")
		r.ok(LinkDestroy(link))
	})
}

func TestLaunches(t *testing.T) {
	each(t, func(r rig) {
		f, p := kernel("shape"), r.upload(make([]uint32, 7)...)
		r.ok(LaunchKernel(f, 2, 3, 4, 5, 6, 7, 0, 0, true, p, int32(99)))
		r.holds(p, 1, 2, 3, 4, 5, 6, 99)
		r.ok(LaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, Bytes([]uint64{0, uint64(p), 100})[:20]))
		r.holds(p+24, 100)
		offset, size, err := FuncGetParamInfo(f, 2)
		r.equal([]any{offset, size, err}, []any{16, 4, nil})

		for words, args := range map[string][]any{
			"more than 2 arguments":                 {true, p},
			"takes 3 arguments, not 4":              {true, p, int32(0), p},
			"argument 3, of type int, has 8 bytes,": {true, p, 0},
			"argument 2 is a []int":                 {true, []int{1}, int32(0)},
		} {
			r.fails(LaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, args...), CUDA_ERROR_INVALID_VALUE, words)
		}
		r.fails(LaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, make([]byte, 64)), CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES)
		r.fails(LaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, make([]byte, 0)), CUDA_ERROR_INVALID_VALUE)
		for _, d := range [][6]int{{0, 1, 1, 1, 1, 1}, {1, 65536, 1, 1, 1, 1}, {1<<32 + 1, 1, 1, 1, 1, 1}, {1, 1, 1, -1, 1, 1}, {1, 1, 1, 33, 32, 1}, {1, 1, 1, 1, 1, 65}} {
			r.fails(LaunchKernel(f, d[0], d[1], d[2], d[3], d[4], d[5], 0, 0, true, p, int32(0)), CUDA_ERROR_INVALID_VALUE, "cuLaunchKernel")
		}
		r.fails(LaunchKernel(kernel("count"), 1, 1, 1, 256, 1, 1, 0, 0), CUDA_ERROR_INVALID_VALUE)
		r.ok(CtxSynchronize())
	})
}

func TestFunctionAttributes(t *testing.T) {
	each(t, func(r rig) {
		f := kernel("count")
		r.equal(must(FuncGetAttribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, f)), 128)
		r.equal(must(FuncGetAttribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, f)), 64)
		r.equal(must(FuncGetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, f)), 48<<10-64)
		r.equal(must(FuncGetAttribute(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, f)), -1)
		r.true(must(FuncGetAttribute(CU_FUNC_ATTRIBUTE_NUM_REGS, f)) > 0, "no registers")
		r.fails(second(FuncGetAttribute(999, f)), CUDA_ERROR_INVALID_VALUE)
		r.ok(FuncSetCacheConfig(f, CU_FUNC_CACHE_PREFER_SHARED))
		r.fails(FuncSetCacheConfig(12345, CU_FUNC_CACHE_PREFER_L1), CUDA_ERROR_INVALID_HANDLE)

		const large = 60 << 10
		launch := func() error { return LaunchKernel(f, 1, 1, 1, 1, 1, 1, large, 0) }
		r.fails(launch(), CUDA_ERROR_INVALID_VALUE)
		r.ok(FuncSetAttribute(f, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, large))
		r.ok(launch())
		r.ok(FuncSetAttribute(f, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1024))
		r.fails(launch(), CUDA_ERROR_INVALID_VALUE)
		r.fails(FuncSetAttribute(f, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1<<20), CUDA_ERROR_INVALID_VALUE)
		r.fails(FuncSetAttribute(f, CU_FUNC_ATTRIBUTE_NUM_REGS, 8), CUDA_ERROR_INVALID_VALUE)
		r.ok(CtxSynchronize())
	})
}

func TestOccupancy(t *testing.T) {
	each(t, func(r rig) {
		f := kernel("add")
		attribute := func(a DeviceAttribute) int { return must(DeviceGetAttribute(a, 0)) }
		threads, processors := attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR), attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
		r.equal(must(OccupancyMaxActiveBlocksPerMultiprocessor(f, 256, 0)), threads/256)
		const shared = 40 << 10
		fit := attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) / (shared + attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK))
		r.equal(must(OccupancyMaxActiveBlocksPerMultiprocessor(f, 32, shared)), fit)
		r.equal(must(OccupancyMaxActiveBlocksPerMultiprocessor(f, 2048, 0)), 0)
		r.fails(second(OccupancyMaxActiveBlocksPerMultiprocessor(f, 0, 0)), CUDA_ERROR_INVALID_VALUE)

		pair := func(grid, block int, err error) [2]int { return must([2]int{grid, block}, err) }
		r.equal(pair(OccupancyMaxPotentialBlockSize(f, nil, 0, 256)), [2]int{processors * threads / 256, 256})
		for _, limit := range []int{0, 100, 700} {
			want := pair(OccupancyMaxPotentialBlockSize(f, nil, shared, limit))
			constant := func(int) int { return shared }
			r.equal(pair(OccupancyMaxPotentialBlockSize(f, constant, 0, limit)), want)
			r.equal(pair(OccupancyMaxPotentialBlockSizeWithFlags(f, nil, shared, limit, CU_OCCUPANCY_DEFAULT)), want)
			r.equal(pair(OccupancyMaxPotentialBlockSizeWithFlags(f, constant, 0, limit, CU_OCCUPANCY_DEFAULT)), want)
		}
		block := pair(OccupancyMaxPotentialBlockSize(f, func(n int) int { return 512 * n }, 0, 0))[1]
		r.true(block > 0 && block <= 96, "blocks of %d threads do not fit in 48 KiB", block)
	})
}
