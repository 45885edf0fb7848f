package libcuda

import (
	"runtime"
	"structs"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/hostmem"
)

// pinned records the host memory that the library may use after a call has returned.
type pinned struct {
	mu     sync.RWMutex
	ranges hostmem.Ranges[struct{}]
}

func (p *pinned) holds(mem []byte) bool {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.ranges.Holding(mem) != nil
}

// pin records memory that the library has just pinned.
func (l *Library) pin(ctx driver.Context, mem []byte, pinner *runtime.Pinner) {
	p := &l.pinned
	p.mu.Lock()
	// What overlaps has been freed by a call that is just returning.
	for stale := p.ranges.Overlapping(mem); stale != nil; stale = p.ranges.Overlapping(mem) {
		p.ranges.Remove(stale)
	}
	r := p.ranges.Add(mem, struct{}{})
	p.mu.Unlock()
	l.objects.add(&node{object: object{kindPinned, hostmem.Addr(mem)}, release: func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.ranges.Remove(r)
		pinner.Unpin()
	}}, contextObject(ctx))
}

func (l *Library) MemHostAlloc(ctx driver.Context, bytes int, flags driver.HostAllocFlags) ([]byte, error) {
	if err := l.enter(cuMemHostAlloc, ctx, sizeRange.check("bytes", bytes)); err != nil {
		return nil, err
	}
	defer runtime.UnlockOSThread()
	var p *byte
	r, _, _ := purego.SyscallN(l.addr[cuMemHostAlloc], uintptr(unsafe.Pointer(&p)), uintptr(bytes), uintptr(flags))
	if !succeeded(r) || bytes == 0 {
		return nil, l.result(cuMemHostAlloc, r)
	}
	mem := unsafe.Slice(p, bytes)
	l.pin(ctx, mem, new(runtime.Pinner))
	return mem, nil
}

func (l *Library) MemHostRegister(ctx driver.Context, mem []byte, flags driver.HostRegisterFlags) error {
	if err := l.enter(cuMemHostRegister, ctx); err != nil {
		return err
	}
	defer runtime.UnlockOSThread()
	pinner := new(runtime.Pinner)
	if len(mem) > 0 {
		pinner.Pin(&mem[0])
	}
	r, _, _ := purego.SyscallN(l.addr[cuMemHostRegister], uintptr(unsafe.Pointer(unsafe.SliceData(mem))),
		uintptr(len(mem)), uintptr(flags))
	if succeeded(r) && len(mem) > 0 {
		l.pin(ctx, mem, pinner)
	} else {
		pinner.Unpin()
	}
	return l.result(cuMemHostRegister, r)
}

func (l *Library) MemFreeHost(ctx driver.Context, mem []byte) error {
	return l.unpin(cuMemFreeHost, ctx, mem)
}

func (l *Library) MemHostUnregister(ctx driver.Context, mem []byte) error {
	return l.unpin(cuMemHostUnregister, ctx, mem)
}

func (l *Library) unpin(p proc, ctx driver.Context, mem []byte) error {
	if err := l.enter(p, ctx); err != nil {
		return err
	}
	defer runtime.UnlockOSThread()
	doomed := l.objects.find(object{kindPinned, hostmem.Addr(mem)})
	r, _, _ := purego.SyscallN(l.addr[p], uintptr(unsafe.Pointer(unsafe.SliceData(mem))))
	if succeeded(r) {
		l.objects.remove(doomed)
	}
	return l.result(p, r)
}

func (l *Library) MemcpyHtoD(ctx driver.Context, dst driver.DevicePtr, src []byte) error {
	return l.copy(cuMemcpyHtoD, ctx, dst, src, 0)
}

func (l *Library) MemcpyDtoH(ctx driver.Context, dst []byte, src driver.DevicePtr) error {
	return l.copy(cuMemcpyDtoH, ctx, src, dst, 0)
}

func (l *Library) MemcpyHtoDAsync(ctx driver.Context, dst driver.DevicePtr, src []byte, stream driver.Stream) error {
	return l.copy(cuMemcpyHtoDAsync, ctx, dst, src, stream)
}

func (l *Library) MemcpyDtoHAsync(ctx driver.Context, dst []byte, src driver.DevicePtr, stream driver.Stream) error {
	return l.copy(cuMemcpyDtoHAsync, ctx, src, dst, stream)
}

// copy makes one of the four calls that copy between the host and the device.
// Those without a stream ignore the last argument.
func (l *Library) copy(p proc, ctx driver.Context, device driver.DevicePtr, host []byte, stream driver.Stream) error {
	if err := l.enter(p, ctx, l.live(kindStream, uintptr(stream))); err != nil {
		return err
	}
	defer runtime.UnlockOSThread()
	var r uintptr
	if p == cuMemcpyHtoD || p == cuMemcpyHtoDAsync {
		r, _, _ = purego.SyscallN(l.addr[p], uintptr(device),
			uintptr(unsafe.Pointer(unsafe.SliceData(host))), uintptr(len(host)), uintptr(stream))
	} else {
		r, _, _ = purego.SyscallN(l.addr[p], uintptr(unsafe.Pointer(unsafe.SliceData(host))),
			uintptr(device), uintptr(len(host)), uintptr(stream))
	}
	if (p == cuMemcpyHtoDAsync || p == cuMemcpyDtoHAsync) && succeeded(r) && len(host) > 0 && !l.pinned.holds(host) {
		// CUDA does not promise to be done with ordinary memory, which the collector may reuse.
		r, _, _ = purego.SyscallN(l.addr[cuStreamSynchronize], uintptr(stream))
		runtime.KeepAlive(host)
	}
	return l.result(p, r)
}

func (l *Library) PointerGetAttribute(
	ctx driver.Context, attr driver.PointerAttribute, ptr driver.DevicePtr,
) (uint64, error) {
	if err := l.enter(cuPointerGetAttribute, ctx); err != nil {
		return 0, err
	}
	defer runtime.UnlockOSThread()
	var value [2]uint64 // the widest is CU_POINTER_ATTRIBUTE_P2P_TOKENS; the hosts are little-endian
	r, _, _ := purego.SyscallN(l.addr[cuPointerGetAttribute], uintptr(unsafe.Pointer(&value)),
		uintptr(attr), uintptr(ptr))
	return value[0], l.result(cuPointerGetAttribute, r)
}

func (l *Library) IpcOpenMemHandle(
	ctx driver.Context, handle driver.IpcMemHandle, flags driver.IpcMemFlags,
) (ptr driver.DevicePtr, err error) {
	if err := l.enter(cuIpcOpenMemHandle, ctx); err != nil {
		return 0, err
	}
	defer runtime.UnlockOSThread()
	// The handle is passed by value, which SyscallN cannot do.
	type byValue struct {
		_        structs.HostLayout
		reserved [64]byte
	}
	var open func(*driver.DevicePtr, byValue, driver.IpcMemFlags) int32
	purego.RegisterFunc(&open, l.addr[cuIpcOpenMemHandle])
	r := open(&ptr, byValue{reserved: handle}, flags)
	return ptr, l.result(cuIpcOpenMemHandle, uintptr(r))
}
