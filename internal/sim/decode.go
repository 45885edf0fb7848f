package sim

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

const (
	maxInstructions = 1 << 22 // in a module
	maxRegisters    = 1 << 18 // in a function
)

// A statement is an instruction with the names that it sees.
type statement struct {
	*ptx.Instr
	scope *scope
	site  *site
}

// A decoder turns the body of one function into code.
type decoder struct {
	*linker
	fn      *function
	body    []statement
	study   *study
	labeled map[int]bool
	place   report.Place // from the last .loc
	hidden  bool
	callers []report.Place                   // of the function inlined there
	inlined map[ptx.SourcePos][]report.Place // for an inlined position, its place and its callers

	// The instruction being decoded.
	statement
	pc     int
	before []refresh
	dying  []*register // transient ones that it is the last to mention

	free       []int // slots of transient registers
	constSlots map[uint64]int
	entrySlots map[entryKey]int
	sink       [2]int // a vector and a predicate
}

func (l *linker) decode(fn *function) {
	d := &decoder{
		linker: l, fn: fn, labeled: map[int]bool{}, inlined: map[ptx.SourcePos][]report.Place{},
		constSlots: map[uint64]int{}, entrySlots: map[entryKey]int{}, study: new(study),
	}
	fn.frameAlign = 16
	d.sink = [2]int{d.newSlot(), d.newPredicate()}
	signature := &scope{parent: fn.unit.scope}
	d.flatten(fn.decl.Body, signature, d.declareSignature(signature))
	// Running off the end returns.
	d.hidden = d.hidden || fn.unit.fromGo
	d.add(&ptx.Instr{Pos: fn.decl.Pos, Op: "ret"}, signature)
	if d.studyRegisters(); d.packed {
		d.findSums()
	}
	d.study.body, d.study.params = d.body, fn.decl.Params
	fn.code = make([]instr, len(d.body))
	for d.pc, d.statement = range d.body {
		d.instruction(&fn.code[d.pc])
		if fn.vectors+fn.predicates > maxRegisters {
			d.fail("%s needs more than %d registers", fn.decl.Name, maxRegisters)
		}
	}
	if rankCode(fn.code); !fn.unit.fromGo {
		fn.body = d.body
	}
}

func (d *decoder) fail(format string, args ...any) { d.fn.unit.fail(d.Pos, format, args...) }

// declareSignature declares the parameters and results, and returns the bytes of the frame that they take.
func (d *decoder) declareSignature(sc *scope) (top uint64) {
	fn := d.fn
	if fn.decl.Entry {
		for _, p := range fn.decl.Params {
			v := newVariable(fn.unit, p)
			offset := alignUp(paramBase+fn.paramBytes, v.align) - paramBase
			if fn.paramBytes = offset + v.size; fn.paramBytes > maxParamBytes || p.Space != ptx.Param {
				fn.unit.fail(p.Pos, "a kernel's parameters must be in .param, and take at most %d bytes", maxParamBytes)
			}
			v.addr = paramBase + offset
			fn.kernelParams = append(fn.kernelParams, v)
			sc.add(p.Name, &symbol{variable: v})
		}
		return 0
	}
	declare := func(list []*ptx.Var) (all []passed) {
		for _, p := range list {
			sym := d.declare(sc, p, &top)
			if sym.register != nil {
				sym.register.mentions++ // the caller's
			}
			all = append(all, d.passedSymbol(sym))
		}
		return all
	}
	fn.results, fn.params = declare(fn.decl.Results), declare(fn.decl.Params)
	return top
}

// declare adds a register or variable to sc. One in the frame goes above *top.
func (d *decoder) declare(sc *scope, decl *ptx.Var, top *uint64) *symbol {
	u, sym := d.fn.unit, new(symbol)
	if decl.Count == 0 && sc.names[decl.Name] != nil {
		u.fail(decl.Pos, "%s is declared twice", decl.Name)
	}
	switch decl.Space {
	case ptx.Reg:
		if decl.Type.Bits() == 0 || len(decl.Dims) > 0 {
			u.fail(decl.Pos, "%s cannot be a register", decl.Name)
		}
		if sym.register = (&register{decl: decl}); decl.Count != 0 {
			if sc.numbered == nil {
				sc.numbered = map[string]*symbol{}
			}
			sc.numbered[decl.Name] = sym
			return sym
		}
	case ptx.Local, ptx.Param:
		v := newVariable(u, decl)
		v.align = v.naturalAlign()
		v.space, v.addr = ptx.Local, alignUp(*top, v.align)
		if *top = v.addr + v.size; *top > MaxLocalBytes-localBase {
			u.fail(decl.Pos, "%s takes the frame over the limit of %d bytes of local memory", decl.Name, MaxLocalBytes)
		}
		d.fn.frameBytes, d.fn.frameAlign = max(d.fn.frameBytes, *top), max(d.fn.frameAlign, v.align)
		sym.variable = v
	default:
		if sym.variable = d.newStatic(u, decl); decl.Init != nil {
			d.initialize(u, sc, sym.variable)
		}
	}
	sc.add(decl.Name, sym)
	return sym
}

// flatten adds the instructions of a block to the body. Its variables lie above top
// in the frame, where those of the blocks beside it lie too.
func (d *decoder) flatten(block *ptx.Block, parent *scope, top uint64) {
	sc := &scope{parent: parent}
	declared := map[ptx.Stmt]*symbol{}
	for _, stmt := range block.Stmts {
		switch s := stmt.(type) {
		case *ptx.Var:
			declared[s] = d.declare(sc, s, &top)
		case *ptx.Label:
			if sc.names[s.Name] != nil {
				d.fn.unit.fail(s.Pos, "%s is declared twice", s.Name)
			}
			declared[s] = &symbol{label: new(label)}
			sc.add(s.Name, declared[s])
		case *ptx.Targets:
			sc.add(s.Name, &symbol{targets: s})
		case *ptx.Prototype:
			sc.add(s.Name, &symbol{prototype: true})
		}
	}
	for _, stmt := range block.Stmts {
		switch s := stmt.(type) {
		case *ptx.Var:
			declared[s].from = len(d.body)
		case *ptx.Label:
			declared[s].label.pc, d.labeled[len(d.body)] = len(d.body), true
		case *ptx.Loc:
			d.locate(s)
		case *ptx.Pragma:
			d.addNote(s, sc)
		case *ptx.Block:
			d.flatten(s, sc, top)
		case *ptx.Instr:
			d.add(s, sc)
		}
	}
}

// locate takes the source position of what follows from a .loc.
func (d *decoder) locate(loc *ptx.Loc) {
	u := d.fn.unit
	file, known := u.files[loc.Source.File]
	if d.hidden = u.fromGo && loc.Source.Line == 0; loc.Source.Line == 0 || !known {
		return
	}
	d.place, d.callers = report.Place{File: file, Line: loc.Source.Line, Col: loc.Source.Col}, nil
	at := loc.InlinedAt
	if at == nil {
		delete(d.inlined, loc.Source)
		return
	}
	chain := d.inlined[*at]
	if chain == nil {
		chain = []report.Place{{File: u.files[at.File], Line: at.Line, Col: at.Col}}
	}
	// A line of CUDA's own headers helps nobody; the line that called it does.
	if u.fromGo || !strings.Contains(strings.ReplaceAll(file, `\`, "/"), "/include/") {
		chain = append([]report.Place{d.place}, chain[:min(len(chain), maxCallers)]...)
	}
	d.place, d.callers, d.inlined[loc.Source] = chain[0], chain[1:], chain
}

func (d *decoder) add(in *ptx.Instr, sc *scope) {
	u := d.fn.unit
	if len(d.sites) == maxInstructions {
		u.fail(in.Pos, "a module may have %d instructions", maxInstructions)
	}
	s := &site{id: len(d.sites), instr: in, opcode: in.Opcode(), pos: in.Pos}
	s.callers, s.hidden, s.fromGo = d.callers, d.hidden, u.fromGo
	s.place = cmp.Or(d.place, report.Place{File: cmp.Or(u.name, report.Unnamed), Line: in.Line})
	s.study, s.pc = d.study, len(d.body)
	d.sites = append(d.sites, s)
	d.body = append(d.body, statement{in, sc, s})
}

// refusal names the feature that an instruction needs and the simulator lacks.
func refusal(in *ptx.Instr) string {
	switch in.Op {
	case "tex", "tld4", "txq", "istypep":
		return "textures"
	case "suld", "sust", "sured", "suq":
		return "surfaces"
	case "multimem":
		return "multimem addresses"
	}
	switch {
	case in.Op == "wgmma" && in.Has("sp"):
		return "wgmma on sparse matrices"
	case in.Has("im2col") || in.Has("im2col_no_offs"):
		return "im2col tensor copies"
	}
	return ""
}

// instruction decodes the current statement.
func (d *decoder) instruction(in *instr) {
	if feature := refusal(d.Instr); feature != "" {
		d.fail("%s: the simulator does not support %s", d.site.opcode, feature)
	}
	d.before, d.dying = nil, d.dying[:0]
	in.site, in.guard = d.site, unguarded
	if d.Guard != nil {
		p := d.predicate(d.Guard)
		in.guard, in.negate = int32(p.index), p.negate
	}
	if decode := decoderOf(d.Op); decode != nil {
		decode(d, in)
	} else {
		in.op = d.compileALU()
	}
	if d.packed && !d.machine.options.NoCheck {
		d.watchSums()
	}
	if before, op, rest := d.before, in.op, in.effect; before != nil {
		in.op, in.effect = nil, func(w *warp, f *frame, mask uint32) {
			for _, refresh := range before {
				refresh(w, f)
			}
			if op != nil {
				op(&f.regs, mask)
			} else if rest != nil {
				rest(w, f, mask)
			}
		}
	}
	for _, r := range d.dying {
		d.free = append(d.free, r.slots[0])
	}
}

func (d *decoder) compileALU() alu.Op {
	op, err := alu.Compile(d.Instr, d)
	if errors.Is(err, alu.ErrNotALU) {
		d.form()
		d.fail("%s: the simulator does not support this instruction", d.site.opcode)
	}
	if err != nil {
		d.fail("%v", err)
	}
	return op
}

// form checks the current instruction against the instruction table, and returns its operands' slots.
func (d *decoder) form() []ptx.Slot {
	form, ok := d.forms[d.site.opcode]
	if !ok {
		var err error
		if form, err = ptx.Lookup(d.site.opcode); err != nil {
			d.fail("%v", err)
		}
		d.forms[d.site.opcode] = form
	}
	slots, err := form.Match(len(d.Args))
	if err != nil {
		d.fail("%v", err)
	}
	return slots
}

// operands checks the number of operands of an instruction that the table leaves open.
func (d *decoder) operands(least, most int) {
	if n := len(d.Args); n < least || n > most {
		d.fail("%s cannot take %d operands", d.site.opcode, n)
	}
}

// oneOf returns the first of mods that the instruction has, or "".
func (d *decoder) oneOf(mods ...string) string {
	if i := slices.IndexFunc(mods, d.Has); i >= 0 {
		return mods[i]
	}
	return ""
}

// decoderOf returns what decodes an instruction that needs more than its own lane's registers.
func decoderOf(op string) func(*decoder, *instr) {
	switch op {
	case "ld", "ldu":
		return (*decoder).load
	case "st":
		return (*decoder).store
	case "atom", "red":
		return (*decoder).atomic
	case "membar", "fence":
		return (*decoder).fence
	case "cvta":
		return (*decoder).convertAddress
	case "isspacep":
		return (*decoder).testSpace
	case "bra", "brx":
		return (*decoder).branch
	case "call":
		return (*decoder).call
	case "ret", "exit", "trap", "brkpt":
		return (*decoder).leave
	case "alloca", "stacksave", "stackrestore":
		return (*decoder).stack
	case "bar", "barrier":
		return (*decoder).barrier
	case "shfl":
		return (*decoder).shuffle
	case "vote", "match", "redux", "elect":
		return (*decoder).ballot
	case "activemask":
		return (*decoder).activeMask
	case "mma", "wmma", "ldmatrix", "stmatrix", "movmatrix":
		return (*decoder).matrix
	case "cp":
		return (*decoder).asyncCopy
	case "wgmma":
		return (*decoder).wgmma
	case "setmaxnreg":
		return (*decoder).setRegisters
	case "tensormap":
		return (*decoder).editMap
	case "mapa", "getctarank":
		return (*decoder).mapAddress
	case "mbarrier":
		return (*decoder).mbarrier
	case "nanosleep", "prefetch", "prefetchu", "applypriority", "discard", "createpolicy", "pmevent", "griddepcontrol":
		return (*decoder).hint
	}
	return nil
}

// hint decodes an instruction that only tunes or delays the hardware.
func (d *decoder) hint(in *instr) { in.op = func(*alu.Regs, uint32) {} }
