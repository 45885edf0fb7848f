package judge

import (
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

func outOfMemory(limits Limits) *Problem {
	return &Problem{MemoryLimit, fmt.Sprintf("memory limit: more than %d MiB in use", limits.MemoryMiB)}
}

// limitMemory makes the collector stay well under the limit, and stops a submission that passes it anyway.
func (w *worker) limitMemory() {
	limit := uint64(w.job.Limits.MemoryMiB) << 20
	debug.SetMemoryLimit(int64(limit / 2))
	capMemory(2*limit + 1<<30) // the runtime's own mappings count there too
	go func() {
		for range time.Tick(10 * time.Millisecond) {
			w.checkMemory()
		}
	}()
}

func (w *worker) checkMemory() {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	if samples[0].Value.Uint64()-samples[1].Value.Uint64() > uint64(w.job.Limits.MemoryMiB)<<20 {
		w.stop(outOfMemory(w.job.Limits))
	}
}

// keptOutput is how many bytes of a case's output are shown.
const keptOutput = 2 << 10

// An output takes what a submission prints, and stops one that floods it.
type output struct {
	worker *worker
	mu     sync.Mutex
	total  int
	recent head
}

func newOutput(w *worker) *output { return &output{worker: w, recent: head{limit: keptOutput}} }

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	limit := o.worker.job.Limits.OutputKiB
	if o.total += len(p); o.total > limit<<10 {
		o.worker.stop(&Problem{OutputLimit, fmt.Sprintf("output limit: more than %d KiB printed; print from one thread, "+
			"or not in a loop", limit)})
	}
	return o.recent.Write(p)
}

// take returns the start of what was written since the last call.
func (o *output) take() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	text := o.recent.String()
	o.recent = head{limit: keptOutput}
	return text
}
