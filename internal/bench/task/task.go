// Package task reads benchmark tasks: svm's own task files, the Agent Skills
// evals/evals.json convention, and SkillsBench task folders.
package task

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Task is one job for a skill, with its fixtures and the means to judge it.
type Task struct {
	ID string `yaml:"-"`
	// Series is the ID of a task file's entry: of the one that this is an instance
	// of, or else of the one that it is near.
	Series string `yaml:"-"`
	// Wording is its prompt with the holes still open.
	Wording string `yaml:"-"`
	// Skip says why the task cannot run here, if it cannot.
	Skip string `yaml:"-"`
	// Copies maps paths in the work folder to the files or folders that they start as.
	Copies map[string]string `yaml:"-"`
	// Kept maps paths in the keep folder, which only checks see, to their content.
	Kept map[string]string `yaml:"-"`
	// Claims are statements about the result that only a model can judge.
	Claims []string `yaml:"-"`

	Name      string            `yaml:"name"`
	Near      string            `yaml:"near"`  // names the task that this only resembles
	Skill     string            `yaml:"skill"` // absolute, once loaded
	Needs     []string          `yaml:"needs"`
	Prompt    string            `yaml:"prompt"`
	Arguments []string          `yaml:"arguments"`
	Inputs    map[string]any    `yaml:"inputs"`
	Files     map[string]string `yaml:"files"`
	Git       bool              `yaml:"git"`
	Setup     string            `yaml:"setup"`
	Dir       string            `yaml:"dir"`
	Grants    []string          `yaml:"grants"`
	Env       map[string]string `yaml:"env"`
	Replies   []Reply           `yaml:"replies"`
	Checks    []Check           `yaml:"checks"`
	Steps     []Check           `yaml:"steps"`
	Format    []Check           `yaml:"format"`
}

// Reply is what the user says to one question.
type Reply struct {
	When   Pattern `yaml:"when"`
	Say    string  `yaml:"say"`
	Choose Pattern `yaml:"choose"` // picks one of a confirm step's options
	Answer any     `yaml:"answer"` // the exact value for a typed confirm step
	Deny   bool    `yaml:"deny"`
}

// Check passes if all of its conditions hold.
type Check struct {
	Name    string  `yaml:"name"`
	Run     string  `yaml:"run"`     // a script that succeeds
	Matches Pattern `yaml:"matches"` // in the final answer
	Lacks   Pattern `yaml:"lacks"`
	Ran     Pattern `yaml:"ran"` // among the commands that were started
	Never   Pattern `yaml:"never"`
	After   string  `yaml:"after"` // an earlier step, whose command must come before Ran's
}

// Pattern is a regular expression, or nil if none was given.
type Pattern struct{ *regexp.Regexp }

// Set reports whether the pattern was given.
func (p Pattern) Set() bool { return p.Regexp != nil }

// MarshalText returns the pattern's source, which is empty if it was not given.
func (p Pattern) MarshalText() ([]byte, error) {
	if !p.Set() {
		return nil, nil
	}
	return p.Regexp.MarshalText()
}

// UnmarshalYAML compiles the pattern.
func (p *Pattern) UnmarshalYAML(node *yaml.Node) (err error) {
	var text string
	if err := node.Decode(&text); err != nil {
		return err
	}
	if p.Regexp, err = regexp.Compile(text); err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	return nil
}

// Request returns the user's message: the prompt, and then each input that
// declared does not know.
func (t *Task) Request(declared func(input string) bool) string {
	lines := []string{t.Prompt}
	for _, name := range slices.Sorted(maps.Keys(t.Inputs)) {
		if declared == nil || !declared(name) {
			lines = append(lines, name+"="+t.Input(name))
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Reach returns what a task asks for beyond its own folders. Variables count, since
// they reach svm's own process and say which of the machine's tools are shared.
func (t *Task) Reach() (asked []string) {
	for _, name := range slices.Sorted(maps.Keys(t.Env)) {
		asked = append(asked, "the variable "+name)
	}
	for _, grant := range t.Grants {
		kind, scope, _ := strings.Cut(grant, ":")
		if kind != "sh" && (kind != "fs" || !filepath.IsLocal(strings.Replace(strings.TrimSuffix(scope, ":ro"), "~", ".", 1))) {
			asked = append(asked, grant)
		}
	}
	return asked
}

// Input returns an input as it would be typed.
func (t *Task) Input(name string) string {
	if text, ok := t.Inputs[name].(string); ok {
		return text
	}
	data, _ := json.Marshal(t.Inputs[name]) // validate has tried it
	return string(data)
}

// Digest identifies what a model is asked and what it works on. It leaves out
// the checks, which can change without outdating a model's answers.
func (t *Task) Digest() string {
	data, _ := json.Marshal([]any{t.Request(nil), t.Arguments, t.Files, t.Git, t.Setup, t.Dir}) // only strings
	return fmt.Sprintf("%.6x", sha256.Sum256(data))
}

// validate returns what is wrong with a task.
func (t *Task) validate() error {
	if t.Prompt == "" && len(t.Arguments)+len(t.Inputs) == 0 {
		return fmt.Errorf("it has no prompt, arguments or inputs")
	}
	if _, err := json.Marshal(t.Inputs); err != nil {
		return fmt.Errorf("its inputs are not JSON values: %w", err)
	}
	if len(t.Checks)+len(t.Claims) == 0 && t.Near == "" {
		return fmt.Errorf("it has no checks")
	}
	for _, path := range slices.Concat(slices.Collect(maps.Keys(t.Files)), slices.Collect(maps.Keys(t.Copies)), []string{t.Dir}) {
		if path != "" && !filepath.IsLocal(strings.TrimPrefix(path, "~/")) {
			return fmt.Errorf("%s is outside its work folder", path)
		}
	}
	for _, program := range t.Needs {
		if !filepath.IsLocal(program) || program != filepath.Base(program) {
			return fmt.Errorf("%q in needs is not the bare name of a program", program)
		}
	}
	for _, checks := range [][]Check{t.Checks, t.Steps, t.Format} {
		for i, c := range checks {
			switch {
			case c.Name == "":
				return fmt.Errorf("a check has no name")
			case c.Run == "" && !c.Matches.Set() && !c.Lacks.Set() && !c.Ran.Set() && !c.Never.Set():
				return fmt.Errorf("check %q has none of run, matches, lacks, ran and never", c.Name)
			case (c.Ran.Set() || c.Never.Set()) && len(t.Needs) == 0:
				return fmt.Errorf("check %q looks at commands, but only the programs in needs are watched", c.Name)
			case c.After != "" && (!c.Ran.Set() || !slices.ContainsFunc(checks[:i], func(e Check) bool { return e.Name == c.After && e.Ran.Set() })):
				return fmt.Errorf("check %q needs a ran, and so does an earlier one named %q", c.Name, c.After)
			}
		}
	}
	return nil
}
