package simdriver

import (
	"bytes"
	"debug/elf"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/sim"
)

// linkedMagic starts what LinkComplete returns in place of a cubin. The link's sources follow.
const linkedMagic = "\x7fgpurepl linked PTX 1\n"

type module struct {
	ctx       *context
	code      *sim.Module
	functions map[string]driver.Function
}

type link struct {
	ctx     *context
	sources []sim.Source
}

// unlocked runs slow work that needs no state, so that a Cancel need not wait for it.
func (r *request) unlocked(work func()) {
	r.mu.Unlock()
	defer r.mu.Lock()
	work()
}

// sources returns the PTX of an image, or fails.
func (r *request) sources(name string, image []byte) []sim.Source {
	if packed, ok := bytes.CutPrefix(image, []byte(linkedMagic)); ok {
		var sources []sim.Source
		if err := gob.NewDecoder(bytes.NewReader(packed)).Decode(&sources); err != nil {
			_ = r.fail(driver.CUDA_ERROR_INVALID_IMAGE, "the linked image is damaged")
		}
		return sources
	}
	for _, magic := range []string{elf.ELFMAG, driver.FatbinMagic, "!<arch>\n"} {
		if bytes.HasPrefix(image, []byte(magic)) {
			_ = r.fail(driver.CUDA_ERROR_NO_BINARY_FOR_GPU,
				"the simulator runs only PTX, not cubins, fatbins or objects; compile with nvcc -ptx")
		}
	}
	text, _, _ := bytes.Cut(image, []byte{0})
	return []sim.Source{{Name: name, Text: string(text)}}
}

// compile runs the engine's part of a load or a link, unless the request has failed.
func (r *request) compile(options driver.JITOptions, failure driver.Result, work func() error) (log driver.JITLog) {
	if r.err == nil {
		r.err = options.Check(r.name)
	}
	if r.err != nil {
		return log
	}
	var err error
	start := time.Now()
	r.unlocked(func() { err = work() })
	log.Milliseconds = float32(time.Since(start).Seconds() * 1000)
	if errors.Is(err, sim.ErrVersion) {
		failure = driver.CUDA_ERROR_UNSUPPORTED_PTX_VERSION
	}
	if err != nil {
		log.Error = err.Error()
		_ = r.fail(failure, "%w", err)
	}
	return log
}

func (d *Driver) ModuleLoadDataEx(
	ctx driver.Context, image []byte, options driver.JITOptions,
) (driver.Module, driver.JITLog, error) {
	r := d.beginIn("cuModuleLoadDataEx", ctx)
	defer r.end()
	m := &module{ctx: r.ctx, functions: map[string]driver.Function{}}
	sources := r.sources("", image)
	log := r.compile(options, driver.CUDA_ERROR_INVALID_PTX, func() (err error) {
		m.code, err = d.engine.Load(sources...)
		return err
	})
	if r.err != nil {
		return 0, log, r.err
	}
	if options[driver.CU_JIT_LOG_VERBOSE] != 0 {
		log.Info = fmt.Sprintf("loaded %d bytes of PTX; the simulator makes no machine code", len(image))
	}
	return driver.Module(r.own(m)), log, nil
}

func (m *machine) unload(mod *module) {
	for _, f := range mod.functions {
		m.disown(mod.ctx, uintptr(f))
	}
	mod.code.Unload()
}

func (d *Driver) ModuleUnload(ctx driver.Context, handle driver.Module) error {
	r := d.beginIn("cuModuleUnload", ctx)
	defer r.end()
	d.queue.wait(d.queue.issued)
	if m := find[module](r, handle, "module"); r.err == nil {
		d.unload(m)
		d.disown(m.ctx, uintptr(handle))
	}
	return r.err
}

func (d *Driver) ModuleGetFunction(ctx driver.Context, handle driver.Module, name string) (driver.Function, error) {
	r := d.beginIn("cuModuleGetFunction", ctx)
	defer r.end()
	m := find[module](r, handle, "module")
	if r.err != nil {
		return 0, r.err
	}
	if m.functions[name] == 0 {
		k, ok := m.code.Kernel(name)
		if !ok {
			return 0, r.fail(driver.CUDA_ERROR_NOT_FOUND, "the module has no kernel %q", name)
		}
		r.ctx = m.ctx
		m.functions[name] = driver.Function(r.own(newFunction(m.ctx, k)))
	}
	return m.functions[name], nil
}

func (d *Driver) ModuleGetGlobal(ctx driver.Context, handle driver.Module, name string) (driver.DevicePtr, int, error) {
	r := d.beginIn("cuModuleGetGlobal", ctx)
	defer r.end()
	if m := find[module](r, handle, "module"); r.err == nil {
		if addr, size, ok := m.code.Global(name); ok {
			return driver.DevicePtr(addr), size, nil
		}
	}
	return 0, 0, r.fail(driver.CUDA_ERROR_NOT_FOUND, "the module has no variable %q", name)
}

func (d *Driver) LinkCreate(ctx driver.Context, options driver.JITOptions) (driver.LinkState, error) {
	r := d.beginIn("cuLinkCreate", ctx)
	defer r.end()
	if r.err != nil {
		return 0, r.err
	}
	if err := options.Check(r.name); err != nil {
		return 0, err
	}
	return driver.LinkState(r.own(&link{ctx: r.ctx})), nil
}

func (r *request) addToLink(
	handle driver.LinkState, kind driver.JITInputType, data []byte, name string, options driver.JITOptions,
) (driver.JITLog, error) {
	l := find[link](r, handle, "link")
	r.require(kind >= 0 && kind < driver.CU_JIT_NUM_INPUT_TYPES, "%v is no kind of input", kind)
	sources := r.sources(name, data)
	log := r.compile(options, driver.CUDA_ERROR_INVALID_PTX, func() (err error) {
		for _, s := range sources {
			err = errors.Join(err, sim.Check(s))
		}
		return err
	})
	if r.err == nil {
		l.sources = append(l.sources, sources...)
	}
	return log, r.err
}

func (d *Driver) LinkAddData(
	ctx driver.Context, handle driver.LinkState, kind driver.JITInputType,
	data []byte, name string, options driver.JITOptions,
) (driver.JITLog, error) {
	r := d.beginIn("cuLinkAddData", ctx)
	defer r.end()
	return r.addToLink(handle, kind, data, name, options)
}

func (d *Driver) LinkAddFile(
	ctx driver.Context, handle driver.LinkState, kind driver.JITInputType, path string, options driver.JITOptions,
) (driver.JITLog, error) {
	data, err := os.ReadFile(path)
	r := d.beginIn("cuLinkAddFile", ctx)
	defer r.end()
	if err != nil {
		return driver.JITLog{}, r.fail(driver.CUDA_ERROR_FILE_NOT_FOUND, "%w", err)
	}
	return r.addToLink(handle, kind, data, path, options)
}

func (d *Driver) LinkComplete(ctx driver.Context, handle driver.LinkState) ([]byte, driver.JITLog, error) {
	r := d.beginIn("cuLinkComplete", ctx)
	defer r.end()
	l := find[link](r, handle, "link")
	if r.err != nil {
		return nil, driver.JITLog{}, r.err
	}
	sources, image := slices.Clip(l.sources), bytes.NewBufferString(linkedMagic)
	log := r.compile(nil, driver.CUDA_ERROR_INVALID_SOURCE, func() error {
		trial, err := d.engine.Load(sources...)
		if err != nil {
			return err
		}
		trial.Unload()
		return gob.NewEncoder(image).Encode(sources)
	})
	if r.err != nil {
		return nil, log, r.err
	}
	return image.Bytes(), log, nil
}

func (d *Driver) LinkDestroy(ctx driver.Context, handle driver.LinkState) error {
	r := d.beginIn("cuLinkDestroy", ctx)
	defer r.end()
	if l := find[link](r, handle, "link"); r.err == nil {
		d.disown(l.ctx, uintptr(handle))
	}
	return r.err
}
