package bytecode

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// Disassemble writes a listing of c, which must pass [Code.Verify]. If note is
// not nil, what it returns for a function's name is shown beside that name.
// Control characters in names and constants are escaped.
func (c *Code) Disassemble(w io.Writer, note func(funcName string) string) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "bytecode version %d, %d globals\n", codeVersion, c.Globals)
	for _, name := range c.Imports {
		fmt.Fprintf(out, "import %s\n", name)
	}
	for _, f := range c.Funcs {
		heading := fmt.Sprintf("func %s(%s), %d registers", f.Name, strings.Join(f.Params, ", "), f.Registers)
		if note != nil {
			if text := note(f.Name); text != "" {
				heading += "  ; " + text
			}
		}
		fmt.Fprintf(out, "\n%s\n", escapeControls(heading))
		lines := f.Lines
		for pc, in := range f.Instrs {
			text := c.instrText(in)
			if len(lines) > 0 && lines[0].PC == pc {
				text = fmt.Sprintf("%-44s ; line %d", text, lines[0].Line)
				lines = lines[1:]
			}
			fmt.Fprintf(out, "%6d  %s\n", pc, text)
		}
	}
	return out.Flush()
}

func escapeControls(s string) string {
	quoted := strconv.Quote(s)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
}

func (c *Code) instrText(in Instr) string {
	var parts []string
	for i, x := range in.operands() {
		if kind := opFormats[in.Op].operands[i]; kind != unused {
			parts = append(parts, c.operandText(kind, x))
		}
	}
	return fmt.Sprintf("%-11s %s", in.Op, strings.Join(parts, ", "))
}

func (c *Code) operandText(kind byte, x int) string {
	switch kind {
	case number:
		return strconv.Itoa(x)
	case constant, stringConst:
		return c.constText(c.Consts[x])
	case globalVar, freeCell:
		return fmt.Sprintf("%c%d", kind, x)
	case function:
		return escapeControls(c.Funcs[x].Name)
	case forward, backward:
		return fmt.Sprintf("@%d", x)
	case builtinCall:
		return fmt.Sprintf("%s/%d", builtins[x&255].Name, x>>8)
	case importIndex:
		return c.Imports[x]
	}
	return fmt.Sprintf("r%d", x)
}

func (c *Code) constText(k Const) string {
	const longest = 60
	switch k.Kind {
	case ConstNone:
		return "None"
	case ConstBool:
		return [...]string{"False", "True"}[k.Bits]
	case ConstInt:
		return strconv.FormatInt(int64(k.Bits), 10)
	case ConstFloat:
		return fmt.Sprintf("float(%v)", math.Float64frombits(k.Bits))
	case ConstFunc:
		return c.operandText(function, int(k.Bits))
	case ConstString:
		if len(k.Text) > longest {
			return fmt.Sprintf("%.*q… (%d bytes)", longest, k.Text, len(k.Text))
		}
		return strconv.Quote(k.Text)
	}
	return "unbound"
}
