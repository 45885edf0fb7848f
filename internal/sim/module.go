package sim

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpurepl/gpurepl/ptx"
)

// A Module is linked and decoded PTX, with its variables in memory.
type Module struct {
	machine   *Machine
	kernels   map[string]*Kernel
	globals   map[string]*variable
	functions []*function // by id
	sites     []*site     // every instruction, by id
	shared    []*variable // by slot; slot 0 is unused and dynamicSlot is dynamic shared memory
	constants *region
	regions   []*region // to free
	packed    bool      // see shared.go
}

const dynamicSlot = 1

// Kernel returns the entry with that name.
func (m *Module) Kernel(name string) (*Kernel, bool) {
	k, ok := m.kernels[name]
	return k, ok
}

// Global returns where a variable in global or constant memory lies.
func (m *Module) Global(name string) (addr uint64, size int, ok bool) {
	v, ok := m.globals[name]
	if !ok {
		return 0, 0, false
	}
	return m.generic(v), int(v.size), true
}

// generic returns the generic address of a variable that is not in a frame.
func (m *Module) generic(v *variable) uint64 { return m.window(v.space) + v.addr }

// window returns the generic address at which a state space starts.
func (m *Module) window(space ptx.Space) uint64 {
	switch space {
	case ptx.Shared:
		return sharedWindow
	case ptx.Local:
		return localWindow
	case ptx.Param:
		return paramWindow
	case ptx.Const:
		return m.constants.base
	}
	return 0
}

// Unload frees the module's variables.
func (m *Module) Unload() {
	for _, r := range m.regions {
		_ = m.machine.Free(r.base) // fails only if the user has freed it
	}
}

// A Kernel is an entry of a module.
type Kernel struct {
	Name        string
	Params      []Param
	ParamBytes  int
	SharedBytes int // static
	LocalBytes  int // of the entry's own frame
	ConstBytes  int
	// Registers is a guess at what a GPU would use.
	Registers       int
	MaxThreads      int    // from .maxntid or .reqntid; 0 if neither is given
	RequiredBlock   [3]int // from .reqntid; zeros if not given
	RequiredCluster [3]int // likewise from .reqnctapercluster
	NeedsCluster    bool   // it has .explicitcluster

	module *Module
	fn     *function
	shared []*variable // those that it can reach
	traits traits      // of all the code that it can reach

	maxCluster int
	packedAt   []uint64 // in a packed module, where each slot's variable lies
}

// A Param is a kernel's parameter, and its place among the bytes of all of them.
type Param struct {
	Name         string
	Offset, Size int
}

// ErrBadLaunch is returned for a launch that a GPU would refuse.
var ErrBadLaunch = errors.New("invalid launch")

// Validate checks the shape of a launch.
func (k *Kernel) Validate(grid, block [3]int, sharedBytes int) error {
	bad := func(format string, args ...any) error {
		return fmt.Errorf("%w of %s: %s", ErrBadLaunch, k.Name, fmt.Sprintf(format, args...))
	}
	maxGrid, maxBlock := [3]int{1<<31 - 1, 65535, 65535}, [3]int{1024, 1024, 64}
	for axis, name := range "XYZ" {
		if grid[axis] < 1 || grid[axis] > maxGrid[axis] {
			return bad("the grid's %c is %d, and must be from 1 to %d", name, grid[axis], maxGrid[axis])
		}
		if block[axis] < 1 || block[axis] > maxBlock[axis] {
			return bad("the block's %c is %d, and must be from 1 to %d", name, block[axis], maxBlock[axis])
		}
	}
	limit := MaxThreadsPerBlock
	if k.MaxThreads != 0 {
		limit = min(limit, k.MaxThreads)
	}
	switch {
	case k.RequiredBlock != [3]int{} && k.RequiredBlock != block:
		return bad("the block is %v, and the kernel requires %v", block, k.RequiredBlock)
	case volume(block) > limit:
		return bad("the block has %d threads, and may have %d", volume(block), limit)
	case sharedBytes < 0 || sharedBytes > MaxSharedBytes-k.SharedBytes:
		return bad("%d bytes of dynamic shared memory are wanted, and there is room for %d",
			sharedBytes, MaxSharedBytes-k.SharedBytes)
	}
	return nil
}

func volume(dim [3]int) int { return dim[0] * dim[1] * dim[2] }

// newKernel describes a decoded entry.
func (m *Module) newKernel(fn *function) *Kernel {
	k := &Kernel{
		Name: fn.decl.Name, module: m, fn: fn,
		ParamBytes: int(fn.paramBytes), LocalBytes: int(fn.frameBytes), ConstBytes: int(m.constants.size),
		Registers: min(max(fn.vectors/2, 8), 64),
	}
	for _, v := range fn.kernelParams {
		k.Params = append(k.Params, Param{v.decl.Name, int(v.addr - paramBase), int(v.size)})
	}
	for _, d := range fn.decl.Directives {
		dim := [3]int{1, 1, 1}
		for i, n := range d.Args[:min(len(d.Args), 3)] {
			dim[i] = min(n, MaxThreadsPerBlock+1)
		}
		switch d.Name {
		case "reqntid":
			k.RequiredBlock, k.MaxThreads = dim, volume(dim)
		case "maxntid":
			k.MaxThreads = volume(dim)
		default:
			k.describeCluster(d, dim)
		}
	}
	if k.gather(); m.packed {
		k.pack()
	}
	if k.SharedBytes > maxStaticSharedBytes {
		fn.unit.fail(fn.decl.Pos, "%s uses %d bytes of static shared memory, over the limit of %d",
			k.Name, k.SharedBytes, maxStaticSharedBytes)
	}
	return k
}

// gather collects the shared variables and traits of the functions that k can call.
func (k *Kernel) gather() {
	seen, used := map[*function]bool{}, map[*variable]bool{}
	anyTarget := false
	for work := []*function{k.fn}; len(work) > 0; {
		fn := work[len(work)-1]
		if work = work[:len(work)-1]; seen[fn] {
			continue
		}
		seen[fn] = true
		k.traits |= fn.traits
		work = append(work, fn.callees...)
		if fn.traits&callsIndirectly != 0 && !anyTarget {
			anyTarget = true
			work = append(work, slices.DeleteFunc(slices.Clone(k.module.functions), func(f *function) bool { return !f.addressTaken })...)
		}
		for _, v := range fn.shared {
			if !used[v] {
				used[v], k.shared = true, append(k.shared, v)
				k.SharedBytes = int(alignUp(uint64(k.SharedBytes), v.align) + v.size)
			}
		}
	}
}

func alignUp(n, to uint64) uint64 { return (n + to - 1) / to * to }
