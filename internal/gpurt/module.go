package gpurt

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/gpurt/words"
	"github.com/gpurepl/gpurepl/ptx"
)

// A Module is device code. It keeps its inputs, and loads on each device where it is used,
// and again after a context is lost.
type Module struct {
	rt        *Runtime
	pieces    []piece
	options   driver.JITOptions
	linked    bool
	goKernels map[string]*Kernel
	log       string
	twin      []byte // PTX that has the entries of a piece of machine code

	parse   sync.Once
	entries map[string]parsedEntry

	mu        sync.Mutex
	images    map[*Device]*image
	functions map[functionKey]*function
	unloaded  bool
}

type functionKey struct {
	dev  *Device
	name string
}

type parsedEntry struct {
	*entry
	text []byte
}

// newPiece finds out what kind of code some data is.
func newPiece(name string, data []byte) (piece, error) {
	p := piece{name: name, data: slices.Clone(data)}
	switch {
	case bytes.HasPrefix(data, []byte(driver.FatbinMagic)):
		p.kind = driver.CU_JIT_INPUT_FATBINARY
	case bytes.HasPrefix(data, []byte("!<arch>\n")):
		p.kind = driver.CU_JIT_INPUT_LIBRARY
	case bytes.HasPrefix(data, []byte(elf.ELFMAG)):
		const machineAt, cuda = 18, 190 // e_machine, EM_CUDA
		if p.kind = driver.CU_JIT_INPUT_OBJECT; len(data) <= machineAt || data[machineAt] == cuda {
			p.kind = driver.CU_JIT_INPUT_CUBIN
		}
	default:
		p.kind = driver.CU_JIT_INPUT_PTX
		p.data = bytes.TrimRight(bytes.TrimPrefix(p.data, []byte("\ufeff")), "\x00")
		if len(bytes.TrimSpace(p.data)) == 0 {
			return p, fmt.Errorf("%s is empty", name)
		}
		if bytes.IndexByte(p.data, 0) >= 0 {
			return p, fmt.Errorf("%s has zero bytes, so it is not PTX in ASCII or UTF-8, nor is it a cubin or a fatbin",
				name)
		}
	}
	return p, nil
}

func readPiece(path string) (piece, error) {
	const largest = 1 << 30
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > largest) {
		return piece{}, fmt.Errorf("%s is not a file of at most %s", path, words.Bytes(largest))
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return piece{}, err
	}
	return newPiece(path, data)
}

// load makes m ready on the current device.
func (m *Module) load(op string) (*Module, error) {
	c, err := m.rt.context(op)
	if err != nil {
		return nil, err
	}
	m.images, m.functions = map[*Device]*image{}, map[functionKey]*function{}
	im, err := m.image(c)
	if err != nil {
		if !m.linked && m.pieces[0].name != unnamed {
			err = fmt.Errorf("%s: %w", m.pieces[0].name, err)
		}
		return nil, c.refuse(op, err)
	}
	m.log = strings.TrimSpace(m.log + "\n" + im.log)
	return m, nil
}

const unnamed = "the module"

// Load loads PTX, a cubin or a fatbin.
func (rt *Runtime) Load(op string, data []byte, options driver.JITOptions) (*Module, error) {
	p, err := newPiece(unnamed, data)
	if err != nil {
		return nil, refused(op, err)
	}
	return (&Module{rt: rt, pieces: []piece{p}, options: options}).load(op)
}

// LoadFile is Load for a file.
func (rt *Runtime) LoadFile(path string, options driver.JITOptions) (*Module, error) {
	const op = "LoadFile"
	p, err := readPiece(path)
	if err != nil {
		return nil, refused(op, err)
	}
	return (&Module{rt: rt, pieces: []piece{p}, options: options}).load(op)
}

func (m *Module) image(c *context) (*image, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.unloaded {
		return nil, errors.New("the module was unloaded")
	}
	if im := m.images[c.dev]; im != nil && im.ctx == c {
		return im, nil
	}
	im, err := c.build(m.pieces, m.options, m.linked)
	if err == nil {
		m.images[c.dev] = im
	}
	return im, err
}

func (m *Module) function(c *context, name string) (fn *function, err error) {
	im, err := m.image(c)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	key := functionKey{c.dev, name}
	if fn = m.functions[key]; fn != nil && fn.image == im {
		return fn, nil
	}
	if k := m.goKernels[name]; k != nil {
		fn, err = im.goFunction(k.linked)
	} else {
		fn, err = im.function(name)
	}
	if err == nil {
		m.functions[key] = fn
	}
	return fn, err
}

// parsed returns the entries of the module's PTX, as far as package ptx can read it.
func (m *Module) parsed() map[string]parsedEntry {
	m.parse.Do(func() {
		m.entries = map[string]parsedEntry{}
		for _, p := range m.pieces {
			if m.twin != nil {
				p.kind, p.data = driver.CU_JIT_INPUT_PTX, m.twin
			}
			if p.unit != nil || p.kind != driver.CU_JIT_INPUT_PTX {
				continue
			}
			tree, err := ptx.Parse(p.name, string(p.data))
			if err != nil {
				continue // the driver took it, and is asked as for a binary
			}
			for _, decl := range tree.Decls {
				if f, ok := decl.(*ptx.Func); ok && f.Entry && f.Body != nil {
					m.entries[f.Name] = parsedEntry{newEntry(f), p.data}
				}
			}
		}
	})
	return m.entries
}

func (m *Module) textOf(name string) string { return string(m.parsed()[name].text) }

func (m *Module) must(op string) *Module {
	if m == nil || m.rt == nil {
		panic(Misuse(op, "the module is nil: was there an error when it was loaded?"))
	}
	return m
}

// Names lists the first of the kernels that are known from the module's PTX and Go.
func (m *Module) Names() string {
	const shown = 20
	names := slices.AppendSeq(slices.Collect(maps.Keys(m.must("String").parsed())), maps.Keys(m.goKernels))
	if slices.Sort(names); len(names) > shown {
		names = append(names[:shown], "...")
	}
	return strings.Join(names, ", ")
}

// Kernel returns the kernel with that name.
func (m *Module) Kernel(name string) (*Kernel, error) {
	const op = "Kernel"
	c, err := m.must(op).rt.context(op)
	if err != nil {
		return nil, err
	}
	fn, err := m.function(c, name)
	if driver.CodeOf(err) == driver.CUDA_ERROR_NOT_FOUND {
		err = reword(err, "the module has no kernel %q", name)
		if names := m.Names(); names != "" {
			err = fmt.Errorf("%w; it has %s", err, names)
		}
	}
	if err != nil {
		return nil, c.refuse(op, err)
	}
	k := &Kernel{rt: m.rt, name: name, module: m}
	if from := m.goKernels[name]; from != nil {
		k.fn, k.source, k.linked = from.fn, from.source, from.linked
	} else if k.entry = m.parsed()[name].entry; k.entry == nil {
		k.entry = fn.describe()
	} else if k.entry.overAligned {
		k.entry = k.entry.placedAs(fn.describe())
	}
	return k, nil
}

// describe asks the driver for the parameters of a kernel whose PTX is not at hand.
func (fn *function) describe() *entry {
	c, e := fn.image.ctx, &entry{name: fn.name}
	for i := 0; ; i++ {
		offset, size, err := c.drv.FuncGetParamInfo(c.handle, fn.handle, i)
		if err != nil {
			e.opaque = driver.CodeOf(err) != driver.CUDA_ERROR_INVALID_VALUE // which ends the list
			return e
		}
		e.params = append(e.params, entryParam{name: fmt.Sprintf("#%d", i+1), offset: offset, size: size})
		e.bytes = offset + size
	}
}

// Log returns what the compilers and the linker said.
func (m *Module) Log() string { return m.must("Log").log }

// Global returns a variable of the module on the current device, as an array of the elements that the slice like has.
func (m *Module) Global(like any, name string) (*Array, error) {
	const op = "Global"
	elem, _, err := m.must(op).rt.slice(like)
	if err != nil {
		return nil, refused(op, err)
	}
	c, err := m.rt.context(op)
	if err != nil {
		return nil, err
	}
	im, err := m.image(c)
	if err != nil {
		return nil, c.refuse(op, err)
	}
	ptr, size, err := c.drv.ModuleGetGlobal(c.handle, im.handle, name)
	if driver.CodeOf(err) == driver.CUDA_ERROR_NOT_FOUND {
		err = reword(err, "the module has no variable %q", name)
	} else if err == nil && (elem.size == 0 || size%elem.size != 0 || int(ptr)%value.Align(elem.typ) != 0) {
		err = fmt.Errorf("%s has %s, which do not hold aligned elements of type %s",
			name, words.Count(size, "byte", "bytes"), value.Name(elem.typ))
	}
	if err != nil {
		return nil, c.refuse(op, err)
	}
	return &Array{mem: &memory{ctx: c, owner: im}, elem: elem, ptr: ptr, n: size / elem.size}, nil
}

// Unload waits for the devices that have the module, and removes it from them.
func (m *Module) Unload() {
	const op = "Unload"
	m.must(op).mu.Lock()
	images := m.images
	m.images, m.unloaded = nil, true
	m.mu.Unlock()
	for _, im := range images {
		im.unloaded.Store(true)
		if c := im.ctx; c.lost.Load() == nil {
			c.check(op, c.drain())
			c.surface(op, c.destroy(im.resource))
		}
	}
}
