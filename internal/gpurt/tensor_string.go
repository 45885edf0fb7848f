package gpurt

import (
	"fmt"
	"runtime"
	"strings"
	"unicode/utf8"

	"github.com/gpurepl/gpurepl/internal/gpurt/value"
)

// String shows the type, the shape, the device and the corners. Like Array.String, it raises no fault.
func (t Tensor) String() string {
	if t.Data == nil {
		return "gpu.Tensor(zero)"
	}
	c := t.Data.mem.ctx
	head := fmt.Sprintf("gpu.Tensor[%s](shape %v, %v)", value.Name(t.Data.elem.typ), t.Layout.Shape(), c.dev)
	if err := t.Data.gone(); err != nil {
		return fmt.Sprintf("%s: %v", head, err)
	}
	if t.Layout.Len() == 0 {
		return head + " []"
	}
	p := tensorPrinter{Tensor: t, cells: map[int]string{}}
	p.block(0, 0) // the first pass reads the elements and finds their width
	if runtime.KeepAlive(t); p.err != nil {
		return fmt.Sprintf("%s: %v", head, withoutCall(p.err))
	}
	c.deliverEarlier()
	if t.Layout.Rank == 1 {
		p.width = 0
		return head + " " + p.block(0, 0)
	}
	return head + "\n" + p.block(0, 0)
}

type tensorPrinter struct {
	Tensor
	cells map[int]string // by place in the array
	width int            // of the widest cell
	err   error
}

// block returns the axes from this one on, of the part that starts at a place in the array.
func (p *tensorPrinter) block(axis, at int) string {
	if axis == p.Layout.Rank {
		return fmt.Sprintf("%*s", p.width, p.cell(at))
	}
	inner := p.Layout.Rank - axis - 1
	end, gap := 4, " "
	if inner > 0 {
		gap = strings.Repeat("\n", min(inner, 2)) + strings.Repeat(" ", axis+1)
	}
	if inner > 1 {
		end = 1
	}
	var parts []string
	for i, size := 0, p.Layout.Size[axis]; i < size; i++ {
		if i == end && size > 2*end+2 {
			parts, i = append(parts, "..."), size-end
		}
		parts = append(parts, p.block(axis+1, at+i*p.Layout.Stride[axis]))
	}
	return "[" + strings.Join(parts, gap) + "]"
}

func (p *tensorPrinter) cell(at int) string {
	if _, read := p.cells[at]; !read && p.err == nil {
		var texts []string
		texts, p.err = p.Data.view(at, at+1).texts()
		p.cells[at] = strings.Join(texts, "")
		p.width = max(p.width, utf8.RuneCountInString(p.cells[at]))
	}
	return p.cells[at]
}
