package simdriver

import (
	"fmt"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/sim"
)

// The simulated device has the limits of compute capability 9.0.
const (
	version            = 13000
	major, minor       = 9, 0
	warpSize           = 32
	maxThreadsPerBlock = 1024
	sharedPerBlock     = 48 << 10 // unless a kernel asks for more
	reservedShared     = 1 << 10  // that each resident block takes besides its own
)

// attributes holds the attributes that are not zero. There are no textures or surfaces.
var attributes = map[driver.DeviceAttribute]int{
	driver.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:                major,
	driver.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:                minor,
	driver.CU_DEVICE_ATTRIBUTE_WARP_SIZE:                               warpSize,
	driver.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:                   maxThreadsPerBlock,
	driver.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:                         1024,
	driver.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:                         1024,
	driver.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:                         64,
	driver.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:                          1<<31 - 1,
	driver.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:                          65535,
	driver.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z:                          65535,
	driver.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:                    sim.Multiprocessors,
	driver.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:          sim.MaxThreadsPerMultiprocessor,
	driver.CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR:           sim.MaxBlocksPerMultiprocessor,
	driver.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:             sharedPerBlock,
	driver.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:       sim.MaxSharedBytes,
	driver.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:    sim.MaxSharedBytes + reservedShared,
	driver.CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK:        reservedShared,
	driver.CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:                 64 << 10,
	driver.CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR:        64 << 10,
	driver.CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY:                   64 << 10,
	driver.CU_DEVICE_ATTRIBUTE_MAX_PITCH:                               1<<31 - 1,
	driver.CU_DEVICE_ATTRIBUTE_CLOCK_RATE:                              1_000_000, // kHz; nominal, but not zero
	driver.CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE:                       1_000_000,
	driver.CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH:                 64,
	driver.CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO:   1,
	driver.CU_DEVICE_ATTRIBUTE_GPU_OVERLAP:                             1,
	driver.CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT:                      1,
	driver.CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:                      1,
	driver.CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:                     1,
	driver.CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM: 1,
	driver.CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:                          1,
}

type device struct {
	ordinal driver.Device
	used    int // bytes

	primary      *context // nil until it is first retained
	primaryFlags driver.CtxFlags
	retained     int
}

func (r *request) device(dev driver.Device) *device {
	if dev < 0 || int(dev) >= len(r.devices) {
		_ = r.fail(driver.CUDA_ERROR_INVALID_DEVICE, "there is no device %d among %d", dev, len(r.devices))
		return nil
	}
	return r.devices[dev]
}

// about returns a fact that holds for every device, if dev is one.
func about[T any](d *Driver, name string, dev driver.Device, fact T) (answer T, err error) {
	r := d.begin(name)
	defer r.end()
	if r.device(dev) == nil {
		return answer, r.err
	}
	return fact, nil
}

func (d *Driver) Init(flags int) error {
	if flags != 0 {
		return driver.Fail("cuInit", driver.CUDA_ERROR_INVALID_VALUE, "the flags must be 0")
	}
	return nil
}

func (d *Driver) DriverGetVersion() (int, error) { return version, nil }

func (d *Driver) GetErrorName(code driver.Result) (string, error) {
	if !code.Named() {
		return "", driver.Fail("cuGetErrorName", driver.CUDA_ERROR_INVALID_VALUE, "")
	}
	return code.String(), nil
}

func (d *Driver) GetErrorString(code driver.Result) (string, error) {
	if !code.Named() {
		return "", driver.Fail("cuGetErrorString", driver.CUDA_ERROR_INVALID_VALUE, "")
	}
	return driver.Describe(code), nil
}

func (d *Driver) DeviceGetCount() (int, error) { return len(d.devices), nil }

func (d *Driver) DeviceGet(ordinal int) (driver.Device, error) {
	dev := driver.Device(ordinal)
	if int(dev) != ordinal {
		return 0, driver.Fail("cuDeviceGet", driver.CUDA_ERROR_INVALID_VALUE, "ordinal cannot be %d", ordinal)
	}
	return about(d, "cuDeviceGet", dev, dev)
}

func (d *Driver) DeviceGetName(dev driver.Device) (string, error) {
	name := "PTX simulator"
	if len(d.devices) > 1 {
		name = fmt.Sprint(name, " ", dev)
	}
	return about(d, "cuDeviceGetName", dev, name)
}

func (d *Driver) DeviceGetAttribute(attr driver.DeviceAttribute, dev driver.Device) (int, error) {
	const name = "cuDeviceGetAttribute"
	switch {
	case !attr.Named():
		return 0, driver.Fail(name, driver.CUDA_ERROR_INVALID_VALUE, "the simulator does not have %v", attr)
	case attr == driver.CU_DEVICE_ATTRIBUTE_PCI_BUS_ID:
		return about(d, name, dev, int(dev))
	}
	return about(d, name, dev, attributes[attr])
}

func (d *Driver) DeviceComputeCapability(dev driver.Device) (int, int, error) {
	capability, err := about(d, "cuDeviceComputeCapability", dev, [2]int{major, minor})
	return capability[0], capability[1], err
}

func (d *Driver) DeviceTotalMem(dev driver.Device) (int, error) {
	return about(d, "cuDeviceTotalMem", dev, d.options.Memory)
}

func (d *Driver) DeviceCanAccessPeer(dev, peer driver.Device) (bool, error) {
	r := d.begin("cuDeviceCanAccessPeer")
	defer r.end()
	distinct := r.device(dev) != r.device(peer)
	return distinct && r.err == nil, r.err
}
