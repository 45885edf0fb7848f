package ptx

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Form is an instruction with all its modifiers chosen, and what it takes.
type Form struct {
	Opcode  string // "mad.wide.s32"
	Slots   []Slot
	SM      int     // the oldest architecture that has it, from 70 on
	Version Version // the oldest ISA that has it, from 8.0 on
	Retired bool    // only targets before sm_70 have it
	// ArchSpecific says that only a target with the suffix "a", such as sm_90a, has it.
	ArchSpecific bool

	since Version // like Version, but also before 8.0
}

// Slot describes one operand of a [Form].
type Slot struct {
	Role      Role
	Type      Type // of a RoleSource or RoleResult
	Len       int  // how many values stand in braces; 0 for a single one
	Optional  bool
	Wider     bool // a register wider than Type will do
	Negatable bool // may be a Not, or for vmad a Neg
	Paired    bool // may be a Pair whose second half is a predicate

	integer     bool // a bit type that takes no float
	orPredicate bool
}

// Role says what an instruction does with an operand.
type Role int

// The roles of operands.
const (
	RoleSource   Role = iota // a register or constant that is read
	RoleResult               // a register that is written
	RoleAddress              // a place in memory
	RoleConstant             // an Int
	RoleLabel                // a label
	RoleRest                 // any number of further operands, which the table does not describe
)

// Lookup finds the form with a dotted opcode. As for ptxas, modifiers may
// come in any order, except for types, state spaces and matrix layouts.
func Lookup(opcode string) (Form, error) {
	in := NewInstr(opcode)
	rows := table().rows[in.Op]
	if rows == nil {
		return Form{}, fmt.Errorf("unknown instruction %.60s", cmp.Or(in.Op, strconv.Quote(opcode)))
	}
	for _, r := range rows {
		if wrong, missing := r.match(in.Mods); len(wrong)+len(missing) > 0 {
			continue
		}
		if why := conflict(in); why != "" && !r.open {
			return Form{}, fmt.Errorf("%s is not an instruction: %s", opcode, why)
		}
		return r.form(in), nil
	}
	return Form{}, fmt.Errorf("%.100s is not an instruction: %s", opcode, nearest(rows, in.Mods))
}

// conflict says why modifiers that each fit a row do not go together, or returns "".
func conflict(in *Instr) string {
	types := in.Types()
	if n := length(in, "v"); n > 0 && len(types) == 1 && n*types[0].Bits() > 128 {
		return "a vector holds at most 128 bits"
	}
	if in.Has("L2::cache_hint") && in.Op != "cp" && in.space() == Shared {
		return "shared memory takes no cache hint"
	}
	return ""
}

// length returns the n of a modifier such as .vn, or 0.
func length(in *Instr, prefix string) int {
	for _, mod := range in.Mods {
		if len(mod) == 2 && mod[:1] == prefix && isDigit(mod[1]) {
			return int(mod[1] - '0')
		}
	}
	return 0
}

// Ops returns the names of the instructions in the table, sorted.
func Ops() []string { return slices.Sorted(maps.Keys(table().rows)) }

// Forms returns every form of the instruction with a name such as "add". It
// leaves out those that the table admits without describing them, as for tex.
func Forms(op string) []Form {
	var forms []Form
	seen := map[string]bool{}
	for _, r := range table().rows[op] {
		if r.open {
			continue
		}
		opcodes := []string{op}
		for _, c := range r.choices {
			var longer []string
			for _, prefix := range opcodes {
				if c.optional {
					longer = append(longer, prefix)
				}
				for _, mod := range c.mods {
					longer = append(longer, prefix+"."+mod)
				}
			}
			opcodes = longer
		}
		for _, opcode := range opcodes {
			if in := NewInstr(opcode); !seen[opcode] && conflict(in) == "" {
				forms = append(forms, r.form(in))
			}
			seen[opcode] = true
		}
	}
	return forms
}

// row is one line of instructions.txt.
type row struct {
	choices []choice
	open    bool // takes any further modifiers
	slots   []slotPattern
	needs
}

type needs struct {
	sm       int
	version  Version
	retired  bool
	specific bool
}

type choice struct {
	mods     []string
	optional bool
}

// slotPattern is a Slot whose type and length may depend on the modifiers.
type slotPattern struct {
	Slot
	nthType   int // from 1; 0 if Type is fixed
	doubled   bool
	lenPrefix string // "v", "x" or "n"
}

// match returns the modifiers that the row has no place for, and the choices
// that they leave open.
func (r *row) match(mods []string) (wrong []string, missing []choice) {
	var made uint32
	var lastType, lastLayout, lastSpace int
next:
	for _, mod := range mods {
		var first int
		from := &first
		if Type(mod).Bits() != 0 {
			from = &lastType
		} else if mod == "row" || mod == "col" {
			from = &lastLayout
		} else if spaceOf(mod) != "" {
			from = &lastSpace
		}
		for i := *from; i < len(r.choices); i++ {
			if made>>i&1 == 0 && slices.Contains(r.choices[i].mods, mod) {
				made |= 1 << i
				*from = i
				continue next
			}
		}
		if !r.open {
			wrong = append(wrong, mod)
		}
	}
	for i, c := range r.choices {
		if made>>i&1 == 0 && !c.optional {
			missing = append(missing, c)
		}
	}
	return wrong, missing
}

// nearest says how mods differ from the row that they fit best.
func nearest(rows []*row, mods []string) string {
	cost := func(r *row) int {
		wrong, missing := r.match(mods)
		n := 2*len(wrong) + len(missing)
		if r.open {
			return math.MaxInt32
		}
		for _, mod := range wrong {
			if Type(mod).Bits() != 0 {
				n += 4 // the types are the likeliest to be what was meant
			}
		}
		return n
	}
	wrong, missing := slices.MinFunc(rows, func(a, b *row) int { return cost(a) - cost(b) }).match(mods)
	var parts []string
	if len(wrong) > 0 {
		parts = append(parts, fmt.Sprintf(".%.40s does not fit", wrong[0]))
	}
	if len(missing) > 0 {
		parts = append(parts, "it needs ."+strings.Join(missing[0].mods, " or ."))
	}
	return strings.Join(parts, ", and ")
}

func (r *row) form(in *Instr) Form {
	f := Form{Opcode: in.Opcode(), SM: r.sm, Retired: r.retired, ArchSpecific: r.specific, since: r.version}
	for _, mod := range in.Mods {
		n := table().modifiers[mod]
		if mod == "shared::cta" && in.Op == "cp" && (in.Has("ca") || in.Has("cg")) {
			continue // ptxas asks for no version here
		}
		f.SM, f.since = max(f.SM, n.sm), later(f.since, n.version)
	}
	f.since = later(f.since, combinedSince(in))
	f.Version, f.Slots = later(f.since, oldestVersion), make([]Slot, len(r.slots))
	types := in.Types()
	for i, p := range r.slots {
		if p.nthType != 0 {
			p.Type = types[p.nthType-1]
		}
		if p.doubled {
			p.Type = p.Type[:1] + Type(strconv.Itoa(2*p.Type.Bits()))
		}
		if p.lenPrefix == "n" {
			p.Len = sumRegisters(in)
		} else if p.lenPrefix != "" {
			p.Len = length(in, p.lenPrefix)
		}
		f.Slots[i] = p.Slot
	}
	return f
}

// combinedSince returns the first ISA in which modifiers that are older by themselves go together.
func combinedSince(in *Instr) Version {
	switch {
	case in.Has("b128") && in.Has("sys"):
		return Version{8, 4}
	case (in.Op == "bar" || in.Op == "barrier") && in.Has("cta"):
		return Version{7, 8}
	case (in.Op == "cvta" || in.Op == "isspacep") && in.Has("param"):
		return Version{7, 7}
	}
	return Version{}
}

func later(a, b Version) Version {
	if b.Major > a.Major || b.Major == a.Major && b.Minor > a.Minor {
		return b
	}
	return a
}

// Match returns the slot of each of n operands, leaving out the optional
// slots that are not used.
func (f Form) Match(n int) ([]Slot, error) {
	least, most := 0, len(f.Slots)
	for _, s := range f.Slots {
		switch {
		case s.Role == RoleRest:
			most = max(most, n)
		case !s.Optional:
			least++
		}
	}
	if n < least || n > most {
		want := strconv.Itoa(least)
		if most > least {
			want += " to " + strconv.Itoa(most)
		}
		return nil, fmt.Errorf("%s takes %s operands, not %d", f.Opcode, want, n)
	}
	slots, extra := make([]Slot, 0, n), n-least
	for _, s := range f.Slots {
		switch {
		case s.Role == RoleRest:
			slots = append(slots, slices.Repeat([]Slot{s}, extra)...)
		case !s.Optional:
			slots = append(slots, s)
		case extra > 0:
			slots, extra = append(slots, s), extra-1
		}
	}
	return slots, nil
}
