package export

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/planedit"
	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

// stopped ends the id of a step that says how far a block got.
const stopped = "_stopped"

// An inliner turns one block into steps.
type inliner struct {
	*scope
	prefix string            // of its ids
	names  map[string]string // what each name of the block becomes
	made   []string          // an expression for each call so far that changed something
	free   []string          // the predefined names that its steps rely on
}

// inline returns a block as a group that is bound as its slot is.
func (s *scope) inline(b Block) (*plantree.Step, error) {
	plan, _ := planfile.Parse(b.Name, []byte(b.Plan))
	if plan == nil {
		return nil, errors.New("its plan cannot be read")
	}
	if allowsDash(s.slot.Returns) {
		return nil, errors.New("the slot's answer may hold flags, which a block's may not")
	}
	id, entry := s.fresh(plantree.Identifier(b.Name)), plan.Entries[0]
	n := &inliner{
		scope: s, prefix: s.fresh("b") + "_", names: map[string]string{block.InputGiven: "None", block.InputDry: "False", block.InputHeard: "[]"},
		free: []string{"json", "re"},
	}
	steps := n.adopt(entry)
	steps = append(steps, n.verification()...)
	if i := slices.IndexFunc(n.free, func(name string) bool { return slices.Contains(s.taken, name) }); i >= 0 {
		return nil, fmt.Errorf("it needs %s, which is also a name in the plan; rename that", n.free[i])
	}
	group := &plantree.Step{
		ID: id, From: s.slot.From, Source: s.slot.Source, If: s.slot.If,
		Caps: slices.Clone(s.slot.Caps), Lock: slices.Clone(s.slot.Lock), Timeout: s.slot.Timeout, OnError: plantree.OnErrorContinue,
		// What lacks a grant or a program is the model's job, and does not block the run.
		Retry: &plantree.Retry{On: []string{ir.FaultPermission, ir.FaultDependency}},
	}
	if err := n.fill(group, steps); err != nil {
		return nil, err
	}
	if slices.Contains(s.taken, "type") {
		n.replaceType(group)
	}
	return group, nil
}

// replaceType gives a group a function of its own in place of type, which is a common name for an input.
func (n *inliner) replaceType(group *plantree.Step) {
	const kinds = `lambda v: {'"': "string", "[": "list", "{": "dict", "t": "bool", "f": "bool", "n": "NoneType"}` +
		`.get(json.encode(v)[0], "int" if json.encode(v).lstrip("-").isdigit() else "float")`
	id, call := n.prefix+"type", regexp.MustCompile(planedit.StringPattern+`|\btype\(`)
	for step := range plantree.Walk(group.Steps) {
		planedit.Expressions(step, func(expr string) string {
			return call.ReplaceAllStringFunc(expr, func(found string) string { return cmp.Or(map[string]string{"type(": id + "("}[found], found) })
		})
	}
	group.Steps = slices.Insert(group.Steps, 0, set(id, kinds))
}

// adopt returns the steps by which a block takes a task by itself, under their new names.
func (n *inliner) adopt(entry *plantree.Entry) (steps []*plantree.Step) {
	n.names[block.InputShown] = n.prefix + block.InputShown
	for _, step := range append(entry.Steps, set("answer", entry.Output.Src)) {
		if step.Kind == ir.Return { // it serves a model that calls the block, or a dry run
			continue
		}
		if step.If.Src == block.Unaided {
			step.If.Src = ""
		}
		step.Main.Src = strings.TrimSuffix(step.Main.Src, " if "+block.Unaided+" else "+block.InputGiven)
		steps = n.withShown(steps, step)
		n.rename([]*plantree.Step{step}, true)
		steps = append(steps, step)
	}
	return steps
}

// rename gives steps their new ids, and makes their expressions use those.
func (n *inliner) rename(steps []*plantree.Step, ownNames bool) {
	for step := range plantree.Walk(steps) {
		if step.ID == "" {
			step.ID = fmt.Sprint(step.Kind, len(n.names))
		}
		n.names[step.ID] = n.prefix + plantree.Identifier(step.ID)
		step.ID = n.names[step.ID]
	}
	for step := range plantree.Walk(steps) {
		planedit.Expressions(step, func(expr string) string {
			return planedit.Rename(expr, func(name string) string {
				if ownNames && n.names[name] == "" && !strings.Contains(expr, "for "+name) {
					n.free = append(n.free, name)
				}
				return cmp.Or(n.names[name], name)
			})
		})
	}
}

// withShown adds, before the first step that needs them, the slot's values as a model is shown them.
func (n *inliner) withShown(steps []*plantree.Step, next *plantree.Step) []*plantree.Step {
	id := n.names[block.InputShown]
	if !slices.Contains(planedit.Uses(next), block.InputShown) || slices.ContainsFunc(steps, func(s *plantree.Step) bool { return s.ID == id }) {
		return steps
	}
	var pairs []string
	_, holes, _ := n.slot.Main.Split() // the plan compiles
	for i, value := range slices.Concat(holes, n.slot.With) {
		if name, _, _ := strings.Cut(value.Src, "("); !slices.Contains([]string{"section", "relevant", "index"}, name) {
			none := map[bool]string{true: "", false: "null"}[i < len(holes)]
			pairs = append(pairs, fmt.Sprintf("[%s, %s, %s]", quote(value.Src), value.Src, quote(none)))
		}
	}
	const text = `v if type(v) == "string" else none if v == None else ` +
		`"\n".join([t for t in [v["stdout"].rstrip("\n"), v["stderr"].rstrip("\n"), "(exit code %s)" % v["code"] if v["code"] else ""] if t]) ` +
		`if type(v) == "dict" and v.keys() == ["stdout", "stderr", "code"] else json.encode(v)`
	return append(steps, set(id, fmt.Sprintf("{k: (%s).strip() for k, v, none in %s}", text, untyped("["+strings.Join(pairs, ", ")+"]"))))
}

// verification returns the steps that hold a block's answer to the slot's type and checks.
func (n *inliner) verification() []*plantree.Step {
	answer, t := n.prefix+"answer", cmp.Or(n.slot.Returns, &ir.Type{Type: ir.Names{"string"}})
	steps := typed(n.prefix+"result", answer, t, "the answer")
	n.names = map[string]string{"answer": n.prefix + "result", cmp.Or(n.slot.ID, "answer"): n.prefix + "result"}
	n.prefix += "verify_"
	defer func() { n.prefix = strings.TrimSuffix(n.prefix, "verify_") }()
	verify := planedit.Clone(n.slot.Verify)
	if n.rename(verify, false); verify != nil {
		// As one step, so that its calls are not taken for the block's.
		steps = append(steps, &plantree.Step{Kind: ir.Group, ID: n.prefix + "all", Steps: verify})
	}
	return steps
}

// typed returns the steps that check a value and name it, with its defaults filled in.
func typed(id, value string, t *ir.Type, what string) []*plantree.Step {
	if !t.Is("string") || len(t.Type) > 1 {
		// Nothing is known of it yet, so the compiler must not judge the tests.
		return []*plantree.Step{
			set(id+"_raw", untyped(value)),
			check(id+"_fits", fits(id+"_raw", t, 0), what+" is not of its type"),
			set(id, filled(id+"_raw", t, 0)),
		}
	}
	return []*plantree.Step{check(id+"_fits", fits(value, t, 0), what+" is not of its type"), set(id, value)}
}

// fill puts steps into a group. All that follows a call that changes something
// goes into a group of its own, whose failure says what has been done.
func (n *inliner) fill(group *plantree.Step, steps []*plantree.Step) error {
	group.Kind, group.Parallel = ir.Group, 1 // no effect may overtake a guard
	for i, step := range steps {
		real, err := n.call(step)
		if err != nil {
			return err
		}
		group.Steps = append(group.Steps, real...)
		at := slices.IndexFunc(real, changes)
		if at < 0 {
			continue
		}
		call := real[at]
		call.Fallback = []*plantree.Step{set(call.ID+"_failed", `{"failed": error.message}`)}
		n.made = append(n.made, fmt.Sprintf(`{%q: %s, "gave": %s}`, call.Kind, textOf(call.Main), call.ID))
		rest := &plantree.Step{ID: call.ID + "_then", Fallback: []*plantree.Step{set(call.ID+stopped, fmt.Sprintf(
			`{"stopped": {"note": "These calls were made for this job, which then stopped. Go on from them.", "calls": [%s], "why": error.message}}`,
			strings.Join(n.made, ", ")))}}
		rest.Steps = []*plantree.Step{check(call.ID+"_ok", fmt.Sprintf(`"failed" not in (%s or {})`, call.ID), "the last call failed")}
		group.Steps = append(group.Steps, rest)
		return n.fill(rest, steps[i+1:])
	}
	group.Value = src(`{"result": ` + n.prefix + "result}")
	return nil
}
