package compiler

import (
	"slices"
	"sync"

	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/compiler/opt"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// A Unit is an analyzed function. It is safe for use from several goroutines.
type Unit struct {
	*frontend.Translation
	// Trace, if set before the first use, is called with the IR after each pass.
	Trace func(pass string, f *ir.Func)

	backend Backend
	device  bool

	mu     sync.Mutex
	shapes map[shapeKey]*shaped
}

// Analyze translates a function and all that it calls. Its errors have a position and the call chain.
func Analyze(request frontend.Request, backend Backend) (*Unit, error) {
	translation, err := frontend.Translate(request, backend)
	if err != nil {
		return nil, err
	}
	return &Unit{
		Translation: translation, backend: backend,
		device: request.Mode == frontend.Device, shapes: map[shapeKey]*shaped{},
	}, nil
}

// Current reports whether every function that was compiled in still has the same definition,
// and the types surely have the same methods.
// It is worth asking only after the host's generation has changed.
func (u *Unit) Current(host kernel.Host) bool {
	if u.UsesMethodSets {
		return false
	}
	for fn, definition := range u.Definitions {
		if host.Definition(fn) != definition {
			return false
		}
	}
	return true
}

// General returns code that is valid for any launch.
func (u *Unit) General(t Target) (code *kernel.Code, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	defer frontend.Catch(u.Plan.Name, &err)
	s := u.shape(shapeKey{target: t})
	if s.general == nil {
		s.general = s.compile(s.prover.Prove(s.pipeline.AnyLaunch(s.entry)), opt.Memory{})
	}
	return s.general, nil
}

// Code returns the best code for a launch of this shape with this filled parameter buffer.
// It is cheap when a like launch has been seen, and does not keep params.
func (u *Unit) Code(t Target, shape kernel.Shape, params []byte) (code *kernel.Code, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	defer frontend.Catch(u.Plan.Name, &err)
	return u.shape(u.keyFor(t, shape)).code(shape, params, true), nil
}

// Cached is Code, but returns nil where that would have to compile.
func (u *Unit) Cached(t Target, shape kernel.Shape, params []byte) *kernel.Code {
	u.mu.Lock()
	defer u.mu.Unlock()
	if s := u.shapes[u.keyFor(t, shape)]; s != nil {
		return s.code(shape, params, false)
	}
	return nil
}

// maxShapes is how many block shapes get code of their own. Later ones share the general shape.
const maxShapes = 32

type shapeKey struct {
	target Target
	block  [3]int
}

func (u *Unit) keyFor(t Target, shape kernel.Shape) shapeKey {
	key := shapeKey{t, shape.Block}
	if len(u.shapes) >= maxShapes && u.shapes[key] == nil {
		key.block = [3]int{}
	}
	return key
}

func (u *Unit) shape(key shapeKey) *shaped {
	if s := u.shapes[key]; s != nil {
		return s
	}
	s := &shaped{unit: u, target: key.target, seen: map[string]*kernel.Code{}, callees: map[*ir.Func]*ir.Func{}}
	s.pipeline = opt.Pipeline{Block: key.block, After: u.Trace}
	if key.target.NoPasses {
		s.pipeline.Level = opt.None
	} else if key.target.Faithful {
		s.pipeline.Level = opt.Faithful
	}
	for i, original := range u.Funcs {
		f := original.Clone()
		if u.Trace != nil {
			u.Trace("translate", f)
		}
		s.pipeline.Prepare(f)
		if i == 0 {
			s.entry, s.prover, s.decisive, s.strides = f, opt.NewProver(f), opt.DecisiveParams(f), opt.StrideParams(f)
			continue
		}
		s.pipeline.Specialize(f, opt.NewProver(f).Prove(s.pipeline.AnyLaunch(f)), opt.Memory{})
		s.callees[original] = f
	}
	u.shapes[key] = s
	return s
}

func (s *shaped) compile(facts []ir.Flags, memory opt.Memory) *kernel.Code {
	u, entry := s.unit, s.entry.Clone()
	s.pipeline.Specialize(entry, facts, memory)
	out := u.backend.Generate(entry, Options{
		SM: s.target.SM, Device: u.device, Block: s.pipeline.Block, Bodies: s.callees, Annotate: s.target.Annotate,
		Callers: s.target.Faithful, Notes: u.Template.Notes != nil,
	})
	code := u.Template
	code.PTX, code.Entry, code.Externs, code.Checks = out.Text, out.Entry, out.Externs, out.Checks
	code.SyncsGrid = out.SyncsGrid
	// Different facts often lead to the same text, which need not be loaded twice.
	if i := slices.IndexFunc(s.variants, func(v variant) bool { return v.code.PTX == code.PTX }); i >= 0 {
		return s.variants[i].code
	}
	for _, symbol := range out.Shared {
		shared := u.SharedVars[symbol.Var]
		shared.Symbol = symbol.Name
		code.Shared = append(code.Shared, shared)
	}
	return &code
}
