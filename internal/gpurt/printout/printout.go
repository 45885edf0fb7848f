// Package printout turns the records that a kernel's calls of fmt leave in its output buffer into text.
package printout

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"go/types"
	"io"
	"slices"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/gpurt/hostcopy"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/kernel/status"
)

// A Format has what it takes to read the records of one launch.
type Format struct {
	Code      *kernel.Code
	Host      kernel.Host // boxes the operands
	Originals hostcopy.Originals
}

// A call is one record.
type call struct {
	key    uint64
	site   *kernel.PrintSite
	record []byte
}

// calls returns the records of an output buffer that are panics, or those that are not.
func calls(data []byte, code *kernel.Code, panics bool) (list []call) {
	for len(data) >= status.PrintHeader {
		key, index := binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[8:])
		if index >= uint64(len(code.Prints)) || code.Prints[index].Size > len(data) {
			break // status.EndOfOutput
		}
		site := &code.Prints[index]
		if site.Panic == panics {
			list = append(list, call{key, site, data[:site.Size]})
		}
		data = data[site.Size:]
	}
	return list
}

// Message returns a function that gives the message of a fault. It may run the program's String methods.
func (f Format) Message(fault status.Fault, data []byte) func() string {
	for _, c := range calls(data, f.Code, true) {
		if c.key == fault.Key {
			record := slices.Clone(c.record)
			return func() string { return string(f.append(nil, c.site, record)) }
		}
	}
	return func() string { return f.Code.Message(fault) }
}

// Write prints the calls in an output buffer in the order of their threads.
func (f Format) Write(w io.Writer, data []byte) {
	calls := calls(data, f.Code, false)
	slices.SortStableFunc(calls, func(a, b call) int { return cmp.Compare(a.key, b.key) })
	var text []byte
	for i, c := range calls {
		text = f.append(text, c.site, c.record)
		if len(text) >= 64<<10 || i == len(calls)-1 {
			_, _ = w.Write(text) // as with fmt.Print, whose error no kernel can see
			text = text[:0]
		}
	}
}

func (f Format) append(text []byte, site *kernel.PrintSite, record []byte) []byte {
	args := make([]any, len(site.Args))
	for i, arg := range site.Args {
		at := unsafe.Pointer(unsafe.SliceData(record[arg.Offset:]))
		if value.Kind(arg.Type) == types.String {
			span := (*[2]uint64)(at)
			s := f.Code.Strings[span[0]:][:span[1]]
			at = unsafe.Pointer(&s)
		}
		if _, ok := arg.Type.Underlying().(*types.Pointer); ok {
			at = unsafe.Pointer(new(f.Originals.Of(*(*uint64)(at))))
		}
		if value.Kind(arg.Type) != types.UntypedNil {
			args[i] = f.Host.Box(arg.Type, at)
		}
	}
	switch site.Func {
	case "Printf", "Sprintf":
		return fmt.Appendf(text, args[0].(string), args[1:]...)
	case "Errorf":
		return append(text, fmt.Errorf(args[0].(string), args[1:]...).Error()...)
	case "Println", "Sprintln":
		return fmt.Appendln(text, args...)
	}
	return fmt.Append(text, args...)
}
