package planfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

const (
	commonKeys = "id if from at timeout retry on_error needs caps lock"
	retryKeys  = "max delay on"
)

// kindSpec lists the keys that a kind of step has besides its own and the common ones.
type kindSpec struct {
	kind       ir.Kind
	expression bool // its own key holds an expression, not a template
	keys       []string
}

// kinds has the group last, since steps is also a key of each and until.
var kinds = [...]kindSpec{
	{ir.Run, false, []string{"ok", "stdin", "env", "cwd", "background", "idempotent", "pure"}},
	{ir.Read, false, nil},
	{ir.Write, false, []string{"text", "append", "format"}},
	{ir.Fetch, false, []string{"method", "headers", "body", "ok", "idempotent"}},
	{ir.Tool, false, []string{"args", "with", "idempotent"}},
	{ir.Set, true, nil},
	{ir.Check, true, []string{"message"}},
	{ir.Return, true, nil},
	{ir.Each, true, []string{"as", "parallel", "steps", "value"}},
	{ir.Until, true, []string{"max", "steps", "value"}},
	{ir.Call, false, []string{"entry", "args", "with"}},
	{ir.Ask, false, []string{"with", "returns", "verify", "pure"}},
	{ir.Agent, false, []string{"with", "returns", "verify", "max", "tools", "operators", "guidance"}},
	{ir.Confirm, false, []string{"with", "returns"}},
	{ir.Group, false, []string{"parallel", "value"}},
}

func specOf(kind ir.Kind) (kindSpec, bool) {
	for _, spec := range kinds {
		if spec.kind == kind {
			return spec, true
		}
	}
	return kindSpec{}, false
}

func kindNames() []string {
	var names []string
	for _, spec := range kinds {
		names = append(names, string(spec.kind))
	}
	return names
}

// kindsWith returns the kinds that have a key.
func kindsWith(key string) []string {
	var names []string
	for _, spec := range kinds {
		if slices.Contains(spec.keys, key) {
			names = append(names, string(spec.kind))
		}
	}
	return names
}

func (p *parser) steps(m member) []*plantree.Step {
	var steps []*plantree.Step
	for _, element := range p.list(m) {
		element.name = "a step"
		steps = append(steps, p.step(element))
	}
	return steps
}

func (p *parser) step(step member) *plantree.Step {
	s := &plantree.Step{Pos: p.pos(step.value)}
	members, ok := p.mapping(step, "a mapping such as `run: make test`")
	if !ok {
		return s
	}
	var spec kindSpec
	for _, m := range members {
		if found, ok := specOf(ir.Kind(m.name)); ok && (spec.kind == "" || spec.kind == ir.Group) {
			spec = found
		}
	}
	s.Kind = spec.kind
	before := len(p.errors)
	for _, m := range members {
		switch {
		case m.name == string(s.Kind) && s.Kind != "":
			p.main(s, spec, m)
		case slices.Contains(spec.keys, m.name):
			p.kindKey(s, m)
		case !p.commonKey(s, m):
			p.strayKey(spec, m)
		}
	}
	switch {
	case s.Kind == "" && len(p.errors) == before:
		p.fail(step.value, "add one of "+strings.Join(kindNames(), ", "), "this step does not say what it does")
	case s.Kind == ir.Write && !has(members, "text") && len(p.errors) == before:
		p.fail(step.value, `add text; text: "" makes an empty file`, "this write step has no text")
	}
	return s
}

func (p *parser) main(s *plantree.Step, spec kindSpec, m member) {
	switch {
	case s.Kind == ir.Group:
		s.Steps = p.steps(m)
	case s.Kind == ir.Return && empty(m.value):
		s.Main = plantree.Text{Src: "None", Pos: p.pos(m.key)}
	case spec.expression:
		s.Main = p.expression(m)
	default:
		s.Main = p.filled(m)
	}
}

func (p *parser) strayKey(spec kindSpec, m member) {
	_, isKind := specOf(ir.Kind(m.name))
	owners := kindsWith(m.name)
	switch {
	case isKind && (spec.kind == ir.Each || spec.kind == ir.Until):
		p.fail(m.key, "put what it repeats in a list under steps", "this step has both %s and %s", spec.kind, m.name)
	case m.name == "parallel" && m.value.Kind == yaml.SequenceNode:
		p.fail(m.key, "put the list under steps, and beside it how many may overlap, as in parallel: 4", "parallel takes a number, not steps")
	case m.name == "value" && spec.kind == ir.Set:
		p.fail(m.key, "write id: NAME and set: VALUE", "set steps have no value")
	case isKind:
		p.fail(m.key, "a step does one thing; put - before this key to start another", "this step has both %s and %s", spec.kind, m.name)
	case len(owners) > 0 && spec.kind == "":
		// The missing kind is the fault, and is reported once.
	case len(owners) > 0:
		p.fail(m.key, "it belongs to "+strings.Join(owners, ", "), "%s steps have no %s", spec.kind, m.name)
	case spec.kind == "":
		p.unknown(m, "a step", append(kindNames(), strings.Fields(commonKeys)...))
	default:
		p.unknown(m, "this "+string(spec.kind)+" step", slices.Concat(spec.keys, strings.Fields(commonKeys)))
	}
}

func (p *parser) commonKey(s *plantree.Step, m member) bool {
	switch m.name {
	case "id":
		s.ID = p.word(m)
	case "if":
		s.If = p.expression(m)
	case "from":
		s.From = p.str(m)
	case "at":
		s.Source = p.place(m)
	case "timeout":
		s.Timeout = p.duration(m)
	case "retry":
		s.Retry = p.retry(m)
	case "on_error":
		if m.value.Kind == yaml.ScalarNode {
			s.OnError = p.choice(m, plantree.OnErrorStop, plantree.OnErrorContinue, plantree.OnErrorAsk)
		} else if s.Fallback = p.steps(m); s.Fallback == nil {
			p.fail(m.value, "to go on after a failure, write on_error: continue", "on_error has no steps")
		}
	case "needs":
		s.Needs = p.needs(m)
	case "caps":
		if s.Caps = p.commaWords(m); s.Caps == nil {
			// Read as written it would withhold every grant, but it would withhold none.
			p.fail(m.value, "list the grants that the step keeps, or remove caps", "caps is empty")
		}
	case "lock":
		s.Lock = p.words(m)
	default:
		return false
	}
	return true
}

func (p *parser) kindKey(s *plantree.Step, m member) {
	switch m.name {
	case "ok":
		p.ok(s, m)
	case "stdin":
		s.Stdin = p.template(m)
	case "env":
		s.Env = p.bindings(m, p.template)
	case "cwd":
		s.Cwd = p.filled(m)
	case "format":
		s.Format = p.textFormat(m)
	case "background":
		s.Background = p.boolean(m)
	case "idempotent":
		s.Idempotent = p.boolean(m)
	case "pure":
		s.Pure = p.boolean(m)
	case "text":
		s.Text = p.template(m)
	case "append":
		s.Append = p.boolean(m)
	case "method":
		s.Method = strings.ToUpper(m.value.Value)
		if s.Method == "" || m.value.Tag != "!!str" || strings.Trim(s.Method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
			p.mismatch(m, "an HTTP method such as POST", "")
		}
	case "headers":
		s.Headers = p.bindings(m, p.template)
	case "body":
		s.Body = p.template(m)
	case "args":
		p.arguments(s, m)
	case "entry":
		s.Entry = p.word(m)
	case "message":
		s.Message = p.template(m)
	case "steps":
		s.Steps = p.steps(m)
	case "value":
		s.Value = p.expression(m)
	case "as":
		s.As = strings.Join(p.words(m), ", ")
	case "max":
		s.Max = p.integer(m, 1, maxCount)
	case "parallel":
		if m.value.Tag == "!!bool" {
			p.mismatch(m, "a number", "say how many may overlap, as in parallel: 4")
			break
		}
		s.Parallel = p.integer(m, 1, maxCount)
	case "with":
		if s.Kind == ir.Call || s.Kind == ir.Tool {
			p.arguments(s, m)
			break
		}
		for _, element := range p.list(m) {
			s.With = append(s.With, p.expression(element))
		}
	case "returns":
		s.Returns = p.typ(m)
	case "verify":
		s.Verify = p.steps(m)
	case "tools": // an empty list is none, where nil is all
		s.Tools = append([]string{}, p.commaWords(m)...)
	case "operators":
		s.Operators = append([]string{}, p.commaWords(m)...)
	case "guidance":
		s.Guidance = p.boolean(m)
	}
}

// arguments reads args, which may also be spelt as the with that passes values to a slot.
func (p *parser) arguments(s *plantree.Step, m member) {
	if s.Args != nil {
		p.fail(m.key, "they mean the same here; keep one", "this step has both args and with")
	}
	s.Args = p.bindings(m, p.expression)
}

func (p *parser) ok(s *plantree.Step, m member) {
	if m.value.Value == "any" {
		s.AnyOK = true
		return
	}
	low, high := 0, 255
	if s.Kind == ir.Fetch {
		low, high = 100, 599
	}
	for _, code := range p.list(m) {
		if code.value.Tag != "!!int" && code.value.Tag != "!!float" {
			p.mismatch(code, "any, a number or a list of numbers", "as in ok: [0, 1]")
			continue
		}
		s.OK = append(s.OK, p.integer(code, low, high))
	}
}

func (p *parser) retry(m member) *plantree.Retry {
	if m.value.Kind != yaml.MappingNode {
		return &plantree.Retry{Max: p.integer(m, 0, maxCount)}
	}
	r, members, before := new(plantree.Retry), p.named(m), len(p.errors)
	for _, m := range members {
		switch m.name {
		case "max":
			r.Max = p.integer(m, 0, maxCount)
		case "delay":
			r.Delay = p.duration(m)
		case "on":
			r.On = p.choices(m, ir.FaultTimeout, ir.FaultRateLimit, ir.FaultNetwork, ir.FaultDependency,
				ir.FaultPermission, ir.FaultDrift, ir.FaultFormat, ir.FaultConflict)
		default:
			p.unknown(m, "retry", strings.Fields(retryKeys))
		}
	}
	if !has(members, "max") && len(p.errors) == before {
		p.fail(m.key, "add max, the number of tries after the first", "retry has no max")
	}
	return r
}
