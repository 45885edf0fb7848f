package rt

// This file wraps the functions after which the runtime keeps a Go function or Go memory.

import (
	"bytes"
	"runtime"
	"sync"
	"unsafe"
)

// retained maps a *Queue, a CodeObjectReader or a locked address to the
// functions that let go of what the runtime holds for it.
var retained = struct {
	sync.Mutex
	releases map[any][]func()
}{releases: map[any][]func(){}}

// retain defers release until owner is destroyed, unless err says that it was never made.
func retain(owner any, release func(), err error) {
	if err != nil {
		release()
		return
	}
	retained.Lock()
	defer retained.Unlock()
	retained.releases[owner] = append(retained.releases[owner], release)
}

// destroy ends owner by calling f, and releases one thing retained for it. That
// is set aside first, since the next owner may get the same handle at once.
func destroy(owner any, f func() error) error {
	retained.Lock()
	releases := retained.releases[owner]
	if len(releases) > 1 { // an address that was locked twice
		retained.releases[owner] = releases[1:]
	} else {
		delete(retained.releases, owner)
	}
	retained.Unlock()

	err := f()
	switch {
	case len(releases) == 0:
	case err == nil:
		releases[0]()
	default:
		retain(owner, releases[0], nil)
	}
	return err
}

// QueueCreate calls hsa_queue_create. The runtime calls onError, which may be
// nil, on a thread of its own when the queue fails.
func QueueCreate(
	agent Agent, size uint32, typ QueueType, onError func(Status, *Queue), privateSegmentSize, groupSegmentSize uint32,
) (*Queue, error) {
	if onError == nil {
		return queueCreate(agent, size, typ, 0, 0, privateSegmentSize, groupSegmentSize)
	}
	c := new(callback)
	c.register(func(a *arguments) uintptr {
		onError(Status(a[0]), (*Queue)(a.pointer(1)))
		return 0
	})
	queue, err := queueCreate(agent, size, typ, trampoline(2), c.id, privateSegmentSize, groupSegmentSize)
	retain(queue, c.release, err)
	return queue, err
}

// QueueDestroy calls hsa_queue_destroy.
func QueueDestroy(queue *Queue) error {
	return destroy(queue, func() error { return queueDestroy(queue) })
}

// CodeObjectReaderCreateFromMemory calls hsa_code_object_reader_create_from_memory
// with a copy of codeObject that lives as long as the reader.
func CodeObjectReaderCreateFromMemory(codeObject []byte) (CodeObjectReader, error) {
	codeObject = bytes.Clone(codeObject)
	pin := new(runtime.Pinner)
	pin.Pin(unsafe.SliceData(codeObject))
	reader, err := codeObjectReaderCreateFromMemory(codeObject)
	retain(reader, pin.Unpin, err)
	return reader, err
}

// CodeObjectReaderDestroy calls hsa_code_object_reader_destroy.
func CodeObjectReaderDestroy(reader CodeObjectReader) error {
	return destroy(reader, func() error { return codeObjectReaderDestroy(reader) })
}

// AmdMemoryLock calls hsa_amd_memory_lock. Go memory stays pinned until [AmdMemoryUnlock].
func AmdMemoryLock(hostPtr unsafe.Pointer, size int, agents []Agent) (agentPtr unsafe.Pointer, err error) {
	pin := new(runtime.Pinner)
	pin.Pin(hostPtr)
	agentPtr, err = amdMemoryLock(hostPtr, size, agents)
	retain(hostPtr, pin.Unpin, err)
	return agentPtr, err
}

// AmdMemoryUnlock calls hsa_amd_memory_unlock.
func AmdMemoryUnlock(hostPtr unsafe.Pointer) error {
	return destroy(hostPtr, func() error { return amdMemoryUnlock(hostPtr) })
}

// CodeObjectSerialize calls hsa_code_object_serialize, and is its allocator.
func CodeObjectSerialize(codeObject CodeObject, options string) ([]byte, error) {
	var serialized []byte
	var pin runtime.Pinner
	defer pin.Unpin()
	alloc := newVisitor(func(a *arguments) error {
		serialized = make([]byte, a[0])
		pin.Pin(&serialized[0])
		*(**byte)(a.pointer(2)) = &serialized[0]
		return nil
	})
	_, size, err := codeObjectSerialize(codeObject, trampoline(1), alloc.id, options)
	if err := alloc.finish(err); err != nil {
		return nil, err
	}
	return serialized[:size], nil
}

// AmdSignalAsyncHandler calls hsa_amd_signal_async_handler. The runtime calls
// handler on a thread of its own, and goes on watching the signal while it returns true.
func AmdSignalAsyncHandler(signal Signal, cond SignalCondition, value int64, handler func(value int64) bool) error {
	return registerAsync(fnAmdSignalAsyncHandler, handler == nil,
		func(a *arguments) (uintptr, bool) {
			again := handler(int64(a[0]))
			return fromBool(again), again
		},
		func(id uintptr) error { return amdSignalAsyncHandler(signal, cond, value, trampoline(1), id) })
}

// AmdAsyncFunction calls hsa_amd_async_function. The runtime calls f once, on a thread of its own.
func AmdAsyncFunction(f func()) error {
	return registerAsync(fnAmdAsyncFunction, f == nil,
		func(*arguments) (uintptr, bool) {
			f()
			return 0, false
		},
		func(id uintptr) error { return amdAsyncFunction(trampoline(0), id) })
}

// AmdRegisterSystemEventHandler calls hsa_amd_register_system_event_handler. After
// a memory fault the runtime aborts the process, unless a handler returns success.
func AmdRegisterSystemEventHandler(handler func(AmdEvent) Status) error {
	return registerAsync(fnAmdRegisterSystemEventHandler, handler == nil,
		func(a *arguments) (uintptr, bool) { return uintptr(handler(*(*AmdEvent)(a.pointer(0)))), true },
		func(id uintptr) error { return amdRegisterSystemEventHandler(trampoline(1), id) })
}

// registerAsync hands run to the runtime through call, and keeps it while it asks to be called again.
func registerAsync(
	f function, isNil bool, run func(*arguments) (result uintptr, again bool), call func(id uintptr) error,
) error {
	if isNil {
		return f.fail(HSA_STATUS_ERROR_INVALID_ARGUMENT)
	}
	c := new(callback)
	c.register(func(a *arguments) uintptr {
		result, again := run(a)
		if !again {
			c.release()
		}
		return result
	})
	err := call(c.id)
	if err != nil {
		c.release()
	}
	return err
}
