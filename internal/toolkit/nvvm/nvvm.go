// Package nvvm turns functions of NVIDIA's math library into PTX, where the CUDA toolkit is installed:
//
//	a kernel's __nv_ externs -> (this package) -> libNVVM, libdevice.10.bc -> PTX for the linker
package nvvm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Prefix begins the name of every function of the library.
const Prefix = "__nv_"

var (
	validName = regexp.MustCompile(`^` + Prefix + `[A-Za-z0-9_]+$`)
	undefined = regexp.MustCompile(`\.extern \.func\s+(` + Prefix + `\w+)`)

	modules sync.Map // from a request's text to its PTX
)

// PTX returns a module that defines the named functions, as nvcc compiles them by default, for a
// device of compute capability sm, such as 90. An error says which file or function is missing.
func PTX(names []string, sm int) (string, error) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for _, name := range names {
		if !validName.MatchString(name) {
			return "", fmt.Errorf("NVIDIA's libdevice has no function %q", name)
		}
	}
	key := fmt.Sprint(names, sm)
	if text, ok := modules.Load(key); ok {
		return text.(string), nil
	}
	lib, err := load()
	if err != nil {
		return "", fmt.Errorf("cannot link NVIDIA's libdevice for %s: %w", strings.Join(names, ", "), err)
	}
	text, err := lib.compileFor(keeping(names), sm)
	if err != nil {
		return "", err
	}
	if missing := undefined.FindStringSubmatch(text); missing != nil {
		return "", fmt.Errorf("NVIDIA's libdevice (%s) has no function %s", lib.bitcodePath, missing[1])
	}
	modules.Store(key, text)
	return text, nil
}

// keeping returns an NVVM IR module that does nothing but mark the functions as used, which draws
// their definitions out of the library. Its linker goes by name, so their true types are not needed.
func keeping(names []string) string {
	var declarations strings.Builder
	var addresses []string
	for _, name := range names {
		fmt.Fprintf(&declarations, "declare void @%s()\n", name)
		addresses = append(addresses, fmt.Sprintf("i8* bitcast (void ()* @%s to i8*)", name))
	}
	return fmt.Sprintf(`target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
%s@llvm.used = appending global [%d x i8*] [%s], section "llvm.metadata"
!nvvmir.version = !{!0}
!0 = !{i32 2, i32 0}
`, &declarations, len(names), strings.Join(addresses, ", "))
}
