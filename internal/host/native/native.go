// Package native compiles hot host code to machine code, in the process:
//
//	go/ssa -> (this package) -> lir -> amd64 or arm64 -> package host runs it
//
// Values are taken apart into scalars, and small functions are inlined. What needs the runtime is a
// direct call of Go. What is rare, and whatever goes wrong, is left to the same ops that the
// interpreter uses, so the two agree.
package native

import (
	"errors"
	"reflect"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/frame"
	"github.com/gpurepl/gpurepl/internal/host/native/amd64"
	"github.com/gpurepl/gpurepl/internal/host/native/arm64"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
	"github.com/gpurepl/gpurepl/internal/system/bug"
)

var processor = sync.OnceValue(func() *lir.Processor {
	if runtime.GOARCH == "arm64" {
		return arm64.Processor()
	}
	return amd64.Processor()
})

type compiler struct{}

// maxInstructions is the size of the largest function that is compiled.
const maxInstructions = 50_000

// compile makes a unit. If that fails it tries without inlining, since what a function cannot use
// is an error only if it is called.
func compile(k host.Linker, write func(*unit)) *frame.Code {
	code, err := attempt(k, inliningBudget, write)
	if err != nil {
		code, err = attempt(k, 0, write)
	}
	if err != nil {
		panic(err)
	}
	return code
}

func attempt(k host.Linker, budget int, write func(*unit)) (code *frame.Code, err error) {
	defer func() {
		if r := recover(); r != nil {
			_, ours := r.(runtime.Error)
			if err, _ = r.(error); err == nil || ours {
				err = bug.New("the compiler of host code", r)
			}
			if _, ours := errors.AsType[*bug.Error](err); ours {
				panic(err)
			}
		}
	}()
	u := newUnit(k, budget)
	write(u)
	u.Optimize()
	if code, err = u.Assemble(processor()); err == nil {
		code.Room = code.Room.Plus(u.calleeRoom)
	}
	return code, err
}

func (compiler) Function(k host.Linker, fn *ssa.Function, c *abi.Convention) *frame.Code {
	if fn.Blocks == nil || fn.Recover != nil && !newUnit(k, 0).fitsCells(fn) {
		return nil
	}
	return compile(k, func(u *unit) {
		closure, scalars := u.Params(c)
		in := u.newInstance(fn, nil)
		args := in.group(fn.Params, scalars)
		addresses := scalars[len(flatten(args)):]
		in.hot, in.leave = true, func(results []value) { u.returnFrom(fn, results, addresses) }
		if fn.Recover != nil {
			in.prepareDefers()
		}
		in.bind(args, in.loadBindings(closure))
		in.translate(fn.Blocks[0])
	})
}

// returnFrom leaves each large result at its address, as host.Linker.ByAddress has it.
func (u *unit) returnFrom(fn *ssa.Function, results []value, addresses []*lir.Value) {
	var scalars value
	for i, x := range results {
		if s := u.shapeOf(fn.Signature.Results().At(i).Type()); s.large {
			u.store(s, addresses[0], x)
			addresses = addresses[1:]
		} else {
			scalars = append(scalars, x...)
		}
	}
	u.Return(scalars...)
}

func (compiler) Method(k host.Linker, m host.Method, c *abi.Convention) *frame.Code {
	sig := m.Function.Signature
	return compile(k, func(u *unit) {
		_, scalars := u.Params(c)
		var args []value
		if m.NilReceiver != nil {
			args, scalars = append(args, u.receiver(m, scalars[0])), scalars[1:]
		} else {
			args, scalars = u.take(args, u.shapeOf(sig.Recv().Type()), scalars)
		}
		for param := range sig.Params().Variables() {
			args, scalars = u.take(args, u.shapeOf(param.Type()), scalars)
		}
		results, ok := u.callScript(callSite{hot: true}, m.Function, nil, args)
		if !ok {
			panic(lir.ErrTooLarge)
		}
		u.Return(flatten(results)...)
	})
}

func (compiler) Callback(k host.Linker, callee *frame.Code, c *abi.Convention) *frame.Code {
	code := compile(k, func(u *unit) {
		registers := u.Param()
		field := func(offset uintptr) *lir.Value { return u.Load(registers, pointerAt(offset)) }
		var args []*lir.Value
		for _, p := range c.Args {
			args = append(args, u.Load(u.registerOf(registers, p)))
		}
		results := u.callUnit(callee, c, field(unsafe.Offsetof(abi.Registers{}.Func)), args)
		for i, p := range c.Results {
			base, scalar := u.registerOf(registers, p)
			if !p.IsPointer() && !p.IsFloat() {
				scalar.Kind = reflect.Uint64 // all of it is read next, which would wait for a narrower store
			}
			u.Put(base, scalar, results[i])
		}
		u.Return()
	})
	// It writes only the results, when nothing more can go wrong.
	code.Pure = callee.Pure && code.Room.Words <= abi.PureWords && code.Room.Pointers <= abi.PurePointers
	return code
}

// registerOf returns where an *abi.Registers has the register of p.
func (u *unit) registerOf(registers *lir.Value, p abi.Place) (base *lir.Value, s abi.Scalar) {
	s = abi.Scalar{Offset: 8 * uintptr(p.Register), Kind: p.Kind}
	if p.IsPointer() {
		return u.Offset(registers, int64(unsafe.Offsetof(abi.Registers{}.Pointers))), s
	}
	if p.IsFloat() {
		s.Offset += unsafe.Offsetof(abi.Bank{}.Floats)
	}
	return u.Load(registers, pointerAt(unsafe.Offsetof(abi.Registers{}.Bank))), s
}

// callUnit calls code whose room is counted with this unit's, so that it is sure to fit.
func (u *unit) callUnit(code *frame.Code, c *abi.Convention, closure *lir.Value, args []*lir.Value) []*lir.Value {
	u.Retain(unsafe.Pointer(code))
	u.calleeRoom = frame.Size{
		Words: max(u.calleeRoom.Words, code.Room.Words), Pointers: max(u.calleeRoom.Pointers, code.Room.Pointers),
	}
	u.Source = nil
	return u.CallNative(c, closure, u.Int(int64(code.Address())), args)
}

func pointerAt(offset uintptr) abi.Scalar {
	return abi.Scalar{Offset: offset, Kind: reflect.UnsafePointer}
}
func wordAt(offset uintptr) abi.Scalar { return abi.Scalar{Offset: offset, Kind: reflect.Uint64} }
