package platform

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/gpurepl/gpurepl/internal/driver"
)

const trialPTX = `.version 6.0
.target sm_70
.address_size 64
.visible .entry trial(.param .u64 p) {
	.reg .b64 %a;
	ld.param.u64 %a, [p];
	st.u32 [%a], 42;
	ret;
}`

// Trial returns why a kernel does not run rightly on a device, or nil.
func Trial(d driver.Driver, dev driver.Device) error {
	stored, err := startAndTry(d, dev)
	if err != nil {
		return err
	}
	if stored != 42 {
		err = fmt.Errorf("a kernel stored %d, not 42", stored)
	}
	return errors.Join(err, d.DevicePrimaryCtxRelease(dev))
}

// startAndTry goes through every step of a launch, and returns what the kernel stored. Unless it fails, it leaves the
// device's primary context retained, since starting that takes a tenth of a second or more.
func startAndTry(d driver.Driver, dev driver.Device) (stored uint32, err error) {
	if err := Usable(d, int(dev)); err != nil {
		return 0, err
	}
	ctx, err := d.DevicePrimaryCtxRetain(dev)
	if err != nil {
		return 0, err
	}
	if stored, err = runKernel(d, ctx); err != nil {
		_ = d.DevicePrimaryCtxRelease(dev) // the first failure says more
	}
	return stored, err
}

func runKernel(d driver.Driver, ctx driver.Context) (stored uint32, err error) {
	module, _, err := d.ModuleLoadDataEx(ctx, []byte(trialPTX), nil)
	if err != nil {
		return 0, err
	}
	defer func() { _ = d.ModuleUnload(ctx, module) }()
	f, err := d.ModuleGetFunction(ctx, module, "trial")
	if err != nil {
		return 0, err
	}
	p, err := d.MemAlloc(ctx, 4)
	if err != nil {
		return 0, err
	}
	defer func() { _ = d.MemFree(ctx, p) }()
	one, word := [3]int{1, 1, 1}, make([]byte, 4)
	if err := d.LaunchKernel(ctx, f, one, one, 0, 0, binary.LittleEndian.AppendUint64(nil, uint64(p))); err != nil {
		return 0, err
	}
	err = d.MemcpyDtoH(ctx, word, p)
	return binary.LittleEndian.Uint32(word), err
}

// firstThatWorks returns the first GPU on which the driver runs a kernel, or why it does on none.
// The platform holds that GPU's context until endTrial, so that no other process takes it meanwhile.
func (p *Platform) firstThatWorks(d driver.Driver) (int, error) {
	count, _ := d.DeviceGetCount() // Usable reports a failure
	var failures error
	for ordinal := range max(count, 1) {
		_, err := startAndTry(d, driver.Device(ordinal))
		switch {
		case err == nil:
			p.trialHeld.Store(true)
			return ordinal, nil
		case count <= 1:
			failures = err
		case failures == nil:
			failures = fmt.Errorf("cuda:%d: %w", ordinal, err)
		default:
			failures = fmt.Errorf("%w; cuda:%d: %w", failures, ordinal, err)
		}
	}
	return 0, failures
}

// endTrial lets go of the context that firstThatWorks started, once the program has its own hold, or wants none.
func (p *Platform) endTrial() {
	if p.trialHeld.Load() && p.trialHeld.Swap(false) {
		_ = p.cuda.peek().DevicePrimaryCtxRelease(driver.Device(p.ordinal)) // a dead driver holds nothing
	}
}
