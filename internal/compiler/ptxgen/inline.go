package ptxgen

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/ptx"
)

// Inline is the user's own PTX, and the Aux of an ir.Asm.
type Inline struct {
	stmts    []ptx.Stmt
	operands []ir.Parameter // the results, then the arguments
	results  int
	version  ptx.Version
	specific bool // it needs sm_90a
}

func (in *Inline) String() string { return fmt.Sprint(len(in.stmts), " statements") }

const operandPrefix = "%operand"

var placeholder = regexp.MustCompile(`%%|%\d+\b`)

// ParseAsm reads PTX in which %0, %1 and so on stand for the operands, and checks their types.
// Each operand's Name is its Go type, for the messages.
func (Backend) ParseAsm(text string, operands []ir.Parameter, results int) (fmt.Stringer, error) {
	var err error
	text = placeholder.ReplaceAllStringFunc(text, func(match string) string {
		if match == "%%" {
			return "%"
		}
		if n, _ := strconv.Atoi(match[1:]); n >= len(operands) {
			err = fmt.Errorf("there is no %s: the result and the arguments make %d operands", match, len(operands))
		}
		return operandPrefix + match[1:]
	})
	if err != nil {
		return nil, err
	}
	in := &Inline{operands: operands, results: results}
	if in.stmts, err = ptx.ParseStmts(text); err == nil {
		err = in.check(nil, architectures[len(architectures)-1].version)
	}
	if err != nil {
		return nil, in.explain(err)
	}
	in.noteVersion(in.stmts)
	return in, nil
}

// check looks for mistakes, and with a target also for instructions that it lacks.
func (in *Inline) check(target []string, version ptx.Version) error {
	body := &ptx.Block{Stmts: append(in.declarations(), in.stmts...)}
	return ptx.Check(&ptx.Module{
		Version: version, Target: target, AddressSize: 64,
		Decls: []ptx.Decl{&ptx.Func{Entry: true, Name: "kernel", Body: body}},
	})
}

// admit raises the module's version to what inline PTX needs, and refuses what the target lacks.
func (g *generator) admit(in *Inline, pos *ir.Pos) {
	if g.admitted[in] {
		return
	}
	g.admitted[in] = true
	g.Module.Version = newer(g.Module.Version, in.version)
	if in.specific {
		g.needHopper()
	}
	if err := in.check(g.Module.Target, g.Module.Version); err != nil {
		message := fmt.Sprintf("in the inline PTX, which is compiled for %s: %v", g.Module.Target[0], in.explain(err))
		panic(&frontend.Error{Pos: pos, Message: message})
	}
}

// explain puts an error in the user's terms.
func (in *Inline) explain(err error) error {
	message := err.Error()
	for i, o := range in.operands {
		if regexp.MustCompile(string(operandName(i)) + `\b`).MatchString(message) {
			message += fmt.Sprintf(" (%%%d is a %s)", i, o.Name)
		}
	}
	return errors.New(strings.ReplaceAll(message, operandPrefix, "%"))
}

func (in *Inline) noteVersion(stmts []ptx.Stmt) {
	for _, s := range stmts {
		switch s := s.(type) {
		case *ptx.Block:
			in.noteVersion(s.Stmts)
		case *ptx.Instr:
			if form, err := ptx.Lookup(s.Opcode()); err == nil {
				in.version = newer(in.version, newer(form.Version, isa(8, 0)))
				in.specific = in.specific || form.ArchSpecific
			}
		}
	}
}

func operandType(p ir.Parameter) ptx.Type {
	switch {
	case p.Type == ir.Bool:
		return ptx.Pred
	case p.Width != ir.Whole:
		return ptx.B16
	case p.Type.IsFloat():
		return memoryType(p.Type, ir.Whole)
	}
	return passedType(p.Type) // untyped, as the packed and the matrix instructions need
}

func operandName(i int) ptx.Name { return ptx.Name(operandPrefix + strconv.Itoa(i)) }

func (in *Inline) declarations() (stmts []ptx.Stmt) {
	for i, o := range in.operands {
		stmts = append(stmts, &ptx.Var{Space: ptx.Reg, Type: operandType(o), Name: string(operandName(i))})
	}
	return stmts
}

func (f *function) inline(v *ir.Value) {
	in := v.Aux.(*Inline)
	f.admit(in, v.Pos)
	move := func(p ir.Parameter, narrow string, to, from ptx.Operand) {
		if p.Width != ir.Whole {
			f.emit(narrow, to, from)
		} else {
			f.emit(typed("mov", 'u', p.Type), to, from)
		}
	}
	f.scoped(func() {
		f.code = in.declarations()
		for i, a := range v.Args {
			move(in.operands[in.results+i], "cvt.u16.u32", operandName(in.results+i), f.in(ir.Generic, a))
		}
		// Braces of its own keep the user's names from hiding ours.
		f.code = append(f.code, &ptx.Block{Stmts: in.stmts})
		for i, r := range f.results[v] {
			if r != nil {
				move(in.operands[i], "cvt.u32.u16", f.names[r.ID], operandName(i))
			}
		}
	})
}
