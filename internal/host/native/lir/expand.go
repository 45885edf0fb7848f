package lir

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// expand spells out allocations, checks, polls and write barriers as branches and calls, so that
// the allocator of registers and the assemblers need know nothing of them.
func (f *Func) expand() {
	f.pollLoops()
	locals := f.findLocals()
	b := &Builder{Func: f}
	for _, block := range f.Blocks {
		old, end, succs := block.Values, block.End, block.Succs
		b.Block, block.Values = block, nil
		for i := 0; i < len(old); i++ {
			v := old[i]
			v.updateArgs()
			b.Source = v.Source
			switch {
			case v.Op == Alloc && v.Boxes && !locals[v] && i+1 < len(old) && old[i+1].setsInteger(v):
				v.forward = b.box(v.Shape, old[i+1])
				i++
			case v.Op == Alloc:
				v.forward = b.allocate(v.Shape, locals[v])
			case v.Op == Check:
				b.expandCheck(v)
			case v.Op == Poll:
				b.expandPoll(v)
			case v.Barrier:
				stores := storesAt(old[i:])
				b.expandStores(stores)
				i += len(stores) - 1
			default:
				v.block, b.Block.Values = b.Block, append(b.Block.Values, v)
			}
		}
		end.block, b.Block.End, b.Block.Succs = b.Block, end, succs
		for _, next := range succs {
			next.replacePred(block, b.Block)
		}
	}
}

// pollLoops puts a Poll on each edge that goes back, which every cycle has. It costs what it goes back over.
func (f *Func) pollLoops() {
	f.splitEdges()
	f.sort(inGivenOrder)
	before := make([]int, len(f.Blocks)+1)
	for i, b := range f.Blocks {
		before[i+1] = before[i] + len(b.Values) + 1
	}
	const costliest = 1 << 10
	for _, b := range f.Blocks {
		if len(b.Succs) == 1 && b.Succs[0].index <= b.index {
			at := &Builder{Func: f, Block: b, Source: b.End.Source}
			at.Poll(min(before[b.index+1]-before[b.Succs[0].index], costliest))
		}
	}
}

func (b *Builder) allocate(shape *abi.Type, local bool) *Value {
	size := alignUp(int64(shape.Size()))
	if !local || b.localBytes+size > maxLocals {
		return b.Help((*abi.Type).New, b.Pointer(unsafe.Pointer(shape)))[0]
	}
	address := b.constant(Local, Pointer, b.localBytes)
	b.localBytes += size
	const mostStores = 16
	if size > 8*mostStores {
		b.Clear(address, b.Int(size))
		return address
	}
	for offset := uintptr(0); offset < uintptr(size); offset += 8 {
		b.Put(address, abi.Scalar{Offset: offset, Kind: reflect.Uint64}, b.Int(0))
	}
	return address
}

func (v *Value) setsInteger(variable *Value) bool {
	return v.Op == Store && len(v.Args) == 2 && v.Args[1] == variable && v.Args[0].Type == Int
}

// smallIntegers serves for all widths, since both processors are little-endian.
var smallIntegers = func() (table [256]uint64) {
	for i := range table {
		table[i] = uint64(i)
	}
	return table
}()

// box makes the variable that store sets. Small numbers share theirs, as in compiled Go.
func (b *Builder) box(shape *abi.Type, store *Value) *Value {
	n := store.Args[0].current()
	shared := func() []*Value { return []*Value{b.Element(b.Pointer(unsafe.Pointer(&smallIntegers)), n, 8)} }
	return b.Choose(b.Compare(Below, n, b.Int(int64(len(smallIntegers)))), shared, func() []*Value {
		address := b.allocate(shape, false)
		b.add(Value{Op: Store, Width: store.Width, Args: []*Value{n, address}})
		return []*Value{address}
	})[0]
}

// fork ends the block with test, whose second way is cold. It goes on there, and returns the first.
func (b *Builder) fork(test Value) (usual *Block) {
	usual, cold := b.NewBlock(), b.NewBlock()
	cold.Cold = true
	b.end(test, usual, cold)
	b.Block = cold
	return usual
}

func (b *Builder) expandCheck(v *Value) {
	passed := b.fork(Value{Op: If, Cond: v.Cond, Args: v.Args[:2]})
	b.call(v.Call, b.Pointer(v.Call.Function), b.Int(0), v.Args[2:])
	b.Unreachable()
	b.Block = passed
}

func (b *Builder) expandPoll(v *Value) {
	usual := b.fork(Value{Op: Burn, Int: v.Int})
	b.leave(abi.OutOfFuel)
	b.Join([]Path{{Block: usual}, {Block: b.Block}})
}

// storesAt returns the stores that values starts with. They share one look at the write barrier.
func storesAt(values []*Value) []*Value {
	if end := slices.IndexFunc(values, func(v *Value) bool { return v.Op != Store }); end >= 0 {
		return values[:end]
	}
	return values
}

func (b *Builder) expandStores(stores []*Value) {
	flag := b.Load(b.Int(int64(abi.WriteBarrier())), abi.Scalar{Kind: reflect.Uint32})
	usual := b.fork(Value{Op: If, Cond: Eq, Args: []*Value{flag, b.Int(0)}})
	for _, v := range stores {
		if v.updateArgs(); v.Barrier {
			address := Value{Op: Offset, Type: Pointer, Int: v.Int, Scale: v.Scale, Args: slices.Clone(v.address())}
			b.Help(storePointer, b.add(address), v.Args[0])
		} else {
			b.add(Value{Op: Store, Width: v.Width, Int: v.Int, Scale: v.Scale, Args: slices.Clone(v.Args)})
		}
		v.block, usual.Values = usual, append(usual.Values, v)
	}
	b.Join([]Path{{Block: usual}, {Block: b.Block}})
}
