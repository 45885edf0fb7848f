package frontend

import (
	"go/types"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/kernel/status"
)

// print writes the operands to the launch's output. The host formats them.
func (s site) print() value {
	operands := s.variadic()
	if len(s.args) == 2 {
		operands = append([]operand{{types.Typ[types.String], s.args[0]}}, operands...)
	}
	if s.request.Mode == Device {
		refuse(s.Pos, "a function that PTX calls cannot print")
	}
	site := kernel.PrintSite{Func: s.fn.Name()}
	record := &ir.Layout{Size: status.PrintHeader}
	var args value
	for _, o := range operands {
		l := s.layouts.of(o.typ)
		if l.large || !l.plain && !is(o.typ, types.IsString) {
			refuse(s.Pos, "a kernel can print booleans, numbers, constant strings, and arrays and structs of up to %d numbers, but no %s",
				maxScalars, typeName(o.typ))
		}
		site.Args = append(site.Args, kernel.PrintArg{Type: types.Default(o.typ), Offset: int(record.Size)})
		for _, part := range l.scalars {
			record.Offsets, record.Widths = append(record.Offsets, record.Size+part.offset), append(record.Widths, part.width)
		}
		record.Size += (l.size + 7) &^ 7
		args = append(args, o.value...)
	}
	site.Size = int(record.Size)
	s.EmitAux(ir.Print, ir.Void, int64(len(s.prints)), record, args...)
	s.prints = append(s.prints, site)
	return value{s.Int64(0)}
}
