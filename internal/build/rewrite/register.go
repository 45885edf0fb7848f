package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const partPrefix = "_gpureplFile"

func part(n int) string { return partPrefix + strconv.Itoa(n) }

// register adds the registration above all other variables, whose initializers may launch kernels.
func (r *rewriter) register() {
	if len(r.Registers) == 0 {
		return
	}
	at := r.syntax.Name.End()
	for _, decl := range r.syntax.Decls {
		if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.IMPORT {
			at = group.End()
		}
	}
	var parts []string
	for _, n := range r.Registers {
		parts = append(parts, part(n)+"{}")
	}
	r.insert(at, "; var _ = _gpurepl.Register("+strings.Join(parts, ", ")+")")
}

// contents returns the declarations that describe the file. They are Go of any version.
func (r *rewriter) contents(source []byte) []byte {
	if r.BuiltIn || r.HostOnly {
		source = nil
	}
	out := fmt.Appendf(nil, "\n\ntype %s struct{}\n", part(r.Part))
	out = fmt.Appendf(out, "\nfunc (%s) GPUREPLContents() _gpurepl.Contents {\n", part(r.Part))
	out = fmt.Appendf(out, "\treturn _gpurepl.Contents{Name: %q, Text: %q, GoVersion: %q, Probed: %#v,\n",
		filepath.Base(r.name), source, r.GoVersion, r.Probed)
	out = fmt.Appendf(out, "\t\tVariant: %#v,\n", r.Variant)
	out = append(out, "\t\tVariables: map[string]interface{}{"...)
	for _, name := range r.File.Variables() {
		out = fmt.Appendf(out, "%q: &%[1]s, ", name)
	}
	for _, selector := range slices.Sorted(maps.Keys(r.Options.Variables)) {
		_, name, _ := strings.Cut(selector, ".")
		out = fmt.Appendf(out, "%q: &%s, ", r.Options.Variables[selector]+"."+name, selector)
	}
	return append(out, "},\n\t}\n}\n"...)
}
