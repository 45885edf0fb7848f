package libcuda

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/testkit/cudatest"
	"github.com/gpurepl/gpurepl/internal/toolkit"
)

func TestNodeLayoutsAgainstHeader(t *testing.T) {
	header, err := toolkit.Header("cuda.h")
	if err == nil {
		_, err = exec.LookPath("cc")
	}
	if err != nil {
		cudatest.MissingTool(t, err)
	}
	var (
		k kernelNode
		s memsetNode
		c memcpyNode
	)
	source := "#include <stddef.h>\n#include <cuda.h>\n" +
		"typedef CUDA_KERNEL_NODE_PARAMS_v2 K; typedef CUDA_MEMSET_NODE_PARAMS_v1 S; typedef CUDA_MEMCPY3D_v2 C;\n"
	for inC, inGo := range map[string]uintptr{
		"sizeof(K)":                   unsafe.Sizeof(k),
		"offsetof(K, gridDimX)":       unsafe.Offsetof(k.grid),
		"offsetof(K, blockDimX)":      unsafe.Offsetof(k.block),
		"offsetof(K, sharedMemBytes)": unsafe.Offsetof(k.sharedBytes),
		"offsetof(K, extra)":          unsafe.Offsetof(k.extra),
		"sizeof(S)":                   unsafe.Sizeof(s),
		"offsetof(S, value)":          unsafe.Offsetof(s.value),
		"offsetof(S, elementSize)":    unsafe.Offsetof(s.elementSize),
		"offsetof(S, width)":          unsafe.Offsetof(s.width),
		"sizeof(C)":                   unsafe.Sizeof(c),
		"offsetof(C, srcMemoryType)":  unsafe.Offsetof(c.src.memoryType),
		"offsetof(C, srcDevice)":      unsafe.Offsetof(c.src.device),
		"offsetof(C, dstXInBytes)":    unsafe.Offsetof(c.dst),
		"offsetof(C, WidthInBytes)":   unsafe.Offsetof(c.bytes),
	} {
		source += fmt.Sprintf("_Static_assert(%s == %d, %[1]q);\n", inC, inGo)
	}
	cc := exec.Command("cc", "-fsyntax-only", "-w", "-I", filepath.Dir(header), "-x", "c", "-")
	cc.Stdin = strings.NewReader(source)
	if out, err := cc.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
