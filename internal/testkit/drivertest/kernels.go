package drivertest

import (
	_ "embed"
	"encoding/binary"
	"testing"

	"github.com/gpurepl/gpurepl/internal/driver"
)

// Kernels is a PTX module for tests of a driver. Its comments say what each kernel does.
//
//go:embed kernels.ptx
var Kernels []byte

// Kernel loads Kernels and returns one of them.
func Kernel(tb testing.TB, d driver.Driver, ctx driver.Context, name string) driver.Function {
	tb.Helper()
	module, _, err := d.ModuleLoadDataEx(ctx, Kernels, nil)
	if err != nil {
		tb.Fatal(err)
	}
	f, err := d.ModuleGetFunction(ctx, module, name)
	if err != nil {
		tb.Fatal(err)
	}
	return f
}

// Params returns a parameter buffer: an address, then 32-bit words.
func Params(p driver.DevicePtr, words ...uint32) []byte {
	params := binary.LittleEndian.AppendUint64(nil, uint64(p))
	for _, w := range words {
		params = binary.LittleEndian.AppendUint32(params, w)
	}
	return params
}

// Must returns a value that came with no error. A panic fails the test with the caller's line.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
