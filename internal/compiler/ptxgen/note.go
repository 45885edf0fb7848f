package ptxgen

import (
	"fmt"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel/status"
	"github.com/gpurepl/gpurepl/ptx"
)

// note tells the simulator where a statement starts, and which registers its debugger may read.
func (f *function) note(v *ir.Value) {
	operands := make([]ptx.Operand, len(v.Args))
	for i, a := range v.Args {
		if a.Op == ir.Const {
			operands[i] = ptx.Int(a.Int)
		} else if a.Type == ir.Ptr {
			operands[i] = f.in(ir.Generic, a)
		} else {
			operands[i] = f.reg(a)
		}
	}
	f.emitNote(v.Int, operands...)
}

func (f *function) emitNote(number int64, operands ...ptx.Operand) {
	text := fmt.Sprint(status.NotePragma, " ", number)
	for _, o := range operands {
		text += " " + o.String()
	}
	f.code = append(f.code, &ptx.Pragma{Text: []string{text}})
}

// noteFault lets a debugger stop a thread that has faulted.
func (f *function) noteFault() {
	if f.Notes {
		f.emitNote(status.FaultNote, f.fault.site, f.fault.operands[0], f.fault.operands[1])
	}
}
