package task

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/svm/svm/internal/yamlfile"
	"github.com/svm/svm/ir"
)

const (
	version  = 1
	maxCount = 1000
	// FileName is a task file's name, or the end of it after a dot.
	FileName = "tasks.yaml"
	corpus   = "$SVM_CORPUS"
)

// fields is a mapping whose values keep their positions.
type fields map[string]yaml.Node

// parse reads a task file and generates its instances.
func parse(path string, data []byte) ([]*Task, error) {
	fail := func(line int, err error) error {
		return yamlfile.Explain(ir.Pos{File: path, Line: line}, err).Hintf("docs/bench.md describes task files")
	}
	var top fields
	if doc, err := yamlfile.Parse(path, data); err != nil {
		return nil, err
	} else if doc != nil {
		if err := doc.Decode(&top); err != nil {
			return nil, fail(0, err)
		}
	}
	if v := top["svm"]; v.Value != fmt.Sprint(version) {
		return nil, ir.Errorf(ir.EUsage, "this svm reads task files that start with svm: %d", version).At(ir.Pos{File: path, Line: v.Line}).
			Hintf("the least is {svm: 1, prompt: TEXT, checks: [{name: NAME, run: SCRIPT}]}; docs/bench.md has the rest")
	}
	list := top["tasks"]
	delete(top, "svm")
	delete(top, "tasks")
	if list.Kind == 0 { // the file is one task
		list.Content = []*yaml.Node{{Kind: yaml.MappingNode}}
	} else if list.Kind != yaml.SequenceNode || len(list.Content) == 0 {
		return nil, fail(list.Line, errors.New("tasks must be a list of at least one task"))
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	family := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), FileName), ".")
	family = cmp.Or(strings.TrimSuffix(family, filepath.Ext(path)), filepath.Base(dir))
	var tasks []*Task
	g := &generator{room: maxGenerated}
	for _, node := range list.Content {
		own := fields{}
		if err := node.Decode(&own); err != nil {
			return nil, fail(node.Line, err)
		} else if own == nil {
			return nil, fail(node.Line, errors.New("this task is empty"))
		}
		instances, err := g.generate(family, inherit(top, own))
		if g.room < 0 || len(tasks)+len(instances) > maxTasks {
			return nil, tooMany(path)
		} else if err != nil {
			return nil, fail(node.Line, err)
		}
		for _, t := range instances {
			if err := t.validate(); err != nil {
				return nil, fail(node.Line, fmt.Errorf("task %s: %w", t.ID, err))
			}
			t.findSkill(dir)
		}
		if t := instances[0]; t.Near != "" && !slices.ContainsFunc(tasks, func(e *Task) bool { return e.Near == "" && e.Series == t.Series }) {
			return nil, fail(node.Line, fmt.Errorf("task %s is near %q, which is no earlier task of this file", t.ID, t.Near))
		}
		tasks = append(tasks, instances...)
	}
	return tasks, nil
}

// inherit gives a task the file's defaults.
func inherit(defaults, own fields) fields {
	for key, shared := range defaults {
		value, set := own[key]
		shared, value = *resolve(&shared), *resolve(&value)
		switch {
		case !set:
			value = shared
		case key == "setup":
			value.Value = shared.Value + "\n" + value.Value
		case shared.Kind == yaml.MappingNode && value.Kind == yaml.MappingNode && key != "inputs":
			merge := []*yaml.Node{{Kind: yaml.ScalarNode, Tag: "!!merge", Value: "<<"}, &shared}
			value.Content = slices.Concat(value.Content, merge)
		}
		own[key] = value
	}
	return own
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// knownKeys refuses a key that t has no field for, since a misspelt check would pass unnoticed.
func knownKeys(node *yaml.Node, t reflect.Type) error {
	node = resolve(node)
	if t.Kind() == reflect.Slice {
		for _, item := range node.Content {
			if err := knownKeys(item, t.Elem()); err != nil {
				return err
			}
		}
	}
	if t.Kind() != reflect.Struct || node.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(node.Content, 2) {
		i := slices.IndexFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return f.Tag.Get("yaml") == pair[0].Value })
		if pair[0].Value == "<<" {
			continue
		} else if i < 0 {
			return fmt.Errorf("line %d: unknown key %q", pair[1].Line, pair[0].Value)
		}
		if err := knownKeys(pair[1], reflect.VisibleFields(t)[i].Type); err != nil {
			return err
		}
	}
	return nil
}

func (t *Task) findSkill(dir string) {
	if rest, ok := strings.CutPrefix(t.Skill, corpus); ok {
		root := os.Getenv(corpus[1:])
		if root == "" {
			t.Skip = corpus[1:] + " is not set"
			return
		}
		t.Skill, _ = filepath.Abs(root + rest) // the working folder was found for dir
	}
	if !filepath.IsAbs(t.Skill) {
		t.Skill = filepath.Join(dir, t.Skill)
	}
	if filepath.Base(t.Skill) == "SKILL.md" {
		t.Skill = filepath.Dir(t.Skill)
	}
}
