package gpurt

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/gpurt/geometry"
	"github.com/gpurepl/gpurepl/internal/gpurt/words"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// A Device is one device of one driver, as one runtime sees it.
type Device struct {
	rt      *Runtime
	drv     driver.Driver
	kind    deviceKind
	handle  driver.Device
	ordinal int
	name    string
	limits  limits
	ctx     atomic.Pointer[context] // nil until first use, and again when it can be replaced
}

type limits struct {
	geometry.Limits
	sm       int
	memory   int
	tileForm kernel.TileForm
	shared   int // bytes for a block, when asked for
}

// adopt returns the Device with this number. The caller holds rt.life.
func (rt *Runtime) adopt(drv driver.Driver, ordinal int) (*Device, error) {
	for _, d := range rt.devices {
		if d.drv == drv && d.ordinal == ordinal {
			return d, nil
		}
	}
	handle, err := drv.DeviceGet(ordinal)
	if err != nil {
		return nil, err
	}
	d := &Device{rt: rt, drv: drv, handle: handle, ordinal: ordinal, kind: kindOf(drv)}
	d.limits.Device = d.String()
	if d.name, err = drv.DeviceGetName(handle); err != nil {
		return nil, err
	}
	d.limits.memory, err = drv.DeviceTotalMem(handle)
	get := func(attr driver.DeviceAttribute) int {
		v, attrErr := drv.DeviceGetAttribute(attr, handle)
		err = cmp.Or(err, attrErr)
		return v
	}
	d.limits.sm = 10*get(driver.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) + get(driver.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
	d.limits.tileForm = bestTileForm(drv, d.limits.sm)
	d.limits.Threads = get(driver.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
	d.limits.shared = get(driver.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
	for axis := range driver.DeviceAttribute(3) {
		d.limits.Block[axis] = get(driver.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + axis)
		d.limits.Grid[axis] = get(driver.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis)
	}
	if err != nil {
		return nil, err
	}
	rt.devices = append(rt.devices, d)
	return d, nil
}

// device returns the current device, which inside Stream.Do is the stream's.
func (rt *Runtime) device() (*Device, error) {
	if rt.outbox.strict {
		showSettingsToTestCache()
	}
	if s := rt.scope().stream; s != nil {
		return s.dev, nil
	}
	if d := rt.current.Load(); d != nil {
		return d, nil
	}
	rt.life.Lock()
	defer rt.life.Unlock()
	drv, handle, err := rt.platform.Default()
	if err != nil {
		return nil, err
	}
	d, err := rt.adopt(drv, int(handle))
	if err != nil {
		return nil, err
	}
	rt.current.CompareAndSwap(nil, d)
	return rt.current.Load(), nil
}

func (rt *Runtime) mustDevice(op string) *Device {
	d, err := rt.device()
	if err != nil {
		rt.fail(op, err)
	}
	return d
}

// Current returns the current device.
func (rt *Runtime) Current() *Device { return rt.mustDevice("Current") }

// Devices returns the devices of the current device's driver.
func (rt *Runtime) Devices() []*Device {
	const op = "Devices"
	drv := rt.mustDevice(op).drv
	rt.life.Lock()
	defer rt.life.Unlock()
	n, err := drv.DeviceGetCount()
	list := make([]*Device, n)
	for i := 0; i < n && err == nil; i++ {
		list[i], err = rt.adopt(drv, i)
	}
	if err != nil {
		rt.fail(op, err)
	}
	return list
}

// FindDevice returns the device called "sim", "sim:N", "cuda" or "cuda:N".
func (rt *Runtime) FindDevice(name string) (*Device, error) {
	d, err := rt.findDevice(name)
	if err != nil {
		return nil, refused("FindDevice", err)
	}
	return d, nil
}

func (rt *Runtime) findDevice(name string) (*Device, error) {
	kind, number, numbered := strings.Cut(name, ":")
	ordinal, err := strconv.Atoi(number)
	if kind != "sim" && kind != "cuda" || numbered && (err != nil || ordinal < 0) {
		return nil, fmt.Errorf("unknown device %q: use sim, cuda or cuda:N", name)
	}
	rt.life.Lock()
	defer rt.life.Unlock()
	var drv driver.Driver
	if kind == "sim" {
		drv, err = rt.platform.Sim()
	} else {
		drv, err = rt.platform.CUDA()
	}
	if err != nil {
		return nil, err
	}
	if n, err := drv.DeviceGetCount(); err == nil && ordinal >= n {
		return nil, fmt.Errorf("there is no %s: found %s", name, words.Count(n, "device", "devices"))
	}
	return rt.adopt(drv, ordinal)
}

// Use makes d the current device.
func (rt *Runtime) Use(d *Device) {
	if d.must("Use").rt != rt {
		rt.failf("Use", "the device belongs to another session")
	}
	c := d.open("Use")
	rt.current.Store(d)
	rt.platform.SetCurrent(d.drv, c.handle)
}

func (d *Device) must(op string) *Device {
	if d == nil || d.rt == nil {
		panic(Misuse(op, "the device is nil: get one from Current or Devices"))
	}
	return d
}

// remote reports whether the device is behind a worker process, which can be replaced.
func (d *Device) remote() bool {
	_, ok := d.drv.(driver.Restarter)
	return ok
}

// Name returns the product name.
func (d *Device) Name() string { return d.must("Name").name }

// Simulated reports whether d is the simulator.
func (d *Device) Simulated() bool { return d.must("Simulated").kind != realGPU{} }

// String returns the name that FindDevice takes.
func (d *Device) String() string { return d.must("String").kind.label(d.ordinal) }

// Attribute returns one property.
func (d *Device) Attribute(attr driver.DeviceAttribute) int {
	v, err := d.must("Attribute").drv.DeviceGetAttribute(attr, d.handle)
	if err != nil {
		d.rt.fail("Attribute", err)
	}
	return v
}

// Memory returns the device's size and its free bytes, and the bytes that this runtime
// has in arrays and keeps for reuse.
func (d *Device) Memory() (total, free, used, cached int) {
	c := d.open("Memory")
	free, total, err := c.drv.MemGetInfo(c.handle)
	c.check("Memory", err)
	used, cached = c.pool.Usage()
	return total, free, used, cached
}

// Trim gives the memory of freed and unreachable arrays back to the driver.
func (d *Device) Trim() {
	c := d.open("Trim")
	c.check("Trim", c.pool.Trim())
}

// Sync waits for all the work of the device.
func (d *Device) Sync() { d.open("Sync").wait("Sync") }

// Sync waits for all the work of the current device.
func (rt *Runtime) Sync() { rt.mustDevice("Sync").Sync() }

// Reset waits for the device, then frees all that the runtime has on it.
func (d *Device) Reset() {
	const op = "Reset"
	c := d.open(op)
	c.wait(op)
	if err := c.reset(); err != nil {
		d.rt.fail(op, err)
	}
}

func (c *context) reset() error {
	return c.close(fmt.Errorf("%v was reset at %v", c.dev, c.rt.host.Caller()))
}

// evict resets a device before package cu does so behind the runtime's back. The faults of its
// launches surface at the next wait; a failure of the driver is for cu to meet.
func (rt *Runtime) evict(drv driver.Driver, dev driver.Device) {
	for _, c := range rt.contexts() {
		if c.drv == drv && c.dev.handle == dev && c.drain() == nil {
			_ = c.reset()
		}
	}
}

// CanAccessPeer reports whether kernels on d can be allowed to use peer's arrays.
func (d *Device) CanAccessPeer(peer *Device) bool {
	const op = "CanAccessPeer"
	if d.must(op) == peer.must(op) || d.drv != peer.drv {
		return false
	}
	can, err := d.drv.DeviceCanAccessPeer(d.handle, peer.handle)
	if err != nil {
		d.rt.fail(op, err)
	}
	return can
}

// EnablePeerAccess allows that.
func (d *Device) EnablePeerAccess(peer *Device) {
	const op = "EnablePeerAccess"
	if !d.CanAccessPeer(peer) {
		d.rt.fail(op, errors.New(d.String()+" cannot reach "+peer.String()+" as a peer: copy the arrays with gpu.Copy"))
	}
	c, other := d.open(op), peer.open(op)
	if err := c.drv.CtxEnablePeerAccess(c.handle, other.handle, 0); driver.CodeOf(err) != driver.CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED {
		c.check(op, err)
	}
	c.peers.Store(other, true)
}

// StartProfiler tells an attached profiler to start collecting.
func (rt *Runtime) StartProfiler() {
	c := rt.open("StartProfiler")
	c.check("StartProfiler", c.drv.ProfilerStart(c.handle))
}

// StopProfiler waits for the device and tells an attached profiler to stop.
func (rt *Runtime) StopProfiler() {
	c := rt.open("StopProfiler")
	c.wait("StopProfiler")
	c.check("StopProfiler", c.drv.ProfilerStop(c.handle))
}
