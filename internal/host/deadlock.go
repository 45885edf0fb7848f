package host

import (
	"bytes"
	"cmp"
	"go/types"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const deadlockInterval = 50 * time.Millisecond

// liveness finds deadlocks. Go's runtime cannot, since the process has goroutines of its own.
// A deadlock is reported only when it is certain: every thread waits for a channel or a lock, and
// the scripts have used nothing by which compiled code could wake one.
type liveness struct {
	wakeable atomic.Bool

	mu      sync.Mutex
	live    int
	blocked int       // of those
	quiet   time.Time // by when each time.After has fired
	changes uint64
	checked uint64 // changes at the last check
}

func (l *liveness) add(live int) {
	l.mu.Lock()
	l.live += live
	l.changes++
	l.mu.Unlock()
}

// block runs wait, which only another thread can end.
//
//go:noinline
func (t *thread) block(state string, wait func()) {
	t.setWaitsFor(state)
	defer t.setWaitsFor("")
	wait()
}

// setWaitsFor may be called twice in a row with or without a state, since Cond.Wait locks a script's Locker.
func (t *thread) setWaitsFor(state string) {
	l := &t.machine.liveness
	l.mu.Lock()
	if t.waitsFor != "" {
		l.blocked--
	}
	if t.waitsFor = state; state != "" {
		l.blocked++
	}
	l.changes++
	l.mu.Unlock()
}

// deadlock returns an error if no thread can ever run again.
func (m *Machine) deadlock() error {
	l := &m.liveness
	l.mu.Lock()
	stuck, changes := l.blocked == l.live && l.checked == l.changes && time.Now().After(l.quiet), l.changes
	l.checked = changes
	l.mu.Unlock()
	if !stuck || l.wakeable.Load() || anyWaking() {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.changes != changes {
		return nil
	}
	if l.live == 0 {
		return &Fatal{Reason: "no goroutines (main called runtime.Goexit) - deadlock!"}
	}
	var threads []*thread
	for _, each := range m.threads.Range {
		if t := each.(*thread); t.waitsFor != "" && !t.job.stopped.Load() {
			threads = append(threads, t)
		}
	}
	slices.SortFunc(threads, func(a, b *thread) int { return cmp.Compare(a.id, b.id) })
	err := &Fatal{Reason: "all goroutines are asleep - deadlock!"}
	for _, t := range threads[:min(len(threads), maxStacks)] {
		err.Stacks = append(err.Stacks, t.stack(t.top.trace(), t.waitsFor))
	}
	return err
}

// maxStacks is the number of goroutines that the report of a deadlock shows.
const maxStacks = 10

// anyWaking reports whether a goroutine inside block is not asleep: it has not yet begun to wait,
// or has been woken and not yet run. Only the runtime's dump of all goroutines can tell.
func anyWaking() bool {
	dump := make([]byte, 1<<16)
	n := runtime.Stack(dump, true)
	for ; n == len(dump); n = runtime.Stack(dump, true) {
		dump = make([]byte, 8*n)
	}
	for goroutine := range bytes.SplitSeq(dump[:n], []byte("\n\n")) {
		if !bytes.Contains(goroutine, []byte("host.(*thread).block(")) {
			continue
		}
		_, state, _ := bytes.Cut(goroutine, []byte("["))
		if !bytes.HasPrefix(state, []byte("select")) && !bytes.HasPrefix(state, []byte("sync.")) ||
			bytes.Contains(goroutine, []byte("host.(*thread).setWaitsFor(")) {
			return true
		}
	}
	return false
}

// Disclose notes that the embedding program now has a value of a script's. If that could hold a
// channel, a function or a lock, the program may wake a goroutine with it.
func (m *Machine) Disclose(v reflect.Value) {
	if v.IsValid() && canWake(v.Type(), map[reflect.Type]bool{}) {
		m.liveness.wakeable.Store(true)
	}
}

func canWake(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Chan, reflect.Func, reflect.Interface, reflect.UnsafePointer:
		return true
	case reflect.Map:
		return canWake(t.Key(), seen) || canWake(t.Elem(), seen)
	case reflect.Array, reflect.Pointer, reflect.Slice:
		return t.NumMethod() > 0 || canWake(t.Elem(), seen)
	case reflect.Struct:
		for f := range t.Fields() {
			if canWake(f.Type, seen) {
				return true
			}
		}
	}
	return t.NumMethod() > 0
}

const ownModule = "github.com/gpurepl/gpurepl/"

// wakers lists the standard functions that arrange for something to happen later.
var wakers = map[string][]string{
	"time":    {"AfterFunc", "NewTicker", "NewTimer", "Tick"},
	"context": {"AfterFunc", "WithDeadline", "WithDeadlineCause", "WithTimeout", "WithTimeoutCause"},
	"runtime": {"AddCleanup", "SetFinalizer"},
}

// wakesLater reports whether a call of a compiled function may lead to a thread being woken from outside.
func wakesLater(fn *types.Func) bool {
	path := fn.Pkg().Path()
	// Our own packages call back later only through a function or a channel that they are given.
	callsAtOnce := slices.Contains([]string{"For", "Pull", "Reports", "Time", "Try"}, fn.Name())
	if strings.HasPrefix(path, ownModule) && !callsAtOnce {
		sig := fn.Type().String()
		isDriver := strings.Contains(path, "/hsa") || strings.HasSuffix(path, "/cu")
		return isDriver || strings.Contains(sig, "chan") || strings.Count(sig, "func(") > 1
	}
	return reachesOutside(fn.Pkg()) || slices.Contains(wakers[path], fn.Name())
}

// reachesOutside reports whether any use of a compiled package may wake a thread later.
func reachesOutside(pkg *types.Package) bool {
	path := pkg.Path()
	root, _, _ := strings.Cut(path, "/")
	isEmbedders := !isStandard(root) && !strings.HasPrefix(path, ownModule)
	return isEmbedders || root == "net" || root == "database" || path == "os/signal" || path == "os/exec"
}

// timerSlack is how late a timer may fire without its waiter being taken for deadlocked.
const timerSlack = 2 * time.Second

// after is time.After. Unlike other timers it cannot be set again, so it counts only until it has fired.
func (l *liveness) after(d time.Duration) <-chan time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	if quiet := time.Now().Add(max(d, 0)).Add(timerSlack); quiet.After(l.quiet) {
		l.quiet = quiet
	}
	return time.After(d)
}

var standardRoots = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug
	embed encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime net os path
	reflect regexp runtime slices sort strconv strings structs sync syscall testing text time unicode unique weak`)

// isStandard reports whether import paths with this first element are the standard library's.
func isStandard(root string) bool { return slices.Contains(standardRoots, root) }
