package lower

import (
	"fmt"
	"io"
	"reflect"
	"runtime"
	"strings"
	"unsafe"

	"github.com/traefik/yaegi/interp"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/system/bug"
)

// A lowered function reaches yaegi in this form:
//
//	func New(frame Frame) (func(), []interface{}) {
//		var v0 bool
//		var v2 int64
//		...
//		return func() {
//		b1:
//			v3 = v2 + K4
//			[0]Op(frame)
//			if v5 { goto b1 }
//		end: {}
//		}, []interface{}{&v0, &v2, ...}
//	}
//
// Constants are symbols, so yaegi's untyped arithmetic is never involved. An op is called as a
// conversion, [n]Op(frame), which yaegi hands to its conversion hook. That takes a few nanoseconds
// where a call of a compiled function takes hundreds. There is no return statement, since yaegi
// loops for ever on one that two paths reach.

// opToken has no size, so the conversions to arrays of it move nothing.
type opToken struct{}

// commonOps puts pointer types into the binary, where reflect.New finds them fastest. Yaegi calls
// that for each op of a function whenever the function is called.
var commonOps = []any{
	(*[0]opToken)(nil), (*[1]opToken)(nil), (*[2]opToken)(nil), (*[3]opToken)(nil),
	(*[4]opToken)(nil), (*[5]opToken)(nil), (*[6]opToken)(nil), (*[7]opToken)(nil),
	(*[8]opToken)(nil), (*[9]opToken)(nil), (*[10]opToken)(nil), (*[11]opToken)(nil),
	(*[12]opToken)(nil), (*[13]opToken)(nil), (*[14]opToken)(nil), (*[15]opToken)(nil),
	(*[16]opToken)(nil), (*[17]opToken)(nil), (*[18]opToken)(nil), (*[19]opToken)(nil),
	(*[20]opToken)(nil), (*[21]opToken)(nil), (*[22]opToken)(nil), (*[23]opToken)(nil),
	(*[24]opToken)(nil), (*[25]opToken)(nil), (*[26]opToken)(nil), (*[27]opToken)(nil),
	(*[28]opToken)(nil), (*[29]opToken)(nil), (*[30]opToken)(nil), (*[31]opToken)(nil),
	(*[32]opToken)(nil), (*[33]opToken)(nil), (*[34]opToken)(nil), (*[35]opToken)(nil),
}

// A unit is one function in simple Go.
type unit struct {
	variables []string // "name type"
	body      strings.Builder
	constants map[string]reflect.Value
	ops       []func(frame, _ reflect.Value)
}

func (u *unit) printf(format string, args ...any) {
	fmt.Fprintf(&u.body, format, args...)
	u.body.WriteByte('\n')
}

// call adds a statement that runs o.
func (u *unit) call(o func(frame, _ reflect.Value)) {
	u.printf("[%d]Op(frame)", len(u.ops))
	u.ops = append(u.ops, o)
}

// frameOf returns the value of the body's frame variable for a. activationOf is its reverse.
func frameOf(a *host.Activation) []opToken { return unsafe.Slice((*opToken)(unsafe.Pointer(a)), 1) }

func activationOf(frame reflect.Value) *host.Activation {
	return (*host.Activation)(frame.UnsafePointer())
}

func (u *unit) source() string {
	var declarations, addresses strings.Builder
	for _, v := range u.variables {
		name, _, _ := strings.Cut(v, " ")
		fmt.Fprintf(&declarations, "var %s\n", v)
		fmt.Fprintf(&addresses, "&%s, ", name)
	}
	const file = `package lowered
import . "host"
func New(frame Frame) (func(), []interface{}) {
%sreturn func() {
%send: {}
}, []interface{}{%s}
}
`
	return fmt.Sprintf(file, &declarations, &u.body, &addresses)
}

// A constructor is the New of a lowered function.
type constructor = func(frame []opToken) (body func(), variables []any)

// compile gives u to an interpreter of its own. That costs microseconds, shares no state with
// running code, and keeps the time to load a program linear in its size.
func (u *unit) compile() constructor {
	u.constants["Frame"] = reflect.ValueOf((*[]opToken)(nil))
	u.constants["Op"] = reflect.ValueOf((*opToken)(nil))
	ops := u.ops
	hook := func(_, to reflect.Type) func(src, dest reflect.Value) { return ops[to.Len()] }

	in := interp.New(interp.Options{Stdout: io.Discard, Stderr: io.Discard})
	err := in.Use(interp.Exports{
		"host/host":                      u.constants,
		"github.com/traefik/yaegi/yaegi": {"convert": reflect.ValueOf(hook)},
	})
	if err == nil {
		_, err = in.Eval(u.source())
	}
	if err != nil {
		panic(bug.New("the interpreter", fmt.Errorf("yaegi refuses the lowered code: %w", err)))
	}
	runtime.KeepAlive(commonOps)
	return in.Symbols("lowered")["lowered"]["New"].Interface().(constructor)
}
