package derive

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

// flow turns stages into steps.
type flow struct {
	*deriver
	values   map[string]string // the expression for each parameter
	shown    []plantree.Text   // results that later slots see
	approved int               // the block up to which approvals have been asked for
	told     int               // the block up to which a slot is sure to have shown the steps
	unread   []*gate           // gates since the last slot whose exit codes are passed on
}

// workflow adds the steps of a procedure that has gates, and returns the plan's output.
func (d *deriver) workflow(gates []*gate) plantree.Text {
	stages := d.divide(gates)
	last := stages[len(stages)-1]
	// A closing "report the name" is not worth a round trip: the slot before can write it.
	reports := len(stages) > 1 && d.onlyReports(last, stages[len(stages)-2])
	if reports {
		stages = stages[:len(stages)-1]
		stages[len(stages)-1].end = last.end
	}
	f := &flow{deriver: d, values: map[string]string{}, approved: d.procedure.start, told: d.procedure.start}
	for _, st := range stages {
		for _, g := range slices.Concat(st.probes, st.gates) {
			d.marks[g.command.Block] = "[svm runs this after you answer. Do not run it.]" // until it has run
		}
	}
	d.offerOperators(d.procedure.span)

	before, left := d.essentials(span{0, d.procedure.start})
	after, more := d.essentials(span{d.procedure.end, len(d.blocks)})
	d.offerTemplates(slices.Concat(d.procedure.blocks(), after), rendered)
	for name, block := range d.offered {
		d.offered[name] = min(block, d.procedure.end-1) // a template that follows the steps is the last slot's
	}
	listing := d.listing(append(left, more...))
	var output plantree.Text
	for n, st := range stages {
		for _, g := range st.probes {
			f.run(g)
		}
		final := n == len(stages)-1
		if len(stages) == 1 {
			output = f.slot(st, paragraphs(d.render(slices.Concat(before, st.blocks(), after)), listing), final)
		} else {
			general, results := d.partition(slices.Concat(before, after))
			d.plan.Rules.Src = paragraphs(d.render(general), listing)
			output = f.slot(st, paragraphs(d.render(results), f.position(st, final), d.render(d.withHeading(span{f.told, st.end}))), final)
		}
		for _, g := range st.gates {
			f.confirm(g)
			f.run(g)
		}
	}
	return output
}

// partition sets apart the sections that show the output of context commands, which rules cannot see.
func (d *deriver) partition(blocks []int) (general, results []int) {
	live := map[int]bool{}
	for c := range d.context {
		live[d.blocks[c.Block].Section] = true
	}
	for _, i := range blocks {
		if live[d.blocks[i].Section] {
			results = append(results, i)
		} else {
			general = append(general, i)
		}
	}
	return general, results
}

// withHeading returns a span's blocks. If it begins within a step, that step's title and the gate just run come first.
func (d *deriver) withHeading(st span) []int {
	from := st.start
	for _, s := range d.procedure.steps {
		if s.start < st.start && st.start < s.end {
			if previous := st.start - 1; previous > s.start {
				return append([]int{s.start}, span{previous, st.end}.blocks()...)
			}
			from = s.start
		}
	}
	return span{from, st.end}.blocks()
}

func (f *flow) position(st *stage, final bool) string {
	switch {
	case f.told == f.procedure.start && final:
		return ""
	case f.told == f.procedure.start:
		return "Do only these steps; the rest come later."
	case !final:
		return "The earlier steps are done. Do only these; the rest come later."
	case st.start == st.end:
		return "All the steps are done. Tell the user the outcome."
	}
	return "The earlier steps are done. Do the rest."
}

// run adds a gate's steps.
func (f *flow) run(g *gate) {
	lenient := f.handlesFailure(g)
	if lenient {
		f.unread = append(f.unread, g)
	}
	scripts, mark := []*script{g.script}, "[svm ran this: see %s.]"
	if partial := slices.ContainsFunc(g.script.params, func(p *param) bool { return f.values[p.name] == "" }); partial {
		scripts, mark = f.leadingProbes(g), "[svm ran the commands before the first placeholder: see %s. Run the rest.]"
	} else if g.harmless {
		scripts = f.separately(g.script)
	}
	var ids []string
	for _, s := range scripts {
		step := f.addRun(g.command, s, func(p *param) string { return f.values[p.name] })
		step.AnyOK = lenient
		if !step.AnyOK && s.info.OneIsAnswer() {
			step.OK = []int{0, 1}
		}
		ids = append(ids, step.ID)
		if echo := echoAssigned(s); echo != "" {
			values := &plantree.Step{Kind: ir.Run, ID: f.newName("variables"), Main: plantree.Text{Src: echo}, AnyOK: true, From: step.From, Source: step.Source}
			f.steps, ids = append(f.steps, values), append(ids, values.ID)
		}
	}
	for _, id := range ids {
		f.shown = append(f.shown, plantree.Text{Src: id})
	}
	f.marks[g.command.Block] = fmt.Sprintf(mark, strings.Join(ids, ", "))
}

// separately cuts a fence of probes into its commands, so that one that fails
// does not hide the others and each output has a name.
func (f *flow) separately(whole *script) []*script {
	const most = 12
	parts := statements(whole.source)
	if len(parts) > most || len(whole.info.Assigned) > 0 {
		return []*script{whole}
	}
	var scripts []*script
	for _, source := range parts {
		s := f.readScript(source, true)
		if s == nil || slices.ContainsFunc(s.params, func(p *param) bool { return f.values[p.name] == "" }) {
			return []*script{whole}
		}
		scripts = append(scripts, s)
	}
	return scripts
}

// echoAssigned returns a command that prints the variables that a script sets,
// since the prose goes on to reason about them.
func echoAssigned(s *script) string {
	var pairs []string
	for _, name := range s.info.Assigned {
		if !isSecretName(name) && strings.Contains("\n"+s.source, "\n"+name+"=") {
			pairs = append(pairs, name+"=$"+name)
		}
	}
	if len(pairs) == 0 || !isHarmless(s) {
		return ""
	}
	return `echo "` + strings.Join(pairs, " ") + `"`
}

// confirm asks a person before a gate, if the text since the last such question calls for it.
func (f *flow) confirm(g *gate) {
	if g.harmless {
		return
	}
	if f.needsApproval(span{f.approved, g.command.Block + 1}) {
		step := &plantree.Step{Kind: ir.Confirm, ID: f.newName("approve_" + g.script.name())}
		step.Main.Src = "Run this?\n\n" + g.script.template(func(p *param) string { return f.values[p.name] })
		f.cite(step, max(g.lead, g.step.start))
		f.steps = append(f.steps, step)
	}
	f.approved = g.command.Block + 1
}

// slot adds a stage's agent step and returns the expression for its report to the user.
func (f *flow) slot(st *stage, text string, final bool) plantree.Text {
	// A model must be able to end the run if a command may have failed, or if looking at a probe is all that it is here for.
	judges := slices.ContainsFunc(f.unread, func(g *gate) bool { return !g.harmless || !st.work && len(st.params) == 0 })
	if !st.work && len(st.params) == 0 && !judges {
		return plantree.Text{}
	}
	told := f.told
	f.told, f.unread = st.end, nil
	step := &plantree.Step{Kind: ir.Agent, ID: f.newName(f.slotName(st)), Main: plantree.Text{Src: text}, With: slices.Clone(f.shown), Operators: f.operatorsIn(span{told, st.end})}
	f.cite(step, min(st.start, f.procedure.end-1))
	f.steps = append(f.steps, step)
	if len(st.gates) == 0 {
		return plantree.Text{Src: step.ID}
	}

	answer := &ir.Type{Type: ir.Names{"object"}}
	field := func(name string, t *ir.Type, required bool) {
		answer.Properties = append(answer.Properties, ir.Field{Name: name, Type: t})
		if required {
			answer.Required = append(answer.Required, name)
		}
	}
	sentence := func(description string) *ir.Type { return &ir.Type{Type: ir.Names{"string"}, Description: description} }
	step.Returns = answer
	var missing []string
	for _, p := range st.params {
		given := f.addInput(p)
		field(p.name, p.typ, true)
		missing = append(missing, given+" == None")
		step.Main.Src += `${{ "" if ` + given + ` == None else "\n` + p.name + ` is given: " + json.encode(` + given + `) }}`
		f.bind(p, given+" if "+given+" != None else "+step.ID+`["`+p.name+`"]`)
	}
	stops := judges || st.work && (f.proseIn(span{st.start, st.gates[len(st.gates)-1].command.Block + 1}).asserts(stopCues) || f.stopsAnywhere())
	if stops {
		field("stop", sentence("Only if the run must end here: why, for the user. Other values may then be empty."), false)
		f.insertAfter(step, &plantree.Step{Kind: ir.Return, ID: f.newName("stopped"), If: plantree.Text{Src: step.ID + `["stop"]`}, Main: plantree.Text{Src: step.ID + `["stop"]`}, From: step.From, Source: step.Source})
	}
	switch {
	case final:
		field("report", sentence("For the user, as if the remaining commands had succeeded."), true)
		return plantree.Text{Src: step.ID + `["report"]`}
	case st.work || stops || len(missing) == 0:
		field("notes", sentence("All that later steps need to know of your work."), true)
		f.shown = append(f.shown, plantree.Text{Src: step.ID + ".notes"})
	default:
		step.If.Src, f.told = strings.Join(missing, " or "), told
	}
	return plantree.Text{}
}

// stopsAnywhere reports whether the text around the steps gives a reason to stop.
func (f *flow) stopsAnywhere() bool {
	around := f.proseIn(span{0, f.procedure.start}) + f.proseIn(span{f.procedure.end, len(f.blocks)})
	return around.asserts("|stop|abort|refuse|do not proceed|do not continue|")
}

func (f *flow) insertAfter(step, next *plantree.Step) {
	f.steps = slices.Insert(f.steps, slices.Index(f.steps, step)+1, next)
}

// addInput declares the optional input for a parameter, and returns the expression for its value if the run was given one.
func (f *flow) addInput(p *param) string {
	t := *p.typ
	t.Default, t.Description = json.RawMessage("null"), p.spelling+" in the skill; a model chooses it if it is not given"
	name := f.newName(p.name)
	f.plan.Inputs = append(f.plan.Inputs, ir.Field{Name: name, Type: &t})
	if p.argument >= 0 {
		return "(" + name + " if " + name + " != None else " + argumentOr(p.argument, "None") + ")"
	}
	return name
}

// bind names a parameter's final value, for the commands and the later slots.
func (f *flow) bind(p *param, value string) {
	last := f.steps[len(f.steps)-1]
	step := &plantree.Step{Kind: ir.Set, ID: f.newName("chosen_" + p.name), Main: plantree.Text{Src: value}, From: last.From, Source: last.Source}
	f.steps, f.shown = append(f.steps, step), append(f.shown, plantree.Text{Src: step.ID})
	f.values[p.name] = step.ID
}

func (f *flow) slotName(st *stage) string {
	for _, s := range f.procedure.steps {
		if s.end > st.start {
			return fmt.Sprint("step_", s.number)
		}
	}
	return "finish"
}
