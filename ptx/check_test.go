package ptx

import (
	"strings"
	"testing"
)

// inKernel puts one line of code at line 6 of a module.
func inKernel(code string) string {
	return header + ".global .u32 g[4]; .func (.reg .u32 y) f(.reg .u32 x) { ret; }\n" +
		".entry k(.param .u64 n) { .reg .pred p; .reg .u16 h; .reg .s32 r<3>; .reg .f32 x; .reg .b64 a; .reg .v2 .u32 v;\n" +
		code + "\n}"
}

var mistakes = map[string]string{
	"frob.s32 r0;":                          "unknown instruction frob",
	"mul.s32 r0, r1, r2;":                   "mul.s32 is not an instruction: it needs .hi or .lo",
	"add.ftz.s32 r0, r1, r2;":               "add.ftz.s32 is not an instruction: .ftz does not fit",
	"cvt.s32.f32 r0, x;":                    "cvt.s32.f32 is not an instruction: it needs .rni or .rzi or .rmi or .rpi",
	"ld.v4.b64 {a, a, a, a}, [a];":          "a vector holds at most 128 bits",
	"shfl.up.b32 r0, r0, 1, 0;":             "shfl.up.b32 needs .sync and a mask of lanes",
	"max.relu.s32 r0, r1, r2;":              "max.relu.s32 needs .target sm_90 or later",
	"add.s32 r0, r1;":                       "add.s32 takes 3 operands, not 2",
	"bar.sync;":                             "bar.sync takes 1 to 2 operands, not 0",
	"add.s32 r0, x, r1;":                    "operand 2 of add.s32: x is a .f32, not a .s32",
	"add.s32 r0, r1, h;":                    "operand 3 of add.s32: h is a .u16, not a .s32",
	"mul.wide.s32 r0, r1, r2;":              "operand 1 of mul.wide.s32: r0 is a .s32, not a .s64",
	"add.f32 x, x, 1;":                      "1 is not a .f32",
	"add.s32 r0, r0, 1.5;":                  "is not a .s32",
	"add.s32 1, r0, r0;":                    "1 is not a register",
	"add.s32 r0, r3, 1;":                    "r3 is not declared",
	"add.s32 r0, %tid.x, 1;":                "only mov and cvt can read the special register %tid.x",
	"add.s32 r0, g, 1;":                     "g is a variable in memory",
	"add.s32 r0, r1.x, 1;":                  "r1 has no part .x",
	"mov.u32 %laneid, r0;":                  "%laneid is not a register",
	"mov.b64 a, {r0, h};":                   "h is a .u16, not a .b32",
	"@r0 ret;":                              "the guard of ret: r0 is a .s32, not a .pred",
	"ld.u32 r0, a;":                         "a is not an address",
	"ld.u32 r0, [x];":                       "x does not hold an address",
	"ld.u32 h, [a];":                        "h is a .u16, not a .u32",
	"ld.shared.u32 r0, [g];":                "g is in .global memory, not .shared",
	"ld.v2.u32 {r0}, [a];":                  "{r0} has 1 values, not 2",
	"ld.v4.u32 v, [a];":                     "v is a vector of 2 .u32, not a vector of 4 .u32",
	"lop3.b32 r0, r0, r0, r0, r1;":          "r1 is not an integer constant",
	"bra nowhere;":                          "there is no label nowhere",
	"{ inner: ret; } bra inner;":            "there is no label inner",
	"again: again: ret;":                    "again is declared twice",
	".reg .b32 x;":                          "x is declared twice",
	"mov.b32 late, 1; .reg .b32 late;":      "late is not declared",
	"t: .branchtargets lost; brx.idx r0,t;": "lost is not declared",
	"call (r0), f, (r1, r2);":               "f has 1 results and 1 parameters, but the call has 1 and 2",
	"call (r0), a, (r1);":                   "a is not a function, so calling it needs a prototype",
	"bar.sync 0, 48;":                       "48 is not a multiple of 32",
	"ld.L2::cache_hint.f32 x, [a];":         "takes 3 operands, not 2",
	"wgmma.fence.sync.aligned;":             "needs .target sm_90a",
	"vote.sync.all.pred p, p, x;":           "x is a .f32, not a .u32",
	"} .func h(.hidden .param .u32 x) {":    "only a kernel's parameter can be .hidden",
	"} .func f() {":                         "f is declared twice",
}

var allowed = []string{
	"add.u32 r0, r1, -1; and.b32 x, x, r0; mov.b32 r0, 0f3F800000; add.f32 x, x, 1.5;",
	"ld.global.s8 a, [g+1]; st.u8 [a], r0; cvt.u32.u8 r0, h; ld.param.u64 a, [n];",
	"ld.u32.global.volatile r0, [a]; add.sat.rn.f32 x, x, x;",
	"ld.v2.u32 v, [a]; mov.b64 a, v; mov.b64 {r0, _}, a; add.u32 v.x, v.y, 1;",
	"mov.u16 h, %ntid.y; mov.u64 a, g; mov.u64 a, f; cvta.global.u64 a, g; mov.b32 r0, %envreg3;",
	"{ .reg .pred x; bra on; @x ret; on: } { on: bra on; }",
	"bar.red.popc.u32 r0, 1, p; bar.red.popc.u32 r0, 1, 64, !p; setp.eq.s32 _|p, r0, 1;",
	"createpolicy.fractional.L2::evict_last.b64 a, 1.0; ld.global.L2::cache_hint.f32 x, [g], a;",
}

func TestCheck(t *testing.T) {
	for code, want := range mistakes {
		err := Check(mustParse(t, inKernel(code)))
		if err == nil || !strings.HasPrefix(err.Error(), "line 6:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", code, err, want)
		}
	}
	for _, code := range allowed {
		if err := Check(mustParse(t, inKernel(code))); err != nil {
			t.Errorf("%s: %v", code, err)
		}
	}
}

func TestRetiredFormsNeedAnOldTarget(t *testing.T) {
	src := strings.Replace(inKernel("vote.ballot.b32 r0, p;"), "sm_80", "sm_60", 1)
	if err := Check(mustParse(t, src)); err != nil {
		t.Error(err)
	}
}
