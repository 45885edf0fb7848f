package ptxgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/compiler/opt"
)

// packHalves returns f with neighbouring 16-bit values kept two to a word:
//
//	x0, x1 = loadvector.u16 p           x = load p
//	y0, y1 = add.f16 x0 a, add.f16 x1 a     =>     y = add.f16x2 x (a, a)
//	storevector.u16 q y0 y1             store q y
//
// It starts from what is stored side by side, and from sums that a loop carries side by side, and
// works back through their operands. The packed instructions give the same bits as the plain ones.
func (g *generator) packHalves(f *ir.Func) *ir.Func {
	if !hasShortVectors(f) {
		return f
	}
	f = f.Clone()
	p := &packer{
		generator: g, f: f, words: map[pair]*ir.Value{}, inserted: map[*ir.Value][]*ir.Value{},
		place: map[*ir.Value]int{},
	}
	p.loadWords()
	for v := range f.All() {
		p.place[v] = len(p.place)
	}
	for _, b := range f.Blocks {
		p.storeWords(b)
	}
	for _, b := range f.Blocks {
		p.pairPhis(b)
	}
	p.finish()
	opt.Simplify(f)
	return f
}

func isShortVector(v *ir.Value) bool {
	return (v.Op == ir.LoadVector || v.Op == ir.StoreVector) && v.Width() == ir.U16
}

func hasShortVectors(f *ir.Func) bool {
	for v := range f.All() {
		if isShortVector(v) {
			return true
		}
	}
	return false
}

type pair struct{ low, high *ir.Value }

type packer struct {
	*generator
	f        *ir.Func
	words    map[pair]*ir.Value        // each is available wherever both of its halves are
	inserted map[*ir.Value][]*ir.Value // by the value that they will stand before
	place    map[*ir.Value]int         // rises through each block
	phis     []pair                    // those that have a word
}

func lowHalf(b *ir.Builder, word *ir.Value) *ir.Value  { return b.Imm(ir.And, word, 0xffff) }
func highHalf(b *ir.Builder, word *ir.Value) *ir.Value { return b.Imm(ir.ShrU, word, 16) }

// loadWords makes the vectors of 16-bit values vectors of words.
func (p *packer) loadWords() {
	halves := map[*ir.Value][]*ir.Value{}
	p.f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.Result && halves[v.Args[0]] != nil {
			return halves[v.Args[0]][v.Int]
		}
		if v.Op != ir.LoadVector || !isShortVector(v) {
			return v
		}
		for _, word := range wordsAt(b, v.Args[0], v.Aux.(ir.Count)/2, v.Flags) {
			low, high := lowHalf(b, word), highHalf(b, word)
			p.words[pair{low, high}], halves[v] = word, append(halves[v], low, high)
		}
		return nil
	})
}

func wordsAt(b *ir.Builder, address *ir.Value, count ir.Count, flags ir.Flags) (words []*ir.Value) {
	if count == 1 {
		word := b.Emit(ir.Load, ir.I32, address)
		word.Flags = flags
		return []*ir.Value{word}
	}
	vector := b.EmitAux(ir.LoadVector, ir.I32, int64(ir.Whole), count, address)
	vector.Flags = flags
	for i := range count {
		words = append(words, b.EmitInt(ir.Result, ir.I32, int64(i), vector))
	}
	return words
}

func (p *packer) storeWords(b *ir.Block) {
	for _, v := range b.Values {
		if !isShortVector(v) {
			continue
		}
		args := []*ir.Value{v.Args[0]}
		for halves := range slices.Chunk(v.Args[1:], 2) {
			args = append(args, p.pack(pair{halves[0], halves[1]}, v))
		}
		if v.Args, v.Int = args, int64(ir.Whole); len(args) == 2 {
			v.Op = ir.Store
		}
	}
}

// pairPhis packs the variables of a loop that the halves of one loaded word go into.
func (p *packer) pairPhis(b *ir.Block) {
	taken := func(phi *ir.Value) bool {
		return slices.ContainsFunc(p.phis, func(two pair) bool { return two.low == phi || two.high == phi })
	}
	sums := slices.DeleteFunc(slices.Clone(b.Phis), func(phi *ir.Value) bool { return !p.carriesHalf(phi) })
	for _, low := range sums {
		for _, high := range sums {
			if two := (pair{low, high}); low != high && !taken(low) && !taken(high) && p.comesFromWord(two, 4) {
				p.pack(two, nil)
			}
		}
	}
}

func (p *packer) carriesHalf(phi *ir.Value) bool {
	return slices.ContainsFunc(phi.Args, func(a *ir.Value) bool { return p.packedOpcode(a) != "" })
}

// comesFromWord reports whether that many like operations or fewer lead to the pair from one that is packed.
func (p *packer) comesFromWord(two pair, steps int) bool {
	if p.words[two] != nil {
		return true
	}
	if steps == 0 || !p.alike(two) {
		return false
	}
	for i := range two.low.Args {
		if p.comesFromWord(two.arg(i), steps-1) {
			return true
		}
	}
	return false
}

func (two pair) arg(i int) pair { return pair{two.low.Args[i], two.high.Args[i]} }

// packedOpcode returns the instruction that does v twice, or "" if the target has none.
func (g *generator) packedOpcode(v *ir.Value) string {
	if v.Op != ir.Native {
		return ""
	}
	opcode := string(v.Aux.(ir.Text))
	operation, _, _ := strings.Cut(opcode, ".")
	switch {
	case !strings.Contains(opcode, "f16") || v.Type != ir.I32 || strings.Contains(opcode, "x2"):
	case operation == "cvt" && g.SM < firstWithPackedConversion:
	case !strings.Contains(opcode, "bf16") || g.hasBFloat(operation):
		return strings.Replace(opcode, "f16", "f16x2", 1)
	}
	return ""
}

// alike reports whether one operation on words can stand for both values.
func (p *packer) alike(two pair) bool {
	low, high := two.low, two.high
	switch {
	case low == high || low.Op != high.Op || low.Block != high.Block:
		return false
	case low.Op == ir.Phi:
		return p.carriesHalf(low)
	case low.Op == ir.Xor: // a negation
		return true
	}
	return low.Aux == high.Aux && p.packedOpcode(low) != ""
}

// pack returns a word with both values, which is available at user.
func (p *packer) pack(two pair, user *ir.Value) *ir.Value {
	low, high := two.low, two.high
	switch {
	case p.words[two] != nil:
	case low.Op == ir.Const && high.Op == ir.Const:
		return p.f.Const(ir.I32, low.Int&0xffff|high.Int<<16)
	case !p.alike(two):
		const lowHalves = 0x5410
		return p.insert(user, ir.Native, ir.Text("prmt.b32"), low, high, p.f.Const(ir.I32, lowHalves))
	case low.Op == ir.Phi:
		p.words[two], p.phis = p.f.NewPhi(low.Block, ir.I32), append(p.phis, two)
	default:
		p.words[two] = p.packOperation(two)
	}
	return p.words[two]
}

// packOperation does both operations where the later one stands.
func (p *packer) packOperation(two pair) *ir.Value {
	later := two.low
	if p.place[two.high] > p.place[later] {
		later = two.high
	}
	opcode := ir.Text(p.packedOpcode(later))
	if strings.HasPrefix(string(opcode), "cvt") {
		return p.insert(later, ir.Native, opcode, two.high.Args[0], two.low.Args[0])
	}
	args := make([]*ir.Value, len(later.Args))
	for i := range args {
		args[i] = p.pack(two.arg(i), later)
	}
	if later.Op == ir.Xor {
		return p.insert(later, ir.Xor, nil, args...)
	}
	return p.insert(later, ir.Native, opcode, args...)
}

func (p *packer) insert(before *ir.Value, op ir.Op, aux fmt.Stringer, args ...*ir.Value) *ir.Value {
	v := p.f.NewValue(op, ir.I32, args...)
	v.Aux, v.Block, v.Pos = aux, before.Block, before.Pos
	p.inserted[before] = append(p.inserted[before], v)
	return v
}

// finish completes the packed phis, lets them stand for the plain ones, and puts the new values in place.
func (p *packer) finish() {
	for i := 0; i < len(p.phis); i++ { // packing the arguments may find more
		two := p.phis[i]
		word := p.words[two]
		for j, pred := range word.Block.Preds {
			word.Args = append(word.Args, p.pack(two.arg(j), pred.Last()))
		}
	}
	for _, b := range p.f.Blocks {
		values, start := b.Values, p.f.At(b)
		b.Values = nil
		for _, two := range p.phis {
			if two.low.Block == b && two.low.Op == ir.Phi && two.high.Op == ir.Phi {
				two.low.Replace(lowHalf(start, p.words[two]))
				two.high.Replace(highHalf(start, p.words[two]))
			}
		}
		for _, v := range values {
			b.Values = append(append(b.Values, p.inserted[v]...), v)
		}
	}
	p.f.ResolveCopies()
}
