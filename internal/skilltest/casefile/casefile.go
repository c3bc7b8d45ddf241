// Package casefile reads a skill's test cases.
package casefile

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/skilltest/assertion"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// MaxBytes bounds a case file.
const MaxBytes = 4 << 20

const (
	version  = "1"
	maxCases = 1000
	// maxShared bounds the assertions and the named values that each case gets a copy of.
	maxShared = 1000
)

// A File is the content of one case file.
type File struct {
	// Always holds for every attempt at the skill, wherever it ran.
	Always []*assertion.Assertion
	Cases  []*Case
}

// A Case is one run and what to expect of it.
type Case struct {
	Name  string
	Pos   ir.Pos
	Input vm.Input

	Fixture string // a folder under fixtures/
	Files   map[string]string
	Git     bool
	Setup   []string // the file's script, and then the case's
	Env     map[string]string
	Caps    []string                   // nil is the default
	Tools   map[string]json.RawMessage // what each MCP tool gives, by SERVER.TOOL

	Answers map[string][]json.RawMessage // a model's, by step
	Replies []json.RawMessage            // a person's, in order
	Expect  []*assertion.Assertion       // the file's Always too
}

// Parse reads a case file. Positions carry name as their file.
func Parse(name string, data []byte) (*File, error) {
	file := &File{}
	if err := planfile.ReadDocument(name, data, "svm test --help shows a case file", file.read); err != nil {
		return nil, err
	}
	return file, nil
}

// shared are the keys of a case that the top of the file may give to all.
func shared() []string {
	return []string{"entry", "inputs", "task", "arguments", "fixture", "files", "git", "setup", "env", "caps", "tools", "answers", "replies"}
}

func (f *File) read(root planfile.Value) {
	var defaults, cases []planfile.Value
	versioned := false
	for _, v := range root.Members(append(shared(), "svm", "always", "cases")...) {
		switch v.Key() {
		case "svm":
			if versioned = true; v.Text() != version {
				v.Fail("upgrade svm, or write svm: "+version, "this svm reads case files of format %s", version)
			}
		case "always":
			f.Always = assertion.Parse(v)
		case "cases":
			if cases = v.List(); len(cases) > maxCases {
				v.Fail("split the file", "a file holds at most %d cases", maxCases)
				return
			}
		default:
			defaults = append(defaults, v)
		}
	}
	if !versioned {
		root.Fail("start it with svm: "+version, "the file does not say its format")
	} else if len(cases)+len(f.Always) == 0 {
		root.Fail("add cases, or assertions under always", "the file tests nothing")
	}
	base := Case{Files: map[string]string{}, Env: map[string]string{}, Tools: map[string]json.RawMessage{}}
	for _, v := range defaults {
		base.set(v)
	}
	if len(f.Always)+len(base.Input.Inputs)+len(base.Files)+len(base.Env)+len(base.Tools) > maxShared {
		root.Fail("put files in a fixture, or split the file", "the cases of a file share at most %d assertions, inputs, files, variables and tools", maxShared)
		return
	}
	for _, item := range cases {
		f.Cases = append(f.Cases, f.readCase(base, item))
	}
}

func (f *File) readCase(c Case, item planfile.Value) *Case {
	c.Pos = item.Pos()
	for _, v := range item.Members(append(shared(), "name", "expect")...) {
		c.set(v)
	}
	c.Expect = slices.Concat(c.Expect, f.Always)
	switch {
	case c.Name == "":
		item.Fail("add a name that says what it shows", "this case has no name")
	case len(c.Expect) == 0:
		item.Fail("add a list under expect", "case %q expects nothing", c.Name)
	case !slices.ContainsFunc(c.Expect, func(a *assertion.Assertion) bool { return a.Ending }):
		// Or a run that fell at its first step would pass every never.
		c.Expect = slices.Insert(c.Expect, 0, assertion.EndsDone(c.Pos))
	}
	return &c
}

// set reads one key. It copies a map before adding to it, since cases share the file's.
func (c *Case) set(v planfile.Value) {
	switch v.Key() {
	case "name":
		c.Name = strings.TrimSpace(v.Word())
	case "expect":
		c.Expect = assertion.Parse(v)
	case "entry":
		c.Input.Entry = v.Word()
	case "task":
		c.Input.Task = v.Text()
	case "arguments":
		c.Input.Arguments = texts(v)
	case "inputs":
		c.Input.Inputs = merge(c.Input.Inputs, v, planfile.Value.JSON)
	case "fixture":
		c.Fixture = v.Word()
		inside(v, c.Fixture, "fixtures/")
	case "files":
		c.Files = merge(c.Files, v, func(file planfile.Value) string {
			inside(file, file.Key(), "the case's folder")
			return file.Text()
		})
	case "git":
		c.Git = v.Bool()
	case "setup":
		c.Setup = append(slices.Clip(c.Setup), v.Text())
	case "env":
		c.Env = merge(c.Env, v, variable)
	case "caps":
		c.Caps = texts(v)
		for _, item := range v.List() {
			if _, err := grant.Parse(item.Text(), string(filepath.Separator)); err != nil {
				item.Fail(ir.AsError(err, "").Hint, "%v", err)
			}
		}
	case "tools":
		c.Tools = merge(c.Tools, v, toolResult)
	case "answers":
		c.Answers = map[string][]json.RawMessage{}
		for _, item := range v.List() {
			for _, answer := range item.Members() {
				c.Answers[answer.Key()] = append(c.Answers[answer.Key()], answer.JSON())
			}
		}
	case "replies":
		c.Replies = nil
		for _, item := range v.List() {
			c.Replies = append(c.Replies, item.JSON())
		}
	}
}

func texts(v planfile.Value) []string {
	list := []string{}
	for _, item := range v.List() {
		list = append(list, item.Text())
	}
	return list
}

func merge[T any](base map[string]T, v planfile.Value, read func(planfile.Value) T) map[string]T {
	merged := map[string]T{}
	maps.Copy(merged, base)
	for _, member := range v.Members() {
		merged[member.Key()] = read(member)
	}
	return merged
}

func inside(v planfile.Value, path, folder string) {
	if !filepath.IsLocal(path) || strings.HasPrefix(path, "~") {
		v.Fail("give a relative path, without ..", "%.100q is outside %s", path, folder)
	}
}

// variable refuses the names that decide which programs start, and from where.
func variable(v planfile.Value) string {
	name := v.Key()
	if !grant.IsName(name) {
		v.Fail("use letters, digits and _", "%.100q cannot name a variable", name)
	} else if slices.Contains([]string{"PATH", "HOME", "TMPDIR"}, name) || strings.HasPrefix(name, "LD_") || strings.HasPrefix(name, "DYLD_") {
		v.Fail("leave it out", "a case may not set %s", name)
	}
	return v.Text()
}

func toolResult(v planfile.Value) json.RawMessage {
	if g, err := grant.Parse("mcp:"+v.Key(), ""); err != nil || !strings.Contains(g.Scope, ".") {
		v.Fail("write it as SERVER.TOOL", "%.100q cannot name a tool", v.Key())
	}
	return v.JSON()
}
