package ptxgen

import (
	"fmt"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/compiler/opt"
	"github.com/gpurepl/gpurepl/ptx"
)

// needHopper makes the module one for sm_90 alone, which has instructions that later GPUs lack.
func (g *generator) needHopper() {
	if g.SM == 90 {
		g.Module.Target, g.Module.Version = []string{"sm_90a"}, newer(g.Module.Version, isa(8, 0))
	}
}

// matrixProduct emits the fence, the chain of wgmma and the wait as one straight run on the same
// registers. ptxas waits after each wgmma if anything comes between that touches a sum or may exit.
func (f *function) matrixProduct(v *ir.Value) {
	f.needHopper()
	p := v.Aux.(ir.Product)
	// The first step can ignore the sums, which saves clearing them.
	fresh := !slices.ContainsFunc(v.Args[:p.Sums()], func(sum *ir.Value) bool { return !sum.IsConst(0) })
	sums := make(ptx.Vector, p.Sums())
	for i := range sums {
		if sums[i] = f.temp(ir.F32); !fresh {
			f.emit("mov.f32", sums[i], f.operand(v.Args[i]))
		}
	}
	type pair struct{ left, right ptx.Operand }
	var factors []pair
	args := v.Args[p.Sums():]
	word := func() ptx.Operand {
		next := args[0]
		args = args[1:]
		return f.inRegister(next)
	}
	descriptor := func() ptx.Operand {
		return f.compute(ir.I64, "mov.b64", ptx.Vector{word(), f.compute(ir.I32, "mov.b32", ptx.Int(p.UpperHalf))})
	}
	for range p.Steps {
		right := descriptor()
		for range p.Strips {
			if p.InRegisters {
				factors = append(factors, pair{ptx.Vector{word(), word(), word(), word()}, right})
			} else {
				factors = append(factors, pair{descriptor(), right})
			}
		}
	}
	format := map[bool]string{false: "f16", true: "bf16"}[p.BFloat]
	opcode := fmt.Sprintf("wgmma.mma_async.sync.aligned.m64n%dk16.f32.%s.%[2]s", p.Cols, format)
	f.emit("wgmma.fence.sync.aligned")
	// After the factors: whether to add, the two signs, and which factors in memory
	// have the inner axis down their columns.
	options := []ptx.Operand{flag(true), flag(true), flag(false), flag(!p.Transposed)}
	if p.InRegisters {
		options = slices.Delete(options, 2, 3)
	}
	for i, two := range factors {
		strip, adds := sums[i%p.Strips*p.Cols/2:][:p.Cols/2], flag(i >= p.Strips || !fresh)
		f.emit(opcode, append([]ptx.Operand{strip, two.left, two.right, adds}, options...)...)
	}
	f.emit("wgmma.commit_group.sync.aligned")
	f.emit("wgmma.wait_group.sync.aligned", ptx.Int(0))
	for i, r := range f.results[v] {
		if r != nil {
			f.emit("mov.f32", f.names[r.ID], sums[i])
		}
	}
}

func flag(set bool) ptx.Int {
	if set {
		return 1
	}
	return 0
}

// together counts the block's threads where one may have faulted, and ends them all if so.
func (f *function) together(v *ir.Value) {
	if f.afterFaults == nil {
		f.afterFaults = opt.AfterFaults(f.source)
	}
	if !f.afterFaults[v] {
		return
	}
	present := f.compute(ir.I32, "bar.red.popc.u32", ptx.Int(0), f.compute(ir.Bool, "mov.pred", ptx.Int(1)))
	whole := f.newLabel()
	f.branchIf(f.compute(ir.Bool, "setp.eq.u32", present, f.compute(ir.I32, "mov.u32", special(ir.BlockDimX))), whole)
	f.endEarly()
	f.emit("exit")
	f.place(whole)
}

// endEarly comes before the exit of a thread that has faulted, or whose block has. Nothing waits
// for the block's bulk copies then, and they must land before another block gets its shared memory.
func (f *function) endEarly() {
	const millisecond = 1_000_000
	if slices.ContainsFunc(f.source.Params, func(p ir.Parameter) bool { return p.Bytes > 0 }) {
		f.emit("nanosleep.u32", ptx.Int(millisecond))
	}
	f.leaveGrid()
}
