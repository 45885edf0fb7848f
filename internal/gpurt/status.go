package gpurt

import (
	"errors"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/gpurt/pool"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/kernel/status"
)

// slots is the number of status records of a context, and so of launches between two waits.
const slots = 2048

// A slot is the number of a status record.
type slot int32

// A statusTable has a context's status records. They are ready before any launch, and each has a
// flag in host memory that a fault sets. So a launch that neither faults nor prints costs no copy.
type statusTable struct {
	records driver.DevicePtr
	shared  []byte // host memory that the device writes
	notes   *[slots]note
	notesAt driver.DevicePtr
	unused  []slot
	// printers are unused slots whose records have an output buffer.
	printers []slot
	outputs  map[slot]*pool.Block
}

// A note is what the device tells the host about the launch that has a slot.
type note struct {
	faulted uint32
	passed  uint32 // the low bits of the launch's number, once it has ended; see mark
}

func (t *statusTable) prepare(c *context) (err error) {
	if t.notes != nil {
		return nil
	}
	if t.shared == nil {
		if t.shared, err = c.drv.MemHostAlloc(c.handle, int(unsafe.Sizeof(*t.notes)), driver.CU_MEMHOSTALLOC_DEVICEMAP); err != nil {
			return err
		}
		clear(t.shared)
	}
	if t.notesAt, err = c.drv.MemHostGetDevicePointer(c.handle, t.shared, 0); err != nil {
		return err
	}
	if t.records == 0 {
		if t.records, err = c.drv.MemAlloc(c.handle, slots*status.RecordSize); err != nil {
			return err
		}
	}
	records := new([slots]status.Record)
	t.unused = make([]slot, slots)
	for s := range slot(slots) {
		records[s] = t.blank(c, s)
		t.unused[slots-1-s] = s
	}
	if err := c.chores.MemcpyHtoD(c.handle, t.records, bytesOf(records)); err != nil {
		return err
	}
	t.notes, t.outputs = (*[slots]note)(unsafe.Pointer(&t.shared[0])), map[slot]*pool.Block{}
	return nil
}

func bytesOf[T any](p *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)) }

// free gives back the table's memory: only its host part if the device's is lost.
func (t *statusTable) free(c *context, lost bool) error {
	var errs []error
	if t.records != 0 && !lost {
		errs = append(errs, c.drv.MemFree(c.handle, t.records))
	}
	if t.shared != nil {
		errs = append(errs, c.drv.MemFreeHost(c.handle, t.shared))
	}
	return errors.Join(errs...)
}

func (t *statusTable) addr(s slot) driver.DevicePtr {
	return t.records + driver.DevicePtr(s)*status.RecordSize
}

func (t *statusTable) noteAddr(s slot) driver.DevicePtr {
	return t.notesAt + driver.DevicePtr(uintptr(s)*unsafe.Sizeof(note{}))
}

func (t *statusTable) markAddr(s slot) driver.DevicePtr {
	return t.noteAddr(s) + driver.DevicePtr(unsafe.Offsetof(note{}.passed))
}

func (t *statusTable) passed(l *launch) bool { return t.notes[l.slot].passed == uint32(l.seq) }

// blank returns a slot's record as a launch must find it.
func (t *statusTable) blank(c *context, s slot) status.Record {
	r := status.Record{Notify: uint64(t.noteAddr(s))}
	if out := t.outputs[s]; out != nil {
		r.Output, r.Cap = uint64(out.Ptr), uint64(c.rt.opts.PrintLimit)
	}
	return r
}

func (t *statusTable) reset(c *context, s slot) error {
	r := t.blank(c, s)
	t.notes[s].faulted = 0
	return c.chores.MemcpyHtoD(c.handle, t.addr(s), bytesOf(&r))
}

// maxPrinters bounds the output buffers that launches have at one time.
const maxPrinters = 8

// takeSlot returns a slot for a launch, and waits for the device if there is none. The caller holds c.mu.
func (c *context) takeSlot(prints bool) (slot, error) {
	t := &c.status
	if err := t.prepare(c); err != nil {
		return 0, err
	}
	if len(t.unused) == 0 || prints && c.printing >= maxPrinters {
		if err := c.drainLocked(); err != nil {
			return 0, err
		}
	}
	if prints && len(t.printers) > 0 {
		return pop(&t.printers), nil
	}
	if len(t.unused) == 0 {
		return 0, errors.New("too many linked Go functions are loaded: unload some modules")
	}
	if !prints {
		return pop(&t.unused), nil
	}
	out, err := c.allocate(c.rt.opts.PrintLimit, nil)
	if err != nil {
		return 0, err
	}
	s := pop(&t.unused)
	t.outputs[s] = out
	return s, t.reset(c, s)
}

// putSlot undoes takeSlot.
func (t *statusTable) putSlot(s slot, prints bool) {
	if prints {
		t.printers = append(t.printers, s)
	} else {
		t.unused = append(t.unused, s)
	}
}

func pop(list *[]slot) slot {
	s := (*list)[len(*list)-1]
	*list = (*list)[:len(*list)-1]
	return s
}

// A watch is a status record with the code that writes to it.
type watch struct {
	slot slot
	code *kernel.Code
	host kernel.Host // boxes what the code prints
}

// harvest moves a finished launch's fault and output from one record to the runtime's outbox.
func (c *context) harvest(l *launch, w watch) error {
	t := &c.status
	if t.notes[w.slot].faulted == 0 && !w.code.HasOutput() {
		return nil
	}
	var r status.Record
	if err := c.chores.MemcpyDtoH(c.handle, bytesOf(&r), t.addr(w.slot)); err != nil {
		return err
	}
	out := output{launch: l.String(), data: make([]byte, min(r.Used, r.Cap)), dropped: int(r.Dropped)}
	out.Code, out.Host, out.Originals = w.code, w.host, l.originals
	if r.Used > 0 {
		if err := c.chores.MemcpyDtoH(c.handle, out.data, driver.DevicePtr(r.Output)); err != nil {
			return err
		}
	}
	if r.Used > 0 && w.code.HasOutput() {
		c.rt.outbox.addMessage(out.print)
	}
	if r.Faults > 0 {
		c.rt.outbox.addFault(l.try, l.fault(out, &r))
	} else if r.Used == 0 {
		return nil
	}
	return t.reset(c, w.slot)
}
