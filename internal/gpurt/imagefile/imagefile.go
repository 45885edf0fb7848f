// Package imagefile has the loops behind package gpu/images, which scripts would otherwise interpret:
//
//	PNG or JPEG <-> imagefile <-> a slice of uint8, uint16, float32 or float64, row by row
package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
)

const (
	// maxPixels keeps a small damaged file from asking for all memory.
	maxPixels   = 1 << 28
	jpegQuality = 95
	full        = math.MaxUint16
)

// Read sets the slice that levels points to, and returns its shape.
func Read(path string, channels int, levels any) (shape []int, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	picture, err := decode(content, channels)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	switch levels := levels.(type) {
	case *[]uint8:
		*levels = collect(picture, channels, narrow)
	case *[]uint16:
		*levels = collect(picture, channels, func(v uint16) uint16 { return v })
	case *[]float32:
		*levels = collect(picture, channels, func(v uint16) float32 { return float32(v) / full })
	case *[]float64:
		*levels = collect(picture, channels, func(v uint16) float64 { return float64(v) / full })
	}
	if shape = []int{picture.Bounds().Dy(), picture.Bounds().Dx()}; channels > 1 {
		shape = append(shape, channels)
	}
	return shape, nil
}

func knownChannels(n int) bool { return n == 1 || n == 3 || n == 4 }

// narrow rounds a level of 16 bits to 8.
func narrow(v uint16) uint8 { return uint8((uint32(v) + 0x80) / 0x101) }

func decode(content []byte, channels int) (image.Image, error) {
	if !knownChannels(channels) {
		return nil, fmt.Errorf("there can be 1, 3 or 4 channels, not %d", channels)
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(content))
	switch {
	case errors.Is(err, image.ErrFormat):
		return nil, errors.New("it is neither a PNG nor a JPEG file")
	case err != nil:
		return nil, err
	case size.Width*size.Height > maxPixels:
		return nil, fmt.Errorf("it has %d by %d pixels; the limit is %d in all", size.Width, size.Height, maxPixels)
	}
	picture, _, err := image.Decode(bytes.NewReader(content))
	return picture, err
}

func collect[T any](picture image.Image, channels int, level func(uint16) T) []T {
	bounds, at := picture.Bounds(), straight(picture)
	levels := make([]T, 0, bounds.Dx()*bounds.Dy()*channels)
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			c := at(x, y)
			pixel := [4]uint16{c.R, c.G, c.B, c.A}
			if channels == 1 {
				pixel[0] = luma(c)
			}
			for _, v := range pixel[:channels] {
				levels = append(levels, level(v))
			}
		}
	}
	return levels
}

// luma weighs the colours as JPEG does.
func luma(c color.NRGBA64) uint16 {
	return uint16((299*uint32(c.R) + 587*uint32(c.G) + 114*uint32(c.B) + 500) / 1000)
}

// straight returns a reader of pixels that keeps the colours of transparent ones, which the conversions
// of package color lose.
func straight(picture image.Image) func(x, y int) color.NRGBA64 {
	widen := func(c color.NRGBA) color.NRGBA64 {
		wide := func(level uint8) uint16 { return uint16(level) * 0x101 }
		return color.NRGBA64{R: wide(c.R), G: wide(c.G), B: wide(c.B), A: wide(c.A)}
	}
	switch p := picture.(type) {
	case *image.NRGBA:
		return func(x, y int) color.NRGBA64 { return widen(p.NRGBAAt(x, y)) }
	case *image.NRGBA64:
		return p.NRGBA64At
	case *image.RGBA, *image.RGBA64, *image.Gray, *image.Gray16, *image.YCbCr, *image.CMYK:
		opaque := p.(image.RGBA64Image) // as decoders make them
		return func(x, y int) color.NRGBA64 { return color.NRGBA64(opaque.RGBA64At(x, y)) }
	}
	return func(x, y int) color.NRGBA64 { return widen(color.NRGBAModel.Convert(picture.At(x, y)).(color.NRGBA)) }
}

// Write saves a slice of levels, in the format that the file's name asks for.
func Write(path string, levels any, shape []int) error {
	var encoded bytes.Buffer
	if err := encode(&encoded, strings.ToLower(filepath.Ext(path)), levels, shape); err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	return os.WriteFile(path, encoded.Bytes(), 0o666)
}

func encode(w *bytes.Buffer, extension string, levels any, shape []int) error {
	channels := 1
	if len(shape) == 3 {
		channels = shape[2]
	}
	if len(shape) < 2 || len(shape) > 3 || !knownChannels(channels) || shape[0] == 0 || shape[1] == 0 {
		return fmt.Errorf("the shape is %v; it must be rows, columns and perhaps 1, 3 or 4 channels, and not empty",
			shape)
	}
	switch bounds := image.Rect(0, 0, shape[1], shape[0]); {
	case extension == ".png":
		// The default level takes up to six times as long, which would be most of a script's time.
		encoder := png.Encoder{CompressionLevel: png.BestSpeed}
		return encoder.Encode(w, imageOf(levels, bounds, channels))
	case extension != ".jpg" && extension != ".jpeg":
		return errors.New("the name must end in .png, .jpg or .jpeg")
	case channels == 4:
		return errors.New("a JPEG has no alpha: save a PNG, or Slice(2, 0, 3) of the tensor")
	default:
		return jpeg.Encode(w, imageOf(levels, bounds, channels), &jpeg.Options{Quality: jpegQuality})
	}
}

func imageOf(levels any, bounds image.Rectangle, channels int) image.Image {
	var pix []byte
	switch levels := levels.(type) {
	case []uint8:
		pix = levels
	case []float32:
		pix = quantize(levels)
	case []float64:
		pix = quantize(levels)
	case []uint16:
		pix, _ = binary.Append(nil, binary.BigEndian, levels) // which takes any slice of numbers
	}
	depth := len(pix) / (bounds.Dx() * bounds.Dy() * channels) // in bytes
	if channels == 3 {
		pix = withAlpha(pix, depth)
	}
	switch stride := len(pix) / bounds.Dy(); {
	case channels == 1 && depth == 1:
		return &image.Gray{Pix: pix, Stride: stride, Rect: bounds}
	case channels == 1:
		return &image.Gray16{Pix: pix, Stride: stride, Rect: bounds}
	case depth == 1:
		return &image.NRGBA{Pix: pix, Stride: stride, Rect: bounds}
	default:
		return &image.NRGBA64{Pix: pix, Stride: stride, Rect: bounds}
	}
}

func quantize[T float32 | float64](levels []T) []byte {
	pix := make([]byte, len(levels))
	for i, v := range levels {
		if v > 0 {
			pix[i] = uint8(min(v, 1)*math.MaxUint8 + 0.5)
		}
	}
	return pix
}

func withAlpha(colours []byte, depth int) []byte {
	pix := bytes.Repeat([]byte{math.MaxUint8}, len(colours)/3*4)
	for i := range len(colours) / (3 * depth) {
		copy(pix[4*depth*i:], colours[3*depth*i:][:3*depth])
	}
	return pix
}
