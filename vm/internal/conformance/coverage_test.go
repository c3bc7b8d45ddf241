package conformance

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/internal/bytecode"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
	"github.com/svm/svm/vm/internal/engine"
)

// To be compiled into a case is not to be covered. An operation is, if some case
// ends otherwise once each use of it is replaced by a return.
func TestSuiteCoversEveryOperationAndBuiltin(t *testing.T) {
	s := must(built())(t)
	code := codeOf(t, s.Modules[writtenModule])
	noticed := func(uses func(bytecode.Instr) bool) bool {
		broken := *code
		broken.Funcs = slices.Clone(code.Funcs)
		var first []string // the cases that are most likely to notice
		for i, f := range broken.Funcs {
			broken.Funcs[i].Instrs = slices.Clone(f.Instrs)
			for pc, in := range f.Instrs {
				if uses(in) {
					broken.Funcs[i].Instrs[pc] = bytecode.Instr{Op: bytecode.OpReturn}
					first = append(first, strings.TrimPrefix(f.Name, "case"))
				}
			}
		}
		m := must(engine.Load(t.Context(), &broken, code.Imports, engine.Options{Native: true}))(t)
		for _, likely := range []bool{true, false} {
			for _, c := range s.Machine {
				if c.Module == writtenModule && c.Fault == nil && slices.Contains(first, c.Input) == likely {
					if _, same, _ := repeat(t.Context(), m, c); !same {
						return true
					}
				}
			}
		}
		return false
	}
	if noticed(func(bytecode.Instr) bool { return false }) {
		t.Fatal("a case fails with nothing replaced")
	}
	for op := range bytecode.NumOps {
		if !noticed(func(in bytecode.Instr) bool { return in.Op == op }) {
			t.Errorf("no case depends on the operation %s", op)
		}
	}
	for i, b := range bytecode.Builtins() {
		if !noticed(func(in bytecode.Instr) bool { return in.Op == bytecode.OpBuiltin && int(in.C&255) == i }) {
			t.Errorf("no case depends on the built-in %s", b.Name)
		}
	}
}

// declared returns what the first group of a pattern matches in a source file,
// so that a constant that is added later needs a case too.
func declared(t *testing.T, file, pattern string) (values []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(must(os.ReadFile("../../../"+file))(t), -1) {
		values = append(values, string(match[1]))
	}
	if len(values) == 0 {
		t.Fatalf("nothing in %s matches %s", file, pattern)
	}
	return values
}

// observed lists what happens in the suite's runs, by their results and journals.
func observed(t *testing.T, s *Suite) map[string]bool {
	seen, programs := map[string]bool{}, map[string]*ir.Program{}
	for _, c := range s.Machine {
		if c.Fault != nil {
			seen["fault "+c.Fault.Kind] = true
		}
	}
	for _, c := range s.Withheld {
		seen["withheld "+c.Import] = true
	}
	for _, c := range s.Runs {
		if programs[c.Module] == nil {
			programs[c.Module] = must(vm.Extract(s.Modules[c.Module]))(t)
		}
		program, journal := programs[c.Module], vm.MemoryJournal(c.Journal)
		seen["outcome "+c.Result.Outcome] = true
		if e := c.Result.Error; e != nil {
			seen[c.Result.Outcome+" "+e.Code], seen["message "+e.Message] = true, true
		}
		if r := c.Result.Request; r != nil {
			seen["request "+r.Kind] = true
		}
		for event, err := range vm.Events(t.Context(), program, &journal) {
			for _, visit := range must(event, err)(t).Visits {
				if visit.Entered > 0 {
					seen["step "+string(program.Manifest.Steps[visit.Step].Kind)] = true
				}
			}
			if event.Kind == vm.EntryEnd && event.ByModel && event.Error != nil {
				seen["told "+event.Error.Code] = true
			}
			if event.Kind == vm.EntryHold && event.Error != nil && slices.Contains(c.Lacks, event.Import) {
				seen["unlinked "+event.Import] = true
			}
		}
	}
	return seen
}

func TestSuiteCoversEveryStepLimitAndRefusal(t *testing.T) {
	seen := observed(t, must(built())(t))
	need := func(kind string, names ...string) {
		for _, name := range names {
			if !seen[kind+" "+name] {
				t.Errorf("no case has: %s %s", kind, name)
			}
		}
	}
	need("step", declared(t, "ir/step.go", `\bKind = "(\w+)"`)...)
	need("step", string(ir.OperatorKind))
	need("outcome", vm.Done, vm.Guidance, vm.Waiting, vm.Blocked, vm.Failed)
	need("request", vm.KindAsk, vm.KindAgent, vm.KindConfirm)
	need("fault", engine.FaultFuel, engine.FaultMemory, engine.FaultDepth, engine.FaultThrown)
	need("withheld", declared(t, "ir/program.go", `= "(svm:\w+\.\w+)"`)...)
	need("unlinked", declared(t, "ir/program.go", `= "(svm:(?:fs|sh|net|env|mcp)\.\w+)"`)...)
	for _, code := range declared(t, "ir/error.go", `= "(E_\w+)"`) {
		if vm.Blocks(code) {
			need(vm.Blocked, code)
		}
		if vm.Blocks(code) && code != ir.EModel {
			need("told", code)
		}
	}

	// A limit is known by the words of its error.
	limits := []string{"ran out of fuel", "needs more memory", "nest too deeply", "too large to compute with", "ran out of time",
		"too large for a command line", "was still false after", "turns", "nested more than"}
	for _, words := range limits {
		for message := range seen {
			seen["limit "+words] = seen["limit "+words] || strings.HasPrefix(message, "message ") && strings.Contains(message, words)
		}
	}
	need("limit", limits...)
	need(vm.Failed, ir.ESlotInvalid, ir.EInput, ir.EStepFailed, ir.ELimit)
}

func TestGeneratedCasesAreNotTrivial(t *testing.T) {
	s := must(built())(t)
	count := map[string]int{}
	for _, c := range s.Machine {
		if !regexp.MustCompile(`^program \d+$`).MatchString(c.Name) {
			continue
		}
		if len(c.Turns) > 0 {
			count["programs that call"]++
		}
		if slices.ContainsFunc(c.Turns, func(turn Turn) bool { return len(turn.Calls) > 1 }) {
			count["programs whose calls overlap"]++
		}
		if c.Fault == nil && !strings.HasPrefix(c.Result, `"error`) {
			count["programs with a value"]++
		}
	}
	for _, c := range s.Runs {
		if !strings.HasPrefix(c.Name, "plan ") {
			continue
		}
		count["plans that end as "+c.Result.Outcome]++
		if !slices.IsSortedFunc(c.Script, func(a, b Answer) int { return int(a.ID) - int(b.ID) }) {
			count["plans answered out of order"]++
		}
	}
	t.Log(count)
	for what, least := range map[string]int{
		"programs that call": generatedPrograms, "programs whose calls overlap": 500, "programs with a value": 750,
		"plans that end as done": 40, "plans that end as failed": 5, "plans that end as blocked": 5, "plans answered out of order": 20,
	} {
		if count[what] < least {
			t.Errorf("%d %s, want at least %d", count[what], what, least)
		}
	}
}
