package cycle

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
)

// validate compiles a new version's plan, which checks its types, looks for
// secrets and for paths outside top, and runs its cases. It completes the version.
func (c *Cycle) validate(ctx context.Context, v *version, skill *ir.Program, top string) (err error) {
	if len(v.Cases) == 0 {
		return errors.New("it has no case")
	}
	if err := block.Vet([]byte(withOwnPlaces(v.Plan, skill)), v.Cases, top); err != nil {
		return err
	}
	if holdsSecret(v.Plan + string(encode(v.Cases))) {
		return errors.New("it refers to a secret")
	}
	if v.Block, err = block.Compile([]byte(v.Plan), c.options); err != nil {
		return err
	}
	if err := v.pass(ctx); err != nil {
		return err
	}
	v.Class = block.Classify(v.Cases, skill)
	v.Key.Tools, v.Key.Platform, v.Key.Programs, v.Runs = v.Tools(), platform, programsOf(v.Cases), nil
	for _, c := range v.Cases {
		if !slices.Contains(v.Runs, c.Run) {
			v.Runs = append(v.Runs, c.Run)
		}
	}
	return nil
}

// withOwnPlaces writes the folders in the home that a skill itself names as it does,
// from ~. They are where it works, and no other project's.
func withOwnPlaces(plan string, skill *ir.Program) string {
	home, err := os.UserHomeDir()
	main := skill.File("SKILL.md")
	if err != nil || main == nil {
		return plan
	}
	for _, place := range regexp.MustCompile(`~/[\w.-]+/`).FindAllString(string(main.Data), -1) {
		plan = strings.ReplaceAll(plan, home+place[1:], place)
	}
	return plan
}

// pass runs a version's recorded cases.
func (v *version) pass(ctx context.Context) error {
	for _, c := range v.Cases {
		if _, err := v.Check(ctx, c, nil); err != nil {
			return fmt.Errorf("it fails the case from run %s: %w", c.Run, err)
		}
	}
	return nil
}

// put stores a validated version, and returns a standing for it.
func put(e *shelf.Edit, v *version) (*shelf.Standing, error) {
	wasm, err := v.Wasm()
	if err != nil {
		return nil, err
	}
	v.Learned = encode(v.learned)
	if err := e.Put(v.Version, wasm); err != nil {
		return nil, err
	}
	return &shelf.Standing{ID: v.ID, State: shelf.Offered, Models: map[string]bool{}, Installations: []string{v.installation()}}, nil
}

// holdsSecret also knows the marks that stand for a granted secret in a result.
func holdsSecret(text string) bool {
	return block.Secret(text) != "" || strings.Contains(text, "[secret ")
}

func programsOf(cases []block.Case) (programs []string) {
	for _, c := range cases {
		for _, x := range c.Calls {
			if info, err := shell.Analyse(x.Script + x.Arg("script")); err == nil {
				programs = append(programs, info.Programs...)
			}
		}
	}
	slices.Sort(programs)
	return slices.Compact(programs)
}

// isCommon reports whether a plan holds nothing that is one project's own: each
// word that it may have taken from its sources is in the skill, or in the sources
// of two projects. A block that holds such a word is shown in no other project,
// so the second cannot have had it from the first.
func isCommon(plan string, sources []source, skill *ir.Program) bool {
	owner := map[string]string{} // "" for a word that two have
	for _, s := range sources {
		for _, word := range words(textOf(s.Trace)) {
			if first, seen := owner[word]; !seen {
				owner[word] = s.Project
			} else if first != s.Project {
				owner[word] = ""
			}
		}
	}
	for _, file := range skill.Files {
		for _, word := range words(string(file.Data)) {
			delete(owner, word)
		}
	}
	// An escape may have joined a word to its neighbour, so all but short ones are looked for anywhere.
	const short = 3
	lower, planWords := strings.ToLower(plan), words(plan)
	for word, project := range owner {
		if project != "" && (slices.Contains(planWords, word) || len(word) > short && strings.Contains(lower, word)) {
			return false
		}
	}
	return true
}

// withoutExamples drops the descriptions of a plan's parameters, which quote a run's values.
func withoutExamples(plan string) string {
	var document yaml.Node
	if yaml.Unmarshal([]byte(plan), &document) != nil || len(document.Content) == 0 {
		return plan
	}
	node := document.Content[0]
	for _, key := range []string{"inputs", block.InputGiven, "properties"} {
		i := place(node, key)
		if i < 0 {
			return plan
		}
		node = node.Content[i+1]
	}
	for _, param := range node.Content {
		if i := place(param, "description"); i >= 0 {
			param.Content = slices.Delete(param.Content, i, i+2)
		}
	}
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	if encoder.SetIndent(2); errors.Join(encoder.Encode(&document), encoder.Close()) != nil {
		return plan
	}
	return out.String()
}

// place returns the index of a key in a mapping, or -1.
func place(mapping *yaml.Node, key string) int {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// textOf returns all in a trace that came from its project.
func textOf(t *block.Trace) string {
	parts := []string{t.Cwd, plain(t.Result)}
	for _, texts := range []map[string]string{t.Values, t.Files} {
		for name, text := range texts {
			parts = append(parts, name, text)
		}
	}
	for _, x := range t.Calls {
		for _, arg := range x.Display().Args {
			parts = append(parts, plain(arg))
		}
		parts = append(parts, block.Output(x.Result), x.Result.Stderr)
	}
	return strings.Join(parts, "\n")
}
