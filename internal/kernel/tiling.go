package kernel

// TileForm is how package tiles multiplies and copies.
type TileForm int

// The forms, from the one that every GPU has.
const (
	ScalarForm TileForm = iota // FMA and ordinary loads
	WarpForm                   // mma.sync and cp.async
	GroupForm                  // wgmma and bulk tensor copies
)

// TileFormOf returns the best form for a compute capability. Only sm_90 has wgmma.
func TileFormOf(sm int) TileForm {
	switch {
	case sm == 90:
		return GroupForm
	case sm >= 80:
		return WarpForm
	}
	return ScalarForm
}

// A Machine is what a kernel that uses package tiles is translated for. Other kernels suit any.
type Machine struct {
	Form        TileForm
	SharedBytes int    // that a block can have
	Block       [3]int // zeros if the kernel may choose
}

// OldestMachine returns what every GPU that runs the code for a compute capability has.
func OldestMachine(sm int) Machine {
	kib := 99
	if sm == 90 {
		kib = 227 // that code runs on no other
	} else if sm < 80 {
		kib = 64
	}
	return Machine{Form: TileFormOf(sm), SharedBytes: kib << 10}
}

// A Tiling is what such a kernel needs from its launches.
type Tiling struct {
	Machine     Machine // that it was asked for
	Threads     int
	SharedBytes int // of dynamic shared memory, which the launch adds by itself
	// Maps lie one after the other in the parameter numbered MapsParam, which only the status follows.
	Maps      []TensorMap
	MapsParam int
	MapsAt    int // its offset, if the parameters started on a multiple of TensorMapAlign
}

// The size and the alignment of a tensor map, and the width of its boxes.
const (
	TensorMapBytes = 128
	TensorMapAlign = 64
	BoxBytes       = 128
)

// MaxMappedSize is the longest axis that gets a tensor map, whose coordinates have 32 bits.
const MaxMappedSize = 1 << 30

// A TensorMap says how the runtime describes a tensor among the parameters to the bulk copies.
type TensorMap struct {
	ElemSize, BoxRows int
	Address, Offset   Word   // of the array, and of the first element in that
	Size, Stride      []Word // by axis, in elements
	UsableAt          int    // the offset of the bool that says whether the tensor could be described
}

// A Word is 64 bits at an offset of the parameters, or else a constant.
type Word struct {
	IsParam bool
	Value   int
}
