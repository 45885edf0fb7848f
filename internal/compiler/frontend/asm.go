package frontend

import (
	"go/types"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// asm implements gpu.Asm and gpu.AsmDo.
func (s site) asm() value {
	operands, text := s.variadic(), s.args[0]
	if text[0].Op != ir.Const || text[1].Op != ir.Const {
		refuse(s.Pos, "inline PTX must be a constant string")
	}
	var results []scalar
	var resultTypes []types.Type
	if s.fn.Signature.Results().Len() > 0 {
		l := s.layouts.of(s.resultType())
		results, resultTypes = l.scalars, []types.Type{s.resultType()}
		if _, ok := s.resultType().Underlying().(*types.Struct); ok {
			resultTypes = nil
			for _, f := range l.fields {
				resultTypes = append(resultTypes, f.typ)
			}
		}
	}
	var registers []ir.Parameter
	for _, t := range resultTypes {
		registers = append(registers, s.asmOperand(t))
	}
	var args value
	for _, o := range operands {
		registers, args = append(registers, s.asmOperand(o.typ)), append(args, o.value[0])
	}
	inline, err := s.asmParser.ParseAsm(string(s.strings.Data[text[0].Int:][:text[1].Int]), registers, len(results))
	if err != nil {
		refuse(s.Pos, "in the inline PTX: %v", err)
	}
	v := s.emitCall(ir.Asm, inline, results, args)
	for i, t := range resultTypes {
		v[i] = s.wrap(t, v[i])
	}
	return v
}

func (s site) asmOperand(t types.Type) ir.Parameter {
	_, isPointer := t.Underlying().(*types.Pointer)
	if !isPointer && halfName(t) == "" && !is(t, types.IsBoolean|types.IsInteger|types.IsFloat) {
		refuse(s.Pos, "an operand of inline PTX is a boolean, a real number or a pointer, not a %s", typeName(t))
	}
	return parameters(typeName(t), s.layouts.of(t).scalars)[0]
}
