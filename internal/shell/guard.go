package shell

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/svm/svm/ir"
)

// A Guard holds scripts to never rules and to a list of programs. It is a guard
// rail: it stops a script that strays, not one that sets out to defeat it.
//
// Call [Guard.Check] before a script starts, [Guard.Arm] to watch it as it
// runs, and [Watch.Stopped] when it has ended. A Guard may be shared.
type Guard struct {
	rules    []rule
	limited  bool
	programs []string
}

// NewGuard returns a guard for the rules that forbid a command. Unless
// anyProgram is true, it also refuses every program but those named, the
// shell's built-ins and harmless filters.
func NewGuard(never []ir.Never, programs []string, anyProgram bool) *Guard {
	g := &Guard{limited: !anyProgram}
	for _, program := range programs {
		g.programs = append(g.programs, path.Base(program))
	}
	for _, n := range never {
		if r, ok := compileRule(n); ok {
			g.rules = append(g.rules, r)
		}
	}
	return g
}

// Check refuses a script whose text shows that it breaks a rule
// ([ir.EPolicyDenied]) or names programs that are not granted ([ir.ECapDenied],
// with all of them in Caps). functions are those left by earlier scripts. A
// script that does not parse passes, so that bash can say what is wrong.
func (g *Guard) Check(script string, functions []string) error {
	if g.idle() {
		return nil
	}
	info, err := Analyse(script)
	if err != nil {
		return nil
	}
	for i, argv := range info.Commands {
		for _, r := range g.rules {
			if r.matches(info.Commands[i:]) {
				return r.refusal(show(argv))
			}
		}
		if argv[0].Text == "trap" && slices.ContainsFunc(argv, func(w Word) bool { return strings.EqualFold(w.Text, "DEBUG") }) {
			return ir.Errorf(ir.EPolicyDenied, "the script changes the DEBUG trap, which svm uses for never rules and sh:PROGRAM").
				Hintf("use set -x to trace a script")
		}
	}
	var missing []string
	for _, name := range info.Grants {
		// A program that the script looks for first may well not be run.
		if g.limited && !slices.Contains(g.programs, name) && !slices.Contains(functions, name) && !slices.Contains(info.Probed, name) {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		return notGranted(missing)
	}
	return nil
}

// Breaks returns the first rule that a script's text shows it to break.
func (g *Guard) Breaks(script string) (ir.Never, bool) {
	if len(g.rules) == 0 {
		return ir.Never{}, false
	}
	if info, err := Analyse(script); err == nil {
		for i := range info.Commands {
			if n := slices.IndexFunc(g.rules, func(r rule) bool { return r.matches(info.Commands[i:]) }); n >= 0 {
				return g.rules[n].Never, true
			}
		}
	}
	return ir.Never{}, false
}

func (g *Guard) idle() bool { return !g.limited && len(g.rules) == 0 }

func show(argv []Word) string {
	texts := make([]string, len(argv))
	for i, word := range argv {
		texts[i] = word.Text
	}
	return strings.Join(texts, " ")
}

func notGranted(programs []string) *ir.Error {
	err := &ir.Error{Code: ir.ECapDenied, Fault: ir.FaultPermission}
	for _, name := range programs {
		err.Caps = append(err.Caps, "sh:"+name)
	}
	err.Message = fmt.Sprintf("running %s is not granted", strings.Join(programs, ", "))
	return err.Hintf("add --caps=%s", strings.Join(err.Caps, ","))
}
