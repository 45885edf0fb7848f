package lir

import (
	"math"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// Params starts a function that native code calls. It returns the function's own value and its arguments.
func (b *Builder) Params(c *abi.Convention) (closure *Value, args []*Value) {
	b.Convention = c
	closure = b.add(Value{Op: Result, Type: Pointer, Int: Closure})
	return closure, b.receive(c.Args)
}

// Param starts a unit that Go enters, and returns its argument.
func (b *Builder) Param() *Value { return b.add(Value{Op: Result, Type: Pointer}) }

// Return ends the block, and the function.
func (b *Builder) Return(results ...*Value) {
	callee := &Callee{Convention: b.Convention}
	if b.Convention == nil {
		callee.Convention = new(abi.Convention)
	}
	b.end(Value{Op: Return, Call: callee, Args: b.pass(callee.Convention.Results, results)})
}

// pass puts in the argument area what travels there, and returns the rest.
func (b *Builder) pass(places []abi.Place, values []*Value) (inRegisters []*Value) {
	var area *Value
	for i, p := range places {
		if p.Register != abi.OnStack {
			inRegisters = append(inRegisters, values[i])
			continue
		}
		if area == nil {
			area = b.add(Value{Op: Arguments, Type: Int})
		}
		b.Put(area, abi.Scalar{Offset: p.Stack, Kind: p.Kind}, values[i])
	}
	return inRegisters
}

// receive is the reverse of pass. Go leaves the high bits of a narrow integer undefined.
func (b *Builder) receive(places []abi.Place) []*Value {
	values := make([]*Value, len(places))
	for i, p := range places {
		if t, _ := TypeOf(p.Kind); p.Register != abi.OnStack {
			values[i] = b.add(Value{Op: Result, Type: t, Int: int64(p.Register)})
		}
	}
	var area *Value
	for i, p := range places {
		if _, w := TypeOf(p.Kind); p.Register != abi.OnStack {
			values[i] = b.Extend(w, values[i])
			continue
		}
		if area == nil {
			area = b.add(Value{Op: Arguments, Type: Int})
		}
		values[i] = b.Load(area, abi.Scalar{Offset: p.Stack, Kind: p.Kind})
	}
	return values
}

func (b *Builder) call(callee *Callee, closure, code *Value, args []*Value, borrowed ...*Value) []*Value {
	args = append([]*Value{closure, code}, b.pass(callee.Convention.Args, args)...)
	for i, arg := range args {
		if slices.Contains(borrowed, arg) {
			callee.Borrows |= 1 << i
		}
	}
	b.add(Value{Op: Call, Call: callee, Args: args})
	return b.receive(callee.Convention.Results)
}

// CallNative calls the code at an address, which may be abi.CallGo. It keeps no copy of the borrowed args.
func (b *Builder) CallNative(c *abi.Convention, closure, code *Value, args []*Value, borrowed ...*Value) []*Value {
	return b.call(&Callee{Native: true, Convention: c}, closure, code, args, borrowed...)
}

// CallGo calls a compiled function for the script.
func (b *Builder) CallGo(c *abi.Convention, function *Value, args []*Value) []*Value {
	return b.call(&Callee{Reason: abi.GoCall, Convention: c}, function, b.Int(0), args)
}

// Help calls a Go function of ours, with the scalars of its arguments.
func (b *Builder) Help(function any, args ...*Value) []*Value {
	callee := b.helper(function)
	return b.call(callee, b.Pointer(callee.Function), b.Int(0), args)
}

// Lend is Help for a function that keeps none of the pointers that it is given.
func (b *Builder) Lend(function any, args ...*Value) []*Value {
	callee := b.helper(function)
	callee.Borrows = math.MaxUint64
	return b.call(callee, b.Pointer(callee.Function), b.Int(0), args)
}

// Clear zeroes bytes that hold no pointers.
func (b *Builder) Clear(address, bytes *Value) { b.Lend(clearBytes, address, bytes) }

// Check calls fail, which must panic, unless the condition holds. Its arguments must fit registers.
func (b *Builder) Check(condition *Value, fail any, args ...*Value) {
	args = append([]*Value{condition, b.Int(0)}, args...)
	b.add(Value{Op: Check, Cond: Ne, Call: b.helper(fail), Args: args})
}

// Fail ends the block, and all the native calls of its context.
func (b *Builder) Fail() {
	b.leave(abi.Failed)
	b.Unreachable()
}

func (b *Builder) leave(reason abi.Reason) {
	b.call(&Callee{Reason: reason, Convention: new(abi.Convention)}, b.Int(0), b.Int(0), nil)
}

// Context returns the address of the *abi.Context.
func (b *Builder) Context() *Value {
	area := b.add(Value{Op: Arguments, Type: Int})
	return b.Load(area, abi.Scalar{Offset: abi.ContextOffset, Kind: reflect.UnsafePointer})
}

var helperConventions sync.Map // *abi.Type to *abi.Convention

func (b *Builder) helper(function any) *Callee {
	f := abi.Unpack(function)
	c, ok := helperConventions.Load(f.Type)
	if !ok {
		c, _ = helperConventions.LoadOrStore(f.Type, abi.ConventionOf(f.Type.Signature()))
	}
	return &Callee{Reason: abi.HelperCall, Convention: c.(*abi.Convention), Function: f.Data}
}

// The functions below are what expanded code calls.

func storePointer(address *unsafe.Pointer, p unsafe.Pointer) { *address = p }

func clearBytes(p *byte, n int) { clear(unsafe.Slice(p, n)) }
