// Package geometry turns what a program says of a launch's size into a grid and a block that a device allows.
package geometry

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"

	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/kernel/status"
)

// Dims are the sizes given to Grid, Cover or Block. They are checked at the launch.
type Dims struct {
	size  [3]int
	count int // how many were given
	set   bool
}

// NewDims fills in 1 for the axes that are not given.
func NewDims(sizes []int) Dims {
	d := Dims{size: [3]int{1, 1, 1}, count: len(sizes), set: true}
	copy(d.size[:], sizes)
	return d
}

// Size returns the three sizes.
func (d *Dims) Size() [3]int { return d.size }

// Given reports whether d came from NewDims.
func (d *Dims) Given() bool { return d.set }

// A Request is the size of a launch as the program gives it.
type Request struct {
	Grid, Block Dims
	Cover       bool // Grid counts threads, not blocks
	Shared      int
}

// Linear asks for that many threads along X, in blocks of the usual size.
func Linear(threads int) Request {
	return Request{Grid: NewDims([]int{threads}), Block: NewDims([]int{UsualBlock}), Cover: true}
}

// Limits are the largest launch of a device.
type Limits struct {
	Device      string // its name, for messages
	Threads     int    // in a block
	Block, Grid [3]int
}

const (
	axisNames = "XYZ"
	// WarpSize is the number of threads in a warp.
	WarpSize = 32
	// UsualBlock fills a multiprocessor with few blocks, yet leaves a thread enough registers.
	UsualBlock = 256
)

func (d *Dims) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(d.size[:min(d.count, len(d.size))]), "[]"), " ", ", ")
}

func (c *Request) String() string {
	text := "gpu.Grid(" + c.Grid.String() + ")"
	if c.Cover {
		text = "gpu.Cover(" + c.Grid.String() + ")"
	}
	if c.Block.set {
		text += ".Block(" + c.Block.String() + ")"
	}
	if c.Shared != 0 {
		text += fmt.Sprintf(".Shared(%d)", c.Shared)
	}
	return text
}

func (d *Dims) check(name string) error {
	if d.count < 1 || d.count > 3 {
		return fmt.Errorf("%s takes 1 to 3 sizes, not %d", name, d.count)
	}
	for axis, n := range d.size {
		if n < 0 {
			return fmt.Errorf("%s has the negative size %d in %c", name, n, axisNames[axis])
		}
	}
	return nil
}

func (d *Dims) empty() bool { return d.set && (d.size[0] == 0 || d.size[1] == 0 || d.size[2] == 0) }

// Check finds the mistakes that no device would allow.
func (c *Request) Check() error {
	switch {
	case !c.Grid.set:
		return errors.New("the Config is empty: start it with gpu.Grid or gpu.Cover")
	case !c.Cover && !c.Block.set:
		return errors.New("gpu.Grid counts blocks and needs their size: add .Block(threads), or use gpu.Cover")
	case c.Shared < 0:
		return fmt.Errorf("the size of shared memory, %d, is negative", c.Shared)
	}
	if c.Block.set {
		if err := c.Block.check("Block"); err != nil {
			return err
		}
	}
	if c.Cover {
		return c.Grid.check("Cover")
	}
	return c.Grid.check("Grid")
}

// Empty reports whether the launch has no threads.
func (c *Request) Empty() bool { return c.Grid.empty() || c.Block.empty() }

// Shape sizes a launch that is not empty. Where it picks the block, that has threads at most.
func (c *Request) Shape(lim *Limits, threads int) (s kernel.Shape, err error) {
	s = kernel.Shape{Grid: c.Grid.size, Block: c.Block.size, SharedBytes: c.Shared}
	if !c.Block.set {
		s.Block = fitGrid(pickBlock(c.Grid.size, threads), c.Grid.size, lim)
	}
	total := 1
	for axis, n := range s.Block {
		if total *= min(n, lim.Threads+1); total > lim.Threads {
			return s, fmt.Errorf("a block of %d x %d x %d has more than the %d threads that %v allows",
				s.Block[0], s.Block[1], s.Block[2], lim.Threads, lim.Device)
		}
		if n > lim.Block[axis] {
			return s, fmt.Errorf("a block has %d threads in %c, but %v allows %d",
				n, axisNames[axis], lim.Device, lim.Block[axis])
		}
	}
	for axis, n := range s.Grid {
		if c.Cover {
			n = (n-1)/s.Block[axis] + 1
			s.Grid[axis] = n
		}
		if n > lim.Grid[axis] {
			return s, fmt.Errorf("the grid has %d blocks in %c, but %v allows %d",
				n, axisNames[axis], lim.Device, lim.Grid[axis])
		}
		if n > 1 && n > 1<<status.KeyBits/total {
			return s, fmt.Errorf("the launch has more than 2^%d threads", status.KeyBits)
		}
		total *= n
	}
	return s, nil
}

// pickBlock returns a block of whole warps for covering size. Its sides are powers of two,
// so that launches of many sizes share a few compiled variants.
func pickBlock(size [3]int, threads int) [3]int {
	threads = 1 << (bits.Len(uint(threads)) - 1)
	side := func(n, limit int) int { return 1 << bits.Len(uint(min(n, max(limit, 1))-1)) }
	x := side(size[0], min(threads, WarpSize)) // a warp along X first, for coalescing
	z := side(size[2], min(threads/x, 2))
	y := side(size[1], threads/(x*z))
	z = side(size[2], min(threads/(x*y), 64))
	x = max(side(size[0], threads/(y*z)), min(WarpSize, threads)/(y*z))
	return [3]int{x, y, z}
}

// fitGrid reshapes a block with which the grid for covering size would be too long on some axis. The other axes
// give way first, and X last. Where no block will do, it returns the same one.
func fitGrid(block, size [3]int, lim *Limits) [3]int {
	var least [3]int
	fitted := block
	for axis := range 3 {
		least[axis] = 1 << bits.Len(uint((size[axis]-1)/lim.Grid[axis]))
		if fitted[axis] = max(block[axis], least[axis]); least[axis] > lim.Block[axis] {
			return block
		}
	}
	volume := func(b [3]int) int { return b[0] * b[1] * b[2] }
	for axis := 2; axis >= 0; axis-- {
		for volume(fitted) > volume(block) && fitted[axis] > least[axis] {
			fitted[axis] /= 2
		}
	}
	if volume(fitted) > lim.Threads {
		return block
	}
	return fitted
}
