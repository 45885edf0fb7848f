package gpurt

import (
	"fmt"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/gpurt/hostcopy"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// fill puts the inputs of a plan into the parameter buffer, all but the addresses of host memory,
// and finds that memory.
func (j *job) fill(u *unit) error {
	plan := &u.Plan
	j.startParams(plan.ParamBytes)
	j.name, j.unit = plan.Name, u
	j.hosts.Host, j.hosts.Plan, j.hosts.Arrays = j.call.Host, plan, j
	for i := range plan.Inputs {
		switch in := &plan.Inputs[i]; {
		case in.Kind == kernel.Count:
			j.put(in.Offset, uint64(j.counts[in.Axis]))
		case in.Kind == kernel.Facts:
			j.factsAt = in.Offset
		case in.Place != nil:
			if err := j.fillOne(in); err != nil {
				return fmt.Errorf("%s of %s: %w", in.Place.Name, j.name, err)
			}
		}
	}
	if j.factsAt == 0 {
		return nil
	}
	if err := j.hosts.Complete(); err != nil {
		return fmt.Errorf("in the data of %s, %w", j.name, err)
	}
	j.waits = j.waits || j.hosts.Written()
	return nil
}

func (j *job) fillOne(in *kernel.Input) error {
	addr := in.Place.Addr(&j.call)
	if addr == nil {
		return nil
	}
	root := hostcopy.Root{Name: in.Place.Name, Param: in.Offset, Memory: in.Memory, Start: addr, Len: 1, Single: true}
	switch in.Kind {
	case kernel.Value:
		copy(j.params[in.Offset:], value.Span{Ptr: addr, Len: 1}.Bytes(int(in.Size)))
		return nil
	case kernel.Linked:
		return j.hosts.AddLinked(root.Name, in.Offset, in.Link, addr)
	case kernel.Array:
		return j.fillArray(in, arrayAt(addr))
	case kernel.Pointer:
		root.Start = *(*unsafe.Pointer)(addr)
	case kernel.Slice:
		if in.Place.Kind == kernel.Arg && j.storage[in.Place.Index].array != nil {
			return j.fillArray(in, j.storage[in.Place.Index].array)
		}
		span := (*value.Span)(addr)
		root.Start, root.Len, root.Single = span.Ptr, span.Len, false
		if in.Spare {
			root.Len = cap(*(*[]struct{})(addr))
		}
		j.putLengths(in, span.Len, root.Len)
	}
	j.waits = j.waits || root.Start != nil && (in.Written || in.Kind != kernel.Variable)
	j.hosts.Add(root)
	return nil
}

func (j *job) fillArray(in *kernel.Input, a *Array) error {
	if a == nil {
		return nil
	}
	if in.Kind == kernel.Array {
		if err := j.unit.program.checkElements(a, in.Elem); err != nil {
			return err
		}
	}
	j.putLengths(in, a.n, a.n)
	return j.putArray(in.Offset, a, in.Place.Name, in.Written)
}

func (j *job) putLengths(in *kernel.Input, length, capacity int) {
	if j.put(in.Offset+8, uint64(length)); in.Spare {
		j.put(in.Offset+16, uint64(capacity))
	}
}

// findings returns what the filled job has that its unit was not compiled for.
func (j *job) findings() kernel.Findings {
	findings := j.hosts.Unknown
	if len(j.unit.Makes) > 0 {
		findings.MakeSizes = j.unit.Makes.Outgrown(frontend.LaunchData{Params: j.params, Pieces: j.hosts.Pieces})
	}
	return findings
}

// prepare fills the job for a unit that suits it, starting from u.
func (j *job) prepare(u *unit) (*unit, error) {
	inherited := !u.findings.Empty()
	for {
		if err := j.fill(u); err != nil {
			return nil, err
		}
		more := j.findings()
		if more.Empty() {
			return u, nil
		}
		next, err := u.recompile(&j.call, u.findings.With(more))
		if err != nil && inherited { // the cause may be something that this launch does not have
			next, err = u.recompile(&j.call, kernel.Findings{})
			inherited = false
		}
		if err != nil {
			return nil, err
		}
		u = next
	}
}
