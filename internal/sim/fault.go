package sim

import (
	"fmt"

	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

// The bad accesses that end a launch. Each is at the runner's address for the lane.

func (a *access) describe() string {
	if a.bytes == 1 {
		return verb(a.kind) + " 1 byte"
	}
	return fmt.Sprintf("%s %d bytes", verb(a.kind), a.bytes)
}

func (w *warp) illegal(lane int, a *access, why string) {
	w.fail(lane, report.Report{Kind: report.IllegalAccess, Summary: why}, "%s at %#x",
		a.describe(), w.runner.addresses[lane]-a.window)
}

// regionNear returns the global or shared region that a generic address is in or close to, or nil.
func (w *warp) regionNear(addr uint64) *region {
	switch r := w.runner; r.module.spaceOf(addr) {
	case ptx.Shared:
		return w.sharedNear(addr)
	case ptx.Const:
		return r.module.constants
	case ptx.Param:
		return r.params
	case ptx.Global:
		if inside := r.machine.memory.find(addr); inside != nil {
			return inside
		}
		near, _ := r.machine.memory.nearest(addr)
		return near
	}
	return nil
}

func (w *warp) misaligned(lane int, a *access, addr, align uint64) {
	problem := report.Report{
		Kind: report.Misaligned, Summary: fmt.Sprintf("the address %#x is not a multiple of %d", addr-a.window, align),
		Hint: "an access must start at a multiple of its size. Check for an offset counted in bytes instead of elements.",
	}
	where := ""
	if r := w.regionNear(addr); r != nil {
		problem.Variable = w.runner.element(r, int64(addr-r.base)).text
		where = " at " + problem.Variable
	}
	w.fail(lane, problem, "%s%s", a.describe(), where)
}

func (w *warp) outOfBounds(f *frame, lane int, a *access) {
	r := w.runner
	addr := r.addresses[lane]
	problem := report.Report{Kind: report.OutOfBounds, Hint: "check the index against the length; a grid usually has more threads than there are elements."}
	where := fmt.Sprintf("%#x", addr-a.window)
	space := r.module.spaceOf(addr)
	_, freed := r.machine.memory.nearest(addr)
	switch near := w.regionNear(addr); {
	case a.space != "" && a.space != ptx.Global && space == ptx.Global:
		problem.Summary = fmt.Sprintf("%s is not an address in .%s memory", where, a.space)
		problem.Hint = "convert a generic address with cvta.to before giving it to an instruction that names a state space."
	case freed.size != 0 && r.machine.memory.find(addr) == nil:
		problem.Kind, problem.Hint = report.UseAfterFree, "free memory only after the last launch that uses it."
		problem.Summary = fmt.Sprintf("the %d bytes at %#x were freed", freed.size, freed.base)
		problem.Variable = r.element(&region{extent: freed, space: ptx.Global}, int64(addr-freed.base)).text
		where = problem.Variable
	case space == ptx.Local:
		problem.Summary = fmt.Sprintf("the thread's stack ends at the local address %#x", f.top)
	case near != nil:
		e := r.element(near, int64(addr-near.base))
		problem.Variable, where = e.text, e.text
		if int64(addr-near.base) < 0 {
			problem.Summary = fmt.Sprintf("the access starts %d bytes before the %d bytes of %s",
				near.base-addr, near.size, e.variable)
		} else {
			problem.Summary = fmt.Sprintf("the access ends %d bytes past the %d bytes of %s",
				addr+a.bytes-near.base-near.size, near.size, e.variable)
		}
		if v := near.variable; v != nil && isDynamicShared(v.decl) {
			problem.Hint = "dynamic shared memory has only as many bytes as the launch asks for."
		}
	default:
		problem.Summary, problem.Hint = "no memory is at "+where, "the pointer is null, was never set, or points to host memory that is not mapped."
	}
	w.fail(lane, problem, "%s at %s", a.describe(), where)
}
