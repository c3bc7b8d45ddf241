package bytecode

import (
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// sampleCode has every kind of constant and of operand.
func sampleCode() *Code {
	return &Code{
		Imports: []string{"svm:fs.read"},
		Consts: []Const{
			{Kind: ConstString, Text: "a\x1b[2J"}, {Kind: ConstNone}, {Kind: ConstBool, Bits: 1}, {Kind: ConstUnbound},
			{Kind: ConstInt, Bits: math.MaxUint64}, {Kind: ConstInt, Bits: math.MaxInt64},
			{Kind: ConstFloat, Bits: math.Float64bits(1.5)}, {Kind: ConstFunc}, {Kind: ConstString},
		},
		Globals: 1,
		Funcs: []Func{
			{Name: "main", Params: []string{"input"}, Registers: 4, Lines: []CodeLine{{0, 7}, {3, 2}}, Instrs: []Instr{
				{OpConst, 1, 0, 6}, {OpGetGlobal, 1, 0, 0}, {OpIter, 2, 0, 4}, {OpHost, 1, 1, 0}, {OpNext, 2, 1, 3},
				{OpClosure, 1, 2, 1}, {OpCall, 1, 1, 0}, {OpBuiltin, 0, 1, 1 << 8}, {OpSlice, 0, 0, 0}, {OpReturn, 0, 0, 0},
			}},
			{Name: "in\x1bner", Params: []string{"x"}, Defaults: 1, Free: 1, Registers: 1, Instrs: []Instr{
				{OpGetFree, 0, 0, 0}, {OpReturn, 0, 0, 0},
			}},
		},
	}
}

func TestCodeOfVersion1StaysReadable(t *testing.T) {
	stored, err := os.ReadFile("../../testdata/machine/version1.bytecode")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Decode(stored); err != nil || !reflect.DeepEqual(got, sampleCode()) {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func wantRefusal(t *testing.T, what string, err error) {
	t.Helper()
	if err == nil || !strings.HasPrefix(err.Error(), "the bytecode ") {
		t.Errorf("%s: got %v, want a refusal", what, err)
	}
}

func TestDecodeRefusesDamage(t *testing.T) {
	data := sampleCode().Encode()
	for n := range data {
		_, err := Decode(data[:n])
		wantRefusal(t, "cut short", err)
		for bit := range 8 {
			data[n] ^= 1 << bit
			if code, err := Decode(data); err != nil {
				wantRefusal(t, "one bit changed", err)
			} else if reflect.DeepEqual(code, sampleCode()) {
				t.Errorf("bit %d of byte %d is ignored", bit, n)
			}
			data[n] ^= 1 << bit
		}
	}
	data[4] = codeVersion + 1
	if _, err := Decode(data); err == nil || !strings.Contains(err.Error(), "has version 2") {
		t.Errorf("a later version: got %v", err)
	}
}

func TestDecodeRefusesOneLongStringUsedOverAndOver(t *testing.T) {
	c := sampleCode()
	long := Const{Kind: ConstString, Text: strings.Repeat("x", 1<<20)}
	c.Consts = append(c.Consts, slices.Repeat([]Const{long}, 4*MaxCodeSize>>20+1)...)
	_, err := Decode(c.Encode())
	wantRefusal(t, "a string that would be hashed for each use", err)
}

func TestVerifyRefuses(t *testing.T) {
	for name, in := range map[string]Instr{
		"an unknown operation":        {NumOps, 0, 0, 0},
		"a register":                  {OpMove, 4, 0, 0},
		"a register in C":             {OpAdd, 0, 0, 4},
		"an unused operand":           {OpMove, 0, 0, 1},
		"a wide operand":              {OpAddInt, 0, 0, MaxOperand + 1},
		"a constant":                  {OpConst, 0, 0, 9},
		"a name that is no string":    {OpAttr, 0, 0, 1},
		"a global":                    {OpSetGlobal, 0, 1, 0},
		"a captured cell":             {OpFreeCell, 0, 0, 0},
		"a function":                  {OpClosure, 0, 0, 2},
		"a closure's registers":       {OpClosure, 0, 3, 1},
		"a jump past the end":         {OpJump, 0, 0, 10},
		"a cycle that pays no fuel":   {OpJump, 0, 0, 1},
		"a loop that goes forward":    {OpLoop, 0, 0, 2},
		"an iterator's registers":     {OpIter, 3, 0, 2},
		"a slice's registers":         {OpSlice, 0, 1, 0},
		"a list's registers":          {OpList, 0, 2, 3},
		"a call's registers":          {OpCall, 1, 2, 0},
		"keyword registers":           {OpCallNamed, 1, 0, 1},
		"a built-in":                  {OpBuiltin, 0, 0, 255 | 1<<8},
		"too few values for built-in": {OpBuiltin, 0, 0, 0},
		"an import":                   {OpHost, 0, 0, 1},
	} {
		c := sampleCode()
		c.Funcs[0].Instrs[1] = in
		wantRefusal(t, name, c.Verify())
	}
	for name, damage := range map[string]func(*Code){
		"no entry":             func(c *Code) { c.Funcs = nil },
		"an entry with cells":  func(c *Code) { c.Funcs[0].Free = 1 },
		"no return":            func(c *Code) { c.Funcs[1].Instrs = c.Funcs[1].Instrs[:1] },
		"too many defaults":    func(c *Code) { c.Funcs[1].Defaults = 2 },
		"too many parameters":  func(c *Code) { c.Funcs[1].Params = []string{"x", "y"} },
		"a closure's constant": func(c *Code) { c.Consts[7].Bits = 1 },
		"a third truth value":  func(c *Code) { c.Consts[2].Bits = 2 },
		"a foreign import":     func(c *Code) { c.Imports[0] = "wasi:fd.write" },
		"a repeated import":    func(c *Code) { c.Imports = append(c.Imports, c.Imports[0]) },
		"lines out of order":   func(c *Code) { c.Funcs[0].Lines[1].PC = 0 },
	} {
		c := sampleCode()
		damage(c)
		wantRefusal(t, name, c.Verify())
	}
}

func TestDisassemble(t *testing.T) {
	const want = `bytecode version 1, 1 globals
import svm:fs.read

func main(input), 4 registers  ; SKILL.md:3
     0  const       r1, float(1.5)                   ; line 7
     1  getglobal   r1, g0, "a\x1b[2J"
     2  iter        r2, r0, @4
     3  host        r1, r1, svm:fs.read              ; line 2
     4  next        r2, r1, @3
     5  closure     r1, r2, in\x1bner
     6  call        r1, 1
     7  builtin     r0, r1, abs/1
     8  slice       r0, r0
     9  return      r0

func in\x1bner(x), 1 registers
     0  getfree     r0, f0, "a\x1b[2J"
     1  return      r0
`
	var got strings.Builder
	notes := map[string]string{"main": "SKILL.md:3"}
	if err := sampleCode().Disassemble(&got, func(name string) string { return notes[name] }); err != nil || got.String() != want {
		t.Errorf("got %v\n%s", err, &got)
	}
}
