package frontend

import (
	"fmt"
	"go/types"

	"golang.org/x/tools/go/ssa"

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
	v := s.emitCall(ir.Asm, s.parseAsm(s.constantString(text), registers, len(results)), results, args)
	for i, t := range resultTypes {
		v[i] = s.wrap(t, v[i])
	}
	return v
}

// An asmKey tells apart the pieces of inline PTX, each of which may be compiled many times.
type asmKey struct {
	call *ssa.Call
	text string
}

func (s site) parseAsm(text string, registers []ir.Parameter, results int) fmt.Stringer {
	key := asmKey{s.instr, text}
	if s.asms[key] == nil {
		inline, err := s.asmParser.ParseAsm(text, registers, results)
		if err != nil {
			refuse(s.Pos, "in the inline PTX: %v", err)
		}
		if s.asms == nil {
			s.asms = map[asmKey]fmt.Stringer{}
		}
		s.asms[key] = inline
	}
	return s.asms[key]
}

func (p *program) constantString(text value) string {
	return string(p.strings.Data[text[0].Int:][:text[1].Int])
}

func (s site) asmOperand(t types.Type) ir.Parameter {
	_, isPointer := t.Underlying().(*types.Pointer)
	if !isPointer && halfName(t) == "" && !is(t, types.IsBoolean|types.IsInteger|types.IsFloat) {
		refuse(s.Pos, "an operand of inline PTX is a boolean, a real number or a pointer, not a %s", typeName(t))
	}
	return parameters(typeName(t), s.layouts.of(t).scalars)[0]
}
