package lir

import "slices"

// simplify folds values, merges those that are the same, and drops what is decided or unused.
//
//	v1 = Load p; Check p != 0; v2 = Load p; v3 = Add v1, v2   =>   v1 = Load p; Check p != 0; v3 = Add v1, v1
func (f *Func) simplify() {
	// Each decided branch can decide others, but few chains are long.
	const rounds = 4
	for round, again := 0, true; again; round++ {
		f.sort(inGivenOrder)
		f.mergeBlocks()
		f.sort(inGivenOrder)
		f.dropTrivialPhis()
		again = round < rounds && f.rebuild()
	}
	f.dropUnused()
}

// dropTrivialPhis replaces each phi that has only one argument besides itself.
func (f *Func) dropTrivialPhis() {
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			for _, phi := range b.Phis {
				if phi.forward == nil {
					phi.forward = soleArgument(phi)
					changed = changed || phi.forward != nil
				}
			}
		}
	}
	for _, b := range f.Blocks {
		// The builder has handed out parts of the old list.
		b.Phis = slices.DeleteFunc(slices.Clone(b.Phis), func(phi *Value) bool { return phi.forward != nil })
	}
}

func soleArgument(phi *Value) (sole *Value) {
	for _, arg := range phi.Args {
		if arg = arg.current(); arg != phi && arg != sole {
			if sole != nil {
				return nil
			}
			sole = arg
		}
	}
	return sole
}

// rebuild places every value again, and reports whether it has decided a branch.
func (f *Func) rebuild() (decided bool) {
	known := &knowledge{values: make(map[key]*entry, f.values/2), memoryAtEnd: make([]int, len(f.Blocks))}
	b := &Builder{Func: f, known: known}
	for _, block := range f.Blocks {
		known.enter(block)
		old := block.Values
		b.Block, block.Values = block, make([]*Value, 0, len(old))
		for _, v := range old {
			v.updateArgs()
			b.Source = v.Source
			if result := b.place(v); result != v {
				v.forward = result
			}
		}
		known.memoryAtEnd[block.index] = known.memory
		if block.End.updateArgs(); block.End.Op == If {
			if holds, ok := b.decide(block.End); ok {
				block.keepSuccessor(holds)
				decided = true
			}
		}
	}
	return decided
}

func (b *Block) keepSuccessor(first bool) {
	kept, dropped := b.Succs[0], b.Succs[1]
	if !first {
		kept, dropped = dropped, kept
	}
	dropped.removePred(b)
	b.End.Op, b.End.Args, b.Succs = Jump, nil, []*Block{kept}
}

// dropUnused removes the values that nothing needs.
func (f *Func) dropUnused() {
	needed := make([]bool, f.values)
	var work []*Value
	need := func(v *Value) {
		if !needed[v.id] {
			needed[v.id], work = true, append(work, v)
		}
	}
	for _, b := range f.Blocks {
		for v := range b.all {
			if v.Op >= Store {
				need(v)
			}
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		v.updateArgs()
		for _, arg := range v.Args {
			need(arg)
		}
	}
	unneeded := func(v *Value) bool { return !needed[v.id] }
	for _, b := range f.Blocks {
		b.Phis, b.Values = slices.DeleteFunc(b.Phis, unneeded), slices.DeleteFunc(b.Values, unneeded)
	}
}

// knowledge holds the values and the facts of the blocks so far. They hold in what those dominate.
type knowledge struct {
	values map[key]*entry
	// Loads are the same only within one state of memory. Each store, call and merge starts another.
	memory, states int
	memoryAtEnd    []int
}

type key struct {
	op     Op
	typ    Type
	width  Width
	cond   Cond
	scale  uint8
	memory int32
	args   [4]int32
	n      int64
}

type entry struct {
	value   *Value
	block   *Block
	earlier *entry
}

func keyOf(v *Value, args []*Value) key {
	k := key{op: v.Op, typ: v.Type, width: v.Width, cond: v.Cond, scale: v.Scale, n: v.Int}
	for i, arg := range args {
		k.args[i] = int32(arg.id + 1)
	}
	return k
}

func factKey(c Cond, test *Value) key {
	return key{op: Check, cond: c, args: [4]int32{int32(test.Args[0].id), int32(test.Args[1].id)}}
}

func (k *knowledge) lookup(key key, at *Block) *Value {
	const tries = 8 // keeps the time linear when many branches compute the same
	for e, i := k.values[key], 0; e != nil && i < tries; e, i = e.earlier, i+1 {
		if e.block.dominates(at) {
			return e.value
		}
	}
	return nil
}

func (k *knowledge) record(key key, v *Value, at *Block) {
	k.values[key] = &entry{v, at, k.values[key]}
}

func (k *knowledge) changeMemory() {
	k.states++
	k.memory = k.states
}

func (k *knowledge) enter(b *Block) {
	if len(b.Preds) != 1 || b.Preds[0].index >= b.index {
		k.changeMemory()
		return
	}
	pred := b.Preds[0]
	k.memory = k.memoryAtEnd[pred.index]
	if test := pred.End; test.Op == If {
		c := test.Cond
		if pred.Succs[1] == b {
			c = c.Not()
		}
		k.record(factKey(c, test), test, b)
	}
}

// outcome says whether the condition of test holds, if a check or a branch on the way has settled that.
func (k *knowledge) outcome(test *Value, at *Block) (holds, known bool) {
	if k.lookup(factKey(test.Cond, test), at) != nil {
		return true, true
	}
	return false, k.lookup(factKey(test.Cond.Not(), test), at) != nil
}

// find returns an earlier value that is the same as v. If there is none, v is about to be placed.
func (k *knowledge) find(v *Value, at *Block) *Value {
	switch {
	case v.Op == Check:
		k.record(factKey(v.Cond, v), v, at)
	case v.Op == Call || v.Op == Poll:
		k.changeMemory()
	case v.Op == Store:
		k.changeMemory()
		load := keyOf(v, v.address())
		load.op, load.typ, load.memory = Load, v.Args[0].Type, int32(k.memory)
		k.record(load, v.Args[0], at)
	case v.Op <= Load:
		key := keyOf(v, v.Args)
		if v.Op == Load {
			key.memory = int32(k.memory)
		}
		if earlier := k.lookup(key, at); earlier != nil {
			return earlier
		}
		k.record(key, v, at)
	}
	return nil
}
