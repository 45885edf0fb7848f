package sim

import (
	"math"
	"strconv"

	"github.com/gpurepl/gpurepl/ptx"
)

// A symbol is what a name stands for. One of its first fields is set.
type symbol struct {
	variable  *variable
	function  *function
	register  *register
	label     *label
	targets   *ptx.Targets
	prototype bool
	undefined bool // declared .extern, and defined nowhere

	linkage ptx.Linkage
	from    int // the first instruction that sees it
}

// A label is an instruction's index.
type label struct{ pc int }

// A register gets its slots in a frame when it is first used.
type register struct {
	decl  *ptx.Var
	slots []int // one for each part of a vector or half of 128 bits

	// How the function uses it.
	mentions, stored int  // stored counts the mentions as the value of a st
	first, last      int  // the instructions that mention it
	noted            bool // a debugger may read it at any time
	block            int
	transient        bool // its value never leaves one basic block, so others may share its slot
	sum              bool // it can hold a result of wgmma
}

func (r *register) parts() int { return max(r.decl.Vector, 1) * max(r.decl.Type.Bits()/64, 1) }

// A scope holds the names of a file or of a block in braces.
type scope struct {
	parent *scope
	names  map[string]*symbol
	// numbered has the declarations such as %r<100>, whose registers join names when looked up.
	numbered map[string]*symbol
}

// anywhere is a position that sees all the names of a scope.
const anywhere = math.MaxInt

func (s *scope) add(name string, sym *symbol) {
	if s.names == nil {
		s.names = map[string]*symbol{}
	}
	s.names[name] = sym
}

// lookup returns what name means at an instruction, or nil.
func (s *scope) lookup(name string, at int) *symbol {
	for ; s != nil; s = s.parent {
		sym := s.names[name]
		if sym == nil && s.numbered != nil {
			sym = s.numberedRegister(name)
		}
		if sym != nil && sym.from <= at {
			return sym
		}
	}
	return nil
}

func (s *scope) numberedRegister(name string) *symbol {
	const maxDigits = 10
	for i := len(name) - 1; i > 0 && i >= len(name)-maxDigits; i-- {
		n, err := strconv.Atoi(name[i:])
		if err != nil {
			break
		}
		if family := s.numbered[name[:i]]; family != nil && n < family.register.decl.Count &&
			(name[i] != '0' || i == len(name)-1) {
			sym := &symbol{register: &register{decl: family.register.decl}, from: family.from}
			s.add(name, sym)
			return sym
		}
	}
	return nil
}
