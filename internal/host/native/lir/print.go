package lir

import (
	"fmt"
	"strings"
)

var (
	opNames = strings.Fields(`Const Local PointerCell Phi
		Add Sub Mul Div Rem DivUnsigned RemUnsigned MulHigh MulHighUnsigned
		And Or Xor ShiftLeft ShiftRight ShiftRightSigned RotateRight Extend LeadingZeros TrailingZeros OnesCount
		ReverseBytes Negate Abs Sqrt Floor Ceil Trunc RoundToEven Min FusedMulAdd Convert Reinterpret Compare Select
		Offset Load Alloc Result Arguments Store Check Call Keep Poll Jump If Burn Reenter Return Nowhere`)
	condNames  = strings.Fields("Eq Ne Lt Ge Le Gt Below AboveOrEq BelowOrEq Above")
	widthNames = strings.Fields("Whole U8 S8 U16 S16 U32 S32")
)

func (op Op) String() string { return opNames[op] }

// String prints the blocks that can be reached, with the values numbered in order.
func (f *Func) String() string {
	f.sort(inGivenOrder)
	numbers := map[*Value]int{}
	for _, b := range f.Blocks {
		for v := range b.all {
			if v.Type != Void {
				numbers[v] = len(numbers)
			}
		}
	}
	var text strings.Builder
	for _, b := range f.Blocks {
		fmt.Fprintf(&text, "b%d:", b.index)
		for v := range b.all {
			text.WriteString("\n\t" + v.describe(numbers))
		}
		for _, next := range b.Succs {
			fmt.Fprintf(&text, " b%d", next.index)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func (v *Value) describe(numbers map[*Value]int) string {
	parts := []string{v.Op.String()}
	if v.Type != Void {
		parts[0] = fmt.Sprintf("v%d = %v", numbers[v], v.Op)
	}
	if v.Op == Compare || v.Op == Select || v.Op == Check || v.Op == If {
		parts = append(parts, condNames[v.Cond])
	}
	if v.Width != Whole {
		parts = append(parts, widthNames[v.Width])
	}
	for _, arg := range v.Args {
		switch arg = arg.current(); arg.Op {
		case Const:
			parts = append(parts, fmt.Sprint(arg.Int))
		case Local, PointerCell:
			parts = append(parts, fmt.Sprint("frame+", arg.Int))
		default:
			parts = append(parts, fmt.Sprint("v", numbers[arg]))
		}
	}
	if v.Scale > 0 {
		parts[len(parts)-1] += fmt.Sprint("*", v.Scale)
	}
	if v.Int != 0 {
		parts = append(parts, fmt.Sprintf("%+d", v.Int))
	}
	return strings.Join(parts, " ")
}
