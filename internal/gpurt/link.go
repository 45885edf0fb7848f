package gpurt

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/driver"
)

// A Link collects the pieces of a module. A piece that is refused leaves it as it was.
type Link struct {
	rt *Runtime

	mu      sync.Mutex
	pieces  []piece
	kernels []*Kernel
	options driver.JITOptions
}

// NewLink returns an empty link.
func (rt *Runtime) NewLink() *Link { return &Link{rt: rt} }

func (l *Link) must(op string) *Link {
	if l == nil || l.rt == nil {
		panic(Misuse(op, "the link is nil: make one with NewLink"))
	}
	return l
}

// SetOptions sets the options of the compiler and the linker.
func (l *Link) SetOptions(options driver.JITOptions) {
	l.must("SetOptions").mu.Lock()
	defer l.mu.Unlock()
	l.options = options
}

// AddPTX adds PTX text.
func (l *Link) AddPTX(name, src string) error {
	p, err := newPiece(name, []byte(src))
	return l.addData("AddPTX", p, err)
}

// AddFile adds a file.
func (l *Link) AddFile(path string) error {
	p, err := readPiece(path)
	return l.addData("AddFile", p, err)
}

// addData tries a piece on a link of its own, so that its mistakes are found now.
func (l *Link) addData(op string, p piece, err error) error {
	if l.must(op); err != nil {
		return refused(op, err)
	}
	c, err := l.rt.context(op)
	if err != nil {
		return err
	}
	defer l.rt.timers.pause()()
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, _, err := c.link([]piece{p}, l.options, false); err != nil {
		return c.refuse(op, err)
	}
	l.pieces = append(l.pieces, p)
	return nil
}

// AddKernel adds a Go kernel, given as k or else as the function value fn.
func (l *Link) AddKernel(k *Kernel, fn any) error {
	const op = "AddKernel"
	if l.must(op); k == nil {
		k = &Kernel{rt: l.rt, fn: fn}
	}
	if k.rt != l.rt || k.module != nil {
		return refused(op, errors.New("the kernel must come from Compile or CompileSource"))
	}
	return l.addGo(op, k, frontend.Launch)
}

// AddFunc adds a function value of the program's, for PTX to call.
func (l *Link) AddFunc(fn any) error {
	return l.addGo("AddFunc", &Kernel{rt: l.must("AddFunc").rt, fn: fn}, frontend.Device)
}

// AddFuncSource adds a function of a Go file, for PTX to call.
func (l *Link) AddFuncSource(filename, src, name string) error {
	const op = "AddFuncSource"
	p, err := l.must(op).rt.loadSource(filename, src, name)
	if err != nil {
		return refused(op, err)
	}
	return l.addGo(op, &Kernel{rt: l.rt, source: p}, frontend.Device)
}

func (l *Link) addGo(op string, k *Kernel, mode frontend.Mode) error {
	u, err := k.general(mode)
	if err != nil {
		return refused(op, err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	name := u.Plan.Name
	if slices.ContainsFunc(l.pieces, func(p piece) bool { return p.unit != nil && p.name == name }) {
		return refused(op, fmt.Errorf("the link already has a Go function called %s", name))
	}
	l.pieces = append(l.pieces, piece{name: name, unit: u})
	if mode == frontend.Launch {
		l.kernels = append(l.kernels, &Kernel{name: name, fn: k.fn, source: k.source, linked: u})
	}
	return nil
}

// Complete links the pieces and loads the result on the current device.
func (l *Link) Complete() (*Module, error) {
	const op = "Complete"
	l.must(op).mu.Lock()
	defer l.mu.Unlock()
	if len(l.pieces) == 0 {
		return nil, refused(op, errors.New("nothing was added to the link"))
	}
	m := &Module{
		rt: l.rt, pieces: slices.Clone(l.pieces), options: l.options, linked: true, goKernels: map[string]*Kernel{},
	}
	for _, k := range l.kernels {
		m.goKernels[k.name] = k
	}
	return m.load(op)
}
