package ptx

import "fmt"

// Pos is a place in PTX text. Both numbers start at 1 and Col counts bytes.
// A node that was not parsed has the zero Pos.
type Pos struct{ Line, Col int }

// Position returns p. Every node embeds a Pos and so has this method.
func (p Pos) Position() Pos { return p }

// Error is a mistake in PTX, with its place.
type Error struct {
	File string // may be empty
	Pos  Pos
	Msg  string
}

// Error returns "file:line:col: message", less the parts that are unknown.
func (e *Error) Error() string {
	switch {
	case e.Pos.Line == 0 && e.File == "":
		return e.Msg
	case e.Pos.Line == 0:
		return e.File + ": " + e.Msg
	case e.File == "":
		return fmt.Sprintf("line %d:%d: %s", e.Pos.Line, e.Pos.Col, e.Msg)
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Pos.Line, e.Pos.Col, e.Msg)
}

// Version is a version of the PTX ISA, such as 7.8.
type Version struct{ Major, Minor int }

// Module is one PTX file.
type Module struct {
	Version     Version
	Target      []string // "sm_90", then options such as "debug"
	AddressSize int      // 32 or 64; 0 when not stated, which means 32
	Decls       []Decl
	Pos         Pos // of .version, which starts the header
}

// Decl is what a module holds: a *Func, *Var, *File, *Section, *Alias,
// *Pragma or *Comment.
type Decl interface {
	Position() Pos
	decl()
}

// Stmt is what a function's body holds: an *Instr, *Label, *Var, *Block,
// *Loc, *Prototype, *Targets, *Pragma or *Comment.
type Stmt interface {
	Position() Pos
	stmt()
}

// Linkage says how a name is shared between modules.
type Linkage string

// The linkages. A name with none is private to its module.
const (
	Visible Linkage = "visible"
	Extern  Linkage = "extern"
	Weak    Linkage = "weak"
	Common  Linkage = "common"
)

// Space is a state space, spelled as in PTX without the dot.
type Space string

// The state spaces.
const (
	Reg    Space = "reg"
	Global Space = "global"
	Shared Space = "shared"
	Local  Space = "local"
	Const  Space = "const"
	Param  Space = "param"
)

// Func is a kernel (.entry) or a device function (.func).
type Func struct {
	Pos
	Linkage    Linkage
	Entry      bool
	Attribute  string // the text inside .attribute(...), if any
	Name       string
	Results    []*Var
	Params     []*Var
	Directives []Directive
	Body       *Block // nil for a declaration
}

// Directive follows a function's parameters: {Name: "reqntid", Args: []int{16, 16, 1}}
// is .reqntid 16, 16, 1.
type Directive struct {
	Name string // maxntid, reqntid, minnctapersm, maxnreg, noreturn, pragma, ...
	Args []int
	Text []string // the strings of a pragma
}

// Var declares a register, a variable or a parameter. A declaration of
// several names is parsed as one Var each.
type Var struct {
	Pos
	Linkage   Linkage
	Space     Space
	Attribute string // the text inside .attribute(...), such as ".managed"
	Align     int    // 0 when not stated
	Vector    int    // 2, 4 or 8 for .v2, .v4 or .v8; otherwise 0
	Type      Type
	Ptr       *Pointer // a kernel parameter's .ptr attribute
	Hidden    bool     // a kernel parameter's .hidden attribute
	Name      string
	Count     int     // %r<Count> declares %r0 to %r(Count-1); 0 declares Name itself
	Dims      []int64 // array dimensions, 0 where the text has []
	Init      Operand // nil, a number, a Name, a Ref, or a Vector of these nested by dimension
}

// Pointer says what a kernel parameter points to.
type Pointer struct {
	Space Space // empty for a generic address
	Align int
}

// Block is a list of statements in braces: a scope for the variables and
// labels declared in it.
type Block struct {
	Pos
	Stmts []Stmt
}

// Instr is an instruction. "@!%p ld.global.f32 %f, [%a+4];" has the Guard
// Not("%p"), the Op "ld", the Mods "global" and "f32", and two Args.
type Instr struct {
	Pos
	Guard Operand // nil, a Name or a Not
	Op    string
	Mods  []string // in source order, types included, without dots
	Args  []Operand
}

// Label names the place of the next statement.
type Label struct {
	Pos
	Name string
}

// Loc gives the source position of the instructions that follow it.
type Loc struct {
	Pos
	Source    SourcePos
	Function  Operand    // the label in .debug_str of an inlined function's name; or nil
	InlinedAt *SourcePos // set together with Function
}

// SourcePos is a place in the source that PTX was compiled from.
type SourcePos struct {
	File      int // the Index of a File
	Line, Col int
}

// Prototype is a .callprototype: the signature named by an indirect call.
type Prototype struct {
	Pos
	Name       string
	Results    []*Var
	Params     []*Var
	Directives []Directive
}

// Targets is a .branchtargets list for brx.idx, or a .calltargets list for an
// indirect call.
type Targets struct {
	Pos
	Name  string
	Call  bool
	Names []string
}

// Pragma is a hint to the assembler, such as "nounroll".
type Pragma struct {
	Pos
	Text []string
}

// Comment is printed after "//", on lines of its own. The parser drops comments.
type Comment struct {
	Pos
	Text string
}

// File gives a source file the index that a Loc refers to.
type File struct {
	Pos
	Index      int
	Name       string
	Time, Size int64 // both 0 when not stated
}

// Alias makes Name another name of the function Target.
type Alias struct {
	Pos
	Name, Target string
}

// Section holds DWARF data.
type Section struct {
	Pos
	Name  string // with its dot: ".debug_info"
	Lines []SectionLine
}

// SectionLine is a label, or else a list of values of one type.
type SectionLine struct {
	Label  string
	Type   Type
	Values []Operand // Int, Name, Ref or Distance
}

func (*Func) decl()    {}
func (*Var) decl()     {}
func (*File) decl()    {}
func (*Section) decl() {}
func (*Alias) decl()   {}
func (*Pragma) decl()  {}
func (*Comment) decl() {}

func (*Instr) stmt()     {}
func (*Label) stmt()     {}
func (*Var) stmt()       {}
func (*Block) stmt()     {}
func (*Loc) stmt()       {}
func (*Prototype) stmt() {}
func (*Targets) stmt()   {}
func (*Pragma) stmt()    {}
func (*Comment) stmt()   {}
