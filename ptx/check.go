package ptx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Check reports the first mistake in a module as an [*Error]: a target that its
// version lacks, an unknown instruction or one that the target or the version lacks,
// a name that is undeclared or declared twice, or operands of the wrong number, kind
// or type. What it passes, ptxas may still refuse.
func Check(m *Module) error {
	c := newChecker()
	var err error
	if c.target, err = targetOf(m); err != nil {
		return &Error{Pos: m.Pos, Msg: err.Error()}
	}
	for _, d := range m.Decls {
		if err := c.declareGlobal(d); err != nil {
			return errorAt(d, err)
		}
	}
	for _, d := range m.Decls {
		if f, ok := d.(*Func); ok {
			if err := c.function(f); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *checker) function(f *Func) error {
	params := slices.Concat(f.Results, f.Params)
	for _, p := range params {
		if p.Hidden && (!f.Entry || c.target.version.before(Version{8, 8})) {
			return errorAt(p, errors.New("only a kernel's parameter can be .hidden, from .version 8.8 on"))
		}
	}
	if f.Body == nil {
		return nil
	}
	return c.block(f.Body, params)
}

func errorAt(n node, err error) error {
	if err == nil {
		return nil
	}
	return &Error{Pos: n.Position(), Msg: err.Error()}
}

type checker struct {
	scope  *scope
	target target
	forms  map[string]Form
}

func newChecker() *checker { return &checker{scope: new(scope), forms: map[string]Form{}} }

// declareGlobal lets a name be declared any number of times, but defined once.
func (c *checker) declareGlobal(d Decl) error {
	name, defines := globalName(d)
	if name == "" {
		return nil
	}
	if earlier, ok := c.scope.names[name].(Decl); ok {
		if !defines {
			return nil
		}
		if _, defined := globalName(earlier); !defined {
			delete(c.scope.names, name)
		}
	}
	return c.scope.declare(name, d)
}

func globalName(d Decl) (name string, defines bool) {
	switch d := d.(type) {
	case *Func:
		return d.Name, d.Body != nil
	case *Var:
		return d.Name, d.Linkage != Extern
	case *Alias:
		return d.Name, true
	}
	return "", false
}

func (c *checker) block(b *Block, params []*Var) error {
	c.scope = &scope{outer: c.scope}
	defer func() { c.scope = c.scope.outer }()
	for _, p := range params {
		if err := c.scope.declare(p.Name, p); err != nil {
			return errorAt(p, err)
		}
	}
	// A label may be used before its place, and a variable only after it.
	for _, s := range b.Stmts {
		if name := labelName(s); name != "" {
			if err := c.scope.declare(name, s); err != nil {
				return errorAt(s, err)
			}
		}
	}
	for _, s := range b.Stmts {
		var err error
		switch s := s.(type) {
		case *Block:
			err = c.block(s, nil)
		case *Var:
			err = errorAt(s, c.scope.declare(s.Name, s))
		case *Instr:
			err = errorAt(s, c.instr(s))
		case *Targets:
			for _, name := range s.Names {
				err = cmp.Or(err, errorAt(s, c.declared(Name(name))))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func labelName(s Stmt) string {
	switch s := s.(type) {
	case *Label:
		return s.Name
	case *Prototype:
		return s.Name
	case *Targets:
		return s.Name
	}
	return ""
}

func (c *checker) lookup(opcode string) (Form, error) {
	form, ok := c.forms[opcode]
	if ok {
		return form, nil
	}
	form, err := Lookup(opcode)
	if err == nil {
		err = c.target.has(form)
	}
	if err == nil {
		c.forms[opcode] = form
	}
	return form, err
}

func (c *checker) instr(in *Instr) error {
	form, err := c.lookup(in.Opcode())
	if err != nil {
		return err
	}
	slots, err := form.completed(in).Match(len(in.Args))
	if err != nil {
		return err
	}
	if err := c.guard(in); err != nil {
		return fmt.Errorf("the guard of %s: %w", form.Opcode, err)
	}
	for i, arg := range in.Args {
		if err := c.operand(in, arg, slots[i]); err != nil {
			return fmt.Errorf("operand %d of %s: %w", i+1, form.Opcode, err)
		}
	}
	if in.Op == "call" {
		return c.call(in.Args)
	}
	return c.restrictions(in, slots)
}

func (c *checker) guard(in *Instr) error {
	switch in.Guard.(type) {
	case nil:
		return nil
	case Name, Not:
		return c.value(in, in.Guard, Slot{Type: Pred, Negatable: true})
	}
	return fmt.Errorf("%s is not a predicate register", in.Guard)
}

// call checks "(results), callee, (arguments), prototype", where only the callee is needed.
func (c *checker) call(args []Operand) error {
	list := func() (l List) {
		if len(args) > 0 {
			if first, ok := args[0].(List); ok {
				l, args = first, args[1:]
			}
		}
		return l
	}
	results := list()
	if len(args) == 0 {
		return errors.New("call names no function")
	}
	callee := args[0]
	args = args[1:]
	arguments := list()
	signature := callee
	if len(args) > 0 {
		signature = args[0]
	}
	var wantResults, wantParams []*Var
	switch f := c.scope.find(signature.String()).(type) {
	case *Func:
		wantResults, wantParams = f.Results, f.Params
	case *Prototype:
		wantResults, wantParams = f.Results, f.Params
	case *Alias:
		return nil
	default:
		if len(args) > 0 {
			return nil // a list or table of targets
		}
		return fmt.Errorf("%s is not a function, so calling it needs a prototype", callee)
	}
	variadic := len(wantParams) > 0 && slices.Contains(wantParams[len(wantParams)-1].Dims, 0)
	if len(results) != len(wantResults) ||
		len(arguments) != len(wantParams) && (!variadic || len(arguments) != len(wantParams)-1) {
		return fmt.Errorf("%s has %d results and %d parameters, but the call has %d and %d",
			signature, len(wantResults), len(wantParams), len(results), len(arguments))
	}
	return nil
}
