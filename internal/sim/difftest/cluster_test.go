package difftest

import (
	"fmt"
	"strings"

	"github.com/gpurepl/gpurepl/ptx"
)

// pairScene runs code in a cluster of two. Each thread has 16 bytes at t2, and the other block's are at t3.
func pairScene(name, code string) *scene {
	return &scene{
		name: name, blocks: 2, cluster: 2, shared: 16 * blockSize, memory: noiseOf(ptx.B32, 2*16*blockSize),
		code: "xor.b32 t7, rank, 1; mad.lo.u32 t2, tid, 16, tile; mapa.shared::cluster.u32 t3, t2, t7; " + code,
	}
}

// clusterScenes try the addresses and the special registers of clusters, and setmaxnreg.
func clusterScenes() []*scene {
	const generic = "cvt.u64.u32 x0, t2; cvta.shared.u64 x0, x0; mapa.u64 x0, x0, t7; "
	var scenes []*scene
	for _, code := range []string{
		"ld.shared::cluster.b32 t0, [t3+4]; st.shared.b32 [t2], t0;",
		"st.shared::cluster.b32 [t3], rank; atom.shared::cluster.add.u32 t0, [t3+4], tid; st.shared.b32 [t2+8], t0;",
		"cvt.u64.u32 x0, t2; mapa.shared::cluster.u64 x0, x0, t7; getctarank.shared::cluster.u64 t0, x0; st.shared::cluster.b32 [x0], t0;",
		"getctarank.shared::cluster.u32 t0, t3; getctarank.shared::cluster.u32 t1, t2; st.shared.v2.b32 [t2], {t0, t1};",
		generic + "getctarank.u64 t0, x0; st.b32 [x0], t0;",
		generic + "cvta.to.shared::cluster.u64 x1, x0; st.shared::cluster.b32 [x1], tid;",
		generic + "isspacep.shared::cluster p, x0; selp.b32 t0, 1, 0, p; isspacep.shared p, x0; selp.b32 t1, 1, 0, p; " +
			"st.shared.v2.b32 [t2], {t0, t1};",
		"mov.pred p, %is_explicit_cluster; selp.b32 t0, 1, 0, p; st.shared.b32 [t2], t0;",
		"setmaxnreg.dec.sync.aligned.u32 24; bar.sync 0; setmaxnreg.inc.sync.aligned.u32 32; st.shared.b32 [t2], tid;",
	} {
		scenes = append(scenes, pairScene(code, code))
	}
	for name := range strings.FieldsSeq("clusterid.x nclusterid.x cluster_ctaid.x cluster_nctaid.x cluster_nctaid.y cluster_nctarank") {
		scenes = append(scenes, &scene{
			name: "%" + name, blocks: 6, cluster: 3, shared: 16, memory: noiseOf(ptx.B32, 6*16),
			code: "mov.u32 t0, %" + name + "; @first st.shared.b32 [tile], t0;",
		})
	}
	return scenes
}

func clusterBarrierScene(in *ptx.Instr) *scene {
	arrive, wait := "barrier.cluster.arrive", in.Opcode()
	if in.Has("arrive") {
		arrive, wait = in.Opcode(), "barrier.cluster.wait"
	}
	if in.Has("relaxed") {
		arrive = "fence.acq_rel.cluster; " + arrive
	}
	return pairScene(in.Opcode(), fmt.Sprintf(
		"st.shared.b32 [t2], rank; %s; %s; ld.shared::cluster.b32 t0, [t3]; st.shared.b32 [t2+4], t0;", arrive, wait))
}

// remoteStoreScene has each thread of block 0 change its bytes in block 1, which waits for them all.
func remoteStoreScene(form ptx.Form, in *ptx.Instr) *scene {
	slot, next := form.Slots[1], -1
	value := operand(slot, func(ptx.Type) string { next++; return fmt.Sprint("v", next) })
	to, barrier, setup := "t3", "t5", "mapa.shared::cluster.u32 t5, bar, 1;"
	if !in.Has("shared::cluster") {
		to, barrier = "x0", "x1"
		setup += " cvt.u64.u32 x0, t3; cvta.shared::cluster.u64 x0, x0; cvt.u64.u32 x1, t5; cvta.shared::cluster.u64 x1, x1;"
	}
	for i := range next + 1 {
		setup += fmt.Sprintf(" ld.shared.b%d v%d, [t2+%d];", slot.Type.Bits(), i, i*slot.Type.Size())
	}
	return pairScene(form.Opcode, fmt.Sprintf(`.reg .b%d v<4>; setp.eq.u32 p, rank, 1; @p bra receive; %s %s [%s], %s, [%s]; bra done;
		receive: @first mbarrier.arrive.expect_tx.shared.b64 _, [bar], %d; %s done:`,
		slot.Type.Bits(), setup, form.Opcode, to, value, barrier, blockSize*(next+1)*slot.Type.Size(), await))
}

// mbarrierScene takes a barrier for two arrivals through two phases, in which one step is the form's.
// After each step it notes whether each parity is over.
func mbarrierScene(in *ptx.Instr) *scene {
	at := "[x1]"
	if strings.Contains(in.Opcode(), "shared") {
		at = "[t2]"
	}
	const (
		arrive   = "mbarrier.arrive.shared.b64 x2, [t2];"
		expect   = "mbarrier.expect_tx.relaxed.cta.shared.b64 [t2], 48;"
		complete = "mbarrier.complete_tx.relaxed.cta.shared.b64 [t2], 48;"
	)
	form := func(operands ...string) string { return in.Opcode() + " " + strings.Join(operands, ", ") + ";" }
	var steps []string
	switch arrives := in.Has("arrive") || in.Has("arrive_drop"); {
	case in.Has("init"):
		steps = []string{"mbarrier.inval.shared.b64 [t2]; " + form(at, "3"), arrive, arrive, arrive}
	case in.Has("inval"):
		steps = []string{arrive, form(at) + " mbarrier.init.shared.b64 [t2], 1;", arrive}
	case in.Has("pending_count"):
		steps = []string{"mbarrier.arrive.noComplete.shared.b64 x2, [t2], 1; " + form("t0", "x2") + " st.shared.b32 [tile+128], t0;"}
	case arrives && in.Has("expect_tx"):
		steps = []string{form("_", at, "48"), arrive, complete, arrive}
	case arrives:
		steps = []string{form("_", at, "1"), arrive, arrive}
	case in.Has("expect_tx"):
		steps = []string{form(at, "48"), arrive, arrive, complete}
	case in.Has("complete_tx"):
		steps = []string{expect, arrive, arrive, form(at, "48")}
	default:
		wait := form("p", at, "x2")
		if in.Has("parity") {
			wait = form("p", at, "0")
		}
		wait += " selp.b32 t0, 1, 0, p; st.shared.b32 [tile+%d], t0;"
		steps = []string{arrive + fmt.Sprintf(wait, 128), arrive + fmt.Sprintf(wait, 132)}
	}
	code := "@!first bra done; add.u32 t2, tile, 256; cvt.u64.u32 x1, t2; cvta.shared.u64 x1, x1; mbarrier.init.shared.b64 [t2], 2;"
	for i, step := range steps {
		code += fmt.Sprintf(" %s mbarrier.test_wait.parity.shared.b64 p, [t2], 0; selp.b32 t0, 1, 0, p; st.shared.b32 [tile+%d], t0;", step, 4*i)
	}
	code += " mbarrier.inval.shared.b64 [t2]; st.shared.b64 [t2], 0; done:"
	return &scene{name: in.Opcode(), code: code, shared: 512, memory: noiseOf(ptx.B32, 512)}
}
