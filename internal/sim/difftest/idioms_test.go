package difftest

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/simdriver"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

// idioms are ways of writing PTX that people use and compilers do not. Each
// body runs in one thread, with in pointing to the words 5, 7, 0x80000001, 0 and
// out to the words that it must write.
var idioms = []struct {
	name, decls, body string
	want              []uint32
}{
	{"register plus constant", "", "ld.u32 a, [in]; st.u32 [out], a+1; add.u32 b, a+2, 1; st.u32 [out+4], b;", []uint32{6, 8}},
	{"constants stored", "", "st.u32 [out], WARP_SZ; st.f32 [out+4], 1.0; st.v2.u32 [out+8], {3, 4};", []uint32{32, 0x3f800000, 3, 4}},
	{"negative offset", "", "add.u64 x, in, 8; ld.u32 a, [x+-4]; st.u32 [out], a;", []uint32{7}},
	{"float in a wider register", "", "mov.b64 x, -1; ld.f32 x, [in]; st.f32 [out], x;", []uint32{5}},
	{"narrow signed load", "", "ld.s16 x, [in+10]; st.u64 [out], x;", []uint32{0xffff8000, 0xffffffff}},
	{"vector registers",
		".func (.reg .v2 .u32 r) turn(.reg .v2 .u32 v) { mov.u32 r.x, v.g; mov.u32 r.y, v.r; ret; }",
		".reg .v2 .u32 v; ld.v2.u32 v, [in]; call (v), turn, (v); mov.b64 x, v; st.u64 [out], x; st.v2.u32 [out+8], v;",
		[]uint32{7, 5, 7, 5}},
	{"bytes in a vector of halves", "",
		".reg .v4 .u16 v; .reg .u16 h<4>; ld.v4.u8 {h0, h1, h2, h3}, [in+8]; mov.v4.u16 v, {h3, h2, h1, h0}; st.v4.u8 [out], v;",
		[]uint32{0x01000080}},
	{"special register as a vector", "", ".reg .v4 .u32 v; mov.v4.u32 v, %ntid; st.v4.u32 [out], v;", []uint32{1, 1, 1, 0}},
	{"several results",
		".func (.reg .u32 r, .reg .pred odd) split(.reg .u32 n) { shr.u32 r, n, 1; and.b32 n, n, 1; setp.ne.u32 odd, n, 0; }",
		"ld.u32 a, [in]; call (b, p), split, (a); st.v2.u32 [out], {a, b}; @p st.u32 [out+8], 9; call (b, p), split, (8); st.u32 [out+12], b;",
		[]uint32{5, 2, 9, 4}},
	{"address of a parameter", "", "mov.b64 x, input; ld.param.u64 x, [x]; ld.u32 a, [x]; st.u32 [out], a;", []uint32{5}},
	{"addresses in initialisers",
		".const .u32 c = 11; .global .u32 g[3] = {1, 2}; .global .u64 links[3] = {c, generic(g)+4, g+8};",
		`ld.global.u64 x, [links]; ld.const.u32 a, [x]; st.u32 [out], a; ld.u64 x, [links+8]; ld.u32 a, [x]; st.u32 [out+4], a;
		ld.global.u64 x, links[2]; ld.global.u32 a, [x]; st.u32 [out+8], a;`,
		[]uint32{11, 2, 0}},
	{"nested initialiser", ".global .align 8 .s16 g[][2] = {{-1}, {2, 3}};", "ld.global.v2.u32 {a, b}, [g]; st.v2.u32 [out], {a, b};", []uint32{0xffff, 0x30002}},
	{"call through a table",
		`.weak .func (.param .u32 r) next(.param .u32 n); .weak .global .u64 table[2] = {0, next};
		.weak .func (.param .u32 r) next(.param .u32 n) { .reg .u32 t; ld.param.u32 t, [n]; st.param.u32 [r], t+1; ret; }`,
		`.param.u32 n; .param.u32 r; st.param.b32 [n], 4; shape: .callprototype (.param .u32 named) _ (.param .u32 _);
		ld.u64 x, [table+8]; call (r), x, (n), shape; ld.param.u32 a, [r]; st.u32 [out], a;`,
		[]uint32{5}},
	{"shared memory by a short pointer",
		".extern .shared .align 4 .b32 pool[]; .func bump { .reg .u32 t; atom.shared.inc.u32 t, [pool], 9; }",
		"mov.u32 a, pool; st.shared.u32 [a], 3; call bump; cvta.shared.u64 x, pool; ld.u32 b, [x]; st.u32 [out], b;",
		[]uint32{4}},
	{"variables by generic address", "", ".shared .u32 s; .local .u32 l[2]; st.u32 [s], 1; st.u32 [l+4], 2; ld.shared.u32 a, [s]; ld.local.u32 b, [l+4]; st.v2.u32 [out], {a, b};",
		[]uint32{1, 2}},
	{"warp operations without sync", "", "setp.eq.u32 p, 0, 0; vote.ballot.b32 a, p; shfl.idx.b32 b|p, 6, 0, 31; st.v2.u32 [out], {a, b};", []uint32{1, 6}},
	{"shadowed register", "", "mov.u32 a, 1; { .reg .u32 a; mov.u32 a, 2; mov.u32 b, a; } st.v2.u32 [out], {a, b};", []uint32{1, 2}},
	{"unreachable code and an unused extern", ".extern .func absent(.param .u32 n);", "bra on; trap; on: st.u32 [out], 1; exit; trap;", []uint32{1}},
}

// mishandled are the idioms that the ISA allows and the CUDA 13.0 driver gets wrong.
var mishandled = map[string]string{
	"float in a wider register": "the driver's compiler converts the bits to a float",
	"nested initialiser":        "the driver's compiler does not pad a short inner list",
	"several results":           "the driver's compiler crashes",
}

func TestHandWrittenIdioms(t *testing.T) {
	drivertest.Run(t, func(t *testing.T, d driver.Driver, ctx driver.Context) {
		for _, c := range idioms {
			t.Run(c.name, func(t *testing.T) {
				if _, simulated := d.(*simdriver.Driver); !simulated && mishandled[c.name] != "" {
					t.Skip(mishandled[c.name])
				}
				must := func(err error) {
					t.Helper()
					if err != nil {
						t.Fatal(err)
					}
				}
				m, _, err := d.ModuleLoadDataEx(ctx, []byte(".version 6.5\n.target sm_30\n.address_size 64\n"+c.decls+`
					.visible .entry k(.param .u64 input, .param .u64 output) {
					.reg .u64 in, out; .reg .b64 x; .reg .u32 a, b; .reg .pred p;
					ld.param.u64 in, [input]; ld.param.u64 out, [output];
					`+c.body+"}"), nil)
				must(err)
				f, err := d.ModuleGetFunction(ctx, m, "k")
				must(err)
				words := [8]uint32{5, 7, 0x80000001}
				image, err := binary.Append(nil, binary.LittleEndian, words)
				must(err)
				data, err := d.MemAlloc(ctx, len(image))
				must(err)
				params, err := binary.Append(nil, binary.LittleEndian, []uint64{uint64(data), uint64(data) + 16})
				must(err)
				must(d.MemcpyHtoD(ctx, data, image))
				must(d.LaunchKernel(ctx, f, [3]int{1, 1, 1}, [3]int{1, 1, 1}, 16, 0, params))
				must(d.MemcpyDtoH(ctx, image, data))
				_, err = binary.Decode(image, binary.LittleEndian, &words)
				must(err)
				if got := words[4:][:len(c.want)]; !slices.Equal(got, c.want) {
					t.Errorf("got %#x, want %#x", got, c.want)
				}
			})
		}
	})
}
