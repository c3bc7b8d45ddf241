package learn

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/block/work"
	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
)

// The ids of steps that are not calls.
const (
	stepValues = "values"
	stepToday  = block.StepGuard + "_today"
	stepTools  = block.StepGuard + "_tools"
	stepFile   = block.StepGuard + "_file"
	stepResult = block.StepShape + "_result"
)

const maxToWord = 1500 // bytes of output that a small question may hold

// writer writes the plan of a drafter. Without an outcome, a model words the
// result if worded is true, and otherwise the block can only be called.
type writer struct {
	*drafter
	*observer
	outcome *outcome
	worded  bool

	used []*source
	plan []*plantree.Step
	ids  map[string]int
}

func src(text string) plantree.Text { return plantree.Text{Src: text} }

func (w *writer) add(s *plantree.Step) { w.plan = append(w.plan, s) }

// check adds a step for each condition, whose id says what its failure means.
func (w *writer) check(class, when, message string, conditions []string) {
	for _, condition := range distinct(conditions) {
		w.ids[class]++
		w.add(&plantree.Step{Kind: ir.Check, ID: fmt.Sprintf("%s_%d", class, w.ids[class]), If: src(when), Main: src(condition), Message: src(work.Template([]work.Piece{{Text: message}}))})
	}
}

func (w *writer) write() ([]byte, error) {
	w.ids = map[string]int{}
	for _, s := range w.steps {
		for _, f := range s.Fields {
			w.use(w.templates[f].holes())
		}
	}
	if w.outcome != nil {
		w.use(w.outcome.holes)
	}
	layouts := w.layouts()
	for _, l := range layouts {
		w.use(l.name.holes())
	}
	w.job()
	for _, t := range w.texts {
		if t.step == nil {
			if err := w.guard(t, block.StepJob, t.expr+" is not like those of the recorded runs"); err != nil {
				return nil, err
			}
		}
	}
	free := slices.DeleteFunc(slices.Clone(w.params), (*param).pinned)
	w.add(&plantree.Step{Kind: ir.Return, If: src(block.InputDry), Main: src("{" + strings.Join(each(free, func(p *param) string { return quote(p.name) + ": job." + p.name }), ", ") + "}")})
	w.surroundings(layouts)
	if err := w.calls(); err != nil {
		return nil, err
	}
	entry := &plantree.Entry{Description: cmp.Or(w.wording(0, w.params), "Do this step's work."), Output: src(w.ending())}
	entry.Steps = w.plan
	return planfile.Format(&plantree.Plan{Inputs: w.inputs(), Entries: []*plantree.Entry{entry}}), w.err
}

func (w *writer) use(holes []*source) {
	for _, hole := range holes {
		if !slices.Contains(w.used, hole) {
			w.used = append(w.used, hole)
		}
	}
}

func typed(name string) *ir.Type { return &ir.Type{Type: ir.Names{name}} }

func plainly() *ir.Type { return &ir.Type{Type: ir.Names{"string"}, Format: ir.FormatPlain} }

func (w *writer) inputs() []ir.Field {
	shown, given, dry := typed("object"), typed("object"), typed("boolean")
	shown.AdditionalProperties, shown.Default = json.RawMessage("true"), json.RawMessage("{}")
	given.AdditionalProperties = json.RawMessage("false")
	given.Default, dry.Default = json.RawMessage("null"), json.RawMessage("false")
	for _, p := range w.params {
		t := typed("string")
		t.Description = fmt.Sprintf("such as %.60s", p.spans[0])
		given.Properties, given.Required = append(given.Properties, ir.Field{Name: p.name, Type: t}), append(given.Required, p.name)
	}
	heard := &ir.Type{Type: ir.Names{"array"}, Items: typed("string"), Default: json.RawMessage("[]")}
	return []ir.Field{{Name: block.InputHeard, Type: heard}, {Name: block.InputShown, Type: shown}, {Name: block.InputGiven, Type: given}, {Name: block.InputDry, Type: dry}}
}

// job adds the steps that take the parameters from the task, or decline it.
func (w *writer) job() {
	const otherJob = "the task is not this block's job"
	set := func(id, expr string) { w.add(&plantree.Step{Kind: ir.Set, ID: id, Main: src(expr)}) }
	request := w.samples[0].requestName
	switch {
	case w.outcome == nil && !w.worded:
		w.check(block.StepJob, "", "a model must call this block and judge what it gives", []string{block.InputGiven + " != None"})
		set("job", block.InputGiven+" or {}")
	case all(w.samples, func(s *sample) bool { return s.request == "" }):
		w.check(block.StepJob, block.Unaided, otherJob, []string{"not " + request})
	default:
		var wordings []string
		for i := range w.samples {
			wordings = append(wordings, w.wording(i, w.params))
		}
		set("job_wordings", "[\n  "+strings.Join(each(distinct(wordings), quote), ",\n  ")+",\n]")
		set("job_patterns", "{"+strings.Join(each(w.params, func(p *param) string { return quote(p.name) + ": " + quote(p.taskPattern(w.samples)) }), ", ")+"}")
		set("job_known", fmt.Sprintf("fits(%s, job_wordings, job_patterns) if %s else %s", request, block.Unaided, block.InputGiven))
		set("job_heard", fmt.Sprintf("fits(%s, %s, job_patterns) if job_known == None else job_known", request, block.InputHeard))
		// A schema would cost more than the question, so the answer is a line, which the next steps check.
		reply := append([]string{block.Yes}, each(w.params, func(p *param) string { return "{" + p.name + "}" })...)
		question := fmt.Sprintf("Does the %s mean exactly %q, with nothing added, left out or reversed? Reply no, or %s", request, wordings[0], strings.Join(reply, block.Bar))
		w.add(&plantree.Step{
			Kind: ir.Ask, ID: block.StepQuestion, If: src(fmt.Sprintf("job_heard == None and near(%s, job_wordings)", request)),
			Main: src(work.Template([]work.Piece{{Text: question}})), Returns: plainly(),
		})
		set("job_said", fmt.Sprintf(`[part.strip() for part in (%s or "").split(%q)]`, block.StepQuestion, block.Bar))
		set("job", "dict(zip(job_patterns.keys(), job_said[1:]) if job_heard == None else job_heard)")
		w.check(block.StepJob, "job_heard == None", otherJob, []string{fmt.Sprintf(
			`job_said[0].lower().rstrip(".") == %q and len(job_said) == %d and all([value and value in %s and re.search("^(?:%%s)$" %% job_patterns[name], value) for name, value in job.items()])`,
			block.Yes, len(reply), request)})
	}
	w.keepData(block.StepJob, func(s *source) bool { return s.kind == fromParam })
}

// keepData requires of some holes that their values are data where they stand.
func (w *writer) keepData(class string, which func(*source) bool) {
	for _, s := range w.used {
		if !which(s) {
			continue
		}
		patterns := s.patterns
		if len(patterns) == 0 && s.kind == fromParam {
			patterns = []string{`(?s).+`} // a transform gives nothing where it does not apply
		}
		w.check(class, "", s.expr+" is not of the form that its place allows", each(patterns, func(p string) string { return matches(p, s.expr) }))
	}
}

func (w *writer) guard(t *text, class, message string) error {
	g, err := w.guardsOf(t)
	if s := t.step; s != nil && s.Tool != "read" && s.Tool != "fetch" {
		if !slices.ContainsFunc(s.results, hasStderr) {
			g.usual = append(g.usual, "not "+s.id+".stderr")
		}
		if !s.Result.OK {
			g.firm = append(g.firm, s.id+".code == 1")
		}
	}
	w.check(class, "", message, g.firm)
	w.check(class, block.Unaided, message, g.usual)
	w.keepData(class, func(s *source) bool { return s.text == t })
	return err
}

// surroundings adds the guards that come before any effect: programs and files.
func (w *writer) surroundings(layouts []layout) {
	var programs []string
	for _, s := range w.steps {
		programs = append(programs, s.Programs...)
	}
	// A block that only reads can afford to find out that one is missing.
	if len(programs) > 0 && w.writes() {
		w.add(&plantree.Step{Kind: ir.Run, ID: stepTools, Main: src(block.ProbeMark + "type " + strings.Join(each(distinct(programs), shell.Quote), " ") + " >/dev/null")})
	}
	for i, l := range layouts {
		id := fmt.Sprintf("%s_%d", stepFile, i+1)
		script := fmt.Sprintf("%shead -c %d -- ${{ %s }}", block.ProbeMark, block.HeadSize, l.name.expr())
		if l.optional {
			// Writing through a link and replacing it are different things, which no recorded run tells apart.
			script += fmt.Sprintf(" 2>/dev/null || true; test ! -L ${{ %s }}", l.name.expr())
		}
		w.add(&plantree.Step{Kind: ir.Run, ID: id, If: src(block.Unaided), Main: src(script)})
		conditions := append(each(l.keys, func(key string) string { return key + " in " + id + ".stdout" }), shaped(id+".stdout", l.shapes))
		w.check(block.StepGuard, block.Unaided, "a file is not laid out as it was in the recorded runs", conditions)
	}
	if slices.ContainsFunc(w.used, func(s *source) bool { return s.kind == fromToday }) {
		w.add(&plantree.Step{Kind: ir.Run, ID: stepToday, Main: src(block.ProbeMark + "date +%F")})
	}
}

func (w *writer) calls() error {
	asked := false
	for _, s := range w.steps {
		if !asked && slices.ContainsFunc(s.Fields, func(f *work.Field) bool {
			return slices.ContainsFunc(w.templates[f].holes(), func(h *source) bool { return h.kind == fromAsk })
		}) {
			if asked = true; !w.askValues(s) {
				return fmt.Errorf("%w of more than a small question can hold", errJudgement)
			}
		}
		w.add(w.call(s))
		class, message := block.StepShape, s.id+" gave something unlike what it gave in the recorded runs"
		if s.look {
			class = block.StepGuard
		}
		if s.output != nil {
			if err := w.guard(s.output, class, message); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) call(s *step) *plantree.Step {
	out := &plantree.Step{ID: s.id, Kind: ir.Kind(s.Tool)}
	switch s.Tool {
	case "sh":
		out.Kind, out.Main = ir.Run, src(s.Script(func(f *work.Field) []work.Piece { return w.templates[f].pieces() }))
		if !s.Result.OK {
			out.OK = []int{1}
		}
	case "read", "fetch", "write":
		out.Main = src(work.Template(w.templates[s.Fields[0]].pieces()))
		if s.Tool == "write" {
			out.Text = src(work.Template(w.templates[s.Fields[1]].pieces()))
		}
		if s.Tool == "fetch" {
			out.Retry = &plantree.Retry{} // the slot's tool has tried again already
		}
	default:
		out.Kind, out.Main = ir.Tool, src(block.Server+"."+s.Tool)
		for _, f := range s.Fields {
			expr := w.templates[f].expr()
			if f.JSON {
				expr = "json.decode(" + expr + ")"
			}
			out.Args = append(out.Args, plantree.Binding{Name: f.Name, Value: src(expr)})
		}
	}
	return out
}

// shownTo returns the texts that a question before a step holds, and whether they are few enough.
func (w *writer) shownTo(before *step) (with []*text, small bool) {
	size := 0
	for _, t := range w.texts {
		if t.expr != "task" && t.expr != "arguments" && (before == nil || t.step == nil || t.step.Turn < before.Turn) && strings.TrimSpace(strings.Join(t.values, "")) != "" {
			with, size = append(with, t), size+len(slices.MaxFunc(t.values, func(a, b string) int { return len(a) - len(b) }))
		}
	}
	return with, size <= maxToWord
}

func (w *writer) ask(id, question string, with []*text, returns *ir.Type) {
	if len(with) > 0 {
		sizes := strings.Join(each(with, func(t *text) string { return "len(" + t.expr + ")" }), " + ")
		w.check(block.StepShape, "", "there is too much to put in a small question", []string{fmt.Sprintf("%s <= %d", sizes, 2*maxToWord)})
	}
	w.add(&plantree.Step{
		Kind: ir.Ask, ID: id, Main: src(work.Template([]work.Piece{{Text: question}})), Returns: returns,
		With: each(with, func(t *text) plantree.Text { return src(t.expr) }),
	})
}

// askValues adds the question for the values that nothing else gives.
func (w *writer) askValues(before *step) bool {
	answer, question := typed("object"), "Give the values that the task calls for. Earlier answers:"
	for _, s := range w.asked {
		answer.Properties, answer.Required = append(answer.Properties, ir.Field{Name: askedName(s), Type: typed("string")}), append(answer.Required, askedName(s))
	}
	for i, s := range w.samples[:min(2, len(w.samples)-1)] {
		question += fmt.Sprintf("\n%s => %s", s.request, w.answerIn(i))
	}
	with, small := w.shownTo(before)
	w.ask(stepValues, question, with, answer)
	w.keepData(block.StepJob, func(s *source) bool { return s.kind == fromAsk })
	return small
}

// answerIn returns the answer to that question in a sample.
func (d *drafter) answerIn(sample int) json.RawMessage {
	values := map[string]string{}
	for _, s := range d.asked {
		values[askedName(s)] = s.values[sample]
	}
	answer, _ := json.Marshal(values) // strings always marshal
	return answer
}

// ending adds the last steps, and returns the block's output. A model that calls the block gets what its calls gave.
func (w *writer) ending() string {
	var outputs []string
	for _, s := range w.steps {
		if s.output != nil && (!s.look || len(w.samples[0].order) == 0) {
			outputs = append(outputs, s.output.expr)
		}
	}
	gave := `"Done."`
	if len(outputs) > 0 {
		gave = "(" + strings.Join(outputs, " + ") + `).strip() or "Done, with no output."`
	}
	if w.outcome == nil && !w.worded {
		return gave
	}
	if len(w.steps) > 0 {
		w.add(&plantree.Step{Kind: ir.Return, If: src(block.InputGiven + " != None"), Main: src(gave)})
	}
	if !w.worded {
		w.add(&plantree.Step{Kind: ir.Set, ID: stepResult, Main: src(w.outcome.expr)})
		return stepResult
	}
	with, _ := w.shownTo(nil)
	w.ask(block.StepAnswer, fmt.Sprintf("The task's commands have run. Answer it from their output alone, in the manner of: %.240q", w.samples[0].report), with, plainly())
	return block.StepAnswer
}
