package frontend

import (
	"fmt"
	"go/types"
	"unsafe"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/compiler/opt"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// Limits of a kernel.
const (
	maxValues      = 2_000_000 // in one function, after inlining
	maxLocalBytes  = 256 << 10
	maxSharedBytes = 48 << 10
)

// decisions are what one attempt at an analysis hands on to the next.
type decisions struct {
	outlined  map[*ssa.Function]bool
	changing  map[string]bool // the names of the large outer values that the kernel reads whole and also writes
	appended  []types.Type    // the elements of the slices whose capacity matters
	slotPlan  slotPlan
	byAddress bool
	// constantMakes has the sizes of the calls of make that only folding shows to be constant.
	constantMakes  map[kernel.FaultSite]int64
	sharedSwitches map[*types.Func]bool // the methods of interfaces whose calls all go through one function

	tileChoices tileChoices
}

// A program is the state of one analysis: a kernel and everything that it reaches.
type program struct {
	*decisions
	request   Request
	asmParser AsmParser
	start     *ir.Pos // the kernel's own place
	layouts   layouts

	funcs       []*ir.Func // the entry, then those that stay calls
	userFuncs   []*ir.Func // those of them that are neither the entry nor the library's
	externs     []*ir.Func
	bodies      map[*ssa.Function]*ir.Func
	helpers     map[helperKey]*ir.Func
	recursive   bool
	inlined     map[*ssa.Function]int // values in all copies
	definitions map[*ssa.Function]*ssa.Function

	numbers        map[*ssa.Function]int64
	closures       map[*ir.Var]*ssa.Function
	staticClosures map[*ssa.Function]*ir.Var

	dynamicTypes   []types.Type // by their tags, less 1
	tags           typeutil.Map
	boxes          map[*ir.Var]types.Type
	usesMethodSets bool

	nestedData
	globals      map[*ssa.Global]*object
	guards       []kernel.Guard
	guarded      map[*object]bool
	captured     map[unsafe.Pointer]*object // the variables that hold functions, by address
	viewed       map[*kernel.Place]bool     // large values that were read without a copy
	fieldAt      map[*kernel.Place]*field   // of the places that are fields
	inputs       []*input
	inputFor     map[inputKey]*input
	paramOffsets []int // of the entry's parameters

	faults        []kernel.FaultSite
	faultNumbers  map[kernel.FaultSite]int
	sizedMakes    map[kernel.FaultSite]*sizedMake
	prints        []kernel.PrintSite
	notes         notes
	strings       *ir.Var
	stringOffsets map[string]int

	sharedAt    map[*ssa.Call]*ir.Var
	sharedVars  map[*ir.Var]kernel.SharedVar
	sharedBytes int64
	dynamic     *ir.Var
	tiles       *tileState // nil unless the kernel uses that package
	asms        map[asmKey]fmt.Stringer
}

// Translate translates a function and all that it calls. Its errors have a position and the call chain.
func Translate(request Request, asm AsmParser) (t *Translation, err error) {
	defer Catch(request.Func.Name(), &err)
	d := &decisions{
		outlined: map[*ssa.Function]bool{}, changing: map[string]bool{}, byAddress: request.ByAddress,
		constantMakes: map[kernel.FaultSite]int64{}, sharedSwitches: map[*types.Func]bool{},
	}
	for t == nil {
		t = attempt(request, asm, d)
	}
	return t, nil
}

// attempt returns nil if the analysis has to start over.
func attempt(request Request, asm AsmParser, d *decisions) *Translation {
	defer func() {
		if r := recover(); r != nil && r != (startOver{}) {
			panic(r)
		}
	}()
	p, name := newProgram(request, asm, d), displayName(request.Func)
	p.translateEntry(name)
	p.resolve()
	p.reserveConstants()
	p.emptyBoxes()
	p.recursive = recurses(p.funcs[0], map[*ir.Func]bool{})

	pointers := p.analyzePointers()
	p.dropWriteBacks(pointers)
	p.markWrites(pointers)
	p.checkLifetimes(pointers)
	makes := p.measureMakes(pointers)
	p.confineRefused(pointers)
	for _, f := range p.funcs {
		p.passValues(f)
		p.settleNotes(f)
		p.usePointerFacts(f, pointers)
		p.dropUnused(f)
		opt.Fuse(f)
		opt.Simplify(f)
		p.refuseUsed(f)
	}
	p.passInputs()
	stackBytes := p.guardStack()
	plan := p.plan(name)
	return p.finishTiles(&Translation{
		Plan: plan, Funcs: p.funcs, ParamOffsets: p.paramOffsets, Makes: makes,
		Definitions: p.definitions, UsesMethodSets: p.usesMethodSets, SharedVars: p.sharedVars,
		Template: kernel.Code{
			Faults: p.faults, Prints: p.prints, Notes: p.notes.list,
			Strings: string(p.strings.Data), StackBytes: stackBytes,
		},
	})
}

func newProgram(request Request, asm AsmParser, d *decisions) *program {
	p := &program{
		decisions: d, request: request, asmParser: asm,
		layouts: layouts{map[types.Type]*layout{}, d.slotPlan.scalars()},

		bodies: map[*ssa.Function]*ir.Func{}, helpers: map[helperKey]*ir.Func{},
		inlined: map[*ssa.Function]int{}, definitions: map[*ssa.Function]*ssa.Function{},

		numbers: map[*ssa.Function]int64{}, closures: map[*ir.Var]*ssa.Function{},
		staticClosures: map[*ssa.Function]*ir.Var{}, boxes: map[*ir.Var]types.Type{},

		globals: map[*ssa.Global]*object{}, guarded: map[*object]bool{}, captured: map[unsafe.Pointer]*object{},
		viewed: map[*kernel.Place]bool{}, fieldAt: map[*kernel.Place]*field{}, inputFor: map[inputKey]*input{},

		faultNumbers: map[kernel.FaultSite]int{}, stringOffsets: map[string]int{},
		sizedMakes: map[kernel.FaultSite]*sizedMake{},
		strings:    &ir.Var{Name: "strings", Space: ir.Global, Align: 1},
		sharedAt:   map[*ssa.Call]*ir.Var{}, sharedVars: map[*ir.Var]kernel.SharedVar{},
	}
	p.startNested()
	return p
}

func (p *program) newFunc(name string) emitter {
	f := &ir.Func{Name: name, KeepLoads: true}
	p.funcs = append(p.funcs, f)
	return p.emitter(f.At(f.NewBlock()))
}

// definition returns what a call of fn runs now, and notes that the kernel depends on it.
func (p *program) definition(fn *ssa.Function) *ssa.Function {
	if p.request.Call == nil {
		return fn
	}
	p.definitions[fn] = p.request.Call.Host.Definition(fn)
	return p.definitions[fn]
}

func (p *program) translateEntry(name string) {
	fn, e := p.request.Func, p.newFunc(name)
	p.start = &ir.Pos{Position: fn.Prog.Fset.Position(fn.Pos()), Func: name}
	e.Pos = p.start
	if fn.TypeParams().Len() > len(fn.TypeArgs()) {
		refuse(p.start, "%s is generic: a kernel must be an instance of it, such as %[1]s[float32]", name)
	}
	if fn.Signature.Results().Len() > 0 && p.request.Mode != Device {
		refuse(p.start, "%s has results, and a kernel cannot: write them to a slice", name)
	}
	s := site{emitter: e, fn: fn}
	run := func() value {
		e.Pos = nil
		if len(fn.FreeVars) == 0 {
			return s.call()
		}
		place := &kernel.Place{Kind: kernel.Launched, Type: fn.Signature, Name: name}
		return s.callClosure(e.outer(p.closureObject(place, fn)), fn)
	}
	var results value
	switch p.request.Mode {
	case Launch:
		for i, param := range paramsOf(fn) {
			s.args = append(s.args, e.argument(i, param))
		}
		run()
	case For, ForTiles:
		var inside *ir.Value
		s.args, inside = e.loopIndices(fn.Signature.Params().Len())
		e.If(inside, run, func() value { return nil })
	case Device:
		for _, param := range paramsOf(fn) {
			s.args = append(s.args, e.linkedParam(name, param))
		}
		e.Results = parameters("result", e.linkedResult(name, fn.Signature))
		results = run()
	}
	e.Emit(ir.Return, ir.Void, results...)
}

func paramsOf(fn *ssa.Function) (params []*types.Var) {
	if recv := fn.Signature.Recv(); recv != nil {
		params = append(params, recv)
	}
	for param := range fn.Signature.Params().Variables() {
		params = append(params, param)
	}
	return params
}

// argument reads an argument of the launch. Those of simple types are passed even if the kernel
// ignores them, so that its parameters are the function's.
func (e emitter) argument(i int, param *types.Var) value {
	t := param.Type()
	o := e.newObject(&kernel.Place{Kind: kernel.Arg, Index: i, Type: t, Name: param.Name()}, false)
	switch t.Underlying().(type) {
	case *types.Basic:
		if o.layout.plain && len(o.layout.scalars) == 1 {
			return value{e.valueInput(o, o.layout.scalars[0])}
		}
	case *types.Map, *types.Chan:
		refuse(e.Pos, "the parameter %s is a %s, and kernels have no maps or channels: pass a slice",
			param.Name(), typeName(t))
	}
	return e.view(e.outer(o), t)
}

func (e emitter) linkedParam(name string, param *types.Var) (v value) {
	for i, p := range parameters(param.Name(), e.linked(name, param.Type())) {
		p.Length = i == 1
		v = append(v, e.AddParam(p))
	}
	if len(v) == 2 {
		return append(v, v[1])
	}
	return v
}

// resolve runs until no function value and no outer pointer is left. Each step is taken only when
// the cheaper ones before it can do no more.
func (p *program) resolve() {
	promote := func(f *ir.Func) bool {
		opt.Simplify(f)
		outer := p.resolveOuter(f)
		return opt.Promote(f) || outer
	}
	steps := []func(*ir.Func) bool{
		promote, p.expandNotes, p.inlineKnownCalls, p.switchOnCalls, p.sendNested, p.endRemainingCalls, p.sendEscaped,
	}
	for step := 0; step < len(steps); {
		changed := false
		for _, f := range p.funcs {
			changed = steps[step](f) || changed
		}
		if step++; changed {
			step = 0
		}
	}
}
