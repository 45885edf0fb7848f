package sim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/ptx"
)

// A usage is the part that an instruction plays in its function's flow of values. It is worked
// out only when a profile or a report asks, and ignores the order of the instructions.
type usage struct {
	reads, writes []operandRegister
	// needed is false if no more than printing depends on the instruction.
	needed bool
	// operations is the floating-point arithmetic of one lane, and unit what does it.
	operations int64
	unit       arithmeticUnit
}

type operandRegister struct {
	*register
	name ptx.Name
}

type arithmeticUnit uint8

const (
	singleUnit arithmeticUnit = iota
	doubleUnit
	tensorUnit
)

// A study has the usage of each instruction of a function.
type study struct {
	body    []statement
	params  []*ptx.Var
	usages  []usage
	writers map[*register][]int
}

func (s *site) usage() *usage {
	if s.study.usages == nil {
		s.study.trace()
	}
	return &s.study.usages[s.pc]
}

func (st *study) trace() {
	st.usages, st.writers = make([]usage, len(st.body)), map[*register][]int{}
	var effects []int
	for pc, s := range st.body {
		u := &st.usages[pc]
		u.reads, u.writes = registersOf(s, pc)
		u.operations, u.unit = arithmeticOf(s.Instr)
		for _, r := range u.writes {
			st.writers[r.register] = append(st.writers[r.register], pc)
		}
		if !s.site.hidden && (len(u.writes) == 0 || s.Op == "atom" || s.Op == "call") {
			effects = append(effects, pc)
		}
	}
	for pc := range st.sources(effects...) {
		st.usages[pc].needed = true
	}
}

// sources returns the given instructions and all from which a value flows into them.
func (st *study) sources(work ...int) map[int]bool {
	found, seen := map[int]bool{}, map[*register]bool{}
	for len(work) > 0 {
		pc := work[len(work)-1]
		work, found[pc] = work[:len(work)-1], true
		for _, r := range st.usages[pc].reads {
			if !seen[r.register] {
				seen[r.register] = true
				work = append(work, st.writers[r.register]...)
			}
		}
	}
	return found
}

func registersOf(s statement, pc int) (reads, writes []operandRegister) {
	collect := func(list *[]operandRegister, o ptx.Operand) {
		eachName(o, func(name ptx.Name) {
			whole, _, _ := strings.Cut(string(name), ".")
			if sym := s.scope.lookup(whole, pc); sym != nil && sym.register != nil {
				*list = append(*list, operandRegister{sym.register, name})
			}
		})
	}
	if s.Guard != nil {
		collect(&reads, s.Guard)
	}
	for i, arg := range s.Args {
		if i == 0 && hasResult(s.Instr) {
			collect(&writes, arg)
		} else {
			collect(&reads, arg)
		}
	}
	return reads, writes
}

func hasResult(in *ptx.Instr) bool {
	switch in.Op {
	case "bar", "barrier":
		return in.Has("red")
	case "brx", "nanosleep", "stackrestore":
		return false
	}
	_, stores := in.Args[0].(ptx.Address)
	return !stores
}

// arithmeticOf counts as the makers of GPUs do: two for a multiply-add, and none for a move,
// a comparison or a conversion.
func arithmeticOf(in *ptx.Instr) (operations int64, unit arithmeticUnit) {
	switch in.Op {
	case "fma", "mad":
		operations = 2
	case "add", "sub", "mul", "div", "min", "max", "rcp", "sqrt", "rsqrt", "sin", "cos", "lg2", "ex2", "tanh":
		operations = 1
	case "mma", "wmma", "wgmma":
		for _, mod := range in.Mods {
			var m, n, k int64
			if _, err := fmt.Sscanf(mod, "m%dn%dk%d", &m, &n, &k); err == nil && !in.Has("load") && !in.Has("store") {
				operations = 2 * m * n * k / warpSize
			}
		}
		if in.Op == "wgmma" { // four warps share it
			operations /= 4
		}
		return operations, tensorUnit
	}
	switch {
	case in.Has("f64"):
		return operations, doubleUnit
	case in.Has("f16x2"), in.Has("bf16x2"):
		return 2 * operations, singleUnit
	case in.Has("f32"), in.Has("f16"), in.Has("bf16"):
		return operations, singleUnit
	}
	return 0, singleUnit
}

// updates reports whether s is the load or the store of something like x[i] += v.
func (s *site) updates() bool {
	return slices.ContainsFunc(s.study.body, func(other statement) bool { return s.updatesWith(other.site) })
}

// updatesWith reports whether two sites are the load and the store of one update.
func (s *site) updatesWith(other *site) bool {
	load, store, ok := s.loadAndStore(other)
	return ok && s.study.sources(store)[load]
}

// testsAndSets reports whether two sites are the load and the store of something like if x[i] < 0 { x[i] = v }.
func (s *site) testsAndSets(other *site) bool {
	load, store, ok := s.loadAndStore(other)
	if !ok || load > store || s.study.sources(store)[load] {
		return false
	}
	return slices.ContainsFunc(s.study.body[load:store], func(between statement) bool {
		return between.Op == "bra" && s.study.sources(between.site.pc)[load]
	})
}

// loadAndStore returns the indices of two sites, if they are a load and a store with one address.
func (s *site) loadAndStore(other *site) (load, store int, ok bool) {
	if s.usage(); s.study != other.study {
		return 0, 0, false
	}
	load, store = s.pc, other.pc
	if s.study.body[load].Op == "st" {
		load, store = store, load
	}
	ld, st := s.study.body[load], s.study.body[store]
	return load, store, ld.Op == "ld" && st.Op == "st" && ld.Args[1].String() == st.Args[0].String()
}
