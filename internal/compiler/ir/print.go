package ir

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// String returns the function's name, so that it can be the Aux of a Call. Dump prints all of it.
func (f *Func) String() string { return f.Name }

func (b *Block) String() string { return fmt.Sprint("b", b.ID) }

// String returns v as an operand.
func (v *Value) String() string { return new(printer).operand(v) }

// Dump returns v as an instruction.
func (v *Value) Dump() string { return new(printer).instruction(v) }

// Dump returns the function in the text form that Parse reads.
func (f *Func) Dump() string {
	p := printer{vars: map[*Var]string{}, taken: map[string]int{}, uses: f.UseCounts()}
	p.WriteString("func " + word(f.Name))
	p.option(f.KeepLoads, "keeploads")
	for _, param := range f.Params {
		p.params = append(p.params, p.declareParameter("param", param))
	}
	for _, result := range f.Results {
		p.declareParameter("result", result)
	}
	for _, leaf := range f.Leaves() {
		if leaf.Op == Addr {
			p.declareVar(leaf.Var())
		}
	}
	for _, b := range f.Blocks {
		p.block(b)
	}
	return p.String() + "\n"
}

// A printer knows the names of one function. Its zero value prints parameters by number.
type printer struct {
	strings.Builder
	params []string
	vars   map[*Var]string
	taken  map[string]int // how often each name was asked for
	uses   []int32
}

// word makes a name one field of a line.
func word(name string) string {
	if name == "" {
		return "_"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || r == '.' || r == '#' {
			return r
		}
		return '_'
	}, name)
}

func (p *printer) uniqueName(wanted string) string {
	name := word(wanted)
	for base := name; p.taken[name] > 0; {
		p.taken[base]++
		name = fmt.Sprint(base, "#", p.taken[base])
	}
	p.taken[name] = 1
	return name
}

func (p *printer) option(set bool, text string) {
	if set {
		p.WriteString(" " + text)
	}
}

func (p *printer) declareParameter(keyword string, param Parameter) (name string) {
	name = p.uniqueName(param.Name)
	fmt.Fprintf(&p.Builder, "\n%s %s %v", keyword, name, param.Type)
	p.option(param.Width != Whole, widthNames.of(int64(param.Width)))
	p.option(param.Space != Generic, spaceNames.of(int64(param.Space)))
	p.option(param.Length, "length")
	return name
}

func (p *printer) declareVar(v *Var) {
	p.vars[v] = p.uniqueName(v.Name)
	fmt.Fprintf(&p.Builder, "\nvar %s %s size %d align %d", p.vars[v], spaceNames.of(int64(v.Space)), v.Size, v.Align)
	p.option(v.Dynamic, "dynamic")
	p.option(len(v.Data) > 0, fmt.Sprintf("data %x", v.Data))
}

func (p *printer) block(b *Block) {
	fmt.Fprintf(&p.Builder, "\n%v:", b)
	p.option(b.Rolled, "rolled")
	p.edges("from", b.Preds)
	for v := range b.All() {
		p.WriteString("\n\t" + p.instruction(v))
	}
	p.edges("to", b.Succs)
}

func (p *printer) edges(keyword string, blocks []*Block) {
	p.option(len(blocks) > 0, keyword)
	for _, b := range blocks {
		fmt.Fprint(&p.Builder, " ", b)
	}
}

func (p *printer) instruction(v *Value) string {
	var fields []string
	if v.Type != Void || p.uses != nil && p.uses[v.ID] > 0 {
		fields = append(fields, p.operand(v), "=")
	}
	fields = append(fields, mnemonic(v))
	for _, a := range v.Args {
		fields = append(fields, p.operand(a))
	}
	for bit := range int64(flagBits) {
		if v.Flags&(1<<bit) != 0 {
			fields = append(fields, "!"+flagNames.of(bit))
		}
	}
	return strings.Join(fields, " ")
}

// mnemonic returns op.type[int]{aux}, less the parts that are zero.
func mnemonic(v *Value) string {
	s := v.Op.String()
	if v.Type != Void {
		s += "." + v.Type.String()
	}
	if name := intNames[v.Op].of(v.Int); name != "0" {
		s += "[" + name + "]"
	}
	switch aux := v.Aux.(type) {
	case nil:
	case Count, Text:
		s += "{" + aux.String() + "}"
	default:
		s += "{" + Text(aux.String()).String() + "}"
	}
	return s
}

func (p *printer) operand(v *Value) string {
	switch {
	case !v.Op.IsLeaf():
		return fmt.Sprint("v", v.ID)
	case v.Op == Const:
		return constant(v)
	case v.Op == Param && p.params != nil:
		return "$" + p.params[v.Int]
	case v.Op == Special:
		return "%" + registerNames.of(v.Int)
	case v.Op == Addr && p.vars != nil:
		return "&" + p.vars[v.Var()]
	}
	return mnemonic(v)
}

func constant(v *Value) string {
	switch {
	case v.Type == I64:
		return strconv.FormatInt(v.Int, 10)
	case v.Type == Bool:
		return strconv.FormatBool(v.Int != 0)
	case v.Type == Ptr && v.Int == 0:
		return "nil"
	case v.Type.IsFloat() && math.IsNaN(v.FloatValue()):
		return fmt.Sprintf("#%x:%v", uint64(v.Int), v.Type)
	case v.Type.IsFloat():
		return fmt.Sprint(strconv.FormatFloat(v.FloatValue(), 'g', -1, int(v.Type.Bits())), ":", v.Type)
	}
	return fmt.Sprint(v.Int, ":", v.Type)
}
