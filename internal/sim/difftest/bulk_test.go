package difftest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/ptx"
)

// elementTypes are those of tensor maps, by their numbers in the driver.
var elementTypes = []ptx.Type{"u8", "u16", "u32", "s32", "u64", "s64", "f16", "f32", "f64", "bf16", "f32", "f32", "f32"}

// reducible has the types of tensor that each reduction takes.
var reducible = map[string][]driver.TensorMapDataType{
	"add": {2, 3, 4, 6, 7, 7, 9, 10}, "min": {2, 3, 4, 5, 6, 9}, "max": {2, 3, 4, 5, 6, 9},
	"inc": {2}, "dec": {2}, "and": {2, 4}, "or": {2, 4}, "xor": {2, 4},
}

// noiseOf fills n bytes with numbers of all regimes.
func noiseOf(t ptx.Type, n int) func(source) []byte {
	return func(s source) (b []byte) {
		for regime := 0; len(b) < n; regime++ {
			b = append(b, s.noise(t, regime%8, 64)...)
		}
		return b[:n]
	}
}

// bulkScene has thread 0 of block 0 run a copy of so many bytes, and each receiver wait for it.
// The operands may use t4, the tile of the block that receives.
func bulkScene(in *ptx.Instr, name, operands string, bytes int) *scene {
	s := &scene{name: name}
	receives, barrier := "setp.eq.u32 p, rank, 0;", ", [bar]"
	switch {
	case in.Has("bulk_group"):
		barrier = ""
	case in.Has("multicast::cluster"):
		s.blocks, s.cluster, receives, barrier = 3, 3, "setp.ne.u32 p, rank, 1;", ", [bar], 5"
	case !in.Has("global"):
		s.blocks, s.cluster, receives, barrier = 2, 2, "setp.eq.u32 p, rank, 1;", ", [t5]"
	}
	if operands += barrier; in.Has("L2::cache_hint") {
		operands += ", policy"
	}
	s.code = fmt.Sprintf(`mapa.shared::cluster.u32 t4, tile, %d; mapa.shared::cluster.u32 t5, bar, %[1]d;
		setp.eq.and.u32 p, rank, 0, first; @p %s %s;`, s.cluster/2*(1-s.cluster%2), in.Opcode(), operands)
	if barrier == "" {
		s.code += " cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
	} else {
		s.code += fmt.Sprintf(" %s @!p bra idle; @first mbarrier.arrive.expect_tx.shared.b64 _, [bar], %d; %s idle:", receives, bytes, await)
	}
	return s
}

func rangeScene(in *ptx.Instr) *scene {
	const shared = 2048
	r, t := newSource(in.Opcode()), append(in.Types(), ptx.B32)[0]
	bytes, to, from := 16*(64+r.below(32)), fmt.Sprintf("[t4+%d]", 16*r.below(32)), fmt.Sprintf("[tile+%d]", 16*r.below(32))
	if global := fmt.Sprintf("[extra+%d]", 16*r.below(32)); in.Has("bulk_group") {
		to = global
	} else if in.Has("global") {
		from = global
	}
	s := bulkScene(in, in.Opcode(), fmt.Sprint(to, ", ", from, ", ", bytes), bytes)
	s.shared = shared
	s.memory = noiseOf(t, s.extra()+shared)
	return s
}

// tensorScene copies a seeded box, which often reaches outside its tensor. Adjust may change the type and the layout.
func tensorScene(in *ptx.Instr, name string, adjust func(source, *tensor)) *scene {
	r, rank := newSource(name), slices.IndexFunc([]string{"1d", "2d", "3d", "4d", "5d"}, in.Has)+1
	x := &tensor{element: driver.TensorMapDataType(r.below(len(elementTypes))), swizzle: driver.TensorMapSwizzle(r.below(4))}
	for operation, types := range reducible {
		if in.Has(operation) {
			x.element = pick(r, types...)
		}
	}
	adjust(r, x)
	t := elementTypes[x.element]
	if t.Float() {
		x.fill = driver.TensorMapFloatOOBFill(r.below(2))
	}
	span, unit := 16<<x.swizzle, 16/t.Size()
	row := pick(r, span, span, 16*(1+r.below(span/16)))
	if x.swizzle == 0 {
		row = 16 * (1 + r.below(9))
	}
	lowest := -1
	if in.Has("bulk_group") {
		lowest = 0
	}
	x.box, x.sizes, x.steps = []int{row / t.Size()}, []int{unit + r.below(2*row/t.Size())}, []int{1}
	corner := []string{fmt.Sprint(unit * pick(r, lowest, 0, 0, 1))}
	size, rows := (x.sizes[0]*t.Size()+15)&^15+16*r.below(3), 1
	for range rank - 1 {
		side, step := 1+r.below([]int{2: 40, 9, 4, 3}[rank]), pick(r, 1, 1, 1, 2, 3)
		n := max(side+r.below(4)-1, 2)
		x.box, x.sizes, x.steps, x.strides = append(x.box, side), append(x.sizes, n), append(x.steps, step), append(x.strides, size)
		corner, size, rows = append(corner, fmt.Sprint(pick(r, lowest, 0, 0, 1))), size*n, rows*((side+step-1)/step)
	}
	operands := []string{fmt.Sprintf("[t4+%d]", 128*r.below(8)), "[map, {" + strings.Join(corner, ", ") + "}]"}
	if in.Has("bulk_group") {
		slices.Reverse(operands)
	}
	s := bulkScene(in, name, strings.Join(operands, ", "), row*rows)
	s.tensor, s.shared = x, (rows*max(row, span)+2047)&^1023
	s.memory = noiseOf(t, s.extra()+size+16)
	return s
}

// layoutScenes load and store each type with each swizzle.
func layoutScenes() (scenes []*scene) {
	for _, direction := range []string{"shared::cluster.global.mbarrier::complete_tx::bytes", "global.shared::cta.bulk_group"} {
		in := ptx.NewInstr("cp.async.bulk.tensor.2d." + direction)
		for n := range 4 * len(elementTypes) {
			element, swizzle := driver.TensorMapDataType(n/4), driver.TensorMapSwizzle(n%4)
			scenes = append(scenes, tensorScene(in, fmt.Sprint(in.Opcode(), " ", element, " ", swizzle),
				func(_ source, x *tensor) { x.element, x.swizzle = element, swizzle }))
		}
	}
	return scenes
}

// replaceScenes have the kernel make its own map, field by field, and load through it.
func replaceScenes() (scenes []*scene) {
	for n := range 2 * len(elementTypes) {
		space, at := "shared::cta", "[t6]"
		if n%2 == 1 {
			space, at = "global", "[x6]"
		}
		size, swizzle := []int{1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2, 4, 4}[n/2], n%4
		row := 16 << swizzle
		edits := ""
		for _, edit := range [][2]string{
			{"global_address.b64", "x5"}, {"rank.b32", "1"}, {"box_dim.b32", fmt.Sprint("0, ", row/size)}, {"box_dim.b32", "1, 8"},
			{"global_dim.b32", fmt.Sprint("0, ", 96/size-1)}, {"global_dim.b32", "1, 6"}, {"global_stride.b64", "0, 112"},
			{"element_stride.b32", "0, 1"}, {"element_stride.b32", "1, 1"}, {"elemtype.b32", fmt.Sprint(n / 2)},
			{"interleave_layout.b32", "0"}, {"swizzle_mode.b32", fmt.Sprint(swizzle)}, {"fill_mode.b32", fmt.Sprint(n / 12 % 2)},
		} {
			field, t, _ := strings.Cut(edit[0], ".")
			edits += fmt.Sprintf("@first tensormap.replace.tile.%s.%s.b1024.%s %s, %s; ", field, space, t, at, edit[1])
		}
		publish := "@p tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [x6], [t6], 128;"
		if space == "global" {
			publish = "fence.proxy.tensormap::generic.release.gpu;"
		}
		// The map is opaque, so it is wiped in the end.
		const wipe = "setp.lt.u32 p, tid, 32; mad.lo.u32 t0, tid, 4, t6; mad.wide.u32 x0, tid, 4, x6; " +
			"@p st.shared.b32 [t0], 0; @p st.global.b32 [x0], 0; bar.sync 0; "
		scenes = append(scenes, &scene{
			name: fmt.Sprint("tensormap.replace in ", space, " of the type ", n/2), shared: 2048, memory: noiseOf(ptx.F32, 4096),
			code: fmt.Sprintf(`add.u32 t6, tile, 1024; add.u64 x6, extra, 1024; mov.b64 x5, extra; %s %s bar.sync 0; %s
				fence.proxy.tensormap::generic.acquire.gpu [x6], 128; bar.sync 0;
				@first cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [x6, {0, -1}], [bar];
				@first mbarrier.arrive.expect_tx.shared.b64 _, [bar], %d; %s bar.sync 0; %[1]s`, wipe, edits, publish, 8*row, await),
		})
	}
	return scenes
}
