package sim

import (
	"cmp"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/ptx"
)

// Shared variables usually lie far apart, so that a bad index reaches none. But a descriptor of wgmma
// holds only 18 bits of an address, a swizzle depends on the low bits, and a cluster needs the high ones.
// A module that has such instructions is packed: each kernel's variables lie side by side, as on a GPU.

const (
	reservedSharedBytes = 1 << 10 // before the first variable
	rankShift           = 24      // of a block's rank in its cluster, in a shared address
	maxRank             = 1<<(32-rankShift) - 1
)

func rankOf(addr uint64) int { return int(addr >> rankShift & maxRank) }

// inBlock returns the same shared address in another block of the cluster.
func inBlock(addr uint64, rank int) uint64 {
	return addr&^(maxRank<<rankShift) | uint64(min(rank, maxRank))<<rankShift
}

func (v *variable) sharedSlot() uint64 { return v.addr >> sharedSlotShift }

// needsPacking reports whether a function, or a block within one, makes its module packed.
func needsPacking(body *ptx.Block) bool {
	return slices.ContainsFunc(body.Stmts, func(s ptx.Stmt) bool {
		switch s := s.(type) {
		case *ptx.Block:
			return needsPacking(s)
		case *ptx.Instr:
			return s.Op == "wgmma" || s.Op == "mapa" || s.Op == "getctarank" || s.Op == "barrier" && s.Has("cluster") ||
				s.Op == "cp" && (s.Has("tensor") || s.Has("multicast::cluster"))
		}
		return false
	})
}

// pack places the kernel's variables: the static ones as they were declared, and then the dynamic memory.
func (k *Kernel) pack() {
	slices.SortStableFunc(k.shared, func(a, b *variable) int {
		return cmp.Compare(a.sharedSlot()-dynamicSlot-1, b.sharedSlot()-dynamicSlot-1)
	})
	k.packedAt = make([]uint64, len(k.module.shared))
	end := uint64(reservedSharedBytes)
	for _, v := range k.shared {
		end = alignUp(end, max(v.align, 16))
		k.packedAt[v.sharedSlot()] = end
		end += v.size
	}
}

// packedAddress returns a slot that holds the address of a shared variable of a packed module.
func (d *decoder) packedAddress(v *variable) int {
	return d.entrySlot(entryKey{shared: v}, func(w *warp, _ *frame, out *alu.Vec) {
		fill(out, allLanes, w.block.shared[v.sharedSlot()].base-sharedWindow)
	})
}

// sharedNear returns the shared variable that a generic address is in or close to, or nil.
func (w *warp) sharedNear(addr uint64) (near *region) {
	b := w.block
	if !w.runner.module.packed {
		if slot := (addr - sharedWindow + 1<<sharedSlotShift/2) >> sharedSlotShift; slot < uint64(len(b.shared)) {
			return b.shared[slot]
		}
		return nil
	}
	if rankOf(addr) >= len(b.cluster.blocks) {
		return nil
	}
	for _, v := range w.runner.kernel.shared {
		if s := b.cluster.blocks[rankOf(addr)].shared[v.sharedSlot()]; near == nil || s.base <= addr {
			near = s
		}
	}
	return near
}
