//go:build !windows

// Cufft calls another library, NVIDIA's cuFFT, on an array. It needs a GPU and that library,
// and says so where one is missing. At the prompt, the same needs --worker=off.
package main

import (
	"fmt"
	"log"
	"math"
	"math/cmplx"

	"github.com/ebitengine/purego"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// From cufft.h. Each function returns 0 for success.
const (
	complexToComplex = 0x29 // CUFFT_C2C
	forward          = -1   // CUFFT_FORWARD
)

var (
	plan1d    func(plan *int32, n, kind, batch int32) int32
	setStream func(plan int32, stream uintptr) int32
	execC2C   func(plan int32, in, out uint64, direction int32) int32
	destroy   func(plan int32) int32
)

func load() error {
	library, err := purego.Dlopen("libcufft.so.12", purego.RTLD_NOW) // CUDA 13's
	if err != nil {
		library, err = purego.Dlopen("libcufft.so.11", purego.RTLD_NOW) // CUDA 12's
	}
	if err != nil {
		return err
	}
	purego.RegisterLibFunc(&plan1d, library, "cufftPlan1d")
	purego.RegisterLibFunc(&setStream, library, "cufftSetStream")
	purego.RegisterLibFunc(&execC2C, library, "cufftExecC2C")
	purego.RegisterLibFunc(&destroy, library, "cufftDestroy")
	return nil
}

func check(call string, result int32) {
	if result != 0 {
		log.Fatalf("%s fails with result %d", call, result)
	}
}

func main() {
	// Left to itself, cuFFT works in the primary context of the first GPU, which package gpu uses too.
	if gpu.Current().String() != "cuda:0" {
		fmt.Println("cuFFT needs the device cuda:0")
		return
	}
	if err := load(); err != nil {
		fmt.Println("cuFFT is not installed:", err)
		return
	}
	const n = 1024
	signal, stream := gpu.Alloc[complex64](n), gpu.NewStream()
	var plan int32
	check("cufftPlan1d", plan1d(&plan, n, complexToComplex, 1))
	defer destroy(plan)
	check("cufftSetStream", setStream(plan, stream.Handle()))

	// Our kernel and cuFFT's take turns in one stream.
	stream.Do(func() {
		gpu.For(n, func(i int) {
			angle := 2 * math.Pi * float64(i) / n
			signal.Set(i, complex(float32(3*math.Sin(50*angle)+math.Cos(120*angle)), 0))
		})
	})
	check("cufftExecC2C", execC2C(plan, signal.Addr(), signal.Addr(), forward))
	stream.Sync()

	for frequency, v := range signal.Slice(0, n/2).ToHost() {
		if amplitude := cmplx.Abs(complex128(v)) * 2 / n; amplitude > 0.01 {
			fmt.Printf("frequency %d has amplitude %.2f\n", frequency, amplitude)
		}
	}
}
