package term

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/svm/svm/ir"
)

// Prompter asks a person questions. Its methods fail only when the input or the
// context ends, after which it must not be used.
type Prompter struct {
	in  *bufio.Reader
	out *Printer
}

// NewPrompter returns a prompter that reads lines from in.
func NewPrompter(in io.Reader, out *Printer) *Prompter { return &Prompter{bufio.NewReader(in), out} }

// Line asks for one line.
func (p *Prompter) Line(ctx context.Context, prompt string) (string, error) {
	p.out.Printf("%s ", Bold.Of(OneLine(prompt)))
	lines := make(chan string, 1)
	go func() {
		defer close(lines)
		if line, err := p.in.ReadString('\n'); err == nil {
			lines <- strings.TrimRight(line, "\r\n")
		}
	}()
	select {
	case line, ok := <-lines:
		if ok {
			return line, nil
		}
	case <-ctx.Done():
	}
	p.out.Printf("\n")
	return "", io.EOF
}

// Choose asks until the answer is one of the options or its first letter. It
// has no default, so that a stray Enter approves nothing and denies nothing.
func (p *Prompter) Choose(ctx context.Context, question string, options ...string) (string, error) {
	for {
		line, err := p.Line(ctx, question+" ["+strings.Join(options, "/")+"]")
		if err != nil {
			return "", err
		}
		line = strings.ToLower(strings.TrimSpace(line))
		if i := slices.IndexFunc(options, func(o string) bool { return line == o || line == o[:1] }); i >= 0 {
			return options[i], nil
		}
		p.out.Printf("%s\n", Yellow.Of("type one of "+strings.Join(options, ", ")))
	}
}

// Value asks for a value of type t: a menu for an enum, an object by its
// properties, a list by its items, and anything else on one line.
func (p *Prompter) Value(ctx context.Context, label string, t *ir.Type) (json.RawMessage, error) {
	return p.value(ctx, label, t, false)
}

// value gives nil for an optional value that was left out.
func (p *Prompter) value(ctx context.Context, label string, t *ir.Type, optional bool) (json.RawMessage, error) {
	if t == nil {
		t = &ir.Type{}
	}
	if t.Description != "" {
		p.out.Printf("%s\n", Dim.Of(OneLine(t.Description)))
	}
	isObject, isList := t.Is("object") && len(t.Properties) > 0, t.Is("array") && t.Items != nil
	if len(t.Enum) > 0 || !isObject && !isList {
		return p.scalar(ctx, label, t, optional)
	}
	if optional {
		if choice, err := p.Choose(ctx, "Add "+label+"?", "yes", "no"); choice != "yes" {
			return nil, err
		}
	}
	if isObject {
		return p.Object(ctx, label+".", t, map[string]json.RawMessage{})
	}
	items := []json.RawMessage{}
	for {
		enough := t.MinItems == nil || len(items) >= *t.MinItems
		if enough && t.MaxItems != nil && len(items) >= *t.MaxItems {
			return json.Marshal(items)
		}
		item, err := p.value(ctx, label+"["+strconv.Itoa(len(items)+1)+"]", t.Items, enough)
		if err != nil {
			return nil, err
		}
		if item == nil {
			return json.Marshal(items)
		}
		items = append(items, item)
	}
}

// Object asks for the properties of t that known lacks.
func (p *Prompter) Object(ctx context.Context, prefix string, t *ir.Type, known map[string]json.RawMessage) (json.RawMessage, error) {
	for _, f := range t.Properties {
		if known[f.Name] != nil {
			continue
		}
		value, err := p.value(ctx, prefix+f.Name, f.Type, !slices.Contains(t.Required, f.Name))
		if err != nil {
			return nil, err
		}
		if value != nil {
			known[f.Name] = value
		}
	}
	return json.Marshal(known)
}

func (p *Prompter) scalar(ctx context.Context, label string, t *ir.Type, optional bool) (json.RawMessage, error) {
	hint := ir.TypeName(t)
	if len(t.Enum) > 0 {
		for i, value := range t.Enum {
			p.out.Printf("  %d) %s\n", i+1, OneLine(plain(value)))
		}
		hint = "1-" + strconv.Itoa(len(t.Enum))
	}
	if optional {
		hint += ", or Enter for none"
	}
	for {
		text, err := p.text(ctx, label+" ("+hint+"):")
		if err != nil || text == "" && optional {
			return nil, err
		}
		if len(t.Enum) > 0 {
			if value := pick(t.Enum, strings.TrimSpace(text)); value != nil {
				return value, nil
			}
			p.out.Printf("%s\n", Yellow.Of("type one of the choices, or its number"))
			continue
		}
		value, err := ParseValue(t, text)
		if err == nil {
			return value, nil
		}
		p.out.Printf("%s\n", Yellow.Of(err.Error()))
	}
}

// pick takes a menu's number, or else the choice itself.
func pick(menu []json.RawMessage, text string) json.RawMessage {
	if n, err := strconv.Atoi(text); err == nil && n >= 1 && n <= len(menu) {
		return menu[n-1]
	}
	if i := slices.IndexFunc(menu, func(v json.RawMessage) bool { return plain(v) == text }); i >= 0 {
		return menu[i]
	}
	return nil
}

// text reads a line, and one more for each that ends in a backslash.
func (p *Prompter) text(ctx context.Context, prompt string) (string, error) {
	var text strings.Builder
	for ; ; prompt = ">" {
		line, err := p.Line(ctx, prompt)
		line, more := strings.CutSuffix(line, `\`)
		text.WriteString(line)
		if !more {
			return text.String(), err
		}
		text.WriteByte('\n')
	}
}
