package frontend

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/stdlib"
)

// This file has the intrinsics of package tiles, which documents them. tiling.go has what they ask of the launch.

func tileIntrinsics() map[string]func(site) value {
	constant := func(of func(site) int) func(site) value {
		return func(s site) value { return value{s.Int64(int64(of(s)))} }
	}
	return map[string]func(site) value{
		"hardware":   constant(func(s site) int { return int(s.tiling().Machine.Form) }),
		"threads":    constant(func(s site) int { return s.tiling().Threads }),
		"rowsOf":     constant(func(s site) int { rows, _ := s.shape(); return int(rows.Len()) }),
		"colsOf":     constant(func(s site) int { _, row := s.shape(); return int(row.Len()) }),
		"formatOf":   constant(func(s site) int { return tileFormat(s.fn.TypeArgs()[0]) }),
		"elementsOf": constant(func(s site) int { _, row := s.shape(); return tileFormat(row.Elem()) }),
		"refuse":     site.refuseShape,
		"repeat":     site.repeat,
		"choose":     func(s site) value { return value{s.Choose(s.arg(0), s.arg(1), s.arg(2))} },
		"advance":    func(s site) value { return value{s.element(s.arg(0), s.arg(1), s.fn.TypeArgs()[0])} },
		"scratch":    func(s site) value { return value{s.temporary(s.fn.TypeArgs()[0])} },
		"wholeWarp":  func(s site) value { return value{s.tiling().warp} },
		"uniform":    together(ir.SameBranch),
		"together":   together(ir.NoneEnded),

		"reserve":      site.reserve,
		"unpack":       site.unpack,
		"tensorMap":    site.tensorMap,
		"groupProduct": site.groupProduct,
	}
}

// shape returns the two array types of a type argument such as [128][64]float32.
func (s site) shape() (rows, row *types.Array) {
	t := s.fn.TypeArgs()[0]
	if rows, _ = t.Underlying().(*types.Array); rows != nil {
		row, _ = rows.Elem().Underlying().(*types.Array)
	}
	if row == nil || rows.Len() == 0 || row.Len() == 0 {
		refuse(s.Pos, "%s is not a shape: package tiles wants rows and columns, as in [128][64]gpu.Float16",
			typeName(t))
	}
	return rows, row
}

// tileFormat returns a tiles.format.
func tileFormat(t types.Type) int {
	formats := []string{stdlib.GPU + ".Float16", stdlib.GPU + ".BFloat16", stdlib.Tiles + ".TF32", "float32"}
	return 1 + slices.Index(formats, types.TypeString(types.Unalias(t), nil))
}

// constantArg returns an argument that the package makes a constant.
func (s site) constantArg(i int) int {
	if s.arg(i).Op != ir.Const {
		panic(fmt.Sprintf("argument %d of tiles.%s is no constant", i, s.fn.Name()))
	}
	return int(s.arg(i).Int)
}

func (s site) refuseShape() value {
	var numbers []any
	for _, v := range s.Block.Values { // the caller has just filled the list
		if v.Op == ir.Store && v.Args[0].Root() == s.arg(1).Root() {
			numbers = append(numbers, v.Args[1].Int)
		}
	}
	numbers = numbers[len(numbers)-int(s.args[1][1].Int):] // before that, it was cleared
	message := fmt.Sprintf(s.constantString(s.args[0]), numbers...)
	s.tryOtherBlock()
	refuse(s.Pos, "%s", strings.ReplaceAll(message, "SHAPE", typeName(s.fn.TypeArgs()[0])))
	return nil
}

func (s site) repeat() value {
	body := s.closureIn(s.arg(1).Aux)
	for i := range s.constantArg(0) {
		call := site{emitter: s.emitter, caller: s.caller, args: []value{{s.Int64(int64(i))}}}
		call.callClosure(s.arg(1), body)
	}
	return nil
}

func together(kind int64) func(site) value {
	return func(s site) value {
		s.tiling()
		s.EmitInt(ir.Together, ir.Void, kind, slices.Concat(s.args...)...)
		return nil
	}
}

func (s site) unpack() value {
	t := s.tensor()
	first := s.element(s.loadScalar(t.array, scalar{typ: ir.Ptr}), t.offset, s.viewElem())
	return value{first, t.stride[0], t.stride[1]}
}

func (s site) groupProduct() value {
	p := ir.Product{
		Strips: s.constantArg(1), Cols: s.constantArg(2), Steps: s.constantArg(3),
		BFloat: s.constantArg(4) != 0, Transposed: s.constantArg(5) != 0, InRegisters: s.constantArg(6) != 0,
		UpperHalf: uint32(s.constantArg(10)),
	}
	sums, fragments, left, right := s.arg(0), s.arg(7), s.arg(8), s.arg(9)
	var args value
	read := func(array *ir.Value, t ir.Type, first, n int) {
		for i := range n {
			args = append(args, s.loadScalar(array, scalar{offset: int64(first+i) * t.Size(), typ: t}))
		}
	}
	read(sums, ir.F32, 0, p.Sums())
	for step := range p.Steps {
		if read(right, ir.I32, step, 1); p.InRegisters {
			read(fragments, ir.I32, 4*step*p.Strips, 4*p.Strips)
		} else {
			read(left, ir.I32, step*p.Strips, p.Strips)
		}
	}
	product := s.EmitAux(ir.MatrixProduct, ir.Void, 0, p, args...)
	for i := range int64(p.Sums()) {
		s.Emit(ir.Store, ir.Void, s.Offset(sums, 4*i), s.EmitInt(ir.Result, ir.F32, i, product))
	}
	return nil
}
