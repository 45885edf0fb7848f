package pool

import "runtime"

// The garbage collector sees only the small handles, so the pool starts it by itself.
const (
	// minGrowth is how many bytes may be handed out between collections, at least.
	minGrowth = 256 << 20
	// blocksPerCollection spreads a collection, which takes a millisecond or two, over the launches that fill
	// this many blocks. Of large ones an eighth of the pool's limit is enough, since their kernels take longer.
	blocksPerCollection = 256
	// minSweep is how many blocks may be live before dead ones are looked for.
	minSweep = 1024
)

// reclaim looks for unreachable blocks, if it is time to, before one of this size is handed out.
//
// In a loop that drops an array in each round, the collector runs in the background, while the program goes on
// queuing work. It waits only when it has used up twice its allowance.
func (p *Pool) reclaim(size int) {
	allowance := max(p.survived, minGrowth, min(size, p.limit/8/blocksPerCollection)*blocksPerCollection)
	growth, inStock := p.used-p.survived, len(p.cached[size]) > 0
	switch {
	case growth <= allowance:
		if !inStock && len(p.live) > p.sweepAt {
			p.sweep()
		}
	case p.exact: // the simulator's addresses must not depend on timing
		p.collect()
	case p.collecting == nil:
		p.collectInBackground()
	case !inStock && growth > 2*allowance:
		done := p.collecting
		p.mu.Unlock()
		<-done
		p.mu.Lock()
	}
}

func (p *Pool) collectInBackground() {
	done, usedBefore := make(chan struct{}), p.used
	p.collecting = done
	go func() {
		defer close(done)
		runtime.GC()
		p.mu.Lock()
		defer p.mu.Unlock()
		meanwhile := max(p.used-usedBefore, 0) // these blocks were too young to be found
		p.sweep()
		p.survived, p.collecting = max(p.used-meanwhile, 0), nil
	}()
}

func (p *Pool) collect() {
	if p.BeforeCollecting != nil {
		p.BeforeCollecting()
	}
	runtime.GC()
	p.sweep()
	p.survived = p.used
}

func (p *Pool) sweep() {
	for ptr, l := range p.live {
		if l.owner.Value() == nil {
			p.release(ptr)
		}
	}
	p.sweepAt = 2*len(p.live) + minSweep
}
