package cu

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/driver/platform"
	"github.com/gpurepl/gpurepl/internal/driver/table"
)

func TestPromisedNames(t *testing.T) {
	have := map[string]bool{}
	for name := range process.functions() {
		have["cu"+name] = true
	}
	for _, e := range table.Enums {
		for _, c := range e.Members {
			have[c.Name] = true
		}
	}
	for file, count := range map[string]int{"cuda-functions.txt": 70, "cuda-constants.txt": 275} {
		names := strings.Fields(string(must(os.ReadFile(filepath.Join("testdata", file)))))
		if len(names) != count {
			t.Errorf("%s has %d names, want %d", file, len(names), count)
		}
		for _, name := range names {
			if !have[name] {
				t.Errorf("%s is missing", name)
			}
		}
	}
}

func TestEveryFunctionIsTested(t *testing.T) {
	var tests []byte
	for _, file := range must(filepath.Glob("*_test.go")) {
		tests = append(tests, must(os.ReadFile(file))...)
	}
	for name := range process.functions() {
		if !regexp.MustCompile(`\b` + name + `\(`).Match(tests) {
			t.Errorf("no test calls %s", name)
		}
	}
}

func TestConstantsPrintTheirNames(t *testing.T) {
	got := fmt.Sprintln(CUDA_ERROR_OUT_OF_MEMORY, CU_DEVICE_ATTRIBUTE_WARP_SIZE, Result(12345), CU_EVENT_DEFAULT,
		CU_EVENT_BLOCKING_SYNC|CU_EVENT_DISABLE_TIMING, CU_CTX_MAP_HOST|0x100, HostAllocFlags(0))
	const want = "CUDA_ERROR_OUT_OF_MEMORY CU_DEVICE_ATTRIBUTE_WARP_SIZE Result(12345) CU_EVENT_DEFAULT " +
		"CU_EVENT_BLOCKING_SYNC|CU_EVENT_DISABLE_TIMING CU_CTX_MAP_HOST|CtxFlags(0x100) HostAllocFlags(0x0)\n"
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestSessionsHaveTheirOwnDrivers(t *testing.T) {
	for _, devices := range []int{1, 3} {
		p := must(platform.New(platform.Options{Device: "sim", SimDevices: devices}))
		functions := functionsFor(p)
		if got := must(functions["DeviceGetCount"].(func() (int, error))()); got != devices {
			t.Errorf("got %d devices, want %d", got, devices)
		}
		d := must(p.Sim())
		ctx := must(d.DevicePrimaryCtxRetain(0))
		p.SetCurrent(d, ctx)
		if got := must(functions["CtxGetCurrent"].(func() (Context, error))()); got != Context(ctx) {
			t.Errorf("the current context is %#x, want %#x", got, ctx)
		}
	}
}
