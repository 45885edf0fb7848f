package frontend

import (
	"go/types"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/stdlib"
)

// standInPrefix has the packages for which package standard has functions, with the start of their names.
var standInPrefix = map[string]string{
	"math/cmplx": "Cmplx", "unicode/utf8": "UTF8", "encoding/binary": "Binary", "sort": "Sort", "errors": "Errors",
}

// standIn returns what kernels run for a function or a method of the standard library, or nil.
func standIn(pkg, name string) *ssa.Function {
	if standInPrefix[pkg] == "" {
		return nil
	}
	name = strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], ".", "")
	return library.function(standardPath, standInPrefix[pkg]+name)
}

// callStandIn leaves out a receiver that fn does not take, as with the byte orders.
func (s site) callStandIn(fn *ssa.Function) value {
	s.fn, s.args = fn, s.args[len(s.args)-len(fn.Params):]
	return s.call()
}

// standardIntrinsics has what those functions and the generic ones would need reflection or a heap for.
var standardIntrinsics map[string]func(site) value

func init() {
	const own, layers = standardPath + ".", stdlib.Module + "/internal/script/layercore."
	standardIntrinsics = map[string]func(site) value{
		own + "isComparable": func(s site) value { return value{s.test(s.args[0], types.Comparable)} },
		own + "assignTo":     site.assignTo,
		own + "sliceLen": onSlice([]scalar{{typ: ir.I64}}, func(_ site, x value, _ types.Type) value {
			return x[1:2]
		}),
		own + "swapElements": onSlice(nil, func(s site, x value, elem types.Type) value {
			s.swap(s.element(x[0], s.arg(1), elem), s.element(x[0], s.arg(2), elem), elem)
			return nil
		}),
		layers + "Sort":  func(s site) value { return value{s.Bool(false)} }, // it has no sort for this type
		"slices.Replace": site.replaceElements,
	}
	for _, name := range []string{"Clone", "Concat", "Repeat", "Collect", "Sorted", "SortedFunc", "SortedStableFunc"} {
		standardIntrinsics["slices."+name] = func(s site) value {
			refuse(s.Pos, "kernels cannot call slices.%s, whose result needs a heap: "+
				"make a slice with enough capacity, and append to it", name)
			return nil
		}
	}
}

// onSlice returns an intrinsic whose first argument is a slice in an interface.
func onSlice(results []scalar, emit func(s site, x value, elem types.Type) value) func(site) value {
	return func(s site) value {
		return s.switchOnType(&typeSwitch{
			results: results,
			applies: func(t types.Type) bool { _, ok := t.Underlying().(*types.Slice); return ok },
			each:    func(s site, t types.Type) value { return emit(s, s.unbox(s.args[0], t), elemOf(t)) },
			other: func(s site) value {
				s.panicUnless(s.Bool(false), "sort: the value to sort is not a slice")
				return s.zeros(results)
			},
		}, s.args...)
	}
}

// assignTo is the step of errors.As that takes reflection.
func (s site) assignTo() value {
	no := func() value { return value{s.Bool(false)} }
	return s.switchOnType(&typeSwitch{
		results: []scalar{{typ: ir.Bool}},
		applies: func(t types.Type) bool {
			p, ok := t.Underlying().(*types.Pointer)
			return ok && (types.IsInterface(p.Elem()) || s.missingMethod(p.Elem(), errorType) == "")
		},
		each: func(s site, t types.Type) value {
			target, err, want := s.unbox(s.args[0], t)[0], s.args[1], elemOf(t)
			s.checkPointer(target)
			return s.If(s.hasType(err, errorType, want), func() value {
				s.store(target, want, s.asserted(err, want))
				return value{s.Bool(true)}
			}, no)
		},
		other: func(s site) value {
			s.panicUnless(s.Bool(false), "errors: target must be a pointer to an interface or to an error")
			return no()
		},
	}, s.args...)
}

func (e emitter) swap(p, q *ir.Value, t types.Type) {
	x, y := e.load(p, t), e.view(q, t)
	e.store(p, t, y)
	e.store(q, t, x)
}

// replaceElements is slices.Replace(x, i, j, v...) without a copy of v, which may be a part of x.
func (s site) replaceElements() value {
	x, i, j, v, elem := s.args[0], s.arg(1), s.arg(2), s.args[3], elemOf(s.resultType())
	s.needCapacity(s.resultType())
	s.check(s.Binary(ir.LeU, j, x[1]), kernel.FaultSite{Kind: kernel.SliceLen}, j, x[1])
	s.check(s.Binary(ir.LeU, i, j), kernel.FaultSite{Kind: kernel.SliceOrder}, i, j)
	at := func(p, i *ir.Value) *ir.Value { return s.element(p, i, elem) }
	gap := s.Binary(ir.Sub, j, i)
	growth := s.Binary(ir.Sub, v[1], gap)
	length := s.Binary(ir.Add, x[1], growth)
	s.requireCapacity(x, growth)
	reverse := func(from, to *ir.Value) {
		s.Repeat(s.Imm(ir.ShrU, s.Binary(ir.Sub, to, from), 1), func(k *ir.Value) {
			s.swap(at(x[0], s.Binary(ir.Add, from, k)), at(x[0], s.Binary(ir.Sub, s.Imm(ir.Add, to, -1), k)), elem)
		})
	}
	shrink := func() value {
		s.move(at(x[0], i), v[0], v[1], elem)
		s.move(at(x[0], s.Binary(ir.Add, i, v[1])), at(x[0], j), s.Binary(ir.Sub, x[1], j), elem)
		s.Repeat(s.Binary(ir.Sub, x[1], length), func(k *ir.Value) { s.storeZero(at(at(x[0], length), k), elem) })
		return nil
	}
	// What does not fit the gap goes to the end, and then changes places with the tail.
	grow := func() value {
		fillGap := func() { s.move(at(x[0], i), v[0], gap, elem) }
		extend := func() { s.move(at(x[0], x[1]), at(v[0], gap), growth, elem) }
		s.If(s.Binary(ir.LtU, at(x[0], x[1]), at(v[0], gap)),
			func() value { fillGap(); extend(); return nil },
			func() value { extend(); fillGap(); return nil })
		reverse(j, x[1])
		reverse(x[1], length)
		reverse(j, length)
		return nil
	}
	s.If(s.Imm(ir.Le, growth, 0), shrink, grow)
	return value{x[0], length, x[2]}
}

// unwrapsTo has the compiled errors whose method Unwrap returns a field, with that field's name.
var unwrapsTo = map[string]string{
	"*fmt.wrapError": "err", "*fmt.wrapErrors": "errs", "*errors.joinError": "errs",
	"*fs.PathError": "Err", "*os.LinkError": "Err", "*os.SyscallError": "Err", "*strconv.NumError": "Err",
}

// callCompiledMethod calls a method that has no source.
func (s site) callCompiledMethod(t types.Type, method string) value {
	if name := unwrapsTo[kernel.RuntimeName(t)]; name != "" && method == "Unwrap" {
		l := s.layouts.of(elemOf(t))
		if i := slices.IndexFunc(l.fields, func(f field) bool { return f.name == name }); i >= 0 {
			s.use(l.fields[i])
			s.checkPointer(s.arg(0))
			return s.view(s.fieldAddr(s.arg(0), l, l.fields[i]), l.fields[i].typ)
		}
	}
	if named := kernel.Compiled(t); named != nil {
		if fn := standIn(named.Obj().Pkg().Path(), named.Obj().Name()+"."+method); fn != nil {
			return s.callStandIn(fn)
		}
	}
	refuse(s.Pos, "the interface may hold a %s, whose method %s is compiled Go and has no source for a kernel to run: "+
		"compare the value, or assert its type", kernel.RuntimeName(t), method)
	return nil
}

// refuseCall says what to write in place of a function that kernels do not have.
func (s site) refuseCall(pkg, name string) {
	instead := "that is compiled Go with no source here, so compute it on the host, or copy what you need of it"
	switch full := pkg + "." + name; {
	case pkg == "sync/atomic" || pkg == "sync":
		instead = "use gpu.AtomicAdd and its kin, and gpu.SyncThreads"
	case strings.HasPrefix(pkg, "math/rand"):
		pkg, instead = "rand", "use gpu.NewRand"
	case full == "errors.New" || full == "fmt.Errorf":
		instead = "except in panic(" + full + "(...)); make the error on the host, or give it a struct type"
	case buildsMessage(full):
		instead = "they cannot build strings, except in panic(" + full + "(...))"
	case pkg == "fmt":
		instead = "use fmt.Print, Printf or Println"
	case pkg == "encoding/binary":
		instead = "use the methods of binary.LittleEndian and binary.BigEndian"
	case full == "sort.Reverse":
		instead = "use slices.SortFunc with the opposite order"
	case pkg == "bytes":
		instead = "use package slices"
	}
	refuse(s.Pos, "kernels cannot call %s.%s: %s", path.Base(pkg), name, instead)
}
