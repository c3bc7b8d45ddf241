// Package bytecode defines the code that the guest runs: its instructions and
// built-ins, its stored form, the verifier and the disassembler.
package bytecode

// Code is a program for svm's register machine. ops.go describes the
// machine and encode.go the stored form.
type Code struct {
	// Imports are the host functions that the program can reach, such as
	// "svm:fs.read".
	Imports []string
	Consts  []Const
	Globals int // how many global variables there are
	// Funcs[0] is the entry: it takes the input and returns the result.
	Funcs []Func
}

// Func is the code of one function.
type Func struct {
	Name      string
	Params    []string // they arrive in the first registers
	Defaults  int      // how many of the last parameters are optional
	Free      int      // how many cells a closure captures
	Registers int
	Instrs    []Instr
	Lines     []CodeLine // in order of PC
}

// CodeLine says that the instructions from PC on come from a line of source.
type CodeLine struct{ PC, Line int }

// Instr is one instruction. C has 24 bits.
type Instr struct {
	Op   Op
	A, B uint16
	C    uint32
}

// Limits of the format.
const (
	MaxCodeSize  = 64 << 20  // bytes of encoded Code
	MaxRegisters = 1<<16 - 1 // in one function; also the most globals and captured cells
	MaxOperand   = 1<<24 - 1 // the largest C
)

// ConstKind is the type of a [Const].
type ConstKind uint8

// The kinds of constant.
const (
	ConstNone    ConstKind = iota
	ConstBool              // Bits is 0 or 1
	ConstInt               // Bits is the two's complement
	ConstFloat             // Bits is the IEEE 754 form
	ConstString            // Text
	ConstFunc              // Bits is the index of a function with no defaults or cells
	ConstUnbound           // what a variable holds before its first assignment
)

// Const is a constant. Fields that its kind does not use are zero.
type Const struct {
	Kind ConstKind
	Bits uint64
	Text string
}
