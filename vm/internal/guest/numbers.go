package guest

// The operations, in the order of package ir, which describes them.
const (
	opMove = iota
	opConst
	opCheck
	opGetGlobal
	opSetGlobal
	opCell
	opGetCell
	opSetCell
	opGetFree
	opFreeCell
	opClosure
	opAdd
	opSub
	opMul
	opDiv
	opFloorDiv
	opMod
	opAnd
	opOr
	opXor
	opShl
	opShr
	opAddTo
	opOrTo
	opAddInt
	opSubInt
	opMulInt
	opFloorDivInt
	opModInt
	opNeg
	opPos
	opInvert
	opNot
	opLen
	opIn
	opJump
	opLoop
	opJumpIf
	opJumpIfNot
	opJumpEq
	opJumpNe
	opJumpLt
	opJumpLe
	opJumpEqInt
	opJumpNeInt
	opJumpLtInt
	opJumpLeInt
	opJumpGtInt
	opJumpGeInt
	opIter
	opNext
	opIndex
	opKey
	opAttr
	opSetIndex
	opSlice
	opList
	opTuple
	opDict
	opInsert
	opAppend
	opUnpack
	opCall
	opCallNamed
	opCatch
	opReturn
	opBuiltin
	opHost
)

// The built-ins, in the order of bytecode.Builtins.
const (
	builtinAbs = iota
	builtinAll
	builtinAny
	builtinBool
	builtinChr
	builtinDict
	builtinEnumerate
	builtinFloat
	builtinInt
	builtinList
	builtinMax
	builtinMin
	builtinOrd
	builtinRange
	builtinRepr
	builtinReversed
	builtinRound
	builtinSorted
	builtinStr
	builtinSum
	builtinTuple
	builtinType
	builtinZip
	builtinJSONDecode
	builtinJSONEncode
	builtinContext
	builtinOpaque
	builtinParallel
	builtinSetContext
	builtinThrow
	builtinUnwrap
	methodAppend
	methodCapitalize
	methodClear
	methodCount
	methodElems
	methodEndswith
	methodExtend
	methodFind
	methodFormat
	methodGet
	methodIndex
	methodInsert
	methodIsalnum
	methodIsalpha
	methodIsdigit
	methodIslower
	methodIsspace
	methodIsupper
	methodItems
	methodJoin
	methodKeys
	methodLower
	methodLstrip
	methodPartition
	methodPop
	methodRemove
	methodRemoveprefix
	methodRemovesuffix
	methodReplace
	methodRfind
	methodRindex
	methodRpartition
	methodRsplit
	methodRstrip
	methodSetdefault
	methodSplit
	methodSplitlines
	methodStartswith
	methodStrip
	methodTitle
	methodUpdate
	methodUpper
	methodValues
)

// builtinNames has their names, for messages.
const builtinNames = "abs all any bool chr dict enumerate float int list max min ord range repr reversed round sorted str " +
	"sum tuple type zip json.decode json.encode context opaque parallel set_context throw unwrap append " +
	"capitalize clear count elems endswith extend find format get index insert isalnum isalpha isdigit " +
	"islower isspace isupper items join keys lower lstrip partition pop remove removeprefix removesuffix " +
	"replace rfind rindex rpartition rsplit rstrip setdefault split splitlines startswith strip title " +
	"update upper values "
