package task

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// A generator fills the holes of one file's tasks.
type generator struct {
	values map[string]*yaml.Node // of the instance in hand
	room   int                   // in bytes; below 0, its results are worthless
}

// spend counts a node with a text of that length, and reports whether there was room.
func (g *generator) spend(length int) bool {
	const perNode = 64
	g.room -= perNode + length
	return g.room >= 0
}

// generate returns a task's instances. Each parameter has its own seed, so
// adding one, or raising the count, leaves the other draws as they were.
func (g *generator) generate(family string, spec fields) ([]*Task, error) {
	countNode, paramsNode, promptsNode := spec["count"], spec["params"], spec["prompts"]
	delete(spec, "count")
	delete(spec, "params")
	delete(spec, "prompts")
	prompts := resolve(&promptsNode).Content
	if promptsNode.Kind != 0 && (resolve(&promptsNode).Kind != yaml.SequenceNode || len(prompts) == 0 || len(prompts) > maxCount) {
		return nil, fmt.Errorf("prompts must be a list of 1 to %d texts", maxCount)
	}
	count, params := max(len(prompts), 1), fields{}
	if countNode.Kind != 0 && (countNode.Decode(&count) != nil || count < 1 || count > maxCount) {
		return nil, fmt.Errorf("count must be a number from 1 to %d, with no quotes", maxCount)
	}
	if paramsNode.Kind != 0 {
		if err := paramsNode.Decode(&params); err != nil {
			return nil, err
		}
	}
	template := &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range slices.Sorted(maps.Keys(spec)) {
		value := spec[key]
		template.Content = append(template.Content, text(key), &value)
	}
	if err := knownKeys(template, reflect.TypeFor[Task]()); err != nil {
		return nil, err
	}
	id := family + "/" + cmp.Or(spec["name"].Value, "task")
	tasks := make([]*Task, count)
	for i := range tasks {
		g.values = map[string]*yaml.Node{}
		for name, param := range params {
			value, err := draw(resolve(&param), id+" "+name, i)
			if err != nil {
				return nil, fmt.Errorf("parameter %s: %w", name, err)
			}
			g.spend(len(resolve(&param).Content))
			g.bind(name, value)
		}
		filled := g.fill(template)
		if g.room < 0 {
			return nil, nil
		}
		tasks[i] = &Task{ID: id, Series: id, Wording: spec["prompt"].Value}
		if countNode.Kind != 0 || prompts != nil {
			tasks[i].ID = fmt.Sprintf("%s-%d", id, i+1)
		}
		if err := filled.Decode(tasks[i]); err != nil {
			return nil, err
		}
		if prompts != nil {
			tasks[i].Wording = resolve(prompts[i%len(prompts)]).Value
			if err := g.fill(prompts[i%len(prompts)]).Decode(&tasks[i].Prompt); err != nil {
				return nil, err
			}
		}
		if near := tasks[i].Near; near != "" {
			tasks[i].Series = family + "/" + near
		}
	}
	return tasks, nil
}

func text(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}

func seeded(seed string, n int) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, seed, " ", n))))
}

// draw returns a parameter's value in one instance.
func draw(param *yaml.Node, seed string, instance int) (*yaml.Node, error) {
	if param.Kind == yaml.ScalarNode {
		return param, nil
	}
	if n := len(param.Content); param.Kind == yaml.SequenceNode && n > 0 {
		return param.Content[seeded(seed, instance/n).Perm(n)[instance%n]], nil
	}
	var rule struct {
		Min, Max *int32
		Pick     int
		From     []yaml.Node
	}
	random := seeded(seed, instance)
	switch err := param.Decode(&rule); {
	case err != nil:
	case rule.Min != nil && rule.Max != nil && *rule.Min <= *rule.Max:
		low, high := int64(*rule.Min), int64(*rule.Max)
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int", Value: fmt.Sprint(low + random.Int64N(high-low+1))}, nil
	case rule.Pick > 0 && rule.Pick <= len(rule.From):
		picked := &yaml.Node{Kind: yaml.SequenceNode}
		for _, i := range random.Perm(len(rule.From))[:rule.Pick] {
			picked.Content = append(picked.Content, &rule.From[i])
		}
		return picked, nil
	}
	return nil, fmt.Errorf("write a list to choose from, {min: A, max: B}, or {pick: N, from: [at least N values]}")
}

// bind names a value and each of its parts.
func (g *generator) bind(name string, value *yaml.Node) {
	if value = resolve(value); !g.spend(len(name)) {
		return
	}
	g.values[name] = value
	for i, part := range value.Content {
		if value.Kind == yaml.SequenceNode {
			g.bind(fmt.Sprint(name, ".", i), part)
		} else if i%2 == 1 {
			g.bind(name+"."+value.Content[i-1].Value, part)
		}
	}
}

var hole = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{[\w.-]+\}\}`) })

// fill copies a node with its holes filled. A hole that stands alone keeps its value's type.
func (g *generator) fill(node *yaml.Node) *yaml.Node {
	filled := *resolve(node)
	if !g.spend(len(filled.Value)) {
		return text("")
	}
	if value := g.values[strings.Trim(filled.Value, "{}")]; value != nil && hole().FindString(filled.Value) == filled.Value {
		plain := generator{room: g.room} // a value's own holes stay open
		value = plain.fill(value)
		g.room = plain.room
		return value
	}
	filled.Value = hole().ReplaceAllStringFunc(filled.Value, func(match string) string {
		value := g.values[strings.Trim(match, "{}")]
		if value == nil || !g.spend(len(value.Value)) {
			return match
		}
		var words []string
		for _, item := range value.Content {
			if word := resolve(item).Value; g.spend(len(word)) {
				words = append(words, word)
			}
		}
		return value.Value + strings.Join(words, " ")
	})
	filled.Content = slices.Clone(filled.Content)
	for i, child := range filled.Content {
		filled.Content[i] = g.fill(child)
	}
	return &filled
}
