package codegen

import (
	"slices"

	"github.com/svm/svm/internal/bytecode"
	"github.com/svm/svm/ir"
)

// function is compiled code whose references are not yet numbered.
type function struct {
	bytecode.Func
	references []reference
	setsGlobal bool
}

// reference is an operand that only the linker can fill in. At most one of
// function, global and importName is set; if none is, it is the constant.
type reference struct {
	pc         int
	constant   bytecode.Const
	function   *function
	global     *global
	importName string
}

// linker numbers whatever a program reaches, in the order that it is met.
type linker struct {
	code      bytecode.Code
	queue     []*function
	functions map[*function]int
	constants map[bytecode.Const]int
	globals   map[*global]int
}

func link(main *global, modules ...*module) (*bytecode.Code, error) {
	l := &linker{functions: map[*function]int{}, constants: map[bytecode.Const]int{}, globals: map[*global]int{}}
	l.function(&function{}) // holds the entry's place until the setup functions are known
	l.resolve(new(bytecode.Instr), reference{global: main})
	for _, m := range modules {
		for _, f := range m.setup {
			if !f.setsGlobal { // it is there for its effect
				l.function(f)
			}
		}
	}
	for i := 0; i < len(l.queue); i++ {
		linked := l.relocate(l.queue[i])
		l.code.Funcs = append(l.code.Funcs, linked)
	}
	l.code.Funcs[0] = l.relocate(l.entry(main, modules))
	l.code.Globals = len(l.globals)

	if l.code.Globals > bytecode.MaxRegisters || l.leastSize() > bytecode.MaxCodeSize/2 {
		return nil, ir.Errorf(ir.ELimit, "the program is too large: the limits are %d globals and %d MiB of code and constants",
			bytecode.MaxRegisters, bytecode.MaxCodeSize>>21).Hintf("move large text into files, or split the skill")
	}
	if err := l.code.Verify(); err != nil {
		return nil, ir.AsError(err, ir.EInternal)
	}
	return &l.code, nil
}

// leastSize is most of the encoded size. Held to half the format's limit, it
// leaves room for the rest.
func (l *linker) leastSize() int {
	size := 0
	for _, k := range l.code.Consts {
		size += 16 + len(k.Text)
	}
	for _, f := range l.code.Funcs {
		size += 48 + len(f.Name) + 8*len(f.Instrs) + 24*len(f.Params)
	}
	return size
}

// entry returns the function that runs the setup functions and then main.
func (l *linker) entry(main *global, modules []*module) *function {
	const input, callee, argument = 0, 1, 3
	c := &funcCompiler{fn: &function{Func: bytecode.Func{Name: "<start>", Params: []string{"input"}, Registers: argument + 1}}}
	for _, m := range modules {
		for _, f := range m.setup {
			if _, reached := l.functions[f]; reached {
				c.emitRef(bytecode.OpConst, callee, 0, reference{function: f})
				c.emit(bytecode.OpCall, callee, 0, 0)
			}
		}
	}
	c.emitRef(bytecode.OpGetGlobal, callee, 0, reference{global: main})
	c.emit(bytecode.OpMove, argument, input, 0)
	c.emit(bytecode.OpCall, callee, 1, 0)
	c.emit(bytecode.OpReturn, callee, 0, 0)
	return c.fn
}

func (l *linker) relocate(f *function) bytecode.Func {
	linked := f.Func
	linked.Instrs = slices.Clone(f.Instrs)
	for _, ref := range f.references {
		l.resolve(&linked.Instrs[ref.pc], ref)
	}
	return linked
}

func (l *linker) resolve(in *bytecode.Instr, ref reference) {
	switch g := ref.global; {
	case g != nil && g.value != nil:
		in.Op = bytecode.OpConst
		l.resolve(in, *g.value)
	case g != nil:
		l.function(g.setBy)
		in.B = uint16(number(l.globals, g))
		if in.Op == bytecode.OpGetGlobal {
			in.C = l.constant(text(g.name))
		}
	case ref.function != nil && in.Op == bytecode.OpClosure:
		in.C = uint32(l.function(ref.function))
	case ref.function != nil:
		in.C = l.constant(bytecode.Const{Kind: bytecode.ConstFunc, Bits: uint64(l.function(ref.function))})
	case ref.importName != "":
		if !slices.Contains(l.code.Imports, ref.importName) {
			l.code.Imports = append(l.code.Imports, ref.importName)
		}
		in.C = uint32(slices.Index(l.code.Imports, ref.importName))
	default:
		in.C = l.constant(ref.constant)
	}
}

func (l *linker) function(f *function) int {
	index := number(l.functions, f)
	if index == len(l.queue) {
		l.queue = append(l.queue, f)
	}
	return index
}

func (l *linker) constant(k bytecode.Const) uint32 {
	index := number(l.constants, k)
	if index == len(l.code.Consts) {
		l.code.Consts = append(l.code.Consts, k)
	}
	return uint32(index)
}

// number returns key's number, giving it the next one if it has none.
func number[K comparable](numbers map[K]int, key K) int {
	n, ok := numbers[key]
	if !ok {
		n = len(numbers)
		numbers[key] = n
	}
	return n
}
