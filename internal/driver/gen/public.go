package main

import (
	"fmt"

	"github.com/gpurepl/gpurepl/internal/driver/table"
)

func writePublicTypes(f *file) {
	f.line("package cu\n\nimport %q\n", driverPath)
	writeHandles(f)
	for _, e := range table.Enums {
		writeEnum(f, e)
		f.line("// String returns the name that cuda.h gives to v.")
		f.line("func (v %s) String() string { return driver.%[1]s(v).String() }\n", e.Name)
	}
}

// writePublic writes package cu's functions. Each forwards to a method of a binding, so that a
// session can have its own.
func writePublic(f *file) {
	f.line("package cu\n\nimport %q\n", driverPath)
	for _, fn := range methods(table.OwnPublic) {
		in, out := split(fn)
		sig := signature(in, out, "")
		f.line("// %s %s\nfunc %[1]s%[3]s {\nreturn process.%[1]s(%[4]s)\n}\n", fn.Name, fn.Doc, sig, join(in, name))

		args, ctx := join(in, func(p table.Param) string { return convert(p, p.Name, "driver.") }), "_"
		if fn.Has(table.InContext) {
			args, ctx = "current, "+args, "current"
		}
		f.line("func (b binding) %s%s {", fn.Name, sig)
		f.line("d, %s, err := b.target(%q)\nif err != nil {\nreturn\n}", ctx, "cu"+fn.Name)
		if out == nil {
			f.line("return d.%s(%s)\n}\n", fn.Name, args)
			continue
		}
		f.line("%s := d.%s(%s)", join(out, func(p table.Param) string { return p.Name + "Out" }, "err"), fn.Name, args)
		f.line("return %s\n}\n", join(out, func(p table.Param) string { return convert(p, p.Name+"Out", "") }, "err"))
	}
	f.line("// functions returns b's form of each function, by its exported name.")
	f.line("func (b binding) functions() map[string]any {\nreturn map[string]any{")
	for _, fn := range table.Functions {
		f.line("%q: b.%[1]s,", fn.Name)
	}
	f.line("}\n}")
}

// convert converts an expression to p's type in the package with this prefix.
func convert(p table.Param, expr, prefix string) string {
	if p.Type == "nodes" {
		return "driverNodes(" + expr + ")"
	}
	if _, plain := table.Scalars[p.Type]; plain {
		return expr
	}
	return fmt.Sprintf("%s(%s)", p.Go(prefix), expr)
}
