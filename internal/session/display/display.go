// Package display turns values into the pictures and tables of a notebook.
//
// A value offers a display by one of the methods below, or by being an image.Image. Tensors become tables.
package display

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"reflect"
)

// A Bundle holds the forms of one value, by MIME type.
type Bundle map[string][]byte

// The MIME types that need special care.
const (
	Text = "text/plain"
	HTML = "text/html"
	PNG  = "image/png"
	JPEG = "image/jpeg"
)

// MaxBytes is the most that one form may take.
const MaxBytes = 16 << 20

// maxPixels keeps the encoding of an image, which may be endless, from taking for ever.
const maxPixels = 8192 * 8192

// Of returns the forms that a value has besides its text. It runs the value's methods.
func Of(value any) (Bundle, error) {
	b := Bundle{}
	v := reflect.ValueOf(value)
	if !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return b, nil
	}
	if t, ok := asTensor(v); ok {
		b[HTML] = t.table()
	}
	switch picture := value.(type) {
	case image.Rectangle, *image.Rectangle: // it is an image only to serve as a mask
	case image.Image:
		if err := b.addImage(picture); err != nil {
			return Bundle{}, err
		}
	}
	b.addOffers(value)
	for kind, data := range b {
		if len(data) > MaxBytes {
			return Bundle{}, fmt.Errorf("its %s takes %d bytes, and the limit is %d", kind, len(data), MaxBytes)
		} else if len(data) == 0 {
			delete(b, kind)
		}
	}
	return b, nil
}

func (b Bundle) addOffers(value any) {
	if v, ok := value.(interface{ HTML() string }); ok {
		b[HTML] = []byte(v.HTML())
	}
	if v, ok := value.(interface{ Markdown() string }); ok {
		b["text/markdown"] = []byte(v.Markdown())
	}
	if v, ok := value.(interface{ LaTeX() string }); ok {
		b["text/latex"] = []byte(v.LaTeX())
	}
	if v, ok := value.(interface{ SVG() string }); ok {
		b["image/svg+xml"] = []byte(v.SVG())
	}
	if v, ok := value.(interface{ PNG() []byte }); ok {
		b[PNG] = v.PNG()
	}
	if v, ok := value.(interface{ JPEG() []byte }); ok {
		b[JPEG] = v.JPEG()
	}
}

func (b Bundle) addImage(picture image.Image) error {
	size := picture.Bounds().Size()
	if size.X <= 0 || size.Y <= 0 {
		return nil
	} else if size.X > maxPixels/size.Y {
		return fmt.Errorf("it has %d by %d pixels, and the limit is %d in all", size.X, size.Y, maxPixels)
	}
	var encoded bytes.Buffer
	err := png.Encode(&encoded, picture)
	b[PNG] = encoded.Bytes()
	return err
}
