package planfile

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

// Format writes a plan for people to review, leaving out what is not set.
// [Parse] reads the same plan back, whatever its texts hold.
func Format(p *plantree.Plan) []byte {
	var doc mapping
	doc.add("svm", bare(strconv.Itoa(plantree.Version)))
	entries := p.Entries
	var main *plantree.Entry
	// The top level has no place for inputs of the first entry alone.
	if len(entries) > 0 && entries[0].Name == "" && len(entries[0].Inputs) == 0 {
		main, entries = entries[0], entries[1:]
		doc.text("description", main.Description)
	}
	doc.text("shape", p.Shape)
	doc.text("rules", p.Rules.Src)
	doc.some("needs", formatNeeds(p.Needs))
	doc.some("inputs", formatFields(p.Inputs))
	var nevers list
	for _, n := range p.Never {
		var m mapping
		m.origin(n.From, n.Source)
		m.text("run", n.Run)
		m.text("path", n.Path)
		m.text("write", n.Write)
		nevers = append(nevers, m)
	}
	doc.list("never", nevers)
	var operators mapping
	for _, op := range p.Operators {
		var m mapping
		m.text("description", op.Description)
		m.origin(op.From, op.Source)
		m.some("params", formatFields(op.Params))
		m.text("beside", op.Beside)
		m.text("write", op.Write.Src)
		m.text("format", op.Format)
		if op.Language == "" {
			m.add("run", op.Run.Src)
		} else {
			m.add(op.Language, op.Body.Src)
		}
		m.some("needs", formatNeeds(op.Needs))
		operators.add(op.Name, m)
	}
	doc.some("operators", operators)
	if main != nil {
		doc.body(main)
	}
	var named mapping
	for _, e := range entries {
		var m mapping
		m.text("description", e.Description)
		m.some("inputs", formatFields(e.Inputs))
		m.body(e)
		named.add(e.Name, m)
	}
	doc.some("entries", named)
	doc.list("covers", formatRules(p.Covers))
	return emit(doc)
}

func (m *mapping) add(key string, value any) { *m = append(*m, pair{key, value}) }

// The methods from here on add a key only if its value is set.

func (m *mapping) text(key, value string) {
	if value != "" {
		m.add(key, value)
	}
}

func (m *mapping) expression(key string, value plantree.Text) {
	if value.Src != "" {
		m.add(key, expression(value.Src))
	}
}

func (m *mapping) flag(key string, value bool) {
	if value {
		m.add(key, bare("true"))
	}
}

func (m *mapping) count(key string, value int) {
	if value != 0 {
		m.add(key, bare(strconv.Itoa(value)))
	}
}

func (m *mapping) duration(key string, d time.Duration) {
	if d == 0 {
		return
	}
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	m.add(key, text)
}

func (m *mapping) some(key string, value mapping) {
	if len(value) > 0 {
		m.add(key, value)
	}
}

func (m *mapping) list(key string, value list) {
	if len(value) > 0 {
		m.add(key, value)
	}
}

func (m *mapping) words(key string, words []string) {
	if len(words) > 0 {
		m.add(key, wordList(words))
	}
}

func (m *mapping) origin(from string, at ir.Pos) {
	m.text("from", from)
	if at.File == mainFile || at.File == "" {
		m.count("at", at.Line)
	} else if at.Line > 0 {
		m.add("at", at.File+":"+strconv.Itoa(at.Line))
	}
}

func (m *mapping) body(e *plantree.Entry) {
	m.add("steps", formatSteps(e.Steps))
	var output mapping
	output.expression("value", e.Output)
	if e.OutputType != nil {
		keywords := formatKeywords(e.OutputType)
		if len(keywords) == 0 || len(keywords) == 1 && keywords[0].key == "description" {
			keywords.add("type", anyType)
		}
		output = append(output, keywords...)
	}
	m.some("output", output)
}

func wordList(words []string) compact {
	var l list
	for _, w := range words {
		l = append(l, w)
	}
	return compact{l}
}

func formatSteps(steps []*plantree.Step) list {
	var l list
	for _, s := range steps {
		l = append(l, formatStep(s))
	}
	return l
}

func formatStep(s *plantree.Step) (m mapping) {
	m.text("id", s.ID)
	m.origin(s.From, s.Source)
	m.expression("if", s.If)
	if spec, _ := specOf(s.Kind); spec.expression {
		m.add(string(s.Kind), expression(s.Main.Src))
	} else if s.Kind != ir.Group {
		m.add(string(s.Kind), s.Main.Src)
	}

	var env mapping
	for _, b := range s.Env {
		env.add(b.Name, b.Value.Src)
	}
	m.some("env", env)
	m.text("cwd", s.Cwd.Src)
	m.text("stdin", s.Stdin.Src)
	m.text("format", s.Format)
	m.flag("background", s.Background)
	if s.Kind == ir.Write {
		m.add("text", s.Text.Src)
	}
	m.flag("append", s.Append)
	m.text("method", s.Method)
	var headers, args mapping
	for _, b := range s.Headers {
		headers.add(b.Name, b.Value.Src)
	}
	m.some("headers", headers)
	m.text("body", s.Body.Src)
	m.text("entry", s.Entry)
	for _, b := range s.Args {
		args.add(b.Name, expression(b.Value.Src))
	}
	m.some("args", args)
	var codes, with list
	for _, code := range s.OK {
		codes = append(codes, bare(strconv.Itoa(code)))
	}
	if s.AnyOK {
		m.add("ok", "any")
	} else if codes != nil {
		m.add("ok", compact{codes})
	}
	m.flag("idempotent", s.Idempotent)
	m.flag("pure", s.Pure)
	m.text("message", s.Message.Src)

	for _, w := range s.With {
		with = append(with, expression(w.Src))
	}
	if with != nil {
		m.add("with", compact{with})
	}
	if s.Returns != nil {
		m.add("returns", formatType(s.Returns))
	}
	if s.Tools != nil {
		m.add("tools", wordList(s.Tools))
	}
	if s.Operators != nil {
		m.add("operators", wordList(s.Operators))
	}
	m.flag("guidance", s.Guidance)
	m.text("as", s.As)
	m.count("max", s.Max)
	m.count("parallel", s.Parallel)

	m.some("needs", formatNeeds(s.Needs))
	m.words("caps", s.Caps)
	m.words("lock", s.Lock)
	m.duration("timeout", s.Timeout)
	if s.Retry != nil {
		m.add("retry", formatRetry(s.Retry))
	}
	if s.Kind == ir.Group || len(s.Steps) > 0 {
		m.add("steps", formatSteps(s.Steps))
	}
	m.expression("value", s.Value)
	m.list("verify", formatSteps(s.Verify))
	if len(s.Fallback) > 0 {
		m.add("on_error", formatSteps(s.Fallback))
	} else {
		m.text("on_error", s.OnError)
	}
	return m
}

func formatRetry(r *plantree.Retry) any {
	m := mapping{{"max", bare(strconv.Itoa(r.Max))}}
	m.duration("delay", r.Delay)
	m.words("on", r.On)
	if len(m) == 1 {
		return m[0].value
	}
	return compact{m}
}

func formatNeeds(n ir.Needs) (m mapping) {
	m.words("commands", n.Commands)
	var choices list
	for _, commands := range n.AnyCommands {
		choices = append(choices, wordList(commands))
	}
	m.list("any_commands", choices)
	m.words("python", n.Python)
	m.words("node", n.Node)
	m.words("paths", n.Paths)
	m.words("env", n.Env)
	m.words("os", n.OS)
	return m
}

func formatFields(fields []ir.Field) (m mapping) {
	for _, f := range fields {
		m.add(f.Name, formatType(f.Type))
	}
	return m
}

func formatType(t *ir.Type) compact { return compact{formatKeywords(t)} }

// formatKeywords writes a type as the JSON Schema that it marshals to.
func formatKeywords(t *ir.Type) mapping {
	data, _ := json.Marshal(t) // a type that is not JSON is written as one that accepts anything
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	keywords, _ := formatJSON(decoder).(mapping)
	return keywords
}

// formatJSON converts the decoder's next value, keeping the order of keys.
func formatJSON(decoder *json.Decoder) any {
	token, _ := decoder.Token()
	switch token := token.(type) {
	case string:
		return token
	case json.Number:
		return bare(token)
	case bool:
		return bare(strconv.FormatBool(token))
	case json.Delim:
		var m mapping
		var l list
		for decoder.More() {
			key := ""
			if token == '{' {
				key, _ = formatJSON(decoder).(string)
			}
			value := compact{formatJSON(decoder)}
			m, l = append(m, pair{key, value}), append(l, value)
		}
		_, _ = decoder.Token() // the closing bracket
		if token == '{' {
			return m
		}
		return l
	}
	return bare("null")
}
