package ptx

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// Builder writes a kernel instruction by instruction. It declares the
// registers, checks each instruction as it is added, and keeps the first
// mistake for [Builder.PTX] to return. Make one with [NewBuilder].
//
// An argument of an instruction is an [Operand], a Go number, or a string that
// names a special register, such as "%tid.x". A register or variable in the
// place of an address stands for [name].
type Builder struct {
	kernel  *Func
	vars    []Stmt
	code    []Stmt
	checker *checker
	labels  []*builderLabel
	count   int // of the instructions that the caller added
	sm      int
	suffix  string // of the target
	version Version
	err     error
}

type builderLabel struct {
	Label
	placed bool
}

// NewBuilder starts a kernel with the given name.
func NewBuilder(kernel string) *Builder {
	b := &Builder{
		kernel:  &Func{Linkage: Visible, Entry: true, Name: kernel},
		checker: newChecker(),
		sm:      oldestSM,
		version: oldestVersion,
	}
	b.declare(kernel, b.kernel)
	return b
}

func (b *Builder) failf(format string, args ...any) {
	if b.err == nil {
		b.err = fmt.Errorf("kernel %s: %w", b.kernel.Name, fmt.Errorf(format, args...))
	}
}

var identifier = regexp.MustCompile(`^([a-zA-Z][\w$]*|[_$%][\w$]+)$`)

func (b *Builder) declare(name string, n node) Name {
	if !identifier.MatchString(name) || name == "WARP_SZ" {
		b.failf("%q is not a PTX name", name)
	} else if err := b.checker.scope.declare(name, n); err != nil {
		b.failf("%w", err)
	}
	return Name(name)
}

func (b *Builder) declareVar(v *Var) Name {
	switch v.Type {
	case B8, B16, B32, B64, U8, U16, U32, U64, S8, S16, S32, S64, F32, F64:
	case Pred, F16, F16x2, B128:
		if v.Space == Param || v.Type == Pred && v.Space != Reg {
			b.failf("a .%s variable cannot be a .%s", v.Space, v.Type)
		}
	default:
		b.failf("%q is not a type that can be declared", v.Type)
	}
	if v.Space != Param {
		b.vars = append(b.vars, v)
	}
	return b.declare(v.Name, v)
}

// Param adds a parameter to the kernel and returns a register that holds its
// value. A pointer is a [U64].
func (b *Builder) Param(name string, t Type) Name {
	v := &Var{Space: Param, Type: t, Name: name}
	b.kernel.Params = append(b.kernel.Params, v)
	param, reg := b.declareVar(v), b.resultReg(t)
	b.code = append(b.code, NewInstr("ld.param."+string(t), reg, Address{Base: param}))
	return reg
}

// Reg returns a new register, for a value that several instructions write.
func (b *Builder) Reg(t Type) Name {
	switch t {
	case BF16, BF16x2, TF32, "e4m3x2", "e5m2x2", "u16x2", "s16x2":
		t = bitType(t.Bits())
	}
	return b.declareVar(&Var{Space: Reg, Type: t, Name: "%r" + strconv.Itoa(len(b.vars)+1)})
}

// resultReg is Reg, but widens a byte, since no arithmetic takes a register so narrow.
func (b *Builder) resultReg(t Type) Name {
	if t == B8 || t == U8 || t == S8 {
		t = t[:1] + "32"
	}
	return b.Reg(t)
}

// Array declares n elements in [Shared] or [Local] memory, aligned for any
// vector access, and returns the variable.
func (b *Builder) Array(name string, space Space, t Type, n int) Name {
	if space != Shared && space != Local || n <= 0 {
		b.failf("the array %s must be shared or local, and of positive length", name)
	}
	return b.declareVar(&Var{Space: space, Align: 16, Type: t, Name: name, Dims: []int64{int64(n)}})
}

// Label returns a new label, which must be placed once with [Builder.Place].
func (b *Builder) Label(name string) Name {
	l := &builderLabel{Label: Label{Name: name}}
	b.labels = append(b.labels, l)
	return b.declare(name, &l.Label)
}

// Place puts a label before the next instruction.
func (b *Builder) Place(label Name) {
	i := slices.IndexFunc(b.labels, func(l *builderLabel) bool { return l.Name == string(label) })
	switch {
	case i < 0:
		b.failf("%s is not a label", label)
	case b.labels[i].placed:
		b.failf("the label %s is placed twice", label)
	default:
		b.labels[i].placed = true
		b.code = append(b.code, &b.labels[i].Label)
	}
}

// Value adds an instruction that has one result, and returns that in a new
// register of the right type. The arguments are the operands after the result.
func (b *Builder) Value(opcode string, args ...any) Name {
	form, err := b.checker.lookup(opcode)
	result := Sink
	switch {
	case err != nil: // Do reports it
	case len(form.Slots) == 0 || form.Slots[0].Role != RoleResult || form.Slots[0].Len > 0:
		b.failf("instruction %d: %s has no single result: add it with Do", b.count+1, opcode)
	default:
		result = b.resultReg(form.Slots[0].Type)
	}
	b.Do(opcode, append([]any{result}, args...)...)
	return result
}

// Do adds an instruction with all its operands, any result included.
func (b *Builder) Do(opcode string, args ...any) { b.DoIf(nil, opcode, args...) }

// DoIf is Do for the threads in which guard holds: a predicate register, or a [Not] of one.
func (b *Builder) DoIf(guard Operand, opcode string, args ...any) {
	b.count++
	if err := b.add(guard, opcode, args); err != nil {
		b.failf("instruction %d: %w", b.count, err)
	}
}

func (b *Builder) add(guard Operand, opcode string, args []any) error {
	form, err := b.checker.lookup(opcode)
	if err != nil {
		return err
	}
	slots, err := form.Match(len(args))
	if err != nil {
		return err
	}
	in := NewInstr(opcode)
	in.Guard = guard
	for i, arg := range args {
		o, err := b.operand(in, arg, slots[i])
		if err != nil {
			return fmt.Errorf("operand %d of %s: %w", i+1, opcode, err)
		}
		in.Args = append(in.Args, o)
	}
	if err := b.checker.instr(in); err != nil {
		return err
	}
	b.sm, b.version = max(b.sm, form.SM), later(b.version, form.Version)
	if form.ArchSpecific {
		b.suffix = "a"
	}
	b.code = append(b.code, in)
	return nil
}

// Module returns the kernel so far in a module for the oldest target that has
// all its instructions, or else the first mistake.
func (b *Builder) Module() (*Module, error) {
	if b.err != nil {
		return nil, b.err
	}
	for _, l := range b.labels {
		if !l.placed {
			return nil, fmt.Errorf("kernel %s: the label %s is never placed", b.kernel.Name, l.Name)
		}
	}
	kernel := *b.kernel
	kernel.Body = &Block{Stmts: slices.Concat(b.vars, b.code, []Stmt{NewInstr("ret")})}
	target := "sm_" + strconv.Itoa(b.sm) + b.suffix
	return &Module{Version: b.version, Target: []string{target}, AddressSize: 64, Decls: []Decl{&kernel}}, nil
}

// PTX returns the text of [Builder.Module], ready for gpu.LoadPTX.
func (b *Builder) PTX() (string, error) {
	m, err := b.Module()
	if err != nil {
		return "", err
	}
	return m.String(), nil
}

// String returns the text of the kernel so far, or else the first mistake.
func (b *Builder) String() string {
	text, err := b.PTX()
	if err != nil {
		return err.Error()
	}
	return text
}
