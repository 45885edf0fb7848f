package frontend

import (
	"cmp"
	"go/types"
	"math"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

const maxParamBytes = 4096

// inputParts is the most parameters that carry one input.
const inputParts = 3

// An input is something that the launch may have to supply. It does if the kernel still uses it in
// the end, or if it is an argument.
type input struct {
	kernel.Input
	number   int64
	scalar   scalar  // of a Value
	object   *object // of a Variable or a Linked
	measured bool    // the size of a make depends on it
}

type inputKey struct {
	place  *kernel.Place
	kind   kernel.InputKind
	offset int64
}

func (p *program) intern(key inputKey, in kernel.Input) *input {
	if p.inputFor[key] == nil {
		if in.Elem != nil {
			in.Memory = p.newMemory(in.Elem)
			in.Size, in.Spare = in.Memory.Size, in.Kind == kernel.Slice && p.withCapacity(in.Elem)
		}
		p.inputFor[key] = &input{Input: in, number: int64(len(p.inputs))}
		p.inputs = append(p.inputs, p.inputFor[key])
	}
	return p.inputFor[key]
}

func (p *program) input(in kernel.Input) *input { return p.intern(inputKey{in.Place, in.Kind, 0}, in) }

// params returns the parameters that carry an input.
func (in *input) params() []ir.Parameter {
	if in.Kind == kernel.Count {
		return []ir.Parameter{{Name: "n", Type: ir.I64}}
	}
	address := ir.Parameter{Name: in.Place.Name, Type: ir.Ptr, Space: ir.Global}
	switch in.Kind {
	case kernel.Value:
		return parameters(in.Place.Name, []scalar{in.scalar})
	case kernel.Slice, kernel.Array:
		params := []ir.Parameter{address, {Name: in.Place.Name + "_len", Type: ir.I64, Length: true}}
		if in.Spare {
			return append(params, ir.Parameter{Name: in.Place.Name + "_cap", Type: ir.I64, Length: true})
		}
		return params
	}
	return []ir.Parameter{address}
}

// leaf returns one of those as a value.
func (in *input) leaf(e emitter, part int64) *ir.Value {
	return e.Leaf(ir.Input, in.params()[part].Type, inputParts*in.number+part, nil)
}

func (p *program) inputOf(leaf int64) *input { return p.inputs[leaf/inputParts] }

// sliceInput returns the word of a slice at an offset. Unless its capacity travels, that is its length.
func (e emitter) sliceInput(o *object, kind kernel.InputKind, elem types.Type, offset int64) *ir.Value {
	in := e.input(kernel.Input{Kind: kind, Place: o.place, Elem: elem})
	return in.leaf(e, min(offset/8, int64(len(in.params())-1)))
}

func (p *program) variableInput(o *object) *input {
	in := p.input(kernel.Input{Kind: kernel.Variable, Place: o.place, Elem: o.place.Type})
	in.object = o
	return in
}

func (e emitter) valueInput(o *object, s scalar) *ir.Value {
	place, size := o.place, ir.StoredSize(s.typ, s.width)
	if size != o.layout.size {
		place = &kernel.Place{Kind: kernel.Field, Parent: o.place, Index: int(s.offset), Name: o.place.Name}
	}
	in := e.intern(inputKey{o.place, kernel.Value, s.offset},
		kernel.Input{Kind: kernel.Value, Place: place, Size: size})
	in.scalar = s
	return in.leaf(e, 0)
}

// passValues turns the remaining loads from outer objects into parameters, unless the object's
// copy on the device may change.
func (p *program) passValues(f *ir.Func) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.Load {
			return v
		}
		o, offset := outerAt(v.Args[0])
		if o == nil {
			return v
		}
		e, sent := p.emitter(b), p.inputFor[inputKey{o.place, kernel.Variable, 0}]
		wholeArg := o.place.Kind == kernel.Arg && o.layout.size == ir.StoredSize(v.Type, v.Width())
		switch {
		case offset < 0 || offset >= o.layout.size:
			return e.Const(v.Type, 0) // behind a failed check
		case wholeArg || !p.byAddress && (sent == nil || !sent.Written):
			return e.valueInput(o, scalar{offset: offset, typ: v.Type, width: v.Width()})
		}
		v.Args[0] = e.Offset(p.variableInput(o).leaf(e, 0), offset)
		return v
	})
}

// dropUnused makes nil of the pointers that lie in fields which the kernel never names. It may have
// copied them with their struct, but cannot follow them, so what they point to need not travel.
func (p *program) dropUnused(f *ir.Func) {
	for _, v := range f.Leaves() {
		if v.Op == ir.Input && p.behindUnusedField(p.inputOf(v.Int)) {
			v.Replace(f.Const(v.Type, 0))
		}
	}
	f.ResolveCopies()
}

func (p *program) behindUnusedField(in *input) bool {
	followed := in.Kind != kernel.Variable && in.Kind != kernel.Value
	for place := in.Place; place != nil; place = place.Parent {
		if f := p.fieldAt[place]; f != nil && followed && !p.used(*f) {
			return true
		}
		followed = followed || place.Kind != kernel.Field
	}
	return false
}

// argIndex returns the number of the argument that a place is reached from, or else a high number.
func argIndex(place *kernel.Place) int {
	for ; place != nil; place = place.Parent {
		if place.Kind == kernel.Arg {
			return place.Index
		}
	}
	return math.MaxInt
}

// plan makes the inputs that are needed parameters of the entry, with the arguments first and in order.
func (p *program) plan(name string) kernel.Plan {
	entry := p.funcs[0]
	used := map[*input]bool{}
	for _, v := range entry.Leaves() {
		if v.Op == ir.Input {
			used[p.inputOf(v.Int)] = true
		}
	}
	inputs := slices.DeleteFunc(slices.Clone(p.inputs), func(in *input) bool {
		isArgument := in.Place != nil && in.Place.Kind == kernel.Arg && in.object == nil
		return !used[in] && !in.measured && !isArgument
	})
	slices.SortStableFunc(inputs, func(a, b *input) int { return cmp.Compare(argIndex(a.Place), argIndex(b.Place)) })

	plan := kernel.Plan{Name: name, Guards: p.guards, Prints: len(p.prints) > 0}
	if p.request.Mode == Device {
		if len(inputs) > 0 {
			refuse(p.start, "%s is called from PTX, so nothing can bring it the outer variable %s: "+
				"pass it as an argument", name, inputs[0].Place.Name)
		}
		return plan
	}
	reserve := func(size int64) int {
		offset := (plan.ParamBytes + int(size) - 1) &^ (int(size) - 1)
		plan.ParamBytes = offset + int(size)
		return offset
	}
	e := p.emitter(entry.At(nil))
	for _, in := range inputs {
		for part, param := range in.params() {
			offset := reserve(ir.StoredSize(param.Type, param.Width))
			if p.paramOffsets = append(p.paramOffsets, offset); part == 0 {
				in.Offset = offset
			}
			in.leaf(e, int64(part)).Replace(entry.AddParam(param))
		}
		plan.Inputs = append(plan.Inputs, in.Input)
	}
	if p.planNested(&plan) {
		plan.Inputs = append(plan.Inputs, kernel.Input{Kind: kernel.Facts, Offset: reserve(8), Size: 8})
		p.paramOffsets = append(p.paramOffsets, plan.ParamBytes-8)
		entry.AddParam(ir.Parameter{Name: "facts", Type: ir.I64})
	}
	plan.Inputs = append(plan.Inputs, kernel.Input{Kind: kernel.Status, Offset: reserve(8), Size: 8})
	entry.ResolveCopies()
	if plan.ParamBytes > maxParamBytes {
		if p.byAddress {
			refuse(p.start, "%s needs %d bytes of parameters, and a launch has %d: gather them in a struct",
				name, plan.ParamBytes, maxParamBytes)
		}
		p.byAddress = true
		panic(startOver{})
	}
	return plan
}
