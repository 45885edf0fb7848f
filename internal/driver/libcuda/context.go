package libcuda

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/system/dynlib"
)

// primary holds the primary contexts. Their handles outlive a reset; what they own does not.
type primary struct {
	mu    sync.Mutex
	nodes map[driver.Device]*node
}

func (l *Library) DeviceGetName(dev driver.Device) (string, error) {
	if err := l.enter(cuDeviceGetName, 0); err != nil {
		return "", err
	}
	defer runtime.UnlockOSThread()
	var name [256]byte
	r, _, _ := purego.SyscallN(l.addr[cuDeviceGetName], uintptr(unsafe.Pointer(&name)),
		uintptr(len(name)-1), uintptr(dev))
	return dynlib.GoString(&name[0]), l.result(cuDeviceGetName, r)
}

func (l *Library) DevicePrimaryCtxRetain(dev driver.Device) (ctx driver.Context, err error) {
	if err := l.enter(cuDevicePrimaryCtxRetain, 0); err != nil {
		return 0, err
	}
	defer runtime.UnlockOSThread()
	l.primary.mu.Lock()
	defer l.primary.mu.Unlock()
	r, _, _ := purego.SyscallN(l.addr[cuDevicePrimaryCtxRetain], uintptr(unsafe.Pointer(&ctx)), uintptr(dev))
	if n := l.primary.nodes[dev]; succeeded(r) && (n == nil || n.object != contextObject(ctx)) {
		if l.primary.nodes == nil {
			l.primary.nodes = map[driver.Device]*node{}
		}
		l.primary.nodes[dev] = &node{object: contextObject(ctx)}
		l.objects.add(l.primary.nodes[dev], object{})
	}
	return ctx, l.result(cuDevicePrimaryCtxRetain, r)
}

func (l *Library) DevicePrimaryCtxRelease(dev driver.Device) error {
	return l.endPrimary(cuDevicePrimaryCtxRelease, dev)
}

func (l *Library) DevicePrimaryCtxReset(dev driver.Device) error {
	return l.endPrimary(cuDevicePrimaryCtxReset, dev)
}

// endPrimary makes a call that may reset a primary context.
func (l *Library) endPrimary(p proc, dev driver.Device) error {
	if err := l.enter(p, 0); err != nil {
		return err
	}
	defer runtime.UnlockOSThread()
	l.primary.mu.Lock()
	defer l.primary.mu.Unlock()
	r, _, _ := purego.SyscallN(l.addr[p], uintptr(dev))
	if n := l.primary.nodes[dev]; succeeded(r) && n != nil {
		if _, active, _ := l.DevicePrimaryCtxGetState(dev); !active || p == cuDevicePrimaryCtxReset {
			l.objects.empty(n)
		}
	}
	return l.result(p, r)
}

func (l *Library) CtxCreate(flags driver.CtxFlags, dev driver.Device) (ctx driver.Context, err error) {
	if err := l.enter(cuCtxCreate, 0); err != nil {
		return 0, err
	}
	defer runtime.UnlockOSThread()
	r, _, _ := purego.SyscallN(l.addr[cuCtxCreate], uintptr(unsafe.Pointer(&ctx)), uintptr(flags), uintptr(dev))
	if succeeded(r) {
		l.objects.add(&node{object: contextObject(ctx)}, object{})
		// The library has pushed the context on this thread's stack, which must not grow.
		var top driver.Context
		r, _, _ = purego.SyscallN(l.addr[cuCtxPopCurrent], uintptr(unsafe.Pointer(&top)))
	}
	return ctx, l.result(cuCtxCreate, r)
}

func (l *Library) CtxDestroy(ctx driver.Context) error {
	if err := l.enter(cuCtxDestroy, 0, l.live(kindContext, uintptr(ctx))); err != nil {
		return err
	}
	defer runtime.UnlockOSThread()
	doomed := l.objects.find(contextObject(ctx))
	r, _, _ := purego.SyscallN(l.addr[cuCtxDestroy], uintptr(ctx))
	if succeeded(r) {
		l.objects.remove(doomed)
	}
	return l.result(cuCtxDestroy, r)
}
