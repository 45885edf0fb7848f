package ir

import "fmt"

// A Product is the Aux of a MatrixProduct, which four warps compute together from 16-bit floats.
// The arguments are the sums, strip by strip. Then come, for each step, the right factor's
// descriptor and each strip's left factor, which is a descriptor or four words.
type Product struct {
	Strips      int // of 64 rows
	Cols        int
	Steps       int // of 16 along the inner axis
	BFloat      bool
	Transposed  bool   // the right factor lies with the inner axis along its rows
	InRegisters bool   // the left factor is words
	UpperHalf   uint32 // of every descriptor, whose lower half is the argument
}

func (p Product) String() string { return fmt.Sprintf("%dx%dx%d", 64*p.Strips, p.Cols, 16*p.Steps) }

// Sums returns how many sums a thread has.
func (p Product) Sums() int { return p.Strips * p.Cols / 2 }

// The values of a Together's Int.
const (
	SameBranch int64 = iota // threads that have faulted do no harm
	NoneEnded               // if one has, the others must end too
)
