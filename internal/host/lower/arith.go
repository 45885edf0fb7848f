package lower

import (
	"fmt"
	"go/constant"
	"go/token"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/host/order"
)

func (l *lowerer) unary(instr *ssa.UnOp) {
	switch instr.Op {
	case token.MUL:
		if !order.OnlyForLength(instr) {
			l.operation(instr)
		}
	case token.ARROW:
		l.operation(instr)
	default:
		x, done := l.variable(l.slot(instr.X))
		l.unit.printf("%s = %s%s", l.name(l.slot(instr)), instr.Op, l.name(x))
		done()
	}
}

// variable returns a variable with the value of s. Yaegi would fold an operator on constants
// alone, by the rules for constants and not those for variables.
func (l *lowerer) variable(s host.Slot) (_ host.Slot, done func()) {
	if l.homes[s].storage != static {
		return s, func() {}
	}
	v := l.temporary(l.homes[s].shape)
	l.move(v, s)
	return v, func() { l.giveBack(v) }
}

func (l *lowerer) binary(instr *ssa.BinOp) {
	kind := l.Shape(instr.X.Type()).Kind()
	if !host.IsScalar(kind) {
		l.operation(instr)
		return
	}
	x, doneX := l.variable(l.slot(instr.X))
	defer doneX()
	y := l.slot(instr.Y)
	c, isConstant := l.resolve(instr.Y).Value.(*ssa.Const)
	if !isConstant || c.Value.Kind() != constant.Int || constant.Sign(c.Value) <= 0 {
		switch instr.Op {
		case token.QUO, token.REM, token.SHL, token.SHR:
			var doneY func()
			y, doneY = l.variable(y)
			defer doneY()
			if check := host.CheckOperand(instr.Op, l.operandAt(y)); check != nil {
				l.emit(check)
			}
		}
	}
	expression := fmt.Sprint(l.name(x), " ", instr.Op, " ", l.name(y))
	isComparison := instr.Op.Precedence() == token.EQL.Precedence()
	// Yaegi allocates for the value of an expression at each call, so this pays only in a loop.
	if branch, ok := l.soleNextUser(instr).(*ssa.If); ok && isComparison && l.graph.InLoop[instr.Block()] {
		l.conditions[branch] = expression
		return
	}
	l.inherit(instr, instr.X)
	if dst := l.slot(instr); dst == x && !isComparison {
		l.unit.printf("%s %s= %s", l.name(dst), instr.Op, l.name(y))
	} else {
		l.unit.printf("%s = %s", l.name(dst), expression)
	}
}

// soleNextUser returns the last instruction of the block if it follows v and alone uses it.
func (l *lowerer) soleNextUser(v *ssa.BinOp) ssa.Instruction {
	instrs := l.order[v.Block().Index]
	if users := *v.Referrers(); len(users) == 1 && instrs[len(instrs)-2] == v && instrs[len(instrs)-1] == users[0] {
		return users[0]
	}
	return nil
}
