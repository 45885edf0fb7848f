package frontend

import (
	"go/types"
	"math"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/compiler/opt"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// This file has the intrinsics for barriers and shared memory.

// inBlock refuses what the body of gpu.For cannot have.
func (s site) inBlock() {
	if s.request.Mode == For || s.request.Mode == ForTiles {
		refuse(s.Pos, "gpu.%s needs blocks of a known shape, which gpu.For does not give: use gpu.Launch",
			qualifiedName(s.fn))
	}
}

func (s site) syncThreads() value {
	s.inBlock()
	s.Emit(ir.Barrier, ir.Void)
	return nil
}

func blockVote(kind ir.VoteKind) func(site) value {
	return func(s site) value {
		s.inBlock()
		if kind == ir.VoteBallot {
			return value{s.Emit(ir.ZExt, ir.I64, s.EmitInt(ir.BlockVote, ir.I32, int64(kind), s.arg(0)))}
		}
		return value{s.EmitInt(ir.BlockVote, ir.Bool, int64(kind), s.arg(0))}
	}
}

func (s site) syncGrid() value {
	s.inBlock()
	if s.request.Mode == Device {
		refuse(s.Pos, "a function that PTX calls cannot use gpu.SyncGrid, which needs a launch of a Go kernel")
	}
	s.Emit(ir.GridBarrier, ir.Void)
	return nil
}

// sharedElem returns the layout of what Shared or DynamicShared gives.
func (s site) sharedElem() *layout {
	s.inBlock()
	t := elemOf(s.resultType())
	l := s.layouts.of(t)
	if !l.plain {
		refuse(s.Pos, "shared memory holds booleans, numbers, and arrays and structs of them, but no %s", typeName(t))
	}
	return l
}

func (s site) shared() value {
	l := s.sharedElem()
	if s.instr == nil {
		refuse(s.Pos, "gpu.Shared must be called by its name, since each place in the source has its own variable")
	}
	if s.sharedAt[s.instr] == nil {
		name := assignedName(s.instr)
		v := &ir.Var{
			Name: name, Space: ir.Shared, Size: l.size, Align: max(l.align, min(l.size&-l.size, opt.VectorBytes)),
		}
		s.sharedAt[s.instr] = v
		s.sharedVars[v] = kernel.SharedVar{Name: name, Type: elemOf(s.resultType()), Pos: s.Pos.Position}
		if s.sharedBytes += l.size; l.size < 0 || s.sharedBytes > maxSharedBytes {
			refuse(s.Pos,
				"gpu.Shared variables can take %d bytes in all, and these take %d: for more, use gpu.DynamicShared",
				maxSharedBytes, s.sharedBytes)
		}
	}
	return value{s.Address(s.sharedAt[s.instr])}
}

// dynamicMemory returns the address of the dynamic shared memory. The first name and type given are those of reports.
func (s site) dynamicMemory(name string, t types.Type) *ir.Value {
	if s.dynamic == nil {
		s.dynamic = &ir.Var{Name: name, Space: ir.Shared, Align: opt.VectorBytes, Dynamic: true}
		s.sharedVars[s.dynamic] = kernel.SharedVar{Name: name, Type: t, Pos: s.Pos.Position}
	}
	return s.Address(s.dynamic)
}

func (s site) dynamicShared() value {
	n := s.Imm(ir.DivU, s.register(ir.DynamicSharedBytes), max(s.sharedElem().size, 1))
	return value{s.dynamicMemory(assignedName(s.instr), s.resultType()), n, n}
}

func (s site) dynamicSharedAt() value {
	elem, offset, n, total := s.sharedElem(), s.arg(0), s.arg(1), s.register(ir.DynamicSharedBytes)
	const call = "gpu.DynamicSharedAt: "
	s.require(ir.LeU, offset, total, call+"offset %d is out of range: the launch has Shared(%d)")
	misaligned := kernel.FaultSite{
		Kind: kernel.Worded, Format: call + "offset %d is misaligned: it must be a multiple of %d",
	}
	s.check(s.Imm(ir.Eq, s.Imm(ir.And, offset, elem.align-1), 0), misaligned, offset, s.Int64(elem.align))
	fit := s.Int64(math.MaxInt64)
	if elem.size > 0 {
		fit = s.Imm(ir.DivU, s.Binary(ir.Sub, total, offset), elem.size)
	}
	s.require(ir.LeU, n, fit, call+"length %d is out of range: the launch's Shared leaves room for %d")
	// The slices may have several types, so reports count bytes.
	start := s.dynamicMemory("DynamicShared", types.NewSlice(types.Typ[types.Byte]))
	return value{s.Index(start, offset, 1), n, n}
}
