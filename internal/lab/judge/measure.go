package judge

// A Measure is something that the simulator counts.
type Measure int

// These count once for each thread.
const (
	GlobalReads Measure = iota
	GlobalWrites
	GlobalAtomics
	SharedReads
	SharedWrites
	SharedAtomics
	Barriers
	Shuffles
)

// These count once for each warp.
const (
	Transactions      Measure = 8  // 32-byte sectors of global memory moved
	BankConflicts     Measure = 9  // extra passes over shared memory
	DivergentBranches Measure = 12 // those at which the lanes went different ways
)

// These count for the whole case.
const (
	Launches         Measure = 10
	Overlaps         Measure = 11 // pairs of launches that a GPU could run at the same time
	Coalescing       Measure = 13 // the percentage of the transactions that were needed
	GlobalBytes      Measure = 14 // of global memory that the transactions moved
	Operations       Measure = 15 // floating-point; a multiply-add is two
	TensorOperations Measure = 16 // those of them that tensor cores did
	Steps            Measure = 17 // floating-point instructions that the slowest block runs one after another
	Occupancy        Measure = 18 // in percent, of the launch with the lowest
	HostWaits        Measure = 19 // times that the host waited for the device and then queued more
	BytesToDevice    Measure = 20 // that the submission's host code copied
	BytesToHost      Measure = 21
	Threads          Measure = 22 // that were launched
	LaunchCalls      Measure = 23 // launches, less those of a graph that had run before
)
