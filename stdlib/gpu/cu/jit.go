package cu

import (
	"sync"

	"github.com/gpurepl/gpurepl/internal/driver"
)

// JITOptions stands for C's arrays of options and their values. A nil pointer means the defaults.
type JITOptions struct {
	// Values holds the options that take a number, such as CU_JIT_MAX_REGISTERS.
	Values map[JITOption]int

	// The call fills these in, whether or not it succeeds.
	InfoLog  string  // CU_JIT_INFO_LOG_BUFFER
	ErrorLog string  // CU_JIT_ERROR_LOG_BUFFER, which the error also holds
	WallTime float32 // CU_JIT_WALL_TIME, in milliseconds
}

func (o *JITOptions) values() driver.JITOptions {
	values := driver.JITOptions{}
	if o != nil {
		for option, value := range o.Values {
			values[driver.JITOption(option)] = value
		}
	}
	return values
}

func (o *JITOptions) record(log driver.JITLog) {
	if o != nil {
		o.InfoLog, o.ErrorLog, o.WallTime = log.Info, log.Error, log.Milliseconds
	}
}

// ModuleLoadDataEx loads PTX, a cubin, a fatbin, or what LinkComplete returned.
func ModuleLoadDataEx(image []byte, options *JITOptions) (Module, error) {
	return process.ModuleLoadDataEx(image, options)
}

func (b binding) ModuleLoadDataEx(image []byte, options *JITOptions) (Module, error) {
	d, ctx, err := b.target("cuModuleLoadDataEx")
	if err != nil {
		return 0, err
	}
	module, log, err := d.ModuleLoadDataEx(ctx, image, options.values())
	options.record(log)
	return Module(module), err
}

// linkOptions maps a linkKey to the *JITOptions that its link was made with.
var linkOptions sync.Map

type linkKey struct {
	driver driver.Driver
	link   LinkState
}

// LinkCreate starts a link. Each later call on the link brings the logs in options up to date.
func LinkCreate(options *JITOptions) (LinkState, error) { return process.LinkCreate(options) }

func (b binding) LinkCreate(options *JITOptions) (LinkState, error) {
	d, ctx, err := b.target("cuLinkCreate")
	if err != nil {
		return 0, err
	}
	link, err := d.LinkCreate(ctx, options.values())
	if err == nil {
		linkOptions.Store(linkKey{d, LinkState(link)}, options)
	}
	return LinkState(link), err
}

// onLink makes a call on a link, and records its logs in the link's options and the call's own.
func (b binding) onLink(
	call string, link LinkState, own *JITOptions, f func(driver.Driver, driver.Context) (driver.JITLog, error),
) error {
	d, ctx, err := b.target(call)
	if err != nil {
		return err
	}
	log, err := f(d, ctx)
	own.record(log)
	if options, ok := linkOptions.Load(linkKey{d, link}); ok {
		options.(*JITOptions).record(log)
	}
	return err
}

// LinkAddData adds an input to a link. The name appears in the logs.
func LinkAddData(link LinkState, kind JITInputType, data []byte, name string, options *JITOptions) error {
	return process.LinkAddData(link, kind, data, name, options)
}

func (b binding) LinkAddData(link LinkState, kind JITInputType, data []byte, name string, options *JITOptions) error {
	return b.onLink("cuLinkAddData", link, options, func(d driver.Driver, ctx driver.Context) (driver.JITLog, error) {
		return d.LinkAddData(ctx, driver.LinkState(link), driver.JITInputType(kind), data, name, options.values())
	})
}

// LinkAddFile adds a file to a link.
func LinkAddFile(link LinkState, kind JITInputType, path string, options *JITOptions) error {
	return process.LinkAddFile(link, kind, path, options)
}

func (b binding) LinkAddFile(link LinkState, kind JITInputType, path string, options *JITOptions) error {
	return b.onLink("cuLinkAddFile", link, options, func(d driver.Driver, ctx driver.Context) (driver.JITLog, error) {
		return d.LinkAddFile(ctx, driver.LinkState(link), driver.JITInputType(kind), path, options.values())
	})
}

// LinkComplete links the inputs and returns an image for ModuleLoadDataEx, which outlives the link.
func LinkComplete(link LinkState) (image []byte, err error) { return process.LinkComplete(link) }

func (b binding) LinkComplete(link LinkState) (image []byte, err error) {
	err = b.onLink("cuLinkComplete", link, nil, func(d driver.Driver, ctx driver.Context) (log driver.JITLog, err error) {
		image, log, err = d.LinkComplete(ctx, driver.LinkState(link))
		return log, err
	})
	return image, err
}

// LinkDestroy ends a link.
func LinkDestroy(link LinkState) error { return process.LinkDestroy(link) }

func (b binding) LinkDestroy(link LinkState) error {
	d, ctx, err := b.target("cuLinkDestroy")
	if err != nil {
		return err
	}
	linkOptions.Delete(linkKey{d, link})
	return d.LinkDestroy(ctx, driver.LinkState(link))
}
