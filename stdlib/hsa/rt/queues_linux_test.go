package rt

import (
	"math"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/testkit/hsatest"
)

// Nothing consumes a soft queue, so its indices can take any value.
func (m machine) testQueueIndices(t *testing.T) {
	const big = 1 << 40
	doorbell := must(SignalCreate(0, nil))
	q := must(SoftQueueCreate(m.hostRegion, 8, HSA_QUEUE_TYPE_SINGLE, HSA_QUEUE_FEATURE_AGENT_DISPATCH, doorbell))
	equal(t, *q, Queue{Type: HSA_QUEUE_TYPE_SINGLE, Features: uint32(HSA_QUEUE_FEATURE_AGENT_DISPATCH),
		BaseAddress: q.BaseAddress, DoorbellSignal: doorbell, Size: 8, Id: q.Id})

	indices := func(read, write uint64) {
		t.Helper()
		equal(t, [2]uint64{must(QueueLoadReadIndexAcquire(q)), must(QueueLoadWriteIndexAcquire(q))}, [2]uint64{read, write})
		equal(t, [2]uint64{must(QueueLoadReadIndexRelaxed(q)), must(QueueLoadWriteIndexRelaxed(q))}, [2]uint64{read, write})
	}
	ok(t, QueueStoreReadIndexRelaxed(q, 1))
	ok(t, QueueStoreWriteIndexRelaxed(q, 2))
	indices(1, 2)
	ok(t, QueueStoreReadIndexRelease(q, big))
	ok(t, QueueStoreWriteIndexRelease(q, big+1))
	write := uint64(big + 1)
	indices(big, write)
	for _, add := range []func(*Queue, uint64) (uint64, error){QueueAddWriteIndexAcqRel, QueueAddWriteIndexAcquire, QueueAddWriteIndexRelaxed, QueueAddWriteIndexRelease} {
		equal(t, must(add(q, 3)), write)
		write += 3
		indices(big, write)
		fails(t, errorOf(add(nil, 3)), HSA_STATUS_ERROR_INVALID_QUEUE)
	}
	for _, cas := range []func(*Queue, uint64, uint64) (uint64, error){QueueCasWriteIndexAcqRel, QueueCasWriteIndexAcquire, QueueCasWriteIndexRelaxed, QueueCasWriteIndexRelease} {
		equal(t, must(cas(q, 0, 1)), write)
		equal(t, must(cas(q, write, write+5)), write)
		write += 5
		indices(big, write)
	}
	ok(t, QueueDestroy(q))
}

func send(t *testing.T, q *Queue, typ PacketType, done Signal) {
	t.Helper()
	index := must(QueueAddWriteIndexRelaxed(q, 1))
	p := &unsafe.Slice((*BarrierAndPacket)(q.BaseAddress), q.Size)[index]
	p.CompletionSignal = done
	atomic.StoreUint32((*uint32)(unsafe.Pointer(p)), uint32(typ))
	ok(t, SignalStoreRelease(q.DoorbellSignal, int64(index)))
}

func (m machine) testQueues(t *testing.T) {
	type failure struct {
		Status
		*Queue
	}
	failures := make(chan failure, 1)
	create := func(size uint32, onError func(Status, *Queue)) (*Queue, error) {
		return QueueCreate(m.gpu, size, HSA_QUEUE_TYPE_MULTI, onError, 0, 0)
	}
	onError := func(s Status, q *Queue) { failures <- failure{s, q} }
	fails(t, errorOf(create(65, onError)), HSA_STATUS_ERROR_INVALID_ARGUMENT)
	q := must(create(128, onError))
	equal(t, q.Size, 128)

	ok(t, AmdQueueCuSetMask(q, []uint32{0}))
	equal(t, hsatest.Probe(t, "standin_cu_mask"), 0)
	ok(t, AmdQueueCuSetMask(q, []uint32{1}))
	equal(t, hsatest.Probe(t, "standin_cu_mask"), 1)

	now := func() (tick uint64) {
		ok(t, SystemGetInfo(HSA_SYSTEM_INFO_TIMESTAMP, &tick))
		return tick
	}
	ok(t, AmdProfilingSetProfilerEnabled(q, true))
	done, before := must(SignalCreate(1, nil)), now()
	send(t, q, HSA_PACKET_TYPE_BARRIER_AND, done)
	equal(t, must(SignalWaitAcquire(done, HSA_SIGNAL_CONDITION_EQ, 0, math.MaxUint64, HSA_WAIT_STATE_BLOCKED)), 0)
	span, after := must(AmdProfilingGetDispatchTime(m.gpu, done)), now()
	const rounding = 1000
	if span.Start < before-rounding || span.End < span.Start || span.End > after+rounding {
		t.Errorf("the packet ran in %v, outside %d to %d", span, before, after)
	}
	// The stand-in's GPU has the system's clock.
	if tick := must(AmdProfilingConvertTickToSystemDomain(m.gpu, before)); tick < before-rounding || tick > before+rounding {
		t.Errorf("tick %d became %d", before, tick)
	}

	send(t, q, 99, 0)
	equal(t, <-failures, failure{HSA_STATUS_ERROR_INVALID_PACKET_FORMAT, q})
	ok(t, QueueDestroy(q))

	q = must(create(64, nil))
	ok(t, QueueInactivate(q))
	ok(t, SignalStoreRelaxed(done, 1))
	send(t, q, HSA_PACKET_TYPE_BARRIER_AND, done)
	equal(t, must(SignalWaitAcquire(done, HSA_SIGNAL_CONDITION_EQ, 0, 20e6, HSA_WAIT_STATE_BLOCKED)), 1)
	ok(t, QueueDestroy(q))
}
