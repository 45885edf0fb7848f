package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

const (
	magic         = "\x93NUMPY"
	maxHeader     = 1 << 16
	maxDimensions = 64 // as in NumPy
	alignment     = 64 // of the data in a file
)

// dtypes maps NumPy's names, without the byte order, to Go's types.
var dtypes = map[string]any{
	"b1": false, "i1": int8(0), "i2": int16(0), "i4": int32(0), "i8": int64(0),
	"u1": uint8(0), "u2": uint16(0), "u4": uint32(0), "u8": uint64(0),
	"f2": gpu.Float16{}, "f4": float32(0), "f8": float64(0), "c8": complex64(0), "c16": complex128(0),
}

// dtypeOf returns NumPy's name for t, or "".
func dtypeOf(t reflect.Type) string {
	letter := ""
	switch zero := reflect.Zero(t); {
	case t == float16Type:
		letter = "f"
	case t.Kind() == reflect.Bool:
		letter = "b"
	case zero.CanInt():
		letter = "i"
	case zero.CanUint():
		letter = "u"
	case zero.CanFloat():
		letter = "f"
	case zero.CanComplex():
		letter = "c"
	default:
		return ""
	}
	return letter + strconv.Itoa(int(t.Size()))
}

// A header describes the data that follows it.
type header struct {
	dtype     string
	bigEndian bool
	fortran   bool // the first index runs fastest
	shape     []int
}

// count returns how many elements a shape has.
func count(shape []int) (n int, ok bool) {
	n = 1
	for _, length := range shape {
		if length < 0 || length > 0 && n > math.MaxInt/length {
			return 0, false
		}
		n *= length
	}
	return n, len(shape) <= maxDimensions
}

func (h header) encode() []byte {
	order := "<"
	if len(h.dtype) == 2 && h.dtype[1] == '1' {
		order = "|"
	}
	shape := strings.ReplaceAll(strings.Trim(fmt.Sprint(h.shape), "[]"), " ", ", ")
	if len(h.shape) == 1 {
		shape += ","
	}
	text := fmt.Sprintf("{'descr': '%s%s', 'fortran_order': False, 'shape': (%s), }", order, h.dtype, shape)
	start := magic + "\x01\x00"
	text += strings.Repeat(" ", -(len(start)+2+len(text)+1)&(alignment-1)) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(start), uint16(len(text))), text...)
}

// fields matches the keys of the header's Python dictionary, and their values.
var fields = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`['"](\w+)['"]\s*:\s*(\([^)]*\)|['"][^'"]*['"]|\w+|\[)`)
})

// readHeader also returns the header's size.
func readHeader(r io.Reader) (h header, size int, err error) {
	start := make([]byte, len(magic)+2)
	if _, err := io.ReadFull(r, start); err != nil || !bytes.HasPrefix(start, []byte(magic)) {
		if bytes.HasPrefix(start, []byte("PK")) {
			return h, 0, errors.New("it is a zip archive, and can be read if its name ends in .npz")
		}
		return h, 0, errors.New("it is not a .npy file")
	}
	var length [4]byte
	lengthSize := 4
	switch version := start[len(magic)]; version {
	case 1:
		lengthSize = 2
	case 2, 3:
	default:
		return h, 0, fmt.Errorf("its format version is %d; 1 to 3 can be read", version)
	}
	_, err = io.ReadFull(r, length[:lengthSize])
	n := binary.LittleEndian.Uint32(length[:])
	if n > maxHeader {
		return h, 0, fmt.Errorf("its header has %d bytes; the limit is %d", n, maxHeader)
	}
	text := make([]byte, n)
	if err == nil {
		_, err = io.ReadFull(r, text)
	}
	if err != nil {
		return h, 0, errors.New("it ends inside its header")
	}
	h, err = parseHeader(string(text))
	return h, len(start) + lengthSize + len(text), err
}

func parseHeader(text string) (h header, err error) {
	values := map[string]string{}
	for _, match := range fields().FindAllStringSubmatch(text, -1) {
		values[match[1]] = match[2]
	}
	descr, order, shape := strings.Trim(values["descr"], `'"`), values["fortran_order"], values["shape"]
	damaged := fmt.Errorf("its header is damaged: %.120q", strings.TrimSpace(text))
	if descr == "" || order != "True" && order != "False" || !strings.HasPrefix(shape, "(") {
		return h, damaged
	}
	h = header{
		dtype: strings.TrimLeft(descr, "<>|="), bigEndian: descr[0] == '>', fortran: order == "True", shape: []int{},
	}
	if descr == "[" {
		return h, errors.New("its elements are records; save each field to a file of its own")
	} else if dtypes[h.dtype] == nil {
		return h, fmt.Errorf("its elements are %.20q; only booleans and numbers can be read", descr)
	}
	for field := range strings.FieldsFuncSeq(shape, func(r rune) bool { return strings.ContainsRune("(), L", r) }) {
		length, err := strconv.Atoi(field)
		if err != nil {
			return h, damaged
		}
		h.shape = append(h.shape, length)
	}
	if _, ok := count(h.shape); !ok {
		return h, damaged
	}
	return h, nil
}
