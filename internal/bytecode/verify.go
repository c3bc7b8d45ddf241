package bytecode

import "strings"

// Verify checks that the guest can run c without leaving its own structures,
// whoever wrote it: every operand is in range, no function runs off its end,
// and every cycle pays fuel.
func (c *Code) Verify() error {
	if len(c.Funcs) == 0 || len(c.Funcs[0].Params) != 1 || !c.Funcs[0].plain() {
		return badCode("it has no entry function of one parameter")
	}
	if c.Globals < 0 || c.Globals > MaxRegisters {
		return badCode("it has %d globals", c.Globals)
	}
	seen := make(map[string]bool, len(c.Imports))
	for _, name := range c.Imports {
		if seen[name] || !validImport(name) {
			return badCode("the import %.80q is repeated or not of the form svm:fs.read", name)
		}
		seen[name] = true
	}
	for i, k := range c.Consts {
		if !c.validConst(k) {
			return badCode("constant %d is invalid", i)
		}
	}
	for i := range c.Funcs {
		if err := c.verifyFunc(&c.Funcs[i]); err != nil {
			return err
		}
	}
	return nil
}

// plain reports whether f can be called without making a closure.
func (f *Func) plain() bool { return f.Defaults == 0 && f.Free == 0 }

func validImport(name string) bool {
	rest, ok := strings.CutPrefix(name, "svm:")
	module, field, _ := strings.Cut(rest, ".")
	return ok && module != "" && field != "" && strings.Trim(module+field, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
}

func (c *Code) validConst(k Const) bool {
	if k.Kind != ConstString && k.Text != "" {
		return false
	}
	switch k.Kind {
	case ConstNone, ConstUnbound, ConstString:
		return k.Bits == 0
	case ConstBool:
		return k.Bits <= 1
	case ConstFunc:
		return k.Bits < uint64(len(c.Funcs)) && c.Funcs[k.Bits].plain()
	}
	return k.Kind == ConstInt || k.Kind == ConstFloat
}

func (c *Code) verifyFunc(f *Func) error {
	if f.Defaults < 0 || f.Defaults > len(f.Params) || len(f.Params) > f.Registers ||
		f.Registers > MaxRegisters || f.Free < 0 || f.Free > MaxRegisters {
		return badCode("the counts of function %.80q are out of range", f.Name)
	}
	if n := len(f.Instrs); n == 0 || f.Instrs[n-1].Op != OpReturn {
		return badCode("function %.80q does not end with a return", f.Name)
	}
	for pc, in := range f.Instrs {
		if in.Op >= NumOps || in.C > MaxOperand {
			return badCode("instruction %d of %.80q is unknown", pc, f.Name)
		}
		for i, x := range in.operands() {
			if !c.validOperand(f, pc, opFormats[in.Op].operands[i], x) {
				return badCode("operand %c of instruction %d (%s) of %.80q is out of range", 'A'+i, pc, in.Op, f.Name)
			}
		}
	}
	last := -1
	for _, line := range f.Lines {
		if line.PC <= last || line.PC >= len(f.Instrs) || line.Line < 0 {
			return badCode("the line table of %.80q is out of order", f.Name)
		}
		last = line.PC
	}
	return nil
}

func (c *Code) validOperand(f *Func, pc int, kind byte, x int) bool {
	switch kind {
	case unused:
		return x == 0
	case register:
		return x < f.Registers
	case registers2:
		return x+2 <= f.Registers
	case registers4:
		return x+4 <= f.Registers
	case window:
		return x+c.windowSize(f.Instrs[pc]) <= f.Registers
	case constant:
		return x < len(c.Consts)
	case stringConst:
		return x < len(c.Consts) && c.Consts[x].Kind == ConstString
	case globalVar:
		return x < c.Globals
	case freeCell:
		return x < f.Free
	case function:
		return x < len(c.Funcs)
	case forward:
		return x > pc && x < len(f.Instrs)
	case backward:
		return x <= pc
	case builtinCall:
		return x&255 < len(builtins) && x>>8 >= builtins[x&255].leastValues()
	case importIndex:
		return x < len(c.Imports)
	}
	return kind == number
}

// windowSize is how many registers an instruction's window operand spans.
func (c *Code) windowSize(in Instr) int {
	switch in.Op {
	case OpClosure:
		if int(in.C) >= len(c.Funcs) {
			return 0 // C is refused in its turn
		}
		return c.Funcs[in.C].Free + c.Funcs[in.C].Defaults
	case OpCall, OpCallNamed:
		return 2 + int(in.B) + 2*int(in.C)
	case OpBuiltin:
		return int(in.C >> 8)
	}
	return int(in.C)
}

// leastValues is the fewest values that OpBuiltin may pass.
func (b *Builtin) leastValues() int {
	n := b.Required
	if b.Method {
		n++
	}
	if b.Named {
		n++
	}
	return n
}
