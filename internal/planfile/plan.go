package planfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/svm/svm/internal/block/template"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

// The keys of each mapping.
const (
	planKeys     = "svm description shape rules needs never operators inputs steps output entries covers"
	entryKeys    = "description inputs steps output"
	operatorKeys = "description params run python node text write format beside needs from at"
	neverKeys    = "run path write from at"
	needsKeys    = "commands any_commands python node paths env os"
)

func (p *parser) plan(root *yaml.Node) *plantree.Plan {
	if root.Kind != yaml.MappingNode {
		p.mismatch(member{"a plan", root, root}, "a mapping", startHint)
		return nil
	}
	members, _ := p.mapping(member{"a plan", root, root}, "a mapping")
	if version, ok := find(members, "svm"); !ok {
		p.fail(root, "add `svm: 1` as its first line", "the plan does not say which version of the format it uses")
	} else if !p.version(version) {
		return nil
	}
	plan := new(plantree.Plan)
	main := &plantree.Entry{Pos: p.pos(root)}
	hasMain := has(members, "steps") || has(members, "output")
	if hasMain {
		plan.Entries = append(plan.Entries, main)
	}
	for _, m := range members {
		switch m.name {
		case "svm":
		case "shape":
			plan.Shape = p.choice(m, ir.ShapeWorkflow, ir.ShapeDispatcher, ir.ShapeReference, ir.ShapeMixed)
		case "rules":
			plan.Rules = p.template(m)
		case "needs":
			plan.Needs = p.needs(m)
		case "never":
			for _, rule := range p.list(m) {
				plan.Never = append(plan.Never, p.never(rule))
			}
		case "covers":
			for _, rule := range p.list(m) {
				plan.Covers = append(plan.Covers, p.rule(rule))
			}
		case "operators":
			for _, op := range p.named(m) {
				plan.Operators = append(plan.Operators, p.operator(op))
			}
		case "inputs":
			plan.Inputs = p.fields(m)
		case "entries":
			for _, e := range p.named(m) {
				if e.name == "" && hasMain {
					p.fail(e.key, "give it a name", "the top-level steps are already the entry without a name")
				}
				plan.Entries = append(plan.Entries, p.entry(e))
			}
		default:
			if !p.entryKey(main, m) {
				p.unknown(m, "a plan", strings.Fields(planKeys))
			}
		}
	}
	if len(plan.Entries) == 0 && len(p.errors) == 0 {
		p.fail(root, "add steps, or entries that have steps", "the plan has no steps")
	}
	return plan
}

// version reports whether the rest of the plan is worth reading: the keys of a
// newer format would only give misleading errors.
func (p *parser) version(m member) bool {
	v, _ := number(m.value)
	switch {
	case v > plantree.Version:
		p.fail(m.value, "upgrade svm", "the plan is in format %s, and this svm reads format %d", m.value.Value, plantree.Version)
		return false
	case v != plantree.Version && m.value.Value != "1":
		p.mismatch(m, "the version of the format", "write `svm: 1`")
	}
	return true
}

func (p *parser) entry(m member) *plantree.Entry {
	e := &plantree.Entry{Name: m.name, Pos: p.pos(m.key)}
	members, ok := p.mapping(m, "a mapping with steps")
	for _, m := range members {
		if !p.entryKey(e, m) {
			p.unknown(m, "an entry", strings.Fields(entryKeys))
			ok = false
		}
	}
	if ok && !has(members, "steps") && !has(members, "output") {
		p.fail(m.key, "add steps", "the entry %q has no steps", clip(m.name))
	}
	return e
}

func (p *parser) entryKey(e *plantree.Entry, m member) bool {
	switch m.name {
	case "description":
		e.Description = p.str(m)
	case "inputs":
		e.Inputs = p.fields(m)
	case "steps":
		e.Steps = p.steps(m)
	case "output":
		p.output(e, m)
	default:
		return false
	}
	return true
}

func (p *parser) output(e *plantree.Entry, m member) {
	if m.value.Kind != yaml.MappingNode {
		e.Output = p.expression(m)
		return
	}
	members := p.named(m)
	if value, ok := find(members, "value"); ok {
		e.Output = p.expression(value)
	}
	isType := func(m member) bool {
		return m.name != "description" && slices.Contains(strings.Fields(typeKeys), m.name)
	}
	members = slices.DeleteFunc(members, func(m member) bool { return m.name == "value" })
	switch {
	case len(members) > 0 && e.Output.Src == "" && !slices.ContainsFunc(members, isType):
		p.fail(m.value, "to give a dict, put it under value, as in output: {value: {"+clip(members[0].name)+": …}}", "output has neither a value nor a type")
	case len(members) == 1 && members[0].name == "type" && members[0].value.Kind == yaml.MappingNode:
		e.OutputType = p.typ(members[0])
	case len(members) > 0:
		e.OutputType = p.keywords(members, "output", "value")
	}
}

func (p *parser) operator(m member) *plantree.Operator {
	op := &plantree.Operator{Name: m.name, Pos: p.pos(m.key)}
	members, ok := p.mapping(m, "a mapping with run, python, node or text")
	var bodies []member
	for _, m := range members {
		switch m.name {
		case "description":
			op.Description = p.str(m)
		case "params":
			op.Params = p.fields(m)
		case "run":
			op.Run, bodies = p.filled(m), append(bodies, m)
		case plantree.Python, plantree.Node, plantree.PlainText:
			op.Language, op.Body, bodies = m.name, p.filled(m), append(bodies, m)
		case "write":
			op.Write = p.filled(m)
		case "format":
			op.Format = p.textFormat(m)
		case "beside":
			op.Beside = p.word(m)
		case "needs":
			op.Needs = p.needs(m)
		case "from":
			op.From = p.str(m)
		case "at":
			op.Source = p.place(m)
		default:
			p.unknown(m, "an operator", strings.Fields(operatorKeys))
			ok = false
		}
	}
	switch {
	case !ok:
	case len(bodies) == 0:
		p.fail(m.key, "add run with its command, or python, node or text", "the operator %q has no run", clip(m.name))
	case len(bodies) > 1:
		p.fail(bodies[1].key, "an operator does one thing; keep one", "this operator has both %s and %s", bodies[0].name, bodies[1].name)
	case has(members, "write") && op.Language != plantree.PlainText:
		p.fail(bodies[0].key, "put the file's content under text", "an operator that has write cannot have %s", bodies[0].name)
	case has(members, "format") && !has(members, "write"):
		p.fail(m.key, "add write with the file's path, or remove format", "format is for a text that is written to a file")
	case op.Language == plantree.Python || op.Language == plantree.Node:
		op.Run.Src = template.Script(op.Language, op.Body.Src, op.Params)
	}
	return op
}

func (p *parser) textFormat(m member) string {
	return p.choice(m, plantree.FormatJSON, plantree.FormatYAML, plantree.FormatMarkdown)
}

func (p *parser) never(rule member) (n ir.Never) {
	members, ok := p.mapping(rule, "a list of rules such as `- run: git push --force`")
	for _, m := range members {
		switch m.name {
		case "run":
			n.Run = p.word(m)
		case "path":
			n.Path = p.word(m)
		case "write":
			n.Write = p.word(m)
		case "from":
			n.From = p.str(m)
		case "at":
			n.Source = p.place(m)
		default:
			p.unknown(m, "a never rule", strings.Fields(neverKeys))
			ok = false
		}
	}
	if ok && !has(members, "run") && !has(members, "path") && !has(members, "write") {
		p.fail(rule.value, "add run, path or write", "this never rule forbids nothing")
	}
	return n
}

func (p *parser) needs(m member) (n ir.Needs) {
	members, _ := p.mapping(m, "a mapping such as {commands: [jq]}")
	for _, m := range members {
		switch m.name {
		case "commands":
			n.Commands = p.words(m)
		case "any_commands":
			n.AnyCommands = p.alternatives(m)
		case "python":
			n.Python = p.words(m)
		case "node":
			n.Node = p.words(m)
		case "paths":
			n.Paths = p.words(m)
		case "env":
			n.Env = p.commaWords(m)
		case "os":
			n.OS = p.choices(m, "linux", "darwin", "windows")
		default:
			p.unknown(m, "needs", strings.Fields(needsKeys))
		}
	}
	return n
}

// alternatives reads lists of commands. A flat list is one choice among its commands.
func (p *parser) alternatives(m member) (lists [][]string) {
	elements := p.list(m)
	if len(elements) > 0 && !slices.ContainsFunc(elements, func(e member) bool { return e.value.Kind == yaml.SequenceNode }) {
		elements = []member{m}
	}
	for _, e := range elements {
		if e.value.Kind == yaml.SequenceNode && len(e.value.Content) == 0 {
			p.fail(e.value, "name at least one command", "this list of alternatives is empty")
		}
		lists = append(lists, p.words(e))
	}
	return lists
}
