package difftest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/ptx"
)

// productScenes try the arithmetic of each type of wgmma on numbers of every size.
func productScenes() (scenes []*scene) {
	for _, form := range ptx.Forms("wgmma") {
		if strings.Contains(form.Opcode, ".m64n16k") {
			scenes = append(scenes, productScene(form, form.Opcode+" in all regimes", 8))
		}
	}
	return scenes
}

// A sharedFactor is a seeded way for a factor to lie in shared memory.
type sharedFactor struct {
	bits       uint64 // of its descriptor, with an offset for its address
	size       int
	transposed int
}

func (s source) sharedFactor(lines int, transposable bool) (f sharedFactor) {
	mode := s.below(4)
	span := []int{16, 128, 64, 32}[mode]
	if transposable {
		f.transposed = s.below(2)
	}
	start, leading, stride := 32*s.below(max(span/32, 1)), 16, 8*span
	switch f.size = lines * span; {
	case mode == 0 && s.below(2) == 0:
		leading, stride, f.size = 128, 256, 32*lines
	case mode == 0:
		leading, f.size = 16*lines, 32*lines
	case f.transposed == 1:
		start, leading, f.size = 0, 16*span, 32*lines+16*span
	}
	// Some start within the period of their swizzle, and some of those say so.
	rows := pick(s, 0, 0, s.below(8))
	phase := rows * s.below(2)
	f.bits = uint64(start+128*rows)>>4 | uint64(leading)>>4<<16 | uint64(stride)>>4<<32 | uint64(phase)<<49 | uint64(mode)<<62
	f.size = (f.size+1023)&^1023 + 1024
	return f
}

// productScene has A and then B in shared memory, and at extra each thread's sums and then its part of A.
func productScene(form ptx.Form, name string, blocks int) *scene {
	s, types, sums := newSource(name), ptx.NewInstr(form.Opcode).Types(), form.Slots[0].Len
	transposable, inRegisters := types[1].Bits() == 16, s.below(3) == 0
	a, b := s.sharedFactor(64, transposable), s.sharedFactor(sums*2*32/types[0].Bits(), transposable)
	var load, store strings.Builder
	var names []string
	for i := range sums + 4 {
		fmt.Fprintf(&load, "ld.global.b32 d%d, [x0+%d]; ", i, 4*blockSize*i)
		if names = append(names, fmt.Sprint("d", i)); i < sums {
			fmt.Fprintf(&store, "st.global.b32 [x0+%d], d%d; ", 4*blockSize*i, i)
		}
	}
	args := []string{"{" + strings.Join(names[:sums], ", ") + "}", "x1", "x2", pick(s, "0", "1", "p", "p", "p")}
	if inRegisters {
		args[1] = "{" + strings.Join(names[sums:], ", ") + "}"
	}
	if types[1].Float() {
		args = append(args, pick(s, "1", "1", "-1"), pick(s, "1", "1", "-1"))
	}
	if transposable && !inRegisters {
		args = append(args, fmt.Sprint(a.transposed))
	}
	if transposable {
		args = append(args, fmt.Sprint(b.transposed))
	}
	perBlock, firstRegime := 4*blockSize*(sums+4), s.below(8)
	return &scene{
		name: name, blocks: blocks, shared: a.size + b.size,
		code: fmt.Sprintf(`.reg .b32 d<%d>; mad.wide.u32 x0, block, %d, extra; mad.wide.u32 x0, tid, 4, x0; %s
			bfe.u32 t0, tile, 4, 14; cvt.u64.u32 x3, t0; add.u64 x1, x3, %#x; add.u64 x2, x3, %#x; setp.ne.u32 p, block, 99;
			wgmma.fence.sync.aligned; %s wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; %s`,
			sums+4, perBlock, &load, a.bits, b.bits+uint64(a.size>>4), instruction(form, args), &store),
		memory: func(s source) []byte {
			var shared, extra []byte
			for block := range blocks {
				regime := (firstRegime + block) % 8
				shared = slices.Concat(shared, s.noise(types[1], regime, a.size), s.noise(types[2], regime, b.size))
				extra = slices.Concat(extra, s.noise(types[0], regime, 4*blockSize*sums), s.noise(types[1], regime, 16*blockSize))
			}
			return append(shared, extra...)
		},
	}
}
