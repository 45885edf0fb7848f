package lir

import (
	"reflect"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

var (
	word     = abi.Scalar{Kind: reflect.Int64}
	nextWord = abi.Scalar{Offset: 8, Kind: reflect.Int64}
)

func fail() {}

// start begins a func(p *int, x, y int) int.
func start() (b *Builder, p, x, y *Value) {
	b, number := NewBuilder(), abi.For[int]()
	_, args := b.Params(abi.ConventionOf([]*abi.Type{abi.For[*int](), number, number}, []*abi.Type{number}))
	return b, args[0], args[1], args[2]
}

func TestOptimize(t *testing.T) {
	for name, c := range map[string]struct {
		build func(b *Builder, p, x, y *Value) *Value
		want  string
	}{
		"loads and checks are made once": {func(b *Builder, p, _, _ *Value) *Value {
			read := func() *Value {
				b.Check(b.Compare(Ne, p, b.Int(0)), fail)
				return b.Load(p, word)
			}
			return b.Op(Add, read(), read())
		}, "b0: v0 = Result; Check Ne v0 0; v1 = Load v0; v2 = Add v1 v1; Return v2"},

		"a store comes between loads": {func(b *Builder, p, x, y *Value) *Value {
			before := b.Load(p, word)
			b.Store(b.Element(p, x, 8), word, y)
			return b.Op(Sub, b.Load(p, word), before)
		}, "b0: v0 = Result; v1 = Result +1; v2 = Result +2; v3 = Load v0; Store v2 v0 v1*8; v4 = Load v0; v5 = Sub v4 v3; Return v5"},

		"a variable becomes values": {func(b *Builder, _, x, _ *Value) *Value {
			pair := b.Alloc(abi.For[[2]int]())
			b.Store(pair, nextWord, x)
			return b.Op(Add, b.Load(pair, word), b.Load(pair, nextWord))
		}, "b0: v0 = Result +1; Return v0"},

		"a variable with a computed index stays": {func(b *Builder, _, x, _ *Value) *Value {
			return b.Load(b.Element(b.Alloc(abi.For[[2]int]()), x, 8), word)
		}, "b0: v0 = Result +1; v1 = Alloc; v2 = Load v1 v0*8; Return v2"},

		"a short branch becomes a selection": {func(b *Builder, _, x, y *Value) *Value {
			return b.Choose(b.Compare(Lt, x, y), func() []*Value { return []*Value{b.Op(Add, x, b.Int(1))} }, Just(x))[0]
		}, "b0: v0 = Result +1; v1 = Result +2; v2 = Add v0 1; v3 = Select Lt v0 v1 v2 v0; Return v3"},

		"a constant goes past its test": {func(b *Builder, p, x, y *Value) *Value {
			found := b.Choose(b.Compare(Eq, x, y), Just(b.Int(1)), Just(b.Int(0)))[0]
			return b.Choose(found, func() []*Value { return []*Value{b.Load(p, word)} }, Just(y))[0]
		}, "b0: v0 = Result; v1 = Result +1; v2 = Result +2; If Eq v1 v2 b1 b2 b1: v3 = Load v0; Jump b3 b2: Jump b3 b3: v4 = Phi v3 v2; Return v4"},

		"a byte indexes 256 elements": {func(b *Builder, _, x, _ *Value) *Value {
			i := b.Extend(U8, x)
			b.Check(b.Compare(Below, i, b.Int(256)), fail)
			b.Check(b.Compare(Below, i, b.Int(255)), fail)
			return b.Op(RemUnsigned, i, b.Int(8))
		}, "b0: v0 = Result +1; v1 = Extend U8 v0; Check Below v1 255; v2 = And v1 7; Return v2"},
	} {
		t.Run(name, func(t *testing.T) {
			b, p, x, y := start()
			b.Return(c.build(b, p, x, y))
			b.Optimize()
			got := strings.NewReplacer(":\n\t", ": ", "\n\t", "; ", "\n", " ").Replace(b.String())
			if got = strings.TrimSpace(got); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
		})
	}
}

func TestOnlyPrivateNumbersLieInTheFrame(t *testing.T) {
	b, p, x, _ := start()
	private, kept, pointers := b.Alloc(abi.For[[4]int]()), b.Alloc(abi.For[[4]int]()), b.Alloc(abi.For[[4]*int]())
	b.Store(p, abi.Scalar{Kind: reflect.UnsafePointer}, b.Element(kept, x, 8))
	b.Return(b.Op(Add, b.Load(b.Element(private, x, 8), word), b.Load(b.Element(pointers, x, 8), word)))
	b.Optimize()
	if locals := b.findLocals(); len(locals) != 1 || !locals[private] {
		t.Errorf("found %d locals in\n%v", len(locals), b.Func)
	}
}

func TestEveryOperationHasAName(t *testing.T) {
	if len(opNames) != int(Nowhere)+1 || Nowhere.String() != "Nowhere" {
		t.Errorf("%d names for %d operations", len(opNames), Nowhere+1)
	}
}

func TestOnlyBorrowedArgumentsLieInTheFrame(t *testing.T) {
	b, _, x, _ := start()
	lent, given, pointer := b.Alloc(abi.For[[4]int]()), b.Alloc(abi.For[[4]int]()), abi.For[*int]()
	b.CallNative(abi.ConventionOf([]*abi.Type{pointer, pointer}, nil), b.Int(0), x, []*Value{given, lent}, lent)
	b.Return(x)
	b.Optimize()
	if locals := b.findLocals(); len(locals) != 1 || !locals[lent] {
		t.Errorf("found %d locals in\n%v", len(locals), b.Func)
	}
}

func TestPureCodeWritesOnlyItsFrame(t *testing.T) {
	b, p, x, y := start()
	b.Store(b.Element(b.Scratch(32), x, 8), word, b.Load(p, word))
	if !b.isPure() {
		t.Errorf("this is pure:\n%v", b.Func)
	}
	b.Store(b.Element(p, x, 8), word, y)
	if b.isPure() {
		t.Errorf("this is not pure:\n%v", b.Func)
	}
}
