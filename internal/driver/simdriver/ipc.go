package simdriver

import (
	"encoding/binary"
	"os"

	"github.com/gpurepl/gpurepl/internal/driver"
)

// An ipcName is the content of an IpcMemHandle: an open file of another process.
type ipcName struct {
	Magic                [16]byte
	PID, FD, Inode, Size uint64
}

var ipcMagic = [16]byte([]byte("gpurepl sim ipc1"))

// A sharedFile is memory that two processes map.
type sharedFile struct {
	name ipcName
	file *os.File
	mem  []byte
}

func (d *Driver) IpcGetMemHandle(ctx driver.Context, ptr driver.DevicePtr) (handle driver.IpcMemHandle, err error) {
	r := d.beginIn("cuIpcGetMemHandle", ctx)
	defer r.end()
	// The bytes move, so nothing may be running.
	for d.queue.finished < d.queue.issued {
		d.queue.wait(d.queue.issued)
	}
	a := r.holding(ptr)
	if !r.require(a != nil && a.origin == fromMemAlloc && d.allocations[a.addr] == a,
		"%#x is not from cuMemAlloc", uint64(ptr)) {
		return handle, r.err
	}
	if a.shared == nil {
		shared, err := newSharedFile(a.size)
		if err != nil {
			return handle, r.fail(driver.CUDA_ERROR_NOT_SUPPORTED, "%w", err)
		}
		if err := d.engine.Rehome(a.addr, shared.mem); err != nil {
			shared.close()
			return handle, r.fail(driver.CUDA_ERROR_MAP_FAILED, "%w", err)
		}
		a.shared = shared
	}
	_, err = binary.Encode(handle[:], binary.LittleEndian, a.shared.name)
	return handle, err
}

func (d *Driver) IpcOpenMemHandle(
	ctx driver.Context, handle driver.IpcMemHandle, flags driver.IpcMemFlags,
) (driver.DevicePtr, error) {
	r := d.beginIn("cuIpcOpenMemHandle", ctx)
	defer r.end()
	var name ipcName
	_, err := binary.Decode(handle[:], binary.LittleEndian, &name)
	r.require(flags == driver.CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS,
		"the flags must be CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS")
	if !r.require(err == nil && name.Magic == ipcMagic, "the handle is not from a simulator") {
		return 0, r.err
	}
	if name.PID == uint64(os.Getpid()) {
		return 0, r.fail(driver.CUDA_ERROR_INVALID_CONTEXT, "a process cannot open its own handle")
	}
	for _, a := range d.allocations {
		if a.ctx == r.ctx && a.shared != nil && a.shared.name == name {
			a.opened++
			return r.address(a)
		}
	}
	shared, err := openSharedFile(name)
	if err != nil {
		return 0, r.fail(driver.CUDA_ERROR_INVALID_VALUE,
			"the allocation has been freed, or its process has ended: %w", err)
	}
	a := r.allocate(fromIpcOpenMemHandle, len(shared.mem), func() (uint64, error) {
		return d.engine.Map(shared.mem, true, r.ctx.owner())
	})
	if a == nil {
		shared.close()
	} else {
		a.shared, a.opened = shared, 1
	}
	return r.address(a)
}

func (d *Driver) IpcCloseMemHandle(ctx driver.Context, ptr driver.DevicePtr) error {
	r := d.beginIn("cuIpcCloseMemHandle", ctx)
	defer r.end()
	if a := r.startingAt(ptr, fromIpcOpenMemHandle); r.err == nil {
		if a.opened--; a.opened == 0 {
			return r.free(a)
		}
	}
	return r.err
}
