// Package printout turns the records that a kernel's calls of fmt leave in its output buffer into text.
package printout

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/gpurepl/gpurepl/internal/gpurt/hostcopy"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/kernel/status"
)

// A Format has what it takes to read the records of one launch.
type Format struct {
	Code      *kernel.Code
	Host      kernel.Host // boxes the operands
	Originals hostcopy.Originals
}

// A record is what one site has written once.
type record struct {
	site *kernel.PrintSite
	data []byte
}

// A call is the record of a print or a panic, after those of the values in its interfaces.
type call struct {
	key     uint64
	records []record
}

// calls returns the calls of one kind in an output buffer.
func calls(data []byte, code *kernel.Code, kind kernel.PrintKind) (list []call) {
	held := map[uint64][]record{} // by thread
	for len(data) >= status.PrintHeader {
		key, index := binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[8:])
		if index >= uint64(len(code.Prints)) || code.Prints[index].Size > len(data) {
			break // status.EndOfOutput
		}
		site := &code.Prints[index]
		records := append(held[key], record{site, data[:site.Size]})
		switch site.Kind {
		case kernel.Held, kernel.HeldTarget:
			held[key] = records
		case kind:
			list = append(list, call{key, records})
			fallthrough
		default:
			delete(held, key)
		}
		data = data[site.Size:]
	}
	return list
}

// Message returns a function that gives the message of a fault. It may run the program's String methods.
func (f Format) Message(fault status.Fault, data []byte) func() string {
	for _, c := range calls(data, f.Code, kernel.PanicValue) {
		if c.key == fault.Key {
			for i, r := range c.records {
				c.records[i].data = slices.Clone(r.data) // and not the whole buffer
			}
			return func() string { return string(f.append(nil, c)) }
		}
	}
	return func() string { return f.Code.Message(fault) }
}

// Write prints the calls in an output buffer in the order of their threads.
func (f Format) Write(w io.Writer, data []byte) {
	calls := calls(data, f.Code, kernel.Output)
	slices.SortStableFunc(calls, func(a, b call) int { return cmp.Compare(a.key, b.key) })
	var text []byte
	for i, c := range calls {
		text = f.append(text, c)
		if len(text) >= 64<<10 || i == len(calls)-1 {
			_, _ = w.Write(text) // as with fmt.Print, whose error no kernel can see
			text = text[:0]
		}
	}
}

func (f Format) append(text []byte, c call) []byte {
	r := &reader{Format: f, unread: c.records}
	defer runtime.KeepAlive(r)
	args := r.operands()
	switch c.records[len(c.records)-1].site.Func {
	case "Printf", "Sprintf":
		return fmt.Appendf(text, args[0].(string), args[1:]...)
	case "Errorf":
		return append(text, fmt.Errorf(args[0].(string), args[1:]...).Error()...)
	case "Println", "Sprintln":
		return fmt.Appendln(text, args...)
	}
	return fmt.Append(text, args...)
}
