package frontend

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// Find returns the function of a package that has the name that messages give it: "saxpy",
// "main.func1", or "sum[float32]" for an instance that the package uses.
func Find(pkg *ssa.Package, name string) (*ssa.Function, error) {
	found := map[string]*ssa.Function{}
	var visit func(fn *ssa.Function)
	visit = func(fn *ssa.Function) {
		generic := fn.TypeParams().Len() > len(fn.TypeArgs())
		if generic || fn.Syntax() == nil || packageOf(fn) != pkg.Pkg.Path() || found[displayName(fn)] != nil {
			return
		}
		found[displayName(fn)] = fn
		for _, b := range fn.Blocks {
			for _, instr := range b.Instrs {
				for _, operand := range instr.Operands(nil) {
					if callee, ok := (*operand).(*ssa.Function); ok {
						visit(callee)
					}
				}
			}
		}
	}
	for _, member := range pkg.Members {
		if fn, ok := member.(*ssa.Function); ok {
			visit(fn)
		}
	}
	if fn := found[strings.ReplaceAll(name, " ", "")]; fn != nil {
		return fn, nil
	}
	maps.DeleteFunc(found, func(name string, fn *ssa.Function) bool {
		return name == "main" || fn.Signature.Results().Len() > 0
	})
	if len(found) == 0 {
		return nil, fmt.Errorf("there is no function %s, nor any other that could be a kernel", name)
	}
	return nil, fmt.Errorf("there is no function %s; these could be kernels: %s",
		name, strings.Join(slices.Sorted(maps.Keys(found)), ", "))
}
