package gpurt

import (
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/script/statements"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// Debugging is what a debugger gives the runtime.
type Debugging struct {
	Statements *statements.Table
	// Watch returns the debugger of a launch on the simulator. The code is nil for hand-written PTX.
	Watch func(code *kernel.Code) report.Debugger
}

// Debug puts the program's launches under a debugger until stop is called.
// As a method it would bring go/ssa into the type data of every script that imports gpu.
func Debug(rt *Runtime, d Debugging) (stop func()) {
	return rt.Observe(Observer{debugging: &d})
}

// statements returns what the program is now to be compiled with, which is nil without a debugger.
func (p *program) statements() *statements.Table {
	for _, o := range p.rt.observers.all() {
		if o.debugging != nil && !p.builtIn {
			return o.debugging.Statements
		}
	}
	return nil
}
