package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"github.com/svm/svm/internal/block/template"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/suggest"
	"github.com/svm/svm/ir"
)

// steps checks a list, leaving its ids in scope, and returns the last step's type.
func (c *checker) steps(steps []*plantree.Step) *typ {
	last := noneType
	for i, s := range steps {
		if i > 0 && steps[i-1].Kind == ir.Return && steps[i-1].If.Src == "" {
			c.warnf(WUnreachable, s.Pos, "give the return an if, or remove what follows it", "this step comes after a return, so it never runs")
		}
		last = c.step(s)
	}
	return last
}

// block checks a list whose ids end with it.
func (c *checker) block(steps []*plantree.Step, locals map[string]*typ) *typ {
	defer c.restore(c.mark())
	for name, t := range locals {
		c.bind(name, &variable{typ: t, local: true})
	}
	return c.steps(steps)
}

func (c *checker) step(s *plantree.Step) *typ {
	c.where = cmp.Or(s.Pos, s.Source, c.where)
	if s.ID != "" {
		c.validID(s)
		if v := c.names[s.ID]; v != nil && v.input {
			c.errorf(s.Pos, "rename one", "the id %s is already the name of an input", s.ID)
		} else if v != nil && v.local && (c.ids[s.ID] == s) {
			c.errorf(s.Pos, "choose another id", "the id %s is already defined here by an enclosing step", s.ID)
		}
	}
	c.caps(s)
	for _, name := range s.Lock {
		c.template(plantree.Text{Src: name, Pos: s.Pos})
	}
	if s.Background && s.Pure {
		c.errorf(s.Pos, "remove one of the two", "a background service cannot be pure")
	}
	var condition syntax.Expr
	if s.If.Src != "" {
		condition = c.condition(s.If)
	}
	v := &variable{needs: implied(condition, true), fallible: s.OnError == plantree.OnErrorContinue || s.OnError == plantree.OnErrorAsk}

	mark := c.mark()
	c.assume(v.needs)
	var learned []string // what is true of every run that gets past the step
	if s.Kind == ir.Check {
		test := c.condition(s.Main)
		c.template(s.Message)
		v.typ, learned = anyType, implied(test, true)
	} else {
		v.typ = c.result(s)
	}
	c.restore(mark)
	if len(s.Fallback) > 0 {
		c.assume(v.needs)
		failure := record(map[string]*typ{"code": stringType, "message": stringType, "fault": {kinds: kString | kNone}})
		v.typ = c.join(v.typ, c.block(s.Fallback, map[string]*typ{"error": failure}))
		c.restore(mark)
	}

	if s.If.Src != "" || v.fallible {
		v.typ, learned = c.join(v.typ, noneType), nil
	}
	if s.Kind == ir.Return {
		learned = implied(condition, false)
	}
	c.assume(learned)
	if s.ID != "" {
		c.declared[s] = true
		c.bind(s.ID, v)
	}
	return v.typ
}

// result checks what a step does, and returns the type of its value.
func (c *checker) result(s *plantree.Step) *typ {
	switch s.Kind {
	case ir.Run:
		c.script(s.Main, s)
		c.template(s.Stdin)
		c.surroundings(s)
		return record(map[string]*typ{"stdout": stringType, "stderr": stringType, "code": intType})
	case ir.Read:
		c.location(s, "path")
		return record(map[string]*typ{"text": stringType})
	case ir.Write:
		c.write(s)
		return noneType
	case ir.Fetch:
		return c.fetch(s)
	case ir.Tool:
		if server, tool, _ := strings.Cut(s.Main.Src, "."); server == "" || tool == "" || strings.Contains(s.Main.Src, "${{") {
			c.errorf(s.Main.Pos, "as in tool: github.create_issue", "a tool is named as SERVER.TOOL")
		}
		for _, arg := range s.Args {
			c.value(arg.Value)
		}
	case ir.Set:
		_, t := c.expression(s.Main)
		return t
	case ir.Return:
		c.returnStep(s)
		return nothing
	case ir.Group, ir.Each, ir.Until:
		return c.group(s)
	case ir.Call:
		return c.callStep(s)
	case ir.Ask, ir.Agent, ir.Confirm:
		return c.slot(s)
	}
	return anyType
}

func (c *checker) script(text plantree.Text, owner any) {
	c.otherHoles(text, true)
	literals, holes, types := c.holes(text)
	if literals == nil {
		return
	}
	script, places, err := shell.BindText(text)
	if err != nil {
		e := ir.AsError(err, ir.EPlan)
		c.errorf(e.Pos, e.Hint, "%s", e.Message)
		return
	}
	c.otherVariables(text, script)
	for i, hole := range holes {
		t := types[i]
		dash := t.trust != trustNone && (!c.mutated || !t.may(kList) || strings.HasPrefix(hole.Src, "flags("))
		c.info.dashes[holeKey{owner, hole.Src}] = dash
		switch {
		case places[i].Integer && !t.may(kNumber|kString):
			c.errorf(hole.Pos, conversionHint(t, kInt), "arithmetic in a script takes an integer, not %s", t)
		case t.is(kDict) && t.fields["stdout"] != nil:
			c.warnf(WNoHole, hole.Pos, "did you mean "+hole.Src+".stdout.strip()? For the JSON, write json.encode("+hole.Src+")",
				"%s is put in as JSON with stdout, stderr and code, not as what it printed", hole.Src)
		case places[i].StartsWord && t.flag && !dash:
			c.warnf(WDash, hole.Pos, "give the flags a hole of their own, or wrap the value in flags() if all of it is safe as a flag",
				`this value mixes flags with other text, so a leading "-" will be refused`)
		}
	}
}

// surroundings checks a script's env and cwd.
func (c *checker) surroundings(s *plantree.Step) {
	c.location(&plantree.Step{Main: s.Cwd}, "path")
	for _, b := range s.Env {
		if b.Name == "" || b.Name[0] <= '9' || strings.HasPrefix(b.Name, shell.Reserved) || strings.Trim(b.Name, nameCharacters) != "" {
			c.errorf(b.Value.Pos, "use letters, digits and underscores, starting with a letter", "%q is not a variable's name", b.Name)
		}
		c.template(b.Value)
	}
}

const nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

func (c *checker) write(s *plantree.Step) {
	c.location(s, "path")
	if literals, _, _ := c.template(s.Text); literals != nil && s.Format != "" {
		if _, err := template.Escape(s.Format, literals); err != nil {
			c.errorf(s.Text.Pos, "put each hole in a quoted string or in place of a whole value, or remove format", "this text cannot have format %s: %v", s.Format, err)
		}
	}
}

// location checks the path or URL of a step.
func (c *checker) location(s *plantree.Step, what string) {
	_, holes, types := c.template(s.Main)
	for i, t := range types {
		if t.is(kIterable) {
			c.errorf(holes[i].Pos, cmp.Or(conversionHint(t, kString), "to go over several, use each"), "a %s cannot be made of %s", what, t)
		}
	}
}

func (c *checker) fetch(s *plantree.Step) *typ {
	c.location(s, "URL")
	if url := strings.ToLower(strings.TrimSpace(s.Main.Src)); !strings.HasPrefix(url, "http") && !strings.HasPrefix(url, "${{") {
		c.errorf(s.Main.Pos, "for a file, use read", "a URL starts with https:// or http://")
	}
	for _, h := range s.Headers {
		if h.Name == "" || strings.ContainsFunc(h.Name, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }) {
			c.errorf(h.Value.Pos, "use letters, digits and hyphens", "%q is not a header's name", h.Name)
		}
		c.template(h.Value)
	}
	c.template(s.Body)
	return record(map[string]*typ{"status": intType, "text": stringType, "headers": {kinds: kDict}})
}

func (c *checker) returnStep(s *plantree.Step) {
	switch {
	case c.inVerify:
		c.errorf(s.Pos, "to reject the answer, use check", "return cannot be used inside verify")
	case c.inTask:
		c.errorf(s.Pos, "return after the group, or remove parallel", "return cannot be used inside parallel steps")
	}
	t := c.value(s.Main)
	c.output(t, s.Main.Pos)
	c.returned = c.join(c.returned, t)
}

func (c *checker) group(s *plantree.Step) *typ {
	defer c.restore(c.mark())
	defer func(was bool) { c.inTask = was }(c.inTask)
	c.inTask = c.inTask || s.Parallel > 1
	switch s.Kind {
	case ir.Each:
		e, over := c.expression(s.Main)
		if !over.may(kIterable) {
			hint := conversionHint(over, kList)
			if in, ok := e.(*syntax.BinaryExpr); ok && in.Op == syntax.IN {
				hint = "write each: LIST, and as: NAME beside it"
			}
			c.errorf(s.Main.Pos, hint, "each goes over a list, not %s", over)
			over = anyType
		}
		if len(s.Steps) == 0 && s.Value.Src == "" {
			c.errorf(s.Pos, "add steps, or a value", "this each does nothing with its items")
		}
		names, item := s.ItemNames(), c.items(over)
		if len(names) > 1 {
			item = anyType
		}
		for i, name := range names {
			if slices.Contains(names[:i], name) {
				c.errorf(s.Pos, "rename one", "as has the name %s twice", name)
			}
			c.validName("item", name, s.Pos)
			c.bind(name, &variable{typ: item, local: true})
		}
	case ir.Until:
		if s.Max <= 0 {
			c.errorf(s.Pos, "add max, the most rounds that it may take", "until needs max")
		}
		if len(s.Steps) == 0 {
			c.errorf(s.Pos, "add the steps to repeat", "until needs steps")
		}
	}
	t := c.steps(s.Steps)
	if s.Kind == ir.Until {
		test := c.condition(s.Main)
		c.assume(implied(test, true))
	}
	if s.Value.Src != "" {
		_, t = c.expression(s.Value)
	}
	if s.Kind == ir.Each {
		return listOf(t)
	}
	return t
}

func (c *checker) slot(s *plantree.Step) *typ {
	if c.inVerify {
		c.errorf(s.Pos, "move it after the step that is verified", "verify takes code steps only, not %s", s.Kind)
	}
	c.template(s.Main)
	for _, with := range s.With {
		c.value(with)
	}
	for _, name := range s.Tools {
		if !slices.Contains(plantree.Tools(), name) {
			hint := suggest.Hint(name, plantree.Tools(), "the tools are")
			if c.operators[name] {
				hint = "list it under operators"
			}
			c.errorf(s.Pos, hint, "unknown tool %q", name)
		}
	}
	for _, name := range s.Operators {
		if !c.operators[name] && !c.saturated() {
			hint := suggest.Hint(name, slices.Sorted(maps.Keys(c.operators)), "the operators are")
			c.errorf(s.Pos, cmp.Or(hint, "declare it under the plan's operators"), "unknown operator %q", name)
		}
	}
	c.schema(s.Returns, s.Pos, "the answer")
	answer := stringType
	if s.Returns != nil {
		answer = c.fromSchema(s.Returns)
	} else if s.Kind == ir.Confirm {
		answer = boolType
	}
	if len(s.Verify) > 0 {
		defer func(was bool) { c.inVerify = was }(c.inVerify)
		c.inVerify = true
		c.block(s.Verify, map[string]*typ{"answer": answer, cmp.Or(s.ID, "answer"): answer})
	}
	return answer
}

func (c *checker) caps(s *plantree.Step) {
	kinds := []string{"fs", "sh", "net", "env", "secret", "mcp"}
	for _, grant := range s.Caps {
		c.template(plantree.Text{Src: grant, Pos: s.Pos})
		if kind, scope, _ := strings.Cut(grant, ":"); !slices.Contains(kinds, kind) {
			c.errorf(s.Pos, suggest.Hint(kind, kinds, "grants start with"), "%q is not a grant", grant)
		} else if scope == "" && grant != "sh" {
			c.errorf(s.Pos, "as in fs:./out or net:example.com", "the grant %q needs a scope", grant)
		}
	}
}

func (c *checker) operator(op *plantree.Operator) {
	defer c.restore(c.mark())
	c.where = cmp.Or(op.Pos, op.Source)
	// Model providers accept no other names for tools.
	const allowed = nameCharacters + "-"
	switch {
	case op.Name == "" || len(op.Name) > 64 || strings.Trim(op.Name, allowed) != "":
		c.errorf(op.Pos, "use up to 64 letters, digits, underscores and hyphens", "%q cannot be an operator's name", op.Name)
	case slices.Contains(plantree.Tools(), op.Name):
		c.errorf(op.Pos, "choose another name", "%s is the name of a built-in tool", op.Name)
	case c.operators[op.Name]:
		c.errorf(op.Pos, "rename one", "there are two operators named %s", op.Name)
	}
	c.operators[op.Name] = true
	seen := map[string]bool{}
	for _, f := range op.Params {
		name := plantree.Identifier(f.Name)
		if seen[name] {
			c.errorf(f.Pos, "rename one", "the parameter %s is declared twice", f.Name)
		}
		seen[name] = true
		c.validIdentifier("parameter", name, f.Pos)
		c.schema(f.Type, f.Pos, f.Name)
		c.bind(name, &variable{typ: c.fromSchema(f.Type)})
	}
	switch op.Language {
	case plantree.PlainText:
		c.write(&plantree.Step{Main: op.Write, Text: op.Body, Format: op.Format})
	case plantree.Python, plantree.Node:
		c.program(op)
	default:
		c.script(op.Run, op)
	}
}

// program checks an operator whose parameters are variables in another language.
func (c *checker) program(op *plantree.Operator) {
	before := c.errors
	_, holes, _ := op.Body.Split() // a program is no template, and need not split
	for _, hole := range holes {
		if c.names[hole.Src] != nil {
			c.errorf(hole.Pos, "declare it under params, and write "+hole.Src+" alone, outside any quotes", "a program has no ${{ }} holes: its parameters are variables")
		}
	}
	for _, f := range op.Params {
		if template.Reserved(op.Language, plantree.Identifier(f.Name)) {
			c.errorf(f.Pos, "choose another name", "a %s program cannot have a variable named %s", op.Language, f.Name)
		}
	}
	if c.errors == before {
		c.script(op.Run, op)
	}
}
