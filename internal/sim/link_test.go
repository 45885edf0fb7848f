package sim

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/ptx"
)

const (
	caller = header + `
.extern .func (.param .b32 r) scale(.param .b32 x);
.extern .global .u32 factor;
.weak .global .u32 offset = 1;
.global .u32 private = 10;
.visible .entry k(.param .u64 out) {
	.reg .b32 v<3>;
	.reg .b64 p;
	{ .param .b32 x; .param .b32 r; st.param.b32 [x], 7; call (r), scale, (x); ld.param.b32 v0, [r]; }
	ld.global.u32 v1, [factor];
	ld.global.u32 v2, [offset];
	ld.param.u64 p, [out];
	st.global.v2.u32 [p], {v0, v1};
	st.global.u32 [p+8], v2;
}`
	library = header + `
.visible .global .u32 factor = 6;
.visible .global .u32 offset = 2;
.global .u32 private = 100;
.visible .func (.param .b32 r) scale(.param .b32 x) {
	.reg .b32 v<3>;
	ld.param.b32 v0, [x];
	ld.global.u32 v1, [factor];
	ld.global.u32 v2, [private];
	mad.lo.u32 v0, v0, v1, v2;
	st.param.b32 [r], v0;
}`
)

func TestLink(t *testing.T) {
	r := newRig(t, Options{}, caller, library)
	factor, size, ok := r.module.Global("factor")
	if !ok || size != 4 {
		t.Fatalf("factor has %d bytes", size)
	}
	r.must(r.Write(nil, factor, []byte{5}))
	out := r.zeros(3)
	r.launch("k", grid(1, 1), out)
	if got := download[int32](r, out, 3); !slices.Equal(got, []int32{135, 5, 2}) {
		t.Errorf("got %v", got)
	}
	_, err := r.Load(Source{"a.ptx", caller})
	if u, ok := errors.AsType[*UnresolvedError](err); !ok || !slices.Equal(u.Names, []string{"factor", "scale"}) {
		t.Errorf("alone: %v", err)
	}
	if err := Check(Source{"a.ptx", caller}); err != nil {
		t.Errorf("Check: %v", err)
	}
	_, err = r.Load(Source{"a.ptx", library}, Source{"b.ptx", library})
	wantAll(t, fmt.Sprint(err), "b.ptx:5:", "factor is defined in more than one")
	if r.module.Unload(); r.memory.allocated != 12 {
		t.Errorf("%d bytes stay allocated", r.memory.allocated)
	}
}

// Hand-written PTX uses forms that no compiler emits.
func TestHandWrittenForms(t *testing.T) {
	r := newRig(t, Options{}, header+`
.const .u32 table[2][2] = {{1, 2}, {3, 4}};
.func (.reg .v2 .u32 out) swap(.reg .v2 .u32 in) { mov.u32 out.x, in.y; mov.u32 out.y, in.x; }
.func (.reg .u32 r) first(.param .align 4 .b8 pair[8]) { .reg .u64 p; mov.u64 p, pair; ld.local.u32 r, [p]; }
.visible .entry k(.param .u64 out) {
	.reg .v2 .u32 v;
	.reg .u32 i, x;
	.reg .u64 p, lo, hi;
	.reg .b128 q, old;
	.param .align 4 .b8 pair[8];
	mov.u64 p, out;
	ld.param.u64 p, [p];
	mov.u32 i, table;
	ld.const.v2.u32 v, [i+8];
	call (v), swap, (v);
	st.v2.u32 [p], v;
	st.param.u32 [pair], 9;
	call (x), first, (pair);
	st.u32 [p+8], x+1;
	mov.u32 i, 1;
	targets: .branchtargets no, yes;
	brx.idx i, targets;
no:	trap;
yes:
	{ .reg .u32 i; mov.u32 i, 50; }
	st.u32 [p+12], i;
	mov.u64 lo, 0;
	mov.u64 hi, 0x800000007;
	mov.b128 old, {lo, lo};
	mov.b128 q, {hi, hi};
	atom.cas.b128 old, [p+16], old, q;
}`)
	out := r.zeros(8)
	r.launch("k", grid(1, 1), out)
	if got := download[int32](r, out, 8); !slices.Equal(got, []int32{4, 3, 10, 1, 7, 8, 7, 8}) {
		t.Errorf("got %v", got)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{".entry k() { .reg .b64 t; .reg .f32 f<4>; tex.1d.v4.f32.f32 {f0, f1, f2, f3}, [t, {f0}]; }", "tex.1d.v4.f32.f32: the simulator does not support textures"},
		{".entry k() { .reg .b64 t; .reg .b32 r; suld.b.1d.b32.trap {r}, [t, {r}]; }", "surfaces"},
		{".global .texref t;", "textures"},
		{".entry k() { wgmma.fence.sync.aligned; }", "wgmma.fence.sync.aligned"},
		{".entry k() { .reg .b64 t; cp.async.bulk.prefetch.tensor.3d.L2.global.im2col [t, {0, 0, 0}], {0}; }", "im2col"},
		{".entry k() { frobnicate.u32; }", "frobnicate"},
		{".entry k() { bra nowhere; }", "nowhere"},
		{".global .u64 a[1099511627776][1099511627776];", "too large"},
		{".const .u8 a[65537];", "constant memory"},
		{".entry k() { .local .u8 a[1000000]; }", "local memory"},
		{".entry k() { .shared .u8 a[49153]; st.shared.u8 [a], 1; }", "shared memory"},
		{".entry k(.param .u8 a[40000]) { ret; }", "parameters"},
		{".global .u32 a[1] = {1, 2};", "too many"},
		{".func f(.param .b32 x) { ret; } .entry k() { call f; }", " f "},
	} {
		_, err := New(Options{}).Load(Source{"bad.ptx", header + c.text})
		if _, ok := errors.AsType[*ptx.Error](err); !ok {
			t.Errorf("%s: %v", c.text, err)
			continue
		}
		wantAll(t, err.Error(), "bad.ptx:4:", c.want)
	}
	if _, err := New(Options{}).Load(Source{"", header + ".global .u8 a[68719476736];"}); !errors.Is(err, ErrOutOfMemory) {
		t.Errorf("a huge variable: %v", err)
	}
}

func TestLaterPTXIsRefused(t *testing.T) {
	for head, want := range map[string]string{
		".version 9.0 .target sm_90a":  "",
		".version 9.1 .target sm_70":   "knows PTX up to 9.0",
		".version 8.8 .target sm_120a": "later GPU",
		".version 7.0 .target sm_90":   "needs .version 7.8",
	} {
		_, err := New(Options{}).Load(Source{"", head + " .address_size 64 .entry k() { ret; }"})
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", head, err, want)
		}
	}
}

// The offsets are those in the cubin that ptxas 13.0 makes for sm_90.
func TestParametersLieAsOnAnH100(t *testing.T) {
	r := newRig(t, Options{}, header+".entry k(.param .align 64 .b8 a[128], .param .u32 n, .param .align 128 .b8 b[128]) { ret; }")
	k, _ := r.module.Kernel("k")
	if want := []Param{{"a", 0x30, 128}, {"n", 0xb0, 4}, {"b", 0xf0, 128}}; !slices.Equal(k.Params, want) {
		t.Errorf("got %v, want %v", k.Params, want)
	}
}
