package task

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/ir"
)

// claim is a statement, alone or as the text of an object.
type claim string

func (c *claim) UnmarshalJSON(data []byte) error {
	var object struct{ Text, Description string }
	if json.Unmarshal(data, &object) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	*c = claim(cmp.Or(object.Text, object.Description, string(data)))
	return nil
}

// parseEvals reads SKILL/evals/evals.json. Its assertions are prose, so they become claims.
func parseEvals(path string, data []byte) ([]*Task, error) {
	fail := func(err error) error {
		return ir.Errorf(ir.EUsage, "%v", err).At(ir.Pos{File: path}).Hintf(`write {"evals": [{"id", "prompt", "files", "assertions"}]}`)
	}
	var file struct {
		Evals []struct {
			ID                       any
			Prompt                   string
			Expected                 string `json:"expected_output"`
			Files                    []string
			Assertions, Expectations []claim
		}
	}
	err := json.Unmarshal(data, &file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fail(fmt.Errorf("line %d is not plain JSON: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err))
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fail(fmt.Errorf("%s cannot be a JSON %s", strings.ToLower(cmp.Or(mismatch.Field, "the file")), mismatch.Value))
	} else if err != nil {
		return nil, fail(err)
	} else if len(file.Evals) > maxTasks {
		return nil, tooMany(path)
	}
	skill, err := filepath.Abs(filepath.Join(path, "..", ".."))
	if err != nil {
		return nil, err
	}
	var tasks []*Task
	for i, eval := range file.Evals {
		if eval.ID == nil {
			eval.ID = i + 1
		}
		t := &Task{ID: fmt.Sprint(filepath.Base(skill), "/eval-", eval.ID), Skill: skill, Prompt: eval.Prompt, Copies: map[string]string{}}
		for _, c := range slices.Concat(eval.Assertions, eval.Expectations) {
			t.Claims = append(t.Claims, string(c))
		}
		if t.Claims == nil && eval.Expected != "" {
			t.Claims = []string{eval.Expected}
		}
		for _, name := range eval.Files {
			if t.Copies[name], err = inside(skill, name); err != nil {
				return nil, fail(err)
			}
		}
		if len(eval.Files) > 0 {
			t.Prompt += "\nInput files: " + strings.Join(eval.Files, ", ")
		}
		if t.Claims == nil {
			t.Skip = "it has no assertions and no expected output"
		} else if err := t.validate(); err != nil {
			return nil, fail(fmt.Errorf("%s: %w", t.ID, err))
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}

// inside finds a fixture, and refuses one that lies outside dir, since a model would be shown it.
func inside(dir, name string) (string, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	path, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return "", err
	}
	if rel, err := filepath.Rel(dir, path); err != nil || !filepath.IsLocal(rel) {
		return "", fmt.Errorf("%s is outside %s", name, dir)
	}
	return path, nil
}
