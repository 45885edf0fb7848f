package platform

import (
	"slices"
	"sync"

	"github.com/gpurepl/gpurepl/internal/driver"
)

// current stands in for the stack of contexts that CUDA keeps for each thread.
// All the goroutines of a session share it.
type current struct {
	mu     sync.Mutex
	driver driver.Driver  // of gpu's current device; nil until it has one
	base   driver.Context // gpu's, which is current while the stack is empty
	stack  []driver.Context
	evict  func(driver.Driver, driver.Device)
}

// SetCurrent tells package cu the driver and the context of package gpu's current device.
func (p *Platform) SetCurrent(d driver.Driver, ctx driver.Context) {
	p.endTrial()
	c := &p.current
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.using(p) != d {
		c.stack = nil
	}
	c.driver, c.base = d, ctx
}

// OnEvict sets how package gpu gives up its hold on a device's primary context.
func (p *Platform) OnEvict(evict func(driver.Driver, driver.Device)) {
	c := &p.current
	c.mu.Lock()
	defer c.mu.Unlock()
	c.evict = evict
}

// Evict tells package gpu that a device's primary context is about to be reset.
func (p *Platform) Evict(d driver.Driver, dev driver.Device) {
	c := &p.current
	c.mu.Lock()
	evict := c.evict
	c.mu.Unlock()
	if evict != nil {
		evict(d, dev)
	}
}

func (c *current) using(p *Platform) driver.Driver {
	if c.driver != nil {
		return c.driver
	}
	return p.chosen.peek()
}

// forget drops the contexts of a driver that has lost them.
func (c *current) forget(d driver.Driver) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.driver == nil || c.driver == d {
		c.base, c.stack = 0, nil
	}
}

// Current returns the driver and the context that package cu works in. The context may be 0.
func (p *Platform) Current() (driver.Driver, driver.Context, error) {
	c := &p.current
	c.mu.Lock()
	d, ctx := c.driver, c.base
	if n := len(c.stack); n > 0 {
		ctx = c.stack[n-1]
	}
	c.mu.Unlock()
	if d != nil {
		return d, ctx, nil
	}
	d, _, err := p.Default()
	p.endTrial()
	return d, ctx, err
}

// Push makes a context current.
func (p *Platform) Push(ctx driver.Context) {
	c := &p.current
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stack = append(c.stack, ctx)
}

// Pop undoes a Push and returns its context, or else 0.
func (p *Platform) Pop() driver.Context {
	c := &p.current
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.stack) == 0 {
		return 0
	}
	top := c.stack[len(c.stack)-1]
	c.stack = c.stack[:len(c.stack)-1]
	return top
}

// Remove takes a context that has been destroyed off the stack.
func (p *Platform) Remove(ctx driver.Context) {
	c := &p.current
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stack = slices.DeleteFunc(c.stack, func(other driver.Context) bool { return other == ctx })
}
