package gpurt

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"sync"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/gpurt/hostcopy"
	"github.com/gpurepl/gpurepl/internal/gpurt/pool"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/gpurt/words"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// A region is device memory that holds a copy of the host's.
type region struct {
	ctx   *context
	block *pool.Block
}

// A hostCopier is the hostcopy.Device of a job.
type hostCopier struct {
	j *job
	c *context
}

func (h hostCopier) Allocate(bytes int) (uint64, error) {
	block, err := h.c.allocate(bytes, nil)
	if err != nil {
		return 0, err
	}
	h.j.regions = append(h.j.regions, region{h.c, block})
	return uint64(block.Ptr), nil
}

func (h hostCopier) Upload(dst uint64, src []byte) error {
	return h.c.upload(h.c.described(h.j.op), driver.DevicePtr(dst), src)
}

func (h hostCopier) Download(dst []byte, src uint64) error {
	return h.c.download(h.c.described(h.j.op), dst, driver.DevicePtr(src))
}

// Array implements hostcopy.Arrays.
func (j *job) Array(p unsafe.Pointer, elems *kernel.Memory, name string) (address uint64, n int, err error) {
	a := arrayAt(p)
	if a == nil {
		return 0, 0, nil
	}
	if err = a.gone(); err == nil && j.unit.program.source != nil { // else the type checker has seen to the elements
		err = j.unit.program.checkElements(a, elems.Type)
	}
	j.arrays = append(j.arrays, namedArray{a, name, elems.Written})
	return uint64(a.ptr), a.n, err
}

func (p *program) checkElements(a *Array, elem types.Type) error {
	if p.holds(a, elem) {
		return nil
	}
	return fmt.Errorf("got *gpu.Array[%s]%s, but the kernel has elements of type %s",
		value.Name(a.elem.typ), value.Namesake(p.fn.Prog.Fset, a.elem.typ, elem), value.Name(elem))
}

// aliasesValue reports whether the kernel may write an outer variable that the plan takes not to change.
func (j *job) aliasesValue(plan *kernel.Plan) bool {
	if !j.hosts.Written() {
		return false
	}
	return slices.ContainsFunc(plan.Inputs, func(in kernel.Input) bool {
		constant := in.Kind == kernel.Value || in.Kind == kernel.Variable && !in.Written
		return constant && in.Place.Kind != kernel.Arg && j.hosts.Writes(in.Place.Addr(&j.call), in.Size)
	})
}

// upload copies the job's host memory to the device.
func (j *job) upload(c *context) error {
	if len(j.hosts.Roots) == 0 {
		return nil
	}
	facts, err := j.hosts.Upload(hostCopier{j, c}, j.params)
	for i := range j.hosts.Roots {
		j.noteCopy(&j.hosts.Roots[i])
	}
	if j.factsAt > 0 {
		if !j.arraysApart() {
			facts &^= kernel.Apart
		}
		j.put(j.factsAt, uint64(facts))
	}
	return err
}

// arraysApart reports whether no array that the kernel may write overlaps another.
func (j *job) arraysApart() bool {
	arrays := slices.SortedFunc(slices.Values(j.arrays), func(a, b namedArray) int { return cmp.Compare(a.ptr, b.ptr) })
	var end, writtenEnd driver.DevicePtr
	for _, a := range arrays {
		if a.ptr < writtenEnd || a.written && a.ptr < end {
			return false
		}
		if end = max(end, a.ptr+driver.DevicePtr(a.bytes())); a.written {
			writtenEnd = end
		}
	}
	return true
}

// originals returns the way back from the copies to the host's memory, if the code prints pointers.
func (j *job) originals(fn *function) hostcopy.Originals {
	if fn.code == nil ||
		!slices.ContainsFunc(fn.code.Prints, func(site kernel.PrintSite) bool { return site.HostPointers }) {
		return nil
	}
	return j.hosts.Originals()
}

// describeHosts names the job's host memory for the simulator. Foreign code may write all of it.
func (j *job) describeHosts(foreign bool) (arrays []report.Array) {
	for _, in := range j.hosts.Roots {
		if size := int(in.Memory.Size); in.Len*size > 0 {
			arrays = append(arrays, report.Array{
				Name: in.Name, Addr: in.Device, Len: in.Len, ElemSize: size,
				Part: partOf(in.Memory.Type), Single: in.Single, ReadOnly: !in.Memory.Written && !foreign,
			})
		}
	}
	if address, size, name := j.hosts.Nested(); size > 0 {
		arrays = append(arrays, report.Array{Addr: address, Len: 1, ElemSize: size, Part: name, Single: true})
	}
	return arrays
}

// recopies counts how often launches have copied each large host slice.
type recopies struct {
	mu     sync.Mutex
	counts map[[2]uintptr]int
	hinted bool
}

// noteCopy hints, once, that a slice which keeps being copied belongs on the device.
func (j *job) noteCopy(in *hostcopy.Root) {
	const large, often, remembered = 1 << 20, 5, 64
	bytes := in.Len * int(in.Memory.Size)
	if bytes < large || len(in.Memory.Links) > 0 || j.rt.opts.Host == nil {
		return
	}
	r := &j.rt.recopies
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.hinted {
		return
	}
	if r.counts == nil || len(r.counts) > remembered {
		r.counts = map[[2]uintptr]int{}
	}
	key := [2]uintptr{uintptr(in.Start), uintptr(bytes)}
	if r.counts[key]++; r.counts[key] == often {
		r.hinted = true
		j.rt.say("%v: hint: %d launches have now copied the host slice %s (%s) to the device; gpu.ToDevice would keep it there", j.site, often, in.Name, words.Bytes(bytes))
	}
}
