package compiler

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/compiler/opt"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

const (
	// maxVariants is how many variants of one shape are compiled for exactly what a launch proved.
	// After that, a launch takes the best one that is valid for it.
	maxVariants = 6
	maxSeen     = 4096
)

// shaped is a unit prepared for one target and block shape.
type shaped struct {
	unit     *Unit
	target   Target
	pipeline opt.Pipeline
	entry    *ir.Func
	callees  map[*ir.Func]*ir.Func
	prover   *opt.Prover
	decisive []bool
	strides  uint64

	general  *kernel.Code
	variants []variant
	seen     map[string]*kernel.Code // by a summary of the launch
	summary  []byte                  // scratch
	ranges   []opt.Interval          // scratch
}

// A variant is valid for every launch that proves at least its facts.
type variant struct {
	facts  []ir.Flags
	memory opt.Memory
	code   *kernel.Code
}

func (s *shaped) code(shape kernel.Shape, params []byte, mayCompile bool) *kernel.Code {
	memory := memoryFacts(s.unit.Plan.Inputs, params)
	s.summary, s.ranges = append(s.summary[:0], byte(count(memory))), s.ranges[:0]
	if memory.Disjoint {
		s.summary[0] |= 4
	}
	for _, n := range [3][3]int{shape.Grid, shape.Block, {shape.SharedBytes}} {
		for _, size := range n {
			s.summary = binary.LittleEndian.AppendUint32(s.summary, uint32(size))
		}
	}
	for i, param := range s.entry.Params {
		r := paramRange(param, params[s.unit.ParamOffsets[i]:], s.decisive[i])
		s.ranges = append(s.ranges, r)
		if s.strides>>i&1 != 0 && r.Lo == r.Hi && r.Lo%opt.RoundStride == 0 {
			memory.RoundStrides |= 1 << i
		}
		s.summary = binary.AppendVarint(binary.AppendVarint(s.summary, r.Lo), r.Hi-r.Lo)
	}
	if code := s.seen[string(s.summary)]; code != nil {
		return code
	}

	launch := opt.Launch{Params: s.ranges, SharedBytes: opt.Exactly(int64(shape.SharedBytes))}
	for axis := range 3 {
		launch.Grid[axis] = opt.Exactly(int64(shape.Grid[axis]))
		launch.Block[axis] = opt.Exactly(int64(shape.Block[axis]))
	}
	code := s.choose(variant{facts: s.prover.Prove(launch), memory: memory}, mayCompile)
	if len(s.seen) == maxSeen {
		clear(s.seen)
	}
	if code != nil {
		s.seen[string(s.summary)] = code
	}
	return code
}

func (s *shaped) choose(proved variant, mayCompile bool) *kernel.Code {
	var best *kernel.Code
	least := math.MaxInt
	for _, v := range s.variants {
		if unused, valid := v.unused(proved); valid && unused < least {
			best, least = v.code, unused
		}
	}
	full := len(s.variants) >= maxVariants
	if least == 0 || best != nil && full {
		return best
	}
	if !mayCompile {
		return nil
	}
	proved.facts = slices.Clone(proved.facts)
	if full {
		// Each further variant assumes less than the one before, so that there is an end to them.
		last := s.variants[len(s.variants)-1]
		for i := range proved.facts {
			proved.facts[i] &= last.facts[i]
		}
		proved.memory = proved.memory.Meet(last.memory)
	}
	proved.code = s.compile(proved.facts, proved.memory)
	s.variants = append(s.variants, proved)
	return proved.code
}

// unused reports whether v is valid for a launch, and how many of the launch's facts it does not use.
func (v variant) unused(launch variant) (n int, valid bool) {
	if v.memory.Meet(launch.memory) != v.memory {
		return 0, false
	}
	for i, facts := range v.facts {
		if facts&^launch.facts[i] != 0 {
			return 0, false
		}
		n += bits.OnesCount8(uint8(launch.facts[i] &^ facts))
	}
	return n + count(launch.memory) - count(v.memory), true
}

func count(m opt.Memory) (n int) {
	for _, holds := range [2]bool{m.Aligned, m.Disjoint} {
		if holds {
			n++
		}
	}
	return n + bits.OnesCount64(m.RoundStrides)
}

func paramRange(p ir.Parameter, data []byte, exact bool) opt.Interval {
	var n int64
	switch {
	case p.Type == ir.Ptr:
		return opt.Exactly(int64(min(binary.LittleEndian.Uint64(data), 1)))
	case !p.Type.IsInt():
		return opt.Anything(p.Type)
	case p.Type == ir.I64:
		n = int64(binary.LittleEndian.Uint64(data))
	case p.Width == ir.Whole:
		n = int64(int32(binary.LittleEndian.Uint32(data)))
	case p.Width == ir.U16:
		n = int64(binary.LittleEndian.Uint16(data))
	case p.Width == ir.S16:
		n = int64(int16(binary.LittleEndian.Uint16(data)))
	case p.Width == ir.U8:
		n = int64(data[0])
	default:
		n = int64(int8(data[0]))
	}
	const small = 1 << 30 // leaves room to add a step within 32 bits
	switch {
	case exact:
		return opt.Exactly(n)
	case 0 <= n && n <= small:
		return opt.Interval{Lo: 0, Hi: small}
	}
	return opt.Anything(p.Type)
}

func memoryFacts(inputs []kernel.Input, params []byte) opt.Memory {
	extent := func(in *kernel.Input) (start, end uint64) {
		start, n := binary.LittleEndian.Uint64(params[in.Offset:]), uint64(1)
		if in.Spare {
			n = binary.LittleEndian.Uint64(params[in.Offset+16:])
		} else if in.Kind == kernel.Slice || in.Kind == kernel.Array {
			n = binary.LittleEndian.Uint64(params[in.Offset+8:])
		}
		return start, start + n*uint64(in.Size)
	}
	m := opt.Memory{Disjoint: true, Aligned: true}
	for i := range inputs {
		if inputs[i].Kind == kernel.Facts {
			facts := kernel.NestedFacts(binary.LittleEndian.Uint64(params[inputs[i].Offset:]))
			m.Disjoint, m.Aligned = m.Disjoint && facts&kernel.Apart != 0, m.Aligned && facts&kernel.BoxesAligned != 0
		}
		if inputs[i].Elem == nil {
			continue
		}
		start, end := extent(&inputs[i])
		m.Aligned = m.Aligned && start%opt.VectorBytes == 0
		for j := range inputs[:i] {
			if inputs[j].Elem != nil && (inputs[i].Written || inputs[j].Written) {
				otherStart, otherEnd := extent(&inputs[j])
				m.Disjoint = m.Disjoint && (end <= otherStart || otherEnd <= start)
			}
		}
	}
	return m
}
