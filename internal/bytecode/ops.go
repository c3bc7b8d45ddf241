package bytecode

// Op is an operation of the machine.
//
// The machine runs tasks, one at a time, each with a stack of frames. A frame
// is a row of registers, R, that hold values of any type. K is the program's
// constants, G its globals, and F the cells that the running closure captured.
//
// A call overlaps frames. The caller puts the function in R[A], leaves R[A+1]
// for the way back, and puts the arguments from R[A+2], where the callee's
// registers begin. The result replaces R[A], and higher registers are lost.
//
// Every operation checks the types of its operands as it runs, so [Code.Verify]
// need only check that operands are in range. Only Loop and Next jump
// backwards. They pay fuel for the instructions that they jump over, a call
// pays for the length of its function, and bulk work pays by size.
type Op uint8

// The operations. Their numbers are part of the stored format.
const (
	OpMove      Op = iota // R[A] = R[B]
	OpConst               // R[A] = K[C]
	OpCheck               // throw if R[A], the variable named K[C], is unbound
	OpGetGlobal           // R[A] = G[B], named K[C]
	OpSetGlobal           // G[B] = R[A]
	OpCell                // R[A] = a new cell that holds R[B]
	OpGetCell             // R[A] = what the cell R[B], named K[C], holds
	OpSetCell             // the cell R[B] now holds R[A]
	OpGetFree             // R[A] = what the cell F[B], named K[C], holds
	OpFreeCell            // R[A] = F[B]
	OpClosure             // R[A] = function C, with its cells and then its defaults from R[B]

	OpAdd      // R[A] = R[B] + R[C]
	OpSub      // R[A] = R[B] - R[C]
	OpMul      // R[A] = R[B] * R[C]
	OpDiv      // R[A] = R[B] / R[C]
	OpFloorDiv // R[A] = R[B] // R[C]
	OpMod      // R[A] = R[B] % R[C]
	OpAnd      // R[A] = R[B] & R[C]
	OpOr       // R[A] = R[B] | R[C]
	OpXor      // R[A] = R[B] ^ R[C]
	OpShl      // R[A] = R[B] << R[C]
	OpShr      // R[A] = R[B] >> R[C]
	OpAddTo    // as Add, but a list R[B] is extended in place
	OpOrTo     // as Or, but a dict R[B] is updated in place

	OpAddInt      // R[A] = R[B] + C
	OpSubInt      // R[A] = R[B] - C
	OpMulInt      // R[A] = R[B] * C
	OpFloorDivInt // R[A] = R[B] // C
	OpModInt      // R[A] = R[B] % C

	OpNeg    // R[A] = -R[B]
	OpPos    // R[A] = +R[B]
	OpInvert // R[A] = ~R[B]
	OpNot    // R[A] = not R[B]
	OpLen    // R[A] = len(R[B])
	OpIn     // R[A] = R[B] in R[C]

	OpJump      // go to C
	OpLoop      // go back to C
	OpJumpIf    // go to C if R[A]
	OpJumpIfNot // go to C if not R[A]
	OpJumpEq    // go to C if R[A] == R[B]
	OpJumpNe    // go to C if R[A] != R[B]
	OpJumpLt    // go to C if R[A] < R[B]
	OpJumpLe    // go to C if R[A] <= R[B]
	OpJumpEqInt // go to C if R[A] == B
	OpJumpNeInt // go to C if R[A] != B
	OpJumpLtInt // go to C if R[A] < B
	OpJumpLeInt // go to C if R[A] <= B
	OpJumpGtInt // go to C if R[A] > B
	OpJumpGeInt // go to C if R[A] >= B
	OpIter      // R[A], R[A+1] = an iterator over R[B]; go to C
	OpNext      // if the iterator R[A], R[A+1] has an element, put it in R[B] and go back to C

	OpIndex    // R[A] = R[B][R[C]]
	OpKey      // R[A] = R[B][K[C]]
	OpAttr     // R[A] = R[B].K[C]
	OpSetIndex // R[A][R[B]] = R[C]
	OpSlice    // R[A] = R[B][R[B+1]:R[B+2]:R[B+3]]
	OpList     // R[A] = a list of the C values from R[B]
	OpTuple    // R[A] = a tuple of the C values from R[B]
	OpDict     // R[A] = an empty dict with room for B keys
	OpInsert   // as SetIndex, for a dict R[A] that must not have the key yet
	OpAppend   // R[A].append(R[B])
	OpUnpack   // the C registers from R[B] = the elements of R[A]

	OpCall      // R[A] = R[A](B arguments)
	OpCallNamed // as Call, with C pairs of a name and a value after the arguments
	OpCatch     // R[A] = (R[A](), None), or (None, what it threw)
	OpReturn    // return R[A]
	OpBuiltin   // R[A] = built-in C&255, of the C>>8 values from R[B]
	OpHost      // submit R[B] to import C and wait; R[A] = the reply

	// NumOps is how many operations there are.
	NumOps
)

// What an operand may be.
const (
	unused      = '-'
	register    = 'r'
	registers2  = '2' // the first of two registers
	registers4  = '4' // the first of four
	window      = 'w' // the first of as many registers as other operands say
	number      = 'n'
	constant    = 'k'
	stringConst = 's'
	globalVar   = 'g'
	freeCell    = 'f'
	function    = 'F'
	forward     = '>' // a later instruction
	backward    = '<' // this instruction or an earlier one
	builtinCall = 'b'
	importIndex = 'i'
)

// opFormats gives each operation's name and the kinds of its A, B and C.
var opFormats = [NumOps]struct{ name, operands string }{
	OpMove: {"move", "rr-"}, OpConst: {"const", "r-k"}, OpCheck: {"check", "r-s"},
	OpGetGlobal: {"getglobal", "rgs"}, OpSetGlobal: {"setglobal", "rg-"},
	OpCell: {"cell", "rr-"}, OpGetCell: {"getcell", "rrs"}, OpSetCell: {"setcell", "rr-"},
	OpGetFree: {"getfree", "rfs"}, OpFreeCell: {"freecell", "rf-"}, OpClosure: {"closure", "rwF"},

	OpAdd: {"add", "rrr"}, OpSub: {"sub", "rrr"}, OpMul: {"mul", "rrr"}, OpDiv: {"div", "rrr"},
	OpFloorDiv: {"floordiv", "rrr"}, OpMod: {"mod", "rrr"},
	OpAnd: {"and", "rrr"}, OpOr: {"or", "rrr"}, OpXor: {"xor", "rrr"},
	OpShl: {"shl", "rrr"}, OpShr: {"shr", "rrr"}, OpAddTo: {"addto", "rrr"}, OpOrTo: {"orto", "rrr"},
	OpAddInt: {"addint", "rrn"}, OpSubInt: {"subint", "rrn"}, OpMulInt: {"mulint", "rrn"},
	OpFloorDivInt: {"floordivint", "rrn"}, OpModInt: {"modint", "rrn"},

	OpNeg: {"neg", "rr-"}, OpPos: {"pos", "rr-"}, OpInvert: {"invert", "rr-"},
	OpNot: {"not", "rr-"}, OpLen: {"len", "rr-"}, OpIn: {"in", "rrr"},

	OpJump: {"jump", "-->"}, OpLoop: {"loop", "--<"},
	OpJumpIf: {"jumpif", "r->"}, OpJumpIfNot: {"jumpifnot", "r->"},
	OpJumpEq: {"jumpeq", "rr>"}, OpJumpNe: {"jumpne", "rr>"},
	OpJumpLt: {"jumplt", "rr>"}, OpJumpLe: {"jumple", "rr>"},
	OpJumpEqInt: {"jumpeqint", "rn>"}, OpJumpNeInt: {"jumpneint", "rn>"},
	OpJumpLtInt: {"jumpltint", "rn>"}, OpJumpLeInt: {"jumpleint", "rn>"},
	OpJumpGtInt: {"jumpgtint", "rn>"}, OpJumpGeInt: {"jumpgeint", "rn>"},
	OpIter: {"iter", "2r>"}, OpNext: {"next", "2r<"},

	OpIndex: {"index", "rrr"}, OpKey: {"key", "rrs"}, OpAttr: {"attr", "rrs"},
	OpSetIndex: {"setindex", "rrr"}, OpSlice: {"slice", "r4-"},
	OpList: {"list", "rwn"}, OpTuple: {"tuple", "rwn"}, OpDict: {"dict", "rn-"},
	OpInsert: {"insert", "rrr"}, OpAppend: {"append", "rr-"}, OpUnpack: {"unpack", "rwn"},

	OpCall: {"call", "wn-"}, OpCallNamed: {"callnamed", "wnn"}, OpCatch: {"catch", "2--"},
	OpReturn: {"return", "r--"}, OpBuiltin: {"builtin", "rwb"}, OpHost: {"host", "rri"},
}

func (op Op) String() string {
	if op >= NumOps {
		return "invalid"
	}
	return opFormats[op].name
}

func (in Instr) operands() [3]int { return [3]int{int(in.A), int(in.B), int(in.C)} }
