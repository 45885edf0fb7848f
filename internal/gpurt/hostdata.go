package gpurt

import (
	"cmp"
	"go/types"
	"slices"
	"sync"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/gpurt/pool"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/gpurt/words"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// A hostInput is host memory that a kernel gets a copy of.
type hostInput struct {
	span    value.Span
	elem    types.Type // or nil
	single  bool       // one variable, not a slice
	size    int        // of an element
	offset  int        // in the parameters, where the copy's address goes
	written bool
	name    string
	device  driver.DevicePtr // of the copy
}

func (in *hostInput) start() uintptr { return uintptr(in.span.Ptr) }
func (in *hostInput) end() uintptr   { return in.start() + uintptr(in.span.Len*in.size) }

// A region is the device memory of inputs that overlap.
type region struct {
	ctx   *context
	block *pool.Block
}

// aliasesValue reports whether the kernel may write an outer variable that the plan takes not to change.
func (j *job) aliasesValue(plan *kernel.Plan) bool {
	for h := range j.hosts {
		host := &j.hosts[h]
		for i := 0; i < len(plan.Inputs) && host.written; i++ {
			in := &plan.Inputs[i]
			if in.Kind != kernel.Value && (in.Kind != kernel.Variable || in.Written) || in.Place.Kind == kernel.Arg {
				continue
			}
			if at := uintptr(in.Place.Addr(&j.call)); at < host.end() && host.start() < at+uintptr(in.Size) {
				return true
			}
		}
	}
	return false
}

// runs calls f for each run of overlapping inputs, which are sorted by address, with the memory that it covers.
// The runs come in the order of the parameters, so that device addresses do not depend on the host's.
func runs(inputs []hostInput, f func(run []hostInput, mem []byte) error) error {
	type run struct {
		inputs []hostInput
		mem    []byte
	}
	var all []run
	for len(inputs) > 0 {
		n, end := 1, inputs[0].end()
		for ; n < len(inputs) && inputs[n].start() < end; n++ {
			end = max(end, inputs[n].end())
		}
		all = append(all, run{inputs[:n], unsafe.Slice((*byte)(inputs[0].span.Ptr), end-inputs[0].start())})
		inputs = inputs[n:]
	}
	slices.SortFunc(all, func(a, b run) int { return cmp.Compare(a.inputs[0].offset, b.inputs[0].offset) })
	for _, r := range all {
		if err := f(r.inputs, r.mem); err != nil {
			return err
		}
	}
	return nil
}

// upload copies the job's host memory to the device, where what overlaps on the host overlaps too.
func (j *job) upload(c *context) error {
	if len(j.hosts) == 0 {
		return nil
	}
	slices.SortStableFunc(j.hosts, func(a, b hostInput) int { return cmp.Compare(a.start(), b.start()) })
	return runs(j.hosts, func(run []hostInput, mem []byte) error {
		// Inputs that share a region keep their alignment. One alone gets the best there is.
		const maxAlign = 8
		lead := 0
		if len(run) > 1 {
			lead = int(run[0].start() % maxAlign)
		}
		block, err := c.allocate(lead+len(mem), nil)
		if err != nil {
			return err
		}
		j.regions = append(j.regions, region{c, block})
		for i := range run {
			in := &run[i]
			in.device = block.Ptr + driver.DevicePtr(uintptr(lead)+in.start()-run[0].start())
			j.put(in.offset, uint64(in.device))
		}
		j.noteCopy(&run[0], len(mem))
		return c.upload(c.described(j.op), run[0].device, mem)
	})
}

// download copies back what the kernel may have written.
func (j *job) download(c *context) error {
	j.hosts = slices.DeleteFunc(j.hosts, func(in hostInput) bool { return !in.written })
	return runs(j.hosts, func(run []hostInput, mem []byte) error {
		return c.download(c.described(j.op), mem, run[0].device)
	})
}

// recopies counts how often launches have copied each large host slice.
type recopies struct {
	mu     sync.Mutex
	counts map[[2]uintptr]int
	hinted bool
}

// noteCopy hints, once, that a slice which keeps being copied belongs on the device.
func (j *job) noteCopy(in *hostInput, bytes int) {
	const large, often, remembered = 1 << 20, 5, 64
	if bytes < large || j.rt.opts.Host == nil {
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
	key := [2]uintptr{in.start(), uintptr(bytes)}
	if r.counts[key]++; r.counts[key] == often {
		r.hinted = true
		j.rt.say("%v: hint: %d launches have now copied the host slice %s (%s) to the device; gpu.ToDevice would keep it there", j.site, often, in.name, words.Bytes(bytes))
	}
}
