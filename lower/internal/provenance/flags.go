package provenance

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower/internal/check"
)

// flagIndex holds, for each name that the plan declares, the flags that the plan
// itself may have put into its value.
type flagIndex map[string][]string

// maxFlags is far more than a command has; any one that it lacks makes it foreign.
const maxFlags = 64

var (
	stringLiteral = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`) })
	// An escape at the start of a literal could spell a hyphen.
	flagInText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^.|\s)(-+\w[\w-]*|\\[x0uU]\w+)|^.(--).$`) })
)

func literalFlags(src string) (flags []string) {
	if !strings.ContainsAny(src, `-\`) {
		return nil
	}
	for _, literal := range stringLiteral().FindAllString(src, -1) {
		for _, m := range flagInText().FindAllStringSubmatch(literal, -1) {
			flags = append(flags, m[1]+m[2])
		}
	}
	return flags
}

func (f flagIndex) declared(name string) bool {
	_, ok := f[name]
	return ok
}

// in returns the flags that an expression's value may hold.
func (f flagIndex) in(expr string) []string {
	if expr == "" {
		return nil
	}
	flags := literalFlags(expr)
	for _, name := range check.Names(expr) {
		flags = append(flags, f[name]...)
	}
	return flags
}

func (f flagIndex) add(name string, flags []string) {
	flags = slices.Compact(slices.Sorted(slices.Values(slices.Concat(f[name], flags))))
	f[name] = flags[:min(len(flags), maxFlags)]
}

// typeFlags returns those among the defaults and enums of a type.
func typeFlags(t *ir.Type) (flags []string) {
	if t == nil {
		return nil
	}
	for _, value := range append([]json.RawMessage{t.Default}, t.Enum...) {
		flags = append(flags, literalFlags(string(value))...)
	}
	for _, inner := range append([]*ir.Type{t.Items}, t.AnyOf...) {
		flags = append(flags, typeFlags(inner)...)
	}
	for _, field := range t.Properties {
		flags = append(flags, typeFlags(field.Type)...)
	}
	return flags
}

func (f flagIndex) declare(fields []ir.Field) {
	for _, field := range fields {
		f[plantree.Identifier(field.Name)] = typeFlags(field.Type)
	}
}

// enter declares the names that a step gives to the steps within it.
func (f flagIndex) enter(s *plantree.Step) {
	if s.Kind == ir.Each {
		for _, name := range s.ItemNames() {
			f.add(name, f.in(s.Main.Src))
		}
	}
	if len(s.Verify) > 0 {
		f.add("answer", typeFlags(s.Returns))
		f.add(s.ID, typeFlags(s.Returns))
	}
}

// leave declares a step's id.
func (f flagIndex) leave(s *plantree.Step) {
	if s.ID != "" {
		f.add(s.ID, f.ofStep(s))
	}
}

func (f flagIndex) ofStep(s *plantree.Step) []string {
	flags := append(typeFlags(s.Returns), f.in(s.Value.Src)...)
	if s.Kind == ir.Set {
		flags = append(flags, f.in(s.Main.Src)...)
	}
	for _, inner := range [...][]*plantree.Step{s.Steps, s.Fallback} {
		if len(inner) > 0 {
			flags = append(flags, f.ofStep(inner[len(inner)-1])...)
		}
	}
	return flags
}
