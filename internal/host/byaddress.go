package host

import (
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// Native code cannot pass a value that is too large to take apart as Go does. So a function with
// such values has a second gate, for native code alone. That takes the address of each large
// argument, and after the arguments an address for each large result. The function keeps none of them.

// ByAddress returns the function value of that gate, or nil if the rest does not fit the registers.
func (k Linker) ByAddress(fn *ssa.Function) *abi.Func {
	f := k.machine.function(fn)
	if f.byAddress == nil {
		sig := fn.Signature
		g := newGateByAddress(f, k.Shapes(sig.Recv(), sig.Params()), k.Shapes(nil, sig.Results()))
		if !g.callee.Convention.InRegisters() {
			return nil
		}
		f.byAddress = new(abi.Func)
		f.byAddress.Init(nil, g.callee)
	}
	return f.byAddress
}

func newGateByAddress(f *function, args, results []*abi.Type) *gate {
	var passed, returned []*abi.Type
	var addresses []Slot
	pass := func(t *abi.Type) Slot {
		if isLarge(t) {
			t, addresses = abi.For[unsafe.Pointer](), append(addresses, Slot(len(passed)))
		}
		passed = append(passed, t)
		return Slot(len(passed) - 1)
	}
	site := callSite{results: make([]Slot, len(results))}
	for _, t := range args {
		site.args = append(site.args, pass(t))
	}
	for i, t := range results {
		if isLarge(t) {
			site.results[i] = pass(t)
		}
	}
	for i, t := range results {
		if !isLarge(t) {
			site.results[i], returned = Slot(len(passed)+len(returned)), append(returned, t)
		}
	}
	g := newGate(f, passed, returned)
	g.site, g.addresses, g.callee = site, addresses, abi.NewCallee(f.machine.id, abi.ConventionOf(passed, returned), g)
	return g
}

func isLarge(t *abi.Type) bool {
	_, small := t.Scalars()
	return !small
}
