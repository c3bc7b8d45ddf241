// Package derive makes a plan from a skill's Markdown alone.
//
// It finds the skill's procedure, if it has one, gives code the commands that
// the text orders unconditionally, and leaves everything else, with its words
// intact, to as few agent slots as it can. Running an example is far worse than
// one more model call, so every doubt is settled in favour of the model.
package derive

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

// Codes of this package's diagnostics.
const (
	codeArguments = "W_ARGUMENT_NUMBERS"
	codeContext   = "W_CONTEXT_NOT_RUN"
)

// maxRuns bounds the context commands of one plan, and likewise its gates, its never rules and the like.
const maxRuns = 200

// deriver holds what is known of a skill and the plan so far.
type deriver struct {
	*skill.Skill
	blocks    []skill.Block      // those of SKILL.md
	prose     []phrase           // by block; empty for code
	commands  [][]*skill.Command // by block
	sections  []span             // the blocks of each section of SKILL.md, with its subsections
	procedure *procedure         // nil unless the skill has exactly one
	recipes   int                // how many procedures it has
	shape     string
	firstArg  int // the N for which $N is the first argument, or -1 if $N is never one

	plan        *plantree.Plan
	steps       []*plantree.Step
	diagnostics []ir.Diagnostic
	names       map[string]int            // ids, inputs and operators
	context     map[*skill.Command]string // the id of the step that runs a context command
	marks       map[int]string            // remarks that follow a block in a prompt
	stands      map[int]string            // handles that stand in a block's place
	offered     map[string]int            // the block of each operator
	assigned    map[string]bool           // shell variables that gates set
	provisos    []proviso                 // once needed
	stepProse   phrase                    // of the procedure, once needed
	searches    int                       // of allProse
	lifts       int                       // fences that were weighed as templates
	allProse    string                    // of SKILL.md, once needed
}

// span is the blocks from start up to end.
type span struct{ start, end int }

func (s span) holds(block int) bool { return s.start <= block && block < s.end }

func study(s *skill.Skill) *deriver {
	d := &deriver{Skill: s, names: map[string]int{}, context: map[*skill.Command]string{}, marks: map[int]string{}, stands: map[int]string{}, offered: map[string]int{}}
	for i, b := range s.Blocks {
		if b.Pos.File != skill.MainFile {
			break
		}
		d.blocks = s.Blocks[:i+1]
		d.prose = append(d.prose, proseOf(b))
		if b.Section == len(d.sections) {
			d.sections = append(d.sections, span{start: i})
		}
		for section := b.Section; section >= 0; section = s.Parent(section) {
			d.sections[section].end = i + 1
		}
	}
	d.commands = make([][]*skill.Command, len(d.blocks))
	for i, c := range s.Commands {
		if c.Block < len(d.blocks) {
			d.commands[c.Block] = append(d.commands[c.Block], &s.Commands[i])
		}
	}
	d.findProcedure()
	if d.shape = d.classify(); d.shape == ir.ShapeReference && d.isMenuOfPrograms() {
		d.shape = ir.ShapeDispatcher
	}
	return d
}

// Shape says whether a skill is a workflow, a dispatcher, a reference or a mix.
func Shape(s *skill.Skill) string { return study(s).shape }

// Plan derives a skill's plan. It cannot fail: what it does not understand stays text.
func Plan(s *skill.Skill) (*plantree.Plan, []ir.Diagnostic) {
	d := study(s)
	d.plan = &plantree.Plan{Shape: d.shape, Needs: s.Needs, Never: d.nevers()}
	d.countArguments()
	d.runContext()
	entry := &plantree.Entry{}
	switch gates := d.findGates(); {
	case len(gates) > 0:
		entry.Output = d.workflow(gates)
	case d.shape == ir.ShapeReference:
		d.single(true)
	default:
		d.single(false)
	}
	entry.Steps = d.steps
	d.plan.Entries = []*plantree.Entry{entry}
	return d.plan, d.diagnostics
}

// runContext adds a step for each context command. Whatever one prints takes
// its place in the text, so a failure is the model's to read.
func (d *deriver) runContext() {
	ids := map[string]string{}
	for _, commands := range d.commands {
		for _, c := range commands {
			if !c.Context {
				continue
			}
			if id := ids[c.Script]; id != "" {
				d.context[c] = id
				continue
			}
			var s *script
			if len(d.steps) < maxRuns {
				s = d.readScript(c.Script, false)
			}
			if s == nil {
				d.remark(ir.SeverityWarning, codeContext, c.Pos, "this context command is shown as text: it is not valid bash, or there are too many")
				continue
			}
			step := d.addRun(c, s, d.given)
			step.AnyOK = true
			d.context[c], ids[c.Script] = step.ID, step.ID
		}
	}
}

// addRun adds a step that runs s, with value giving the expression for each parameter.
func (d *deriver) addRun(c *skill.Command, s *script, value func(*param) string) *plantree.Step {
	step := &plantree.Step{Kind: ir.Run, ID: d.newName(s.name()), Main: plantree.Text{Src: s.template(value)}, From: quotation(s.source), Source: c.Pos}
	d.steps = append(d.steps, step)
	return step
}

// single makes the whole skill one agent slot.
func (d *deriver) single(guidance bool) {
	all := span{0, len(d.blocks)}
	step := &plantree.Step{Kind: ir.Agent, ID: d.newName("work"), Guidance: guidance}
	if !guidance {
		d.offerOperators(all)
	}
	kept, left := d.essentials(all)
	size := lookupSize
	if d.isCookbook() {
		size = recipesSize
	}
	switch {
	case len(d.blocks) == 0:
		step.Main.Src = plantree.Escape(d.Name + ": " + d.Description)
	case guidance && len(d.context) == 0, d.procedure == nil && d.shape != ir.ShapeWorkflow && d.size(kept) > size*3/2 && len(d.stands) == 0:
		d.offerTemplates(all.blocks(), chosen)
		step.Main.Src = fmt.Sprintf("${{ relevant(task + \" \" + arguments, %d) }}\n\n${{ index() }}", size)
		for _, earlier := range d.steps {
			step.With = append(step.With, plantree.Text{Src: earlier.ID})
		}
	case guidance:
		d.offerTemplates(kept, chosen)
		step.Main.Src = paragraphs(d.render(kept), d.listing(left))
	default:
		d.offerTemplates(kept, rendered)
		step.Main.Src = paragraphs(d.render(kept), d.listing(left))
	}
	d.cite(step, 0)
	d.steps = append(d.steps, step)
}

// isCookbook reports whether the skill is mostly commands. Its sections are then
// recipes that stand alone, where those of a specification all bind at once.
func (d *deriver) isCookbook() bool {
	commands, all := 0, 0
	for i, b := range d.blocks {
		if all += len(b.Text); b.Kind == skill.Fence && len(d.commands[i]) > 0 {
			commands += len(b.Text)
		}
	}
	return commands*2 > all
}

// cite ties a slot to the block where its text begins.
func (d *deriver) cite(step *plantree.Step, block int) {
	if block < len(d.blocks) {
		step.From, step.Source = quotation(d.blocks[block].Content), d.blocks[block].Pos
	}
}

// quotation returns the start of a block's first line that is not a comment.
func quotation(text string) string {
	const enough = 60
	first := ""
	for line := range strings.Lines(text) {
		if first = strings.TrimSpace(line); first != "" && first[0] != '#' {
			break
		}
	}
	if len(first) > enough {
		if cut := strings.IndexByte(first[enough:], ' '); cut >= 0 {
			return first[:enough+cut]
		}
	}
	return first
}

// newName returns an identifier like want that nothing else in the plan has.
func (d *deriver) newName(want string) string {
	base := identifier(want)
	name := base
	for d.names[name] > 0 {
		d.names[base]++
		name = base + "_" + strconv.Itoa(d.names[base])
	}
	d.names[name] = 1
	return name
}

// reserved are Starlark's keywords, the names that derived expressions use or
// would hide, the built-in tools, and the other keys of a slot's answer.
const reserved = ` and as assert async await break class continue def del elif else except finally for from global if import in is
 lambda load nonlocal not or pass raise return try while with yield task arguments argv skill_dir cwd env flags words re slug printed section
 relevant index len str json answer error sh read write edit fetch guide ask_user stop notes report host throw catch parallel context
 set_context opaque unwrap main `

// identifier makes a name for expressions out of any text.
func identifier(text string) string {
	const longest = 40
	name := strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "_")
	name = strings.TrimRight(name[:min(len(name), longest)], "_")
	switch {
	case name == "":
		return "value"
	case name[0] <= '9':
		return "n" + name
	case strings.Contains(reserved, " "+name+" ") || strings.Contains(reserved, " "+name+"\n"):
		return "the_" + name
	}
	return name
}

func (d *deriver) remark(severity, code string, pos ir.Pos, format string, args ...any) {
	const most = 50
	if len(d.diagnostics) < most {
		d.diagnostics = append(d.diagnostics, ir.Diagnostic{Severity: severity, Code: code, Pos: pos, Message: fmt.Sprintf(format, args...)})
	}
}
