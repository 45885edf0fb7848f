package sim

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// A copying is a copy or a fill in progress.
type copying struct {
	m      *Machine
	op     *Op
	result report.Result
}

// A span is the part of a region that a copy covers.
type span struct {
	*region
	offset, n uint64
}

func (s span) bytes() []byte { return s.data[s.offset : s.offset+s.n] }

// device checks and records an access to n bytes at addr.
func (c *copying) device(addr uint64, n int, kind race.Kind) (span, error) {
	if n == 0 {
		return span{region: new(region)}, nil
	}
	r := c.m.memory.find(addr)
	if r == nil || n < 0 || uint64(n) > r.base+r.size-addr {
		problem := &report.Report{Kind: report.OutOfBounds, Summary: fmt.Sprintf("the %d bytes at %#x are not within one allocation", n, addr)}
		if _, freed := c.m.memory.nearest(addr); r == nil && freed.size != 0 {
			problem.Kind, problem.Summary = report.UseAfterFree, fmt.Sprintf("the memory at %#x was freed", addr)
		}
		return span{}, problem
	}
	s := span{r, addr - r.base, uint64(n)}
	c.record(s, kind)
	return s, nil
}

// host records an access to the part of b that kernels can reach too.
func (c *copying) host(b []byte, kind race.Kind) {
	if r := c.m.memory.find(hostAddress(b)); r != nil && len(b) > 0 {
		offset := hostAddress(b) - r.base
		c.record(span{r, offset, min(uint64(len(b)), r.size-offset)}, kind)
	}
}

func (c *copying) record(s span, kind race.Kind) {
	if kind == race.Write {
		defer s.markWritten(s.offset, s.n)
	}
	if c.op == nil || c.m.options.NoCheck {
		return
	}
	var f race.Footprint
	f[kind] = []race.Span{{Start: s.offset, End: s.offset + s.n, Site: race.NoSite}}
	name := cmp.Or(c.op.call.Name, "a copy")
	c.result.Reports = append(c.result.Reports, s.recordUse(use{op: c.op, name: name, footprint: &f})...)
}

func (m *Machine) copying(op *Op, do func(*copying) error) (report.Result, error) {
	m.working.Lock()
	defer m.working.Unlock()
	m.order.began(op, "copy", false)
	c := copying{m: m, op: op}
	err := do(&c)
	return c.result, err
}

// Write copies src to the device. With a nil op no race is looked for.
func (m *Machine) Write(op *Op, addr uint64, src []byte) (report.Result, error) {
	return m.copying(op, func(c *copying) error {
		dst, err := c.device(addr, len(src), race.Write)
		if err == nil {
			c.host(src, race.Read)
			m.order.crossed(op, len(src), 0)
			copy(dst.bytes(), src)
		}
		return err
	})
}

// Read fills dst from the device.
func (m *Machine) Read(op *Op, dst []byte, addr uint64) (report.Result, error) {
	return m.copying(op, func(c *copying) error {
		src, err := c.device(addr, len(dst), race.Read)
		if err == nil {
			c.host(dst, race.Write)
			m.order.crossed(op, 0, len(dst))
			copy(dst, src.bytes())
		}
		return err
	})
}

// Copy copies n bytes within the device. Unwritten bytes stay so in the copy.
func (m *Machine) Copy(op *Op, dstAddr, srcAddr uint64, n int) (report.Result, error) {
	return m.copying(op, func(c *copying) error {
		src, err := c.device(srcAddr, n, race.Read)
		if err != nil {
			return err
		}
		var holes byteSet
		if src.unwritten != nil {
			holes = slices.Clone(src.unwritten[src.offset/64 : (src.offset+src.n+63)/64])
		}
		dst, err := c.device(dstAddr, n, race.Write)
		if err != nil {
			return err
		}
		copy(dst.bytes(), src.bytes())
		for i := uint64(0); holes != nil && !dst.external && i < src.n; i++ {
			if holes.hasAll(src.offset%64+i, 1) {
				if dst.unwritten == nil {
					dst.unwritten = slices.Repeat(byteSet{1<<64 - 1}, (len(dst.data)+63)/64)
				}
				dst.unwritten.add(dst.offset+i, 1)
			}
		}
		return nil
	})
}

// Set fills n bytes at addr with repeats of pattern, which is not empty.
func (m *Machine) Set(op *Op, addr uint64, n int, pattern []byte) (report.Result, error) {
	return m.copying(op, func(c *copying) error {
		dst, err := c.device(addr, n, race.Write)
		if err == nil {
			b := dst.bytes()
			for done := copy(b, pattern); done > 0 && done < len(b); {
				done += copy(b[done:], b[:done])
			}
		}
		return err
	})
}
