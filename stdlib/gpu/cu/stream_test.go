package cu

import (
	"testing"
	"time"
)

func TestStreamsAndEvents(t *testing.T) {
	each(t, func(r rig) {
		first, later := must(StreamCreate(CU_STREAM_DEFAULT)), must(StreamCreate(CU_STREAM_NON_BLOCKING))
		start, end := must(EventCreate(CU_EVENT_DEFAULT)), must(EventCreate(CU_EVENT_BLOCKING_SYNC))
		f, p := kernel("add"), r.upload(1)
		r.ok(add(f, 0, p, 1, 0)) // a GPU may wait while it loads a kernel for its first launch
		r.ok(CtxSynchronize())
		r.ok(EventQuery(start))
		r.fails(second(EventElapsedTime(start, end)), CUDA_ERROR_INVALID_HANDLE)

		r.ok(EventRecord(start, first))
		r.ok(EventSynchronize(start))
		resume := r.stall(first)
		r.ok(MemsetD32Async(p, 10, 1, first))
		r.ok(EventRecord(end, first))
		r.ok(StreamQuery(later))
		r.ok(StreamWaitEvent(later, end, 0))
		r.ok(add(f, later, p, 1, 5))
		time.Sleep(20 * time.Millisecond)
		for _, err := range []error{StreamQuery(first), StreamQuery(later), StreamQuery(0), EventQuery(end), second(EventElapsedTime(start, end))} {
			r.fails(err, CUDA_ERROR_NOT_READY)
		}
		resume()

		r.ok(StreamSynchronize(later))
		r.ok(EventQuery(end))
		r.ok(StreamQuery(later))
		r.holds(p, 15)
		ms := must(EventElapsedTime(start, end))
		r.true(ms >= 19, "a stall of 20 ms took %v ms", ms)

		untimed := must(EventCreate(CU_EVENT_DISABLE_TIMING))
		r.ok(EventRecord(untimed, 0))
		r.ok(EventSynchronize(untimed))
		r.fails(second(EventElapsedTime(start, untimed)), CUDA_ERROR_INVALID_HANDLE)
		r.fails(second(EventCreate(CU_EVENT_INTERPROCESS)), CUDA_ERROR_INVALID_VALUE)
		r.fails(second(StreamCreate(64)), CUDA_ERROR_INVALID_VALUE)

		r.ok(add(f, first, p, 1, 1))
		r.ok(StreamDestroy(first))
		r.ok(EventDestroy(end))
		r.holds(p, 16)
		for _, err := range []error{StreamDestroy(first), add(f, first, p, 1, 1), EventDestroy(end), EventRecord(end, 0), StreamSynchronize(12345)} {
			r.fails(err, CUDA_ERROR_INVALID_HANDLE)
		}
	})
}

func TestAWaitHoldsUpNoOtherGoroutine(t *testing.T) {
	each(t, func(r rig) {
		resume, done := r.stall(0), make(chan error)
		go func() { done <- CtxSynchronize() }()
		select {
		case err := <-done:
			r.Fatalf("the wait ended early, with %v", err)
		case <-time.After(20 * time.Millisecond):
		}
		r.equal(must(CtxGetDevice()), Device(0))
		resume()
		r.ok(<-done)
	})
}

func TestPerThreadStreamIsRefused(t *testing.T) {
	each(t, func(r rig) {
		const legacy, perThread = Stream(1), Stream(2)
		f, p, e := kernel("add"), r.upload(1), must(EventCreate(CU_EVENT_DEFAULT))
		for _, err := range []error{
			add(f, perThread, p, 1, 1), MemsetD32Async(p, 0, 1, perThread), StreamSynchronize(perThread),
			MemcpyDtoHAsync(make([]byte, 4), p, perThread), EventRecord(e, perThread), StreamWaitEvent(perThread, e, 0),
		} {
			r.fails(err, CUDA_ERROR_INVALID_HANDLE, "CU_STREAM_PER_THREAD")
		}
		r.ok(add(f, legacy, p, 1, 1))
		r.holds(p, 2)
	})
}
