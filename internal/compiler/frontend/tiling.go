package frontend

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/compiler/opt"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// A kernel that uses package tiles is translated for one machine, since the form of its products,
// the sums of each thread and the depth of its pipelines all depend on that.

const (
	smallBlock, largeBlock = 128, 256
	tileAlign              = 1024 // the period of a tile's permutation
	reservedByDriver       = 1024 // of a multiprocessor's shared memory, for each block
	barrierBytes           = 16   // for each stage
)

// tileChoices are what one attempt at an analysis hands on to the next.
type tileChoices struct {
	smallBlock bool // where the launch does not say
	stageLimit int  // or 0
}

// tileState is what one attempt has set aside.
type tileState struct {
	kernel.Tiling
	memory       *ir.Var
	warp         *ir.Value // its number, as lane 0 has it
	barrierBytes int
	mostStages   int
	largest      int     // of the stages
	largestAt    *ir.Pos // where that was asked for
}

// tiling starts the use of package tiles, if this is the first.
func (s site) tiling() *tileState {
	if s.request.Mode != Launch || s.Func != s.funcs[0] {
		refuse(s.Pos, "package tiles works in kernels that gpu.Launch starts: "+
			"not with gpu.For, in recursion or under PTX")
	}
	if s.tiles != nil {
		return s.tiles
	}
	machine := s.request.Machine()
	threads := machine.Block[0]
	switch block := machine.Block; {
	case block == [3]int{} && s.tileChoices.smallBlock:
		threads = smallBlock
	case block == [3]int{}:
		threads = largeBlock
	case block != [3]int{smallBlock, 1, 1} && block != [3]int{largeBlock, 1, 1}:
		refuse(s.Pos, "package tiles needs blocks of %d or %d threads along X, and the launch has %d x %d x %d",
			smallBlock, largeBlock, block[0], block[1], block[2])
	}
	s.tiles = &tileState{
		Tiling: kernel.Tiling{Machine: machine, Threads: threads},
		memory: &ir.Var{Name: "tiles", Space: ir.Shared, Align: tileAlign, Dynamic: true},
	}
	s.nameShared(s.tiles.memory)
	s.atStart(func(b *ir.Builder) {
		own := b.Imm(ir.ShrU, b.Register(ir.ThreadX), 5)
		warp := b.EmitInt(ir.Shuffle, ir.I32, int64(ir.ShuffleLane), b.Const(ir.I32, -1), own, b.Const(ir.I32, 0))
		s.tiles.warp = b.Emit(ir.ZExt, ir.I64, warp)
	})
	return s.tiles
}

func (s site) nameShared(v *ir.Var) {
	s.sharedVars[v] = kernel.SharedVar{Name: v.Name, Type: types.NewSlice(types.Typ[types.Byte]), Pos: s.Pos.Position}
}

// tryOtherBlock starts over if the kernel may choose its block, and has not tried the small one.
func (p *program) tryOtherBlock() {
	if p.tiles != nil && p.tiles.Machine.Block == [3]int{} && !p.tileChoices.smallBlock {
		p.tileChoices.smallBlock = true
		panic(startOver{})
	}
}

// sharedInUse counts the fixed variables as they lie before the aligned tiles.
func (p *program) sharedInUse() int {
	return (int(p.sharedBytes)+p.tiles.barrierBytes+tileAlign-1)&^(tileAlign-1) + p.tiles.SharedBytes
}

// stagesFor returns how many stages of a size fit. Small blocks leave room for a second on their
// multiprocessor, unless that would end the overlap of copying and computing.
func (p *program) stagesFor(bytes, most int) int {
	t := p.tiles
	whole, used := t.Machine.SharedBytes, max(p.sharedInUse(), t.SharedBytes+tileAlign)
	share := (whole+reservedByDriver)*t.Threads/largeBlock - reservedByDriver
	stages := (share - used) / bytes
	if stages < 2 {
		stages = (whole - used) / bytes
	}
	return max(min(stages, most, cmp.Or(p.tileChoices.stageLimit, most)), 1)
}

func (s site) reserve() value {
	t, bytes := s.tiling(), s.constantArg(0)
	stages := s.stagesFor(bytes, s.constantArg(1))
	at, barriers := s.Imm(ir.Add, s.sharedAddress(t.memory), int64(t.SharedBytes)), s.Const(ir.I32, 0)
	if t.Machine.Form == kernel.GroupForm {
		v := &ir.Var{Name: "tileBarriers", Space: ir.Shared, Size: int64(stages * barrierBytes), Align: barrierBytes}
		s.nameShared(v)
		barriers, t.barrierBytes = s.sharedAddress(v), t.barrierBytes+int(v.Size)
	}
	t.SharedBytes, t.mostStages = t.SharedBytes+stages*bytes, max(t.mostStages, stages)
	if bytes >= t.largest {
		t.largest, t.largestAt = bytes, s.Pos
	}
	return value{at, s.Int64(int64(stages)), barriers, s.counter(), s.counter(), s.counter()}
}

func (s site) sharedAddress(v *ir.Var) *ir.Value {
	return s.EmitAux(ir.Native, ir.I32, 0, ir.Text("mov.b32"), s.Address(v))
}

// counter returns a variable that is zeroed once, when the thread starts.
func (s site) counter() *ir.Value {
	p := s.local("a counter of package tiles", 4, 4)
	s.atStart(func(b *ir.Builder) { b.Emit(ir.Store, ir.Void, p, b.Const(ir.I32, 0)) })
	return p
}

// atStart runs emit with a builder that inserts before all else in the function.
func (s site) atStart(emit func(*ir.Builder)) {
	entry := s.Blocks[0]
	rest := entry.Values
	entry.Values = nil
	emit(s.At(entry))
	entry.Values = append(entry.Values, rest...)
}

// A mapRequest is the Aux of the two values that stand for a tensor map until the parameters are known.
// Their arguments are the tensor's array, its offset in that, its sizes and its strides.
type mapRequest struct{ elemSize, boxRows int }

func (r *mapRequest) String() string { return fmt.Sprint("a map for ", r.boxRows, " rows") }

func (s site) tensorMap() value {
	if s.arg(1).Op != ir.Const {
		return value{s.Const(ir.Ptr, 0), s.Const(ir.Bool, 0)}
	}
	t, rank := s.tensor(), min(s.constantArg(1), len(s.tensor().size))
	request := &mapRequest{int(s.layouts.of(s.viewElem()).size), s.constantArg(2)}
	args := slices.Concat(value{s.loadScalar(t.array, scalar{typ: ir.Ptr}), t.offset}, t.size[:rank], t.stride[:rank])
	return value{
		s.EmitAux(ir.Native, ir.Ptr, 0, request, args...),
		s.EmitAux(ir.Native, ir.Bool, 0, request, slices.Clone(args)...),
	}
}

// finishTiles checks the kernel as a whole, and adds to its parameters.
func (p *program) finishTiles(t *Translation) *Translation {
	if p.tiles == nil {
		return t
	}
	if p.dynamic != nil {
		refuse(&ir.Pos{Position: p.sharedVars[p.dynamic].Pos},
			"package tiles takes the dynamic shared memory: use gpu.Shared beside it")
	}
	p.fitTiles()
	p.refuseDivergentTiles()
	p.passTensorMaps(t)
	t.Template.Tiling = &p.tiles.Tiling
	return t
}

func (p *program) fitTiles() {
	t := p.tiles
	switch {
	case p.sharedInUse() <= t.Machine.SharedBytes:
	case t.mostStages > 1:
		p.tileChoices.stageLimit = t.mostStages - 1
		panic(startOver{})
	default:
		refuse(t.largestAt, "the kernel needs %d KiB of shared memory, %d of them for the tiles here, "+
			"and a block of this GPU has %d: use smaller tiles",
			p.sharedInUse()>>10, t.largest>>10, t.Machine.SharedBytes>>10)
	}
}

func (p *program) refuseDivergentTiles() {
	entry := p.funcs[0]
	causes, varies := opt.Divergence(entry)
	for _, b := range entry.ReversePostorder() {
		for _, v := range b.Values {
			if v.Op != ir.Together {
				continue
			}
			if branch := causes[b.ID]; branch != nil {
				refuse(v.Pos, "all threads of a block must make this call of package tiles, "+
					"but the condition at %v differs among them", cmp.Or(branch.Pos, p.start).Position)
			}
			if len(v.Args) > 0 && varies[v.Args[0].ID] {
				refuse(v.Pos, "all threads of a block must give this call of package tiles "+
					"the same tensor and position, but here they depend on the thread: use gpu.BlockIdx")
			}
			v.Args = nil // they were only for this check
		}
	}
}

// passTensorMaps gives each map that the launch can make a flag and a place among the parameters.
func (p *program) passTensorMaps(t *Translation) {
	entry, tiling := p.funcs[0], &p.tiles.Tiling
	status := &t.Plan.Inputs[len(t.Plan.Inputs)-1]
	end := 0 // of the parameters, before the padding that aligns the status
	if n := len(entry.Params); n > 0 {
		last := entry.Params[n-1]
		end = t.ParamOffsets[n-1] + int(ir.StoredSize(last.Type, last.Width))
	}
	numbers, flags := map[*mapRequest]int{}, []*ir.Value{}
	for v := range entry.All() {
		request, _ := v.Aux.(*mapRequest)
		if _, seen := numbers[request]; request == nil || seen {
			continue
		}
		m, ok := request.describe(v.Args, t.ParamOffsets)
		if numbers[request] = -1; ok && end+(len(flags)+2)*kernel.TensorMapBytes <= maxParamBytes {
			numbers[request], m.UsableAt = len(flags), end
			flags = append(flags, entry.AddParam(ir.Parameter{Name: "mapped", Type: ir.Bool}))
			tiling.Maps, t.ParamOffsets, end = append(tiling.Maps, m), append(t.ParamOffsets, end), end+1
		}
	}
	var maps *ir.Value
	if size := len(flags) * kernel.TensorMapBytes; size > 0 {
		tiling.MapsParam, tiling.MapsAt = len(entry.Params), (end+kernel.TensorMapAlign-1)&^(kernel.TensorMapAlign-1)
		maps = entry.AddParam(ir.Parameter{Name: "maps", Type: ir.Ptr, Bytes: size})
		t.ParamOffsets = append(t.ParamOffsets, tiling.MapsAt)
		status.Offset = tiling.MapsAt + size
		t.Plan.ParamBytes = status.Offset + int(status.Size)
	}
	entry.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		request, _ := v.Aux.(*mapRequest)
		switch n := numbers[request]; {
		case request == nil:
			return v
		case n < 0:
			return b.Const(v.Type, 0)
		case v.Type == ir.Bool:
			return flags[n]
		default:
			return b.Offset(maps, int64(n*kernel.TensorMapBytes))
		}
	})
	opt.Simplify(entry)
}

// describe reports false if the kernel computes a part of the tensor.
func (r *mapRequest) describe(args value, paramOffsets []int) (kernel.TensorMap, bool) {
	words := make([]kernel.Word, len(args))
	for i, a := range args {
		switch a.Op {
		case ir.Const:
			words[i].Value = int(a.Int)
		case ir.Param:
			words[i] = kernel.Word{IsParam: true, Value: paramOffsets[a.Int]}
		default:
			return kernel.TensorMap{}, false
		}
	}
	rank := len(words)/2 - 1
	return kernel.TensorMap{
		ElemSize: r.elemSize, BoxRows: r.boxRows, Address: words[0], Offset: words[1],
		Size: words[2:][:rank], Stride: words[2+rank:],
	}, true
}
