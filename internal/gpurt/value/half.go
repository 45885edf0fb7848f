package value

import (
	"go/types"

	"github.com/gpurepl/gpurepl/stdlib"
)

// HalfName returns the name of t if it is one of package gpu's 16-bit floats, or else "".
func HalfName(t types.Type) string {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil || named.Obj().Pkg().Path() != stdlib.GPU {
		return ""
	}
	if name := named.Obj().Name(); name == "Float16" || name == "BFloat16" {
		return name
	}
	return ""
}
