package lower

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
)

// transient is how an effect that is safe to repeat recovers, unless its step says otherwise.
func transient() *plantree.Retry {
	return &plantree.Retry{Max: 3, Delay: 500 * time.Millisecond, On: []string{ir.FaultNetwork, ir.FaultRateLimit}}
}

func (s *scope) bind(step *plantree.Step, value string) {
	if step.ID != "" {
		s.names[step.ID] = value
	}
}

// idOf returns a step's id, or makes one from its kind: run, run-2 and so on.
func (s *scope) idOf(step *plantree.Step) string {
	if step.ID != "" {
		return step.ID
	}
	kind := string(step.Kind)
	for {
		if s.ids[kind]++; s.ids[kind] == 1 {
			return kind
		}
		if id := fmt.Sprintf("%s-%d", kind, s.ids[kind]); s.ids[id] == 0 {
			return id
		}
	}
}

// enter adds a step to the source map, and makes it the current one until leave is called.
func (g *generator) enter(step *plantree.Step, s *scope) (n int, id string, leave func()) {
	n, id, parent := len(g.steps), s.idOf(step), g.current
	g.steps = append(g.steps, placed{unit: s.unit, step: step, id: id, entry: s.entry.Name, parent: parent})
	g.indexes[step], g.current = n, n
	return n, id, func() { g.current = parent }
}

// step writes a step's functions and returns the call that runs it.
func (g *generator) step(step *plantree.Step, s *scope) string {
	n, id, leave := g.enter(step, s)
	defer leave()

	body := fmt.Sprintf("_step_%d", n)
	g.function(body, s, operands(step), func() { g.line("return %s", g.action(n, step, s)) })
	body = g.recovery(n, step, s, g.guarded(n, step, s, body))
	var options string
	if step.If.Src != "" {
		options += ", when=" + g.valueFunction(fmt.Sprintf("_when_%d", n), s, step.If, "")
	}
	if caps := capTemplates(step); len(caps) > 0 {
		g.function(fmt.Sprintf("_caps_%d", n), s, holes(caps...), func() { g.line("return %s", listOf(caps, text)) })
		options += fmt.Sprintf(", caps=_caps_%d", n)
	}
	return fmt.Sprintf("_step(%d, %s, %s%s)", n, quote(id), body, options)
}

// operands returns the expressions that a step evaluates before it acts.
func operands(step *plantree.Step) []plantree.Text {
	exprs := append(holes(step.Stdin, step.Text, step.Body, step.Message), step.With...)
	switch step.Kind {
	case ir.Set, ir.Check, ir.Return, ir.Each:
		exprs = append(exprs, step.Main)
	case ir.Run, ir.Read, ir.Write, ir.Fetch, ir.Ask, ir.Agent, ir.Confirm:
		exprs = append(exprs, holes(step.Main)...)
	}
	exprs = append(exprs, holes(lockTemplates(step)...)...)
	for _, header := range step.Headers {
		exprs = append(exprs, holes(header.Value)...)
	}
	for _, arg := range step.Args {
		exprs = append(exprs, arg.Value)
	}
	return exprs
}

// recovery wraps a step's body in its timeout, retry rule and failure policy, in that order.
func (g *generator) recovery(n int, step *plantree.Step, s *scope, body string) string {
	if step.Timeout > 0 {
		body = fmt.Sprintf("lambda: _timeout(%d, %s)", max(step.Timeout.Milliseconds(), 1), body)
	}
	retry := step.Retry
	if retry == nil && idempotent(step) {
		retry = transient()
	}
	if retry != nil && retry.Max > 0 {
		body = fmt.Sprintf("lambda: _retry(%s, %d, %d, %s)", body, retry.Max, retry.Delay.Milliseconds(), listOf(retry.On, quote))
	}
	switch {
	case len(step.Fallback) > 0:
		inner := s.child()
		inner.names["error"] = fmt.Sprintf("_error%d", n)
		g.block(fmt.Sprintf("def _fallback_%d(_error%d):", n, n), func() { g.line("return %s", g.sequence(step.Fallback, inner)) })
		return fmt.Sprintf("lambda: _fall_back(%s, _fallback_%d)", body, n)
	case step.OnError == plantree.OnErrorContinue:
		return fmt.Sprintf("lambda: _fall_back(%s, lambda _: None)", body)
	case step.OnError == plantree.OnErrorAsk:
		return fmt.Sprintf("lambda: _ask_on_error(%s)", body)
	}
	return body
}

func method(step *plantree.Step) string {
	if step.Method == "" && step.Body.Src != "" {
		return http.MethodPost
	}
	return strings.ToUpper(cmp.Or(step.Method, http.MethodGet))
}

// idempotent reports whether a script, request or tool is safe to repeat.
func idempotent(step *plantree.Step) bool {
	return step.Idempotent || step.Kind == ir.Fetch && (method(step) == http.MethodGet || method(step) == http.MethodHead)
}

// action writes what a step contains, and returns source for its value.
func (g *generator) action(n int, step *plantree.Step, s *scope) string {
	ok := listOf(step.OK, strconv.Itoa)
	switch step.Kind {
	case ir.Run:
		script, values := g.script(step.Main, step, s)
		return fmt.Sprintf("_run(%s, %s, %s, %s, %s, %s, %s)", script, values, ok, boolean(step.AnyOK), pieces(step.Stdin), boolean(step.Background), boolean(step.Idempotent || step.Pure))
	case ir.Read:
		if path, own := ownFile(step.Main, s); own {
			return "_read_own(" + text(path) + ")"
		}
		return "_read(" + text(step.Main) + ")"
	case ir.Write:
		return fmt.Sprintf("_write(%s, %s, %s)", text(step.Main), escaped(step.Text, step.Format), boolean(step.Append))
	case ir.Fetch:
		return fmt.Sprintf("_fetch(%s, %s, %s, %s, %s, %s, %s)", url(step.Main), quote(method(step)), dict(step.Headers, text), pieces(step.Body), ok, boolean(step.AnyOK), boolean(idempotent(step)))
	case ir.Tool:
		server, tool, _ := strings.Cut(step.Main.Src, ".")
		return fmt.Sprintf("_tool(%s, %s, %s, %s)", quote(server), quote(tool), dict(step.Args, expression), boolean(step.Idempotent))
	case ir.Set:
		return expression(step.Main)
	case ir.Check:
		message := quote("this does not hold: " + step.Main.Src)
		if step.Message.Src != "" {
			message = text(step.Message)
		}
		return fmt.Sprintf("_check(%s, lambda: %s)", expression(step.Main), message)
	case ir.Return:
		return "_return(" + expression(cmp.Or(step.Main, plantree.Text{Src: "None"})) + ")"
	case ir.Call:
		callee := s.unit.callees[step]
		entry := calledEntry(callee.plan, step)
		return fmt.Sprintf("_call(%s, %s, %s, %s)", quote(callee.root), g.inputType(callee, entry), g.entryName(callee, entry, n), dict(step.Args, expression))
	case ir.Ask, ir.Agent, ir.Confirm:
		return g.slot(n, step, s)
	}
	return g.group(n, step, s.child())
}

// calledEntry returns the entry that a checked call step names.
func calledEntry(plan *plantree.Plan, step *plantree.Step) *plantree.Entry {
	for _, entry := range plan.Entries {
		if entry.Name == step.Entry {
			return entry
		}
	}
	return plan.Entries[0]
}

// script returns source for a script, in which each hole has become a variable,
// and for the values of those. owner is its step or operator.
func (g *generator) script(template plantree.Text, owner any, s *scope) (script, values string) {
	script, places, err := shell.BindText(template)
	if err != nil {
		e := ir.AsError(err, ir.EPlan)
		s.unit.report(ir.Diagnostic{Severity: ir.SeverityError, Code: e.Code, Message: e.Message, Hint: e.Hint, Pos: e.Pos})
		return `""`, "[]"
	}
	var items []string
	for i, hole := range holes(template) {
		if language := places[i].Code; language != "" {
			s.unit.report(ir.Diagnostic{
				Severity: ir.SeverityWarning, Code: "W_CODE_HOLE", Pos: hole.Pos, Hint: "pass it as an argument, or in a variable",
				Message: fmt.Sprintf("%s is data to bash, but becomes part of a %s program", hole.Src, language),
			})
		}
		noDash := places[i].StartsWord && !s.unit.info.Dash(hole, owner)
		items = append(items, fmt.Sprintf("_words(%s, %s, %s, %s)", expression(hole), quote(hole.Src), boolean(noDash), boolean(places[i].Integer)))
	}
	return quote(script), list(items)
}

// ownFile returns the rest of a path that starts in the skill's own folder.
// Such a file is read from the module, which needs no grant.
func ownFile(path plantree.Text, s *scope) (plantree.Text, bool) {
	literals, found, _ := path.Split()
	if len(found) == 0 || literals[0] != "" || found[0].Src != "skill_dir" || !strings.HasPrefix(literals[1], "/") {
		return path, false
	}
	value, _ := s.lookup("skill_dir")
	_, rest, _ := strings.Cut(path.Src, "}}/")
	return plantree.Text{Src: rest}, value == skillDir
}

// url returns source for a URL, whose values stay data: see _url in the runtime.
func url(template plantree.Text) string {
	literals, found, _ := template.Split()
	return fmt.Sprintf("_url(%s, %s)", listOf(literals, quote), listOf(found, expression))
}

func dict(bindings []plantree.Binding, value func(plantree.Text) string) string {
	var items []string
	for _, b := range bindings {
		items = append(items, quote(b.Name)+": "+value(b.Value))
	}
	return "{" + strings.Join(items, ", ") + "}"
}

// enclose moves a checked step's env and cwd into its script, so that all that
// reads scripts takes account of them. A subshell keeps them from later scripts.
func enclose(step *plantree.Step) {
	if len(step.Env) == 0 && step.Cwd.Src == "" {
		return
	}
	setup := ""
	if rest, ok := strings.CutPrefix(step.Cwd.Src+"/", "~/"); ok {
		setup = "cd ~/" + shellWord(plantree.Text{Src: rest}) + "; "
	} else if step.Cwd.Src != "" {
		setup = "cd -- " + shellWord(step.Cwd) + "; "
	}
	for _, b := range step.Env {
		setup += "export " + b.Name + "=" + shellWord(b.Value) + "; "
	}
	step.Main.Src, step.Env, step.Cwd = "( "+setup+step.Main.Src+"\n)", nil, plantree.Text{}
}

// shellWord returns the template of one bash word that has a template's text.
func shellWord(template plantree.Text) string {
	literals, found, _ := template.Split()
	var word strings.Builder
	for i, literal := range literals {
		if literal != "" || len(found) == 0 {
			word.WriteString(plantree.Escape(shell.Quote(literal)))
		}
		if i < len(found) {
			word.WriteString(`"${{ ` + found[i].Src + ` }}"`)
		}
	}
	return word.String()
}
