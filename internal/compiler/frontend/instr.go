package frontend

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

const (
	noMaps     = "kernels cannot use maps: use a slice or an array"
	noChannels = "kernels cannot use channels: threads share data through slices, gpu.Shared and atomics"
	noStrings  = "kernels cannot build or convert strings: they have constant ones only, so keep text in a []byte"
	noUnsafe   = "kernels cannot use package unsafe"
)

func (f *frame) statement(instr ssa.Instruction) {
	switch instr := instr.(type) {
	case *ssa.DebugRef:
	case *ssa.Jump:
		f.leave(instr.Block(), 0)
	case *ssa.If:
		f.branch(instr)
	case *ssa.Return:
		var results value
		for _, r := range instr.Results {
			results = append(results, f.value(r)...)
		}
		f.returns = append(f.returns, exit{f.Block, results})
	case *ssa.Store:
		f.assign(instr)
	case *ssa.Panic:
		f.panic(instr)
	case *ssa.Defer:
		f.deferCall(instr)
	case *ssa.Go:
		refuse(f.Pos, "kernels cannot start goroutines: launch more threads instead")
	case *ssa.Send:
		refuse(f.Pos, noChannels)
	case *ssa.MapUpdate:
		refuse(f.Pos, noMaps)
	default:
		refuse(f.Pos, "kernels cannot use %v", instr)
	}
}

func (f *frame) expression(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Alloc:
		return f.alloc(v)
	case *ssa.BinOp:
		return f.binary(v)
	case *ssa.UnOp:
		return f.unary(v)
	case *ssa.Call:
		return f.call(v)
	case *ssa.ChangeType:
		return f.rounded(v.Type(), f.value(v.X))
	case *ssa.Convert:
		return f.convert(f.value(v.X), v.X.Type(), v.Type())
	case *ssa.Extract:
		return f.layouts.of(v.Tuple.Type()).fields[v.Index].of(f.value(v.Tuple))
	case *ssa.Field:
		l := f.layouts.of(v.X.Type())
		if f.use(l.fields[v.Field]); l.large {
			return f.view(f.fieldAddr(f.scalar(v.X), l, l.fields[v.Field]), v.Type())
		}
		return l.fields[v.Field].of(f.value(v.X))
	case *ssa.FieldAddr:
		l := f.layouts.of(elemOf(v.X.Type()))
		f.use(l.fields[v.Field])
		return value{f.fieldAddr(f.pointer(v.X), l, l.fields[v.Field])}
	case *ssa.Index:
		return f.indexValue(v)
	case *ssa.IndexAddr:
		return value{f.indexAddr(v)}
	case *ssa.Slice:
		return f.slice(v)
	case *ssa.SliceToArrayPointer:
		s, n := f.value(v.X), f.Int64(elemOf(v.Type()).Underlying().(*types.Array).Len())
		f.check(f.Binary(ir.Le, n, s[1]), kernel.FaultSite{Kind: kernel.SliceToArray}, n, s[1])
		return s[:1]
	case *ssa.MakeSlice:
		return f.makeSlice(v)
	case *ssa.MakeClosure:
		return value{f.makeClosure(v)}
	case *ssa.Range:
		return f.startRange(v)
	case *ssa.Next:
		return f.nextRune(v)
	case *ssa.MakeInterface:
		return f.makeInterface(v.X.Type(), f.value(v.X))
	case *ssa.ChangeInterface:
		return f.value(v.X)
	case *ssa.TypeAssert:
		return f.typeAssert(v)
	case *ssa.MakeMap, *ssa.Lookup:
		refuse(f.Pos, noMaps)
	case *ssa.MakeChan, *ssa.Select:
		refuse(f.Pos, noChannels)
	default:
		refuse(f.Pos, "kernels cannot use %v", v)
	}
	return nil
}

// pointer returns a pointer that is about to be followed.
func (f *frame) pointer(v ssa.Value) *ir.Value {
	p := f.scalar(v)
	switch v.(type) {
	case *ssa.Alloc, *ssa.Global, *ssa.FieldAddr, *ssa.IndexAddr:
	default:
		_, free := v.(*ssa.FreeVar)
		if captured := free && f.fn.Parent() != nil; !captured {
			f.checkPointer(p)
		}
	}
	return p
}

func (f *frame) alloc(v *ssa.Alloc) value {
	t := elemOf(v.Type())
	l := f.layouts.of(t)
	if l.large && onlyInitialized(v) {
		return nil
	}
	if first := previousIteration(v); first != nil && f.values[first] != nil {
		f.Emit(ir.Renew, ir.Void, f.scalar(first))
		return f.values[first]
	}
	name := v.Comment
	if !token.IsIdentifier(name) ||
		slices.Contains([]string{"new", "complit", "slicelit", "makeslice", "varargs"}, name) {
		name = "the " + typeName(t)
	}
	p := f.variable(name, l)
	// The arguments of a variadic call all get values, and a loop that cleared them would keep them in memory.
	if !isArgumentList(v) {
		f.storeZero(p, t)
	}
	return value{p}
}

// isArgumentList reports whether go/ssa has made v for the last arguments of a variadic call.
func isArgumentList(v *ssa.Alloc) bool {
	array, ok := elemOf(v.Type()).(*types.Array)
	return ok && v.Comment == "varargs" && int64(len(*v.Referrers())) == array.Len()+1
}

// previousIteration returns the first instance of a loop variable, if v is the instance that
// go/ssa makes for each later iteration. Both can use the same memory.
func previousIteration(v *ssa.Alloc) *ssa.Alloc {
	for _, user := range *v.Referrers() {
		if phi, ok := user.(*ssa.Phi); ok && len(phi.Edges) == 2 && phi.Edges[1] == v {
			if first, ok := phi.Edges[0].(*ssa.Alloc); ok && first != v && first.Pos() == v.Pos() {
				return first
			}
		}
	}
	return nil
}

// onlyInitialized reports whether a variable is set once and then only read, so that it can be
// its initial value itself. A large parameter is then not copied by every thread.
func onlyInitialized(v *ssa.Alloc) bool {
	users := *v.Referrers()
	if len(users) == 0 {
		return false
	}
	store, ok := users[0].(*ssa.Store)
	if !ok || store.Addr != v || store.Block() != v.Block() {
		return false
	}
	_, isParam := store.Val.(*ssa.Parameter)
	return isParam && onlyRead(users[1:])
}

func onlyRead(users []ssa.Instruction) bool {
	return !slices.ContainsFunc(users, func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.UnOp:
			return false
		case *ssa.IndexAddr, *ssa.FieldAddr:
			return !onlyRead(*user.(ssa.Value).Referrers())
		}
		return true
	})
}

func (f *frame) assign(store *ssa.Store) {
	t := store.Val.Type()
	if _, isAlloc := store.Addr.(*ssa.Alloc); isAlloc && f.values[store.Addr] == nil {
		f.values[store.Addr] = f.value(store.Val)
	} else if c, ok := store.Val.(*ssa.Const); ok && c.Value == nil {
		f.storeZero(f.pointer(store.Addr), elemOf(store.Addr.Type()))
	} else {
		f.store(f.pointer(store.Addr), t, f.value(store.Val))
	}
}

func (f *frame) dereference(v *ssa.UnOp) value {
	p, users := f.pointer(v.X), *v.Referrers()
	if _, isArray := v.Type().Underlying().(*types.Array); isArray && len(users) == 0 {
		return nil // a range loop that wants no elements
	}
	if f.layouts.of(v.Type()).large && len(users) == 1 {
		// An assignment to or from a whole variable cannot overlap in part, and needs no snapshot.
		instrs := v.Block().Instrs
		store, ok := instrs[slices.Index(instrs, ssa.Instruction(v))+1].(*ssa.Store)
		if ok && store.Val == v && (isVariable(store.Addr) || isVariable(v.X)) {
			return f.view(p, v.Type())
		}
	}
	return f.load(p, v.Type())
}

func isVariable(v ssa.Value) bool {
	_, ok := v.(*ssa.Alloc)
	return ok
}
