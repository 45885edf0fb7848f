package lir

import "slices"

// A variable is what is known of one Alloc.
type variable struct {
	fields []field
	pinned bool // it must stay in memory
}

// A field is a part of a variable that is read and written as a whole.
type field struct {
	offset int64
	typ    Type
	width  Width
}

func fieldOf(access *Value) field {
	if access.Op == Store {
		return field{access.Int, access.Args[0].Type, access.Width}
	}
	return field{access.Int, access.Type, access.Width}
}

func (f field) end() int64 {
	if f.typ == Float32 {
		return f.offset + 4
	}
	return f.offset + int64(f.width.Bits()/8)
}

// maxFields is the most values that one variable becomes.
const maxFields = 64

func (v *variable) note(access *Value) {
	f := fieldOf(access)
	if v.pinned || slices.Contains(v.fields, f) {
		return
	}
	overlaps := func(other field) bool { return f.offset < other.end() && other.offset < f.end() }
	v.pinned = len(v.fields) == maxFields || slices.ContainsFunc(v.fields, overlaps)
	v.fields = append(v.fields, f)
}

// promote turns into values each variable that is only read and written at constant offsets, and
// reports whether there was one. That can free others, whose addresses it held.
//
//	p = Alloc; Store 1, p+8; v = Load p+8; w = Load p   =>   v = 1; w = 0
func (f *Func) promote() bool {
	p := promotion{Func: f, variables: f.findVariables(), atEnd: map[cell]*Value{}, atStart: map[cell]*Value{}}
	if len(p.variables) == 0 {
		return false
	}
	type read struct {
		load *Value
		cell cell
	}
	var exposed []read // the loads that no store in their own block precedes
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool {
			alloc := accessed(v)
			if p.variables[alloc] == nil {
				return false
			}
			switch c := (cell{alloc, fieldOf(v), b}); {
			case v.Op == Alloc:
				for _, field := range p.variables[v].fields {
					p.atEnd[cell{v, field, b}] = f.constant(Const, field.typ, 0)
				}
			case v.Op == Store:
				p.atEnd[c] = v.Args[0]
			case v.Op == Load && p.atEnd[c] != nil:
				v.forward = p.atEnd[c]
			case v.Op == Load:
				exposed = append(exposed, read{v, c})
			}
			return true
		})
	}
	for _, r := range exposed {
		r.load.forward = p.valueAtStart(r.cell)
	}
	return true
}

// accessed returns the address that v makes, keeps, or reads or writes at a constant offset.
func accessed(v *Value) *Value {
	switch {
	case v.Op == Alloc:
		return v
	case v.Op == Keep, (v.Op == Load || v.Op == Store) && len(v.address()) == 1:
		return v.address()[0]
	}
	return nil
}

// findVariables returns the variables that can be promoted.
func (f *Func) findVariables() map[*Value]*variable {
	variables := map[*Value]*variable{}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == Alloc {
				variables[v] = new(variable)
			}
		}
	}
	for _, b := range f.Blocks {
		for v := range b.all {
			for i, arg := range v.Args {
				switch {
				case arg.Op != Alloc:
				case accessed(v) != arg || v.Op == Keep || v.Op == Store && i == 0:
					variables[arg].pinned = true
				default:
					variables[arg].note(v)
				}
			}
		}
	}
	for alloc, v := range variables {
		if v.pinned {
			delete(variables, alloc)
		}
	}
	return variables
}

// A cell is one field of one variable in one block.
type cell struct {
	alloc *Value
	field field
	block *Block
}

type promotion struct {
	*Func
	variables      map[*Value]*variable
	atStart, atEnd map[cell]*Value
}

// valueAtStart follows Braun and others, "Simple and Efficient Construction of Static Single
// Assignment Form". The Alloc dominates the block, so the search ends there.
func (p *promotion) valueAtStart(c cell) *Value {
	if v := p.atStart[c]; v != nil {
		return v
	}
	from := func(pred *Block) *Value {
		earlier := cell{c.alloc, c.field, pred}
		if v := p.atEnd[earlier]; v != nil {
			return v
		}
		return p.valueAtStart(earlier)
	}
	if len(c.block.Preds) == 1 {
		p.atStart[c] = from(c.block.Preds[0])
		return p.atStart[c]
	}
	phi := p.NewPhi(c.block, c.field.typ)
	p.atStart[c] = phi
	for _, pred := range c.block.Preds {
		phi.Args = append(phi.Args, from(pred))
	}
	return phi
}

// Limits of the variables in a frame, in bytes.
const (
	maxLocal  = 16 << 10
	maxLocals = 32 << 10
)

// findLocals returns the variables that can lie in the frame: they have no pointers, and their
// address is never kept anywhere, nor carried to another turn of a loop.
func (f *Func) findLocals() map[*Value]bool {
	locals := map[*Value]bool{}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == Alloc && !v.Shape.HasPointers() && 0 < v.Shape.Size() && v.Shape.Size() <= maxLocal {
				locals[v] = true
			}
		}
	}
	for _, b := range f.Blocks {
		for v := range b.all {
			for i, arg := range v.Args {
				if variable := arg.base(); variable.Op == Alloc && !borrows(v, i) {
					delete(locals, variable)
				}
			}
		}
	}
	return locals
}

func borrows(v *Value, arg int) bool {
	switch v.Op {
	case Load, Offset, Compare, If, Check, Keep:
		return true
	case Store:
		return arg > 0
	case Call:
		return v.Call.Borrows>>arg&1 != 0
	}
	return false
}
