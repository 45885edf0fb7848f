package gpurt

import (
	"fmt"

	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/simdriver"
	"github.com/gpurepl/gpurepl/internal/gpurt/pool"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// A deviceKind is all in which the runtime treats a GPU and the simulator differently.
type deviceKind interface {
	// label returns the name that FindDevice takes.
	label(ordinal int) string
	// starting is called before a context is started.
	starting()
	// equip gives a new context its pool, and its driver for chores.
	equip(c *context)
	// stagesCopies reports whether large copies are quicker through pinned memory.
	stagesCopies() bool
	// joinsSteps reports whether a graph's steps are better given to the driver as one.
	joinsSteps() bool
	// crashesAnonymously reports whether a bad access ends the context without naming its launch.
	crashesAnonymously() bool
	// revive makes a context that has failed usable again, and reports whether that can be done.
	revive() bool
	// helperThreads returns how many threads a built-in kernel gets, given how many suit a GPU.
	helperThreads(onGPU int) int
	// cudaOptions returns what NVRTC is told besides the user's options.
	cudaOptions() []string
	// retire says that the program has freed the array at p, which the pool still holds.
	retire(p driver.DevicePtr)
	// forCopy returns the driver for a copy that the program's call of op makes.
	forCopy(c *context, op string, arrays []*Array) driver.Driver
	// forLaunch returns the driver for a launch and, if that reports failures itself, where it will.
	forLaunch(j *job, c *context, fn *function) (driver.Driver, *error)
	recordTimeline()
	// timeline returns the work since recordTimeline, or nil where none is recorded.
	timeline() *report.Timeline
}

func kindOf(drv driver.Driver) deviceKind {
	if sim, ok := drv.(*simdriver.Driver); ok {
		return simulator{sim}
	}
	return realGPU{}
}

// described returns the driver for a copy to or from the host, which on the simulator knows the call that made it.
func (c *context) described(op string, arrays ...*Array) driver.Driver {
	if len(arrays) > 0 { // otherwise it is a launch's outer variables, which a graph copies once
		c.rt.refuseInCapture(op, needsHostMemory)
	}
	return c.dev.kind.forCopy(c, op, arrays)
}

// realGPU is the deviceKind of NVIDIA's driver.
type realGPU struct{}

func (realGPU) starting() {
	go frontend.WarmUp() // while the driver takes its tenth of a second
}

func (realGPU) equip(c *context) {
	c.chores = c.drv
	c.pool = pool.New(c.drv, c.handle, c.dev.limits.memory/4, false)
}

func (realGPU) forCopy(c *context, _ string, _ []*Array) driver.Driver { return c.drv }

func (realGPU) forLaunch(_ *job, c *context, _ *function) (driver.Driver, *error) { return c.drv, nil }

func (realGPU) label(ordinal int) string    { return fmt.Sprintf("cuda:%d", ordinal) }
func (realGPU) stagesCopies() bool          { return true }
func (realGPU) crashesAnonymously() bool    { return true }
func (realGPU) revive() bool                { return false }
func (realGPU) helperThreads(onGPU int) int { return onGPU }
func (realGPU) cudaOptions() []string       { return nil }
func (realGPU) retire(driver.DevicePtr)     {}
func (realGPU) recordTimeline()             {}
func (realGPU) timeline() *report.Timeline  { return nil }
