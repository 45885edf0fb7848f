package sim

import (
	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/ptx"
)

// raceHint says what cures a race of this shape. An atomic does only where both threads update the cell.
func (c *checker) raceHint(cell element, earlier, later race.Access) string {
	l := c.launch
	a, b := l.module.sites[earlier.Site], l.module.sites[later.Site]
	add, barrier := b.words("gpu.AtomicAdd", "atomicAdd"), b.words("gpu.SyncThreads", "__syncthreads")
	oneBlock, mixed := earlier.Block == later.Block, earlier.Kind.Atomic() != later.Kind.Atomic()
	sameLine := a.place.File == b.place.File && a.place.Line == b.place.Line
	bothUpdate, bothStore := a.updates() && b.updates(), earlier.Kind == race.Write && later.Kind == race.Write
	switch {
	case earlier.Kind.Atomic() && later.Kind.Atomic():
		return "an atomic with the scope .cta is atomic only within its block. Give both the scope .gpu."
	case mixed && oneBlock && !l.call.Indexed:
		return "call " + barrier + " between the two accesses. Make the plain access atomic only if their order does " +
			"not matter."
	case mixed:
		return "an atomic is safe only beside other atomics. Move the plain access to another launch or, " +
			"if their order does not matter, make it atomic too."
	case a.testsAndSets(b):
		return "each thread looks at the element and then stores to it, and another can come in between. " +
			"If they are meant to compete for it, do both at once with an atomic such as " +
			b.words("gpu.AtomicCAS or gpu.AtomicMax", "atomicCAS or atomicMax") + ". If not, check the index and the guard."
	case c.warp.pollSite != nil && !c.warp.pollSite.hidden && c.target.space == ptx.Global:
		return "a flag or a lock orders other accesses only with a " + b.words("gpu.ThreadFence", "__threadfence") +
			" before the atomic that signals and another after the one that sees it."
	case l.call.Indexed && bothUpdate:
		return "the indices run in any order, or at once. If several must update one element, use an atomic such as " +
			add + "."
	case l.call.Indexed && bothStore:
		return "the indices run in any order, or at once. Give each an element that no other writes."
	case l.call.Indexed:
		return "the indices run in any order, or at once. Write to another slice than the one you read."
	case bothUpdate && (sameLine || !oneBlock || a.updatesWith(b)):
		return c.updateHint(b, oneBlock)
	case bothStore && (sameLine || !oneBlock):
		return "each element needs one writer. Check the arithmetic of the index, " +
			"and the guard that should keep the other thread out."
	case bothStore:
		return "if each element should have one writer, check the indices and the guards. " +
			"If the second store is meant to replace the first, call " + barrier + " between them."
	case cell.alias != "":
		return cell.variable + " and " + cell.alias + " are the same memory in this launch, so a thread overwrites " +
			"what another has yet to read. Give the kernel two arrays."
	case !oneBlock:
		return "blocks run in any order, and " + barrier + " does not reach across them. If the index is as you meant it, " +
			"split the work into two launches, or write to another array than the one you read."
	case c.target.space == ptx.Global && l.blocks > 1:
		return "one thread reads what another writes. " + barrier + " between the two would order only the threads of " +
			"one block, so unless each block keeps to its own elements, write to another array than the one you read."
	case sameLine:
		return "one thread reads what another writes, so " + barrier +
			" must come between them: after each round of a loop, " +
			"and, if a round writes cells that it also reads, between reading into a variable and writing."
	}
	hint := "call " + barrier + " between the two accesses"
	if c.warp.block.interval > 0 {
		hint += "; in a loop, that takes a second barrier, after the reads and before the next writes"
	}
	if earlier.Thread/warpSize == later.Thread/warpSize {
		hint += ". The lanes of a warp do not run in lockstep either: among them " + b.words("gpu.SyncWarp", "__syncwarp") +
			" is enough"
	}
	return hint + "."
}

func (c *checker) updateHint(s *site, oneBlock bool) string {
	atomic := "if both are meant to update it, in any order, use an atomic such as " +
		s.words("gpu.AtomicAdd", "atomicAdd")
	if oneBlock && c.target.space == ptx.Shared && s.readsOtherShared() {
		return "if one update belongs to an earlier round than the other, call " +
			s.words("gpu.SyncThreads", "__syncthreads") + " between the rounds; " + atomic + "."
	}
	return atomic + ". If not, check the index and the guard."
}

// readsOtherShared reports whether s's line reads two cells of shared memory, as a round of a tree does.
func (s *site) readsOtherShared() bool {
	loads := 0
	for _, other := range s.study.body {
		if other.Op == "ld" && other.Has("shared") && other.site.place.Line == s.place.Line {
			loads++
		}
	}
	return loads > 1
}
