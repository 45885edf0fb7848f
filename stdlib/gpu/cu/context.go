package cu

import "github.com/gpurepl/gpurepl/internal/driver"

// CtxCreate makes a context and pushes it. It is cuCtxCreate_v2.
func CtxCreate(flags CtxFlags, dev Device) (Context, error) { return process.CtxCreate(flags, dev) }

func (b binding) CtxCreate(flags CtxFlags, dev Device) (Context, error) {
	d, _, err := b.target("cuCtxCreate")
	if err != nil {
		return 0, err
	}
	ctx, err := d.CtxCreate(driver.CtxFlags(flags), driver.Device(dev))
	if err == nil {
		b.platform().Push(ctx)
	}
	return Context(ctx), err
}

// CtxDestroy destroys a context and all that it holds, and takes it off the stack.
func CtxDestroy(ctx Context) error { return process.CtxDestroy(ctx) }

func (b binding) CtxDestroy(ctx Context) error {
	d, _, err := b.target("cuCtxDestroy")
	if err != nil {
		return err
	}
	if err = d.CtxDestroy(driver.Context(ctx)); err == nil {
		b.platform().Remove(driver.Context(ctx))
	}
	return err
}

// DevicePrimaryCtxReset destroys all that a device's primary context holds. To package gpu,
// which works in that context, it is a Device.Reset.
func DevicePrimaryCtxReset(dev Device) error { return process.DevicePrimaryCtxReset(dev) }

func (b binding) DevicePrimaryCtxReset(dev Device) error {
	d, _, err := b.target("cuDevicePrimaryCtxReset")
	if err != nil {
		return err
	}
	b.platform().Evict(d, driver.Device(dev))
	return d.DevicePrimaryCtxReset(driver.Device(dev))
}

// CtxGetCurrent returns the current context, or 0.
func CtxGetCurrent() (Context, error) { return process.CtxGetCurrent() }

func (b binding) CtxGetCurrent() (Context, error) {
	_, ctx, err := b.target("cuCtxGetCurrent")
	return Context(ctx), err
}

// CtxSetCurrent replaces the top of the stack. Given 0, it only pops.
func CtxSetCurrent(ctx Context) error { return process.CtxSetCurrent(ctx) }

func (b binding) CtxSetCurrent(ctx Context) error {
	if ctx == 0 {
		b.platform().Pop()
		return nil
	}
	err := b.checkContext("cuCtxSetCurrent", ctx)
	if err == nil {
		b.platform().Pop()
		b.platform().Push(driver.Context(ctx))
	}
	return err
}

// CtxPushCurrent makes a context current.
func CtxPushCurrent(ctx Context) error { return process.CtxPushCurrent(ctx) }

func (b binding) CtxPushCurrent(ctx Context) error {
	err := b.checkContext("cuCtxPushCurrent", ctx)
	if err == nil {
		b.platform().Push(driver.Context(ctx))
	}
	return err
}

func (b binding) checkContext(call string, ctx Context) error {
	d, _, err := b.target(call)
	if err != nil {
		return err
	}
	if ctx == 0 {
		return driver.Fail(call, driver.CUDA_ERROR_INVALID_VALUE, "the context is 0")
	}
	if _, err := d.CtxGetDevice(driver.Context(ctx)); driver.CodeOf(err) == driver.CUDA_ERROR_INVALID_CONTEXT {
		return driver.Fail(call, driver.CUDA_ERROR_INVALID_CONTEXT, "context %#x does not exist, or was destroyed",
			uintptr(ctx))
	}
	return nil
}

// CtxPopCurrent takes the top context off the stack and returns it.
func CtxPopCurrent() (Context, error) { return process.CtxPopCurrent() }

func (b binding) CtxPopCurrent() (Context, error) {
	if ctx := b.platform().Pop(); ctx != 0 {
		return Context(ctx), nil
	}
	return 0, driver.Fail("cuCtxPopCurrent", driver.CUDA_ERROR_INVALID_CONTEXT, "no context has been pushed")
}
