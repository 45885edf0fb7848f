// Package npy reads and writes NumPy's .npy files and .npz archives:
//
//	weights, shape, err := npy.LoadArray[float32]("weights.npy")
//	err = npy.Save("out.npy", result, 256, 256)
//	bias, err := npy.LoadTensor[float32]("model.npz/bias")
//
// An array in an archive is read as if the archive were a directory. Other than in a tensor,
// data is flat, with the last index running fastest, and a shape goes beside it. The elements are
// booleans, integers, floats and complex numbers. NumPy has no gpu.BFloat16, which is saved as float32.
package npy

import (
	"fmt"

	"github.com/gpurepl/gpurepl/internal/kernel/tensor"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// An Element is a type that a file can hold, besides the half-precision ones.
type Element interface {
	~bool | ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 |
		~float32 | ~float64 | ~complex64 | ~complex128
}

// Load reads a file's elements and its shape. Elements of another type are converted as LoadInto says.
func Load[T Element | gpu.Float16 | gpu.BFloat16](path string) (data []T, shape []int, err error) {
	shape, err = LoadInto(path, &data)
	return data, shape, err
}

// LoadArray is Load into a new array on the current device.
func LoadArray[T Element | gpu.Float16 | gpu.BFloat16](path string) (data *gpu.Array[T], shape []int, err error) {
	host, shape, err := Load[T](path)
	if err != nil {
		return nil, nil, err
	}
	return gpu.ToDevice(host), shape, nil
}

// LoadTensor is Load into a new tensor on the current device. A file with no axes gives one of size 1.
func LoadTensor[T Element | gpu.Float16 | gpu.BFloat16](path string) (gpu.Tensor[T], error) {
	host, shape, err := Load[T](path)
	switch {
	case err != nil:
		return gpu.Tensor[T]{}, err
	case len(shape) > tensor.MaxRank:
		const format = "reading %s: its shape %v has more than a tensor's %d axes; use LoadArray"
		return gpu.Tensor[T]{}, fmt.Errorf(format, path, shape, tensor.MaxRank)
	case len(shape) == 0:
		shape = []int{1}
	}
	return gpu.ToTensor(host, shape...), nil
}
