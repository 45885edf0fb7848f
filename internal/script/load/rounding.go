package load

import (
	"go/ast"
	"go/token"
	"go/types"
)

// KeepRounding makes conversions such as float32(x*y) visible in go/ssa. They forbid a fused
// multiply-add, yet go/ssa drops a conversion to the operand's own type. The operand becomes
// -(-(x*y)), which has the same value and which the kernel compiler takes as "round here".
// Call it after type checking and before building.
func KeepRounding(files []*ast.File, info *types.Info) {
	for _, file := range files {
		ast.Inspect(file, func(n ast.Node) bool {
			call, ok := n.(*ast.CallExpr)
			if !ok || len(call.Args) != 1 || !info.Types[call.Fun].IsType() {
				return true
			}
			result := info.Types[call]
			if result.Value != nil || !mayBeProduct(call.Args[0], result.Type) ||
				!types.Identical(info.TypeOf(call.Args[0]), result.Type) {
				return true
			}
			for range 2 {
				call.Args[0] = &ast.UnaryExpr{OpPos: call.Lparen, Op: token.SUB, X: call.Args[0]}
				info.Types[call.Args[0]] = result
			}
			return true
		})
	}
}

func mayBeProduct(e ast.Expr, t types.Type) bool {
	if binary, ok := ast.Unparen(e).(*ast.BinaryExpr); ok {
		if binary.Op != token.MUL {
			return false
		}
		if _, generic := types.Unalias(t).(*types.TypeParam); generic {
			return true
		}
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&(types.IsFloat|types.IsComplex) != 0
}
