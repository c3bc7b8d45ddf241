package lower

import (
	"encoding/json"
	"maps"
	neturl "net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower/internal/check"
)

// wanter works out the grants that an entry asks for.
type wanter struct {
	g     *generator
	wants []ir.Want
	index map[ir.Want]int // by a want's Cap, Import and Input
	seen  map[any]bool    // called entries and operators
}

// reach is what is known of the way to a step.
type reach struct {
	unit   *unit
	always *bool             // every path gets here; a return step clears it for those after it
	inputs map[string]string // the names that hold an input's value, or one of its items
	types  ir.Fields         // of the inputs
}

func (r reach) sometimes() reach {
	r.always = new(bool)
	return r
}

func wantsOf(g *generator, u *unit, entry *plantree.Entry) []ir.Want {
	w := &wanter{g: g, index: map[ir.Want]int{}, seen: map[any]bool{}}
	r := reach{unit: u, always: new(true), inputs: map[string]string{}, types: inputsOf(u.plan, entry)}
	for _, input := range r.types {
		r.inputs[plantree.Identifier(input.Name)] = input.Name
	}
	w.entry(entry, r)
	return w.wants
}

func (w *wanter) entry(entry *plantree.Entry, r reach) {
	first := len(w.wants)
	w.sequence(entry.Steps, r)
	if len(entry.Steps) == 0 {
		return
	}
	n := w.g.indexes[entry.Steps[0]]
	w.variables(n, false, append(holes(r.unit.plan.Rules), entry.Output))
	if slices.ContainsFunc(w.wants[first:], func(want ir.Want) bool { return want.Import == ir.ImportShell }) {
		w.needs(n, r.unit.plan.Needs)
	}
}

func (w *wanter) add(want ir.Want) {
	key := ir.Want{Cap: want.Cap, Import: want.Import, Input: want.Input}
	if i, ok := w.index[key]; ok {
		if known := w.wants[i]; want.Required && (!known.Required || known.Guess && !want.Guess) {
			w.wants[i] = want
		}
		return
	}
	w.index[key] = len(w.wants)
	w.wants = append(w.wants, want)
}

func (w *wanter) sequence(steps []*plantree.Step, r reach) {
	for _, step := range steps {
		here := r
		if step.If.Src != "" {
			here = r.sometimes()
		}
		w.step(step, here)
		for inner := range plantree.Walk([]*plantree.Step{step}) {
			*r.always = *r.always && inner.Kind != ir.Return && !inner.Guidance
		}
	}
}

func (w *wanter) step(step *plantree.Step, r reach) {
	if step.Handles(ir.FaultPermission) {
		r = r.sometimes() // the plan has its own answer to a refusal
	}
	n, required := w.g.indexes[step], *r.always
	w.variables(n, required, append(operands(step), step.If, step.Value))
	w.needs(n, step.Needs)
	inner := r
	if len(step.Fallback) > 0 || step.OnError == plantree.OnErrorContinue || step.OnError == plantree.OnErrorAsk {
		inner = r.sometimes() // a failure may cut what it holds short
	}
	switch step.Kind {
	case ir.Run:
		w.script(n, required, step.Main)
	case ir.Read:
		if found := holes(step.Main); len(found) == 0 || found[0].Src != "skill_dir" {
			w.add(pathWant(step.Main, r, ":ro", ir.Want{Import: ir.ImportRead, Required: required, Step: n}))
		}
	case ir.Write:
		w.add(pathWant(step.Main, r, "", ir.Want{Import: ir.ImportWrite, Required: required, Step: n}))
	case ir.Fetch:
		w.add(hostWant(step.Main, r, ir.Want{Import: ir.ImportFetch, Required: required, Step: n}))
	case ir.Tool:
		w.add(ir.Want{Cap: "mcp:" + step.Main.Src, Import: ir.ImportTool, Required: required, Step: n})
	case ir.Agent:
		w.agent(n, step, r.unit)
	case ir.Call:
		callee := r.unit.callees[step]
		if entry := calledEntry(callee.plan, step); !w.seen[entry] {
			w.seen[entry] = true
			w.entry(entry, reach{unit: callee, always: new(*inner.always)})
		}
	case ir.Each:
		inner = r.sometimes()
		inner.inputs = maps.Clone(r.inputs)
		names := step.ItemNames()
		for _, name := range names {
			delete(inner.inputs, name)
		}
		if input := r.inputs[step.Main.Src]; input != "" && len(names) == 1 {
			inner.inputs[names[0]] = input
		}
	}
	w.sequence(step.Steps, inner)
	w.sequence(step.Verify, r.sometimes())
	w.sequence(step.Fallback, r.sometimes())
}

// agent adds what a model's tools would use. A model may do without any of it.
func (w *wanter) agent(n int, step *plantree.Step, u *unit) {
	for _, op := range operatorsOf(u.plan, step) {
		if !w.seen[op] {
			w.seen[op] = true
			if op.Write.Src != "" {
				w.add(pathWant(op.Write, reach{unit: u}, "", ir.Want{Import: ir.ImportWrite, Step: w.g.indexes[op]}))
			} else if op.Run.Src != "" {
				w.script(w.g.indexes[op], false, op.Run)
			}
			w.variables(w.g.indexes[op], false, operatorHoles(op))
			w.needs(w.g.indexes[op], op.Needs)
		}
	}
	tools := toolsOf(step)
	if slices.Contains(tools, "sh") {
		w.add(ir.Want{Cap: "sh", Import: ir.ImportShell, Guess: true, Step: n})
	}
	if slices.Contains(tools, "write") || slices.Contains(tools, "edit") {
		w.add(ir.Want{Cap: "fs:.", Import: ir.ImportWrite, Guess: true, Step: n})
	} else if slices.Contains(tools, "read") || slices.Contains(tools, "sh") {
		w.add(ir.Want{Cap: "fs:.:ro", Import: ir.ImportRead, Guess: true, Step: n})
	}
}

func (w *wanter) script(n int, required bool, template plantree.Text) {
	want := ir.Want{Cap: "sh", Import: ir.ImportShell, Required: required, Guess: true, Step: n}
	script, _, err := shell.BindText(template)
	if err != nil {
		return // reported when the script was written
	}
	info, err := shell.Analyse(script)
	if err != nil || info.Dynamic || len(info.Grants) == 0 {
		w.add(want)
	}
	if err != nil {
		return
	}
	// A program in a script may stand on a branch, so it is the host's guard,
	// and not this list, that refuses it.
	for _, program := range info.Grants {
		want.Cap = "sh:" + program
		w.add(want)
	}
	folder := ir.Want{Cap: "fs:.", Import: ir.ImportWrite, Guess: true, Step: n}
	if info.ReadOnly {
		folder.Cap, folder.Import = "fs:.:ro", ir.ImportRead
	}
	w.add(folder)
	for _, host := range info.Hosts {
		w.add(ir.Want{Cap: "net:" + host, Import: ir.ImportFetch, Step: n})
	}
}

var secretName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|PAT)(_|$)`)
})

func variableCap(name string) string {
	if secretName().MatchString(name) {
		return "secret:" + name
	}
	return "env:" + name
}

// variables adds what env() asks for. An expression may not get as far as the
// call, so only the first that a step evaluates counts as required.
func (w *wanter) variables(n int, required bool, exprs []plantree.Text) {
	for _, expr := range exprs {
		if !strings.Contains(expr.Src, "env") {
			continue
		}
		for i, name := range check.EnvNames(expr.Src) {
			first := i == 0 && strings.HasPrefix(expr.Src, "env(")
			w.add(ir.Want{Cap: variableCap(name), Import: ir.ImportEnv, Required: required && first, Guess: true, Step: n})
		}
	}
}

func (w *wanter) needs(n int, needs ir.Needs) {
	for _, name := range needs.Env {
		w.add(ir.Want{Cap: variableCap(name), Import: ir.ImportEnv, Step: n})
	}
}

// soleInput returns the input whose value is the whole of a template, if one is.
func soleInput(template plantree.Text, r reach) string {
	if literals, found, _ := template.Split(); len(found) == 1 && literals[0] == "" && literals[1] == "" {
		return r.inputs[found[0].Src]
	}
	return ""
}

// pathWant names the file itself, or else the folder that its path starts
// with, or that its input has by default.
func pathWant(template plantree.Text, r reach, mode string, want ir.Want) ir.Want {
	literals, found, _ := template.Split()
	scope := path.Clean(literals[0])
	if want.Guess = len(found) > 0; want.Guess {
		scope, want.Input = path.Dir(literals[0]+"x"), soleInput(template, r)
		var usual string
		if t := r.types.Get(want.Input); t != nil && json.Unmarshal(t.Default, &usual) == nil {
			scope = path.Dir(usual)
		}
	}
	if !path.IsAbs(scope) && scope != "." && !strings.HasPrefix(scope, "~") && !strings.HasPrefix(scope, "..") {
		scope = "./" + scope
	}
	want.Cap = "fs:" + scope + mode
	return want
}

func hostWant(template plantree.Text, r reach, want ir.Want) ir.Want {
	literals, found, _ := template.Split()
	if u, err := neturl.Parse(literals[0]); err == nil && u.Host != "" && (len(found) == 0 || u.Path != "" || u.ForceQuery || u.RawQuery != "") {
		want.Cap = "net:" + u.Host
		return want
	}
	want.Cap, want.Guess, want.Input = "net:*", true, soleInput(template, r)
	return want
}
