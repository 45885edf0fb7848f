package race

import "math/bits"

// A Kind is a way to access memory.
type Kind uint8

// Volatile accesses count as atomic.
const (
	Read Kind = iota
	Write
	AtomicRead
	AtomicWrite
	kinds
)

// Writes reports whether the access may change memory.
func (k Kind) Writes() bool { return k == Write || k == AtomicWrite }

// Atomic reports whether the access is atomic.
func (k Kind) Atomic() bool { return k >= AtomicRead }

func (k Kind) conflicts(other Kind) bool {
	return (k.Writes() || other.Writes()) && (!k.Atomic() || !other.Atomic())
}

const (
	laneBits   = 5
	threadBits = 10 // of a thread's number in its block
	// maxBlockBits leaves room for times in a record. Blocks this far apart pass for one.
	maxBlockBits = 26
)

// A record is one thread's access. From the top: the block, the thread in it,
// the block's time, the site and two flags. Zero is no access.
type record uint64

const (
	// changed marks a store of this launch, or one before it, that altered the cell.
	changed record = 1 << iota
	// varied marks the last of several values that a thread stored in a row: another
	// thread's store is a race even if it agrees with this one.
	varied
	flagBits = iota
)

// An Access is one side of a race.
type Access struct {
	Block, Thread int
	Site          int
	Kind          Kind
}

// Config describes a launch to its Detector.
type Config struct {
	Blocks uint64
	Sites  int // an access's site is below this
	// Irregular says that threads may synchronise other than by whole blocks and
	// whole warps. Without it, fences and signals must not be used.
	Irregular bool
	// Narrow, if not nil, reports whether a site is an atomic whose scope is its own block.
	Narrow func(site int) bool
	// Found is called for each conflict, with the offset of the cell in its shadow.
	Found func(offset uint64, earlier, later Access)
}

// A Detector checks one launch.
type Detector struct {
	Config
	timeShift, threadShift uint
	conflicting            [kinds]uint8 // for each kind, a bit for each kind that may conflict with it
	maxTime                uint64
	signals                map[uint64]*Clock // what each address has been given for the whole device
	spare                  int               // how many more records may overflow their cells
	lastJoin               struct{ a, b, result *Clock }
	open                   []*page // oldest first
	channels               uint64
}

// NewDetector returns a detector for one launch.
func NewDetector(c Config) *Detector {
	d := &Detector{Config: c, spare: maxOverflow}
	d.timeShift = flagBits + uint(bits.Len(uint(c.Sites)))
	d.threadShift = 64 - threadBits - uint(min(bits.Len64(c.Blocks), maxBlockBits))
	d.maxTime = 1<<(d.threadShift-d.timeShift) - 1
	for a := range kinds {
		for b := range kinds {
			if a.conflicts(b) || c.Narrow != nil && (a.Writes() || b.Writes()) {
				d.conflicting[a] |= 1 << b
			}
		}
	}
	if c.Irregular {
		d.signals = map[uint64]*Clock{}
		d.spare = maxIrregularOverflow
	}
	return d
}

func (d *Detector) thread(r record) uint64 { return uint64(r) >> (d.threadShift & 63) }
func (d *Detector) time(r record) uint64   { return uint64(r) >> (d.timeShift & 63) & d.maxTime }
func (d *Detector) site(r record) int      { return int(r & (1<<d.timeShift - 1) >> flagBits) }

func (d *Detector) access(r record, kind Kind) Access {
	t := d.thread(r)
	return Access{Block: int(t >> threadBits), Thread: int(t & (1<<threadBits - 1)), Site: d.site(r), Kind: kind}
}
