package derive

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

const (
	// maxOperators bounds the tools of a plan, whose definitions every request carries.
	maxOperators = 24
	// longCommand is the length from which a handle is cheaper than the command that it hides.
	longCommand = 110
)

var setsState = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\w+=|\w+ ?\(\)|(cd|export|source|set|mkdir|\.) )`) })

// offerOperators makes operators of the commands in a span that can be run as
// they are written, and of bundled scripts. A command that only shows a manner
// of use, with sample values, stays text for the sh tool.
func (d *deriver) offerOperators(within span) {
	menu := d.shape != ir.ShapeWorkflow
	for i := within.start; i < within.end && len(d.plan.Operators) < maxOperators; i++ {
		b := d.blocks[i]
		if b.Kind != skill.Fence || len(d.commands[i]) == 0 || d.commands[i][0].Context || d.marks[i] != "" || d.isSetup(b.Section) || d.title(b.Section).has(spareCues) && !menu {
			continue
		}
		if c := d.commands[i][0]; menu {
			d.offerMenu(c)
		} else if len(c.Script) < longCommand {
			continue
		} else if s := d.callable(c.Script); s != nil && isWhole(s) {
			// The steps around it refer to its parts, so the text keeps it.
			op := d.addOperator(c, s, d.handle(c, ""))
			op.Description = "Runs the commands marked " + op.Name + "."
			d.marks[i] = "[" + op.Name + "]"
		}
	}
	if menu {
		d.offerScripts()
	}
}

// callable returns the script for a command that needs nothing but its parameters.
func (d *deriver) callable(source string) *script {
	s := d.readScript(source, true)
	if s == nil || isSetupScript(source) || endless().MatchString(withoutComments(source)) || !d.isLiteral(s) || len(s.info.Commands) == 0 {
		return nil
	}
	// A fragment that teaches shell reads variables that no one is meant to supply.
	teaches := slices.ContainsFunc(s.params, func(p *param) bool { return p.spelling[0] == '$' && p.argument < 0 }) &&
		(len(s.info.Assigned) > 0 || s.info.Commands[0][0].Text == "echo" || len(s.info.Grants) == 0)
	if teaches || phraseOf(strings.Join(comment().FindAllString(source, -1), " ")).has(negationCues) {
		return nil
	}
	return s
}

// offerMenu replaces a fence by handles, if each of its commands can be an operator.
func (d *deriver) offerMenu(c *skill.Command) {
	sources := statements(c.Script)
	if len(sources) > 1 && (slices.ContainsFunc(sources, setsState().MatchString) || d.procedure != nil && d.procedure.holds(c.Block)) {
		sources = []string{c.Script} // its commands build on each other
	}
	if len(sources) == 0 || phraseOf(strings.Join(comment().FindAllString(c.Script, -1), " ")).has(negationCues) {
		return
	}
	if len(d.plan.Operators)+len(sources) > maxOperators {
		return
	}
	var scripts []*script
	for _, source := range sources {
		s := d.callable(source)
		// Without a placeholder, a quoted word or a value is likely to be a sample.
		if s == nil || len(s.params) == 0 && (len(sources) > 3 || s.bundled || strings.ContainsAny(source, `"'`) || d.hasSampleValues(s)) {
			return
		}
		scripts = append(scripts, s)
	}
	var names []string
	rest := c.Script
	for _, s := range scripts {
		before, after, _ := strings.Cut(rest, s.source)
		trailing, _, _ := strings.Cut(after, "\n")
		note := strings.TrimSpace(strings.ReplaceAll(cmp.Or(strings.TrimSpace(trailing), before), "#", ""))
		rest = after[len(trailing):]
		handle := d.handle(c, note)
		if len(scripts) > 1 && note == "" {
			handle = s.name()
		}
		op := d.addOperator(c, s, handle)
		// A short command is its own best description, and one that may hold a sample must be seen to be adapted.
		if len(s.source) < longCommand || d.hidesSample(s) {
			op.Description = oneLine(s.source, note)
		}
		if s.bundled && len(s.info.Commands) == 1 && !strings.Contains(s.source, "#") && !slices.ContainsFunc(s.params, func(p *param) bool { return p.typ.Items != nil || p.name == "options" }) {
			// The script's other options are in the prose.
			more := s.param("<options>", true).typ
			more.Default = json.RawMessage("[]")
			op.Params, op.Run.Src = append(op.Params, ir.Field{Name: "options", Type: more}), op.Run.Src+" ${{ options }}"
		}
		names = append(names, op.Name)
	}
	d.stands[c.Block] = strings.TrimSpace("→ " + strings.Join(names, ", ") + "\n" + strings.TrimSpace(rest))
}

// hidesSample reports whether a script searches for a fixed word or sends a fixed field.
func (d *deriver) hidesSample(s *script) bool {
	for _, words := range s.info.Commands {
		for i, w := range words[1:] {
			searches := cues("|grep|rg|").hold(words[0].Program()) && !strings.HasPrefix(w.Text, "-")
			if w.Literal && (searches || cues("|-d|--data|-f|-F|--data-urlencode|").hold(words[i].Text) && strings.ContainsAny(w.Text, "={")) {
				return true
			}
		}
	}
	return false
}

func oneLine(source, note string) string {
	if strings.Contains(source, "\n") {
		return source
	}
	return strings.TrimSuffix(source+" # "+strings.Join(strings.Fields(note), " "), " # ")
}

// handle returns the words that say what a command is for.
func (d *deriver) handle(c *skill.Command, note string) string {
	if note != "" {
		return strings.Join(strings.Fields(note), " ")
	}
	if lead := c.Block - 1; lead >= 0 && d.blocks[lead].Kind == skill.Paragraph && len(d.blocks[lead].Content) < 80 && isOrder(d.prose[lead].verb()) {
		return strings.Trim(strings.Join(strings.Fields(d.blocks[lead].Content), " "), "*:.")
	}
	return d.Sections[d.blocks[c.Block].Section].Title
}

// nameFrom joins the first words of a handle that say something.
func nameFrom(handle string) string {
	const filler cues = "|a|an|the|all|of|for|from|to|in|on|by|and|with|as|your|step|this|usage|specific|`|,|.|"
	words := slices.DeleteFunc(strings.Fields(string(phraseOf(handle))), func(w string) bool { return filler.hold(w) || w[0] <= '9' || w[0] > 'z' })
	return strings.Join(words[:min(len(words), 3)], "_")
}

func (d *deriver) addOperator(c *skill.Command, s *script, handle string) *plantree.Operator {
	op := &plantree.Operator{
		Name:        d.newName(cmp.Or(nameFrom(handle), s.name())),
		Description: cmp.Or(quotation(handle), s.name()),
		Run:         plantree.Text{Src: s.template(func(p *param) string { return p.name })},
		From:        quotation(s.source),
		Source:      c.Pos,
	}
	for _, p := range s.params {
		op.Params = append(op.Params, ir.Field{Name: p.name, Type: p.typ})
	}
	d.plan.Operators, d.offered[op.Name] = append(d.plan.Operators, op), c.Block
	return op
}

// offerScripts gives each bundled script that the text shows in use, and that
// has no operator yet, one that takes any arguments.
func (d *deriver) offerScripts() {
	seen := map[string]bool{}
	for block, commands := range d.commands {
		if _, replaced := d.stands[block]; replaced {
			continue
		}
		for _, c := range commands {
			for line := range strings.Lines(c.Script) {
				call, file := d.scriptCall(line)
				if call == "" || seen[file] || c.Context || len(d.plan.Operators) >= maxOperators {
					continue
				}
				seen[file] = true
				s := d.readScript(call+" <args>", true)
				if s == nil || !s.bundled || len(s.params) != 1 {
					continue
				}
				op := d.addOperator(c, s, strings.TrimSuffix(file, path.Ext(file)))
				op.Description, op.From = "Runs "+file+".", call
			}
		}
	}
}

// scriptCall returns the start of a line up to the script that it runs, and the script's name.
func (d *deriver) scriptCall(line string) (call, file string) {
	words := strings.Fields(line)
	for i, word := range words[:min(len(words), 3)] {
		if file := path.Base(strings.Trim(word, `"`)); scriptRunner(file) != "" {
			return strings.Join(words[:i+1], " "), file
		}
		if !interpreters.hold(word) && word != "uv" && word != "npx" {
			break
		}
	}
	return "", ""
}

// operatorsIn returns the names of the operators that a slot's text shows.
func (d *deriver) operatorsIn(s span) []string {
	names := []string{}
	for _, op := range d.plan.Operators {
		if s.holds(d.offered[op.Name]) {
			names = append(names, op.Name)
		}
	}
	return names
}
