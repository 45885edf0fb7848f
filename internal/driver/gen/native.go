package main

import (
	"fmt"

	"github.com/gpurepl/gpurepl/internal/driver/table"
)

// writeNative writes libcuda's symbols and each of its methods that needs no thought.
func writeNative(f *file) {
	f.line("package libcuda\n\nimport (\n\"runtime\"\n\"unsafe\"\n\n\"github.com/ebitengine/purego\"\n")
	f.line("%q\n\"github.com/gpurepl/gpurepl/internal/system/dynlib\"\n)\n", driverPath)
	f.line("const (\ncu%s proc = iota", table.Functions[0].Name)
	for _, fn := range table.Functions[1:] {
		f.line("cu%s", fn.Name)
	}
	f.line("procCount\n)\n\nvar procs = [procCount]struct{ name, symbol string }{")
	for _, fn := range table.Functions {
		f.line("cu%s: {%q, %q},", fn.Name, "cu"+fn.Name, fn.Symbol())
	}
	f.line("}\n\nconst (\n_ kind = iota")
	for _, h := range table.Handles {
		if h.Object {
			f.line("kind%s", h.Name)
		}
	}
	f.line("kindCount\n)\n")
	for _, fn := range methods(table.OwnNative) {
		writeNativeMethod(f, fn)
	}
}

func writeNativeMethod(f *file, fn table.Function) {
	in, out := splitMethod(fn)
	f.line("func (l *Library) %s%s {", fn.Name, signature(in, out, "driver."))

	var checks []string
	ctx := "0"
	for i, p := range in {
		switch {
		case i == 0 && fn.Has(table.InContext):
			ctx = p.Name
		case p.Object():
			checks = append(checks, fmt.Sprintf("l.live(kind%s, uintptr(%s))", p.Type, p.Name))
		case p.Type == "int" || p.Type == "uint" || p.Type == "size":
			checks = append(checks, fmt.Sprintf("%sRange.check(%q, %[2]s)", p.Type, p.Name))
		}
	}
	f.line("if err = l.enter(cu%s, %s, %s); err != nil {\nreturn\n}", fn.Name, ctx, join(nil, nil, checks...))
	f.line("defer runtime.UnlockOSThread()")

	object := func(p table.Param) string { return fmt.Sprintf("object{kind%s, uintptr(%s)}", p.Type, p.Name) }
	if fn.Has(table.Destroys) {
		f.line("doomed := l.objects.find(%s)", object(in[1]))
	}
	// Go's int and bool are not as wide as C's int.
	narrow := func(p table.Param) bool { return p.Type == "int" || p.Type == "bool" }
	for _, p := range out {
		if narrow(p) {
			f.line("var %s32 int32", p.Name)
		}
	}
	f.line("r, _, _ := purego.SyscallN(l.addr[cu%s], %s)", fn.Name, join(fn.List(), func(p table.Param) string {
		switch {
		case p.Out && narrow(p):
			return "uintptr(unsafe.Pointer(&" + p.Name + "32))"
		case p.Out:
			return "uintptr(unsafe.Pointer(&" + p.Name + "))"
		case p.Type == "string":
			return "uintptr(dynlib.CString(" + p.Name + "))"
		case p.Type == "host":
			return "uintptr(unsafe.Pointer(unsafe.SliceData(" + p.Name + ")))"
		}
		return "uintptr(" + p.Name + ")"
	}))

	if fn.Has(table.Destroys) {
		f.line("if succeeded(r) {\nl.objects.remove(doomed)\n}")
	}
	if len(out) > 0 && out[0].Object() {
		owner := in[0]
		if len(in) > 1 && in[1].Object() {
			owner = in[1]
		}
		f.line("if succeeded(r) {\nl.objects.add(&node{object: %s}, %s)\n}", object(out[0]), object(owner))
	}
	f.line("return %s\n}\n", join(out, func(p table.Param) string {
		switch p.Type {
		case "int":
			return "int(" + p.Name + "32)"
		case "bool":
			return p.Name + "32 != 0"
		}
		return p.Name
	}, "l.result(cu"+fn.Name+", r)"))
}
