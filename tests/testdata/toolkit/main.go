// Both uses of the toolkit, as far as loading their code.
package main

import (
	"fmt"
	"gpu"
	"gpu/libdevice"
)

func exp(x []float32) { x[0] = libdevice.Expf(x[0]) }

func main() {
	_, err := gpu.CompileCUDA("twice.cu", `extern "C" __global__ void twice(float *x) { *x *= 2; }`)
	fmt.Println("CUDA C:", err)
	kernel, err := gpu.Compile(exp)
	if err == nil {
		err = gpu.Try(func() { kernel.Attributes() })
	}
	fmt.Println("libdevice:", err)
}
