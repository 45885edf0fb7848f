// Package images moves pictures between PNG or JPEG files and tensors:
//
//	photo, err := images.Load[float32]("photo.jpg", 3) // rows, columns, and red, green and blue
//	err = images.Save("red.png", photo.Slice(2, 0, 1))
package images

import (
	"github.com/gpurepl/gpurepl/internal/gpurt/imagefile"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// A Level is the brightness of one channel. Integers run over their whole range, and floats from 0 to 1.
type Level interface {
	uint8 | uint16 | float32 | float64
}

// Load reads a PNG or JPEG file into a new tensor on the current device, with the top row first.
// With 1 channel that is a matrix of greys. With 3 or 4, a third axis has red, green, blue and then
// alpha, which the colours are not multiplied by. Colour profiles and a camera's note of rotation are ignored.
func Load[T Level](path string, channels int) (gpu.Tensor[T], error) {
	var levels []T
	shape, err := imagefile.Read(path, channels, &levels)
	if err != nil {
		return gpu.Tensor[T]{}, err
	}
	return gpu.ToTensor(levels, shape...), nil
}

// Save writes a matrix of greys, or a tensor whose third axis has 1, 3 or 4 channels, to a file whose
// name ends in .png, .jpg or .jpeg. Floats are clamped, and NaN is 0. A PNG of uint16 has 16 bits a
// channel, and any other file 8. A JPEG has no alpha.
func Save[T Level](path string, t gpu.Tensor[T]) error {
	return imagefile.Write(path, t.ToHost(), t.Shape())
}
