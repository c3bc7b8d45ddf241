// Package recording keeps a model's answers to a benchmark's requests, and gives
// them again without the model. It never keeps the requests.
package recording

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/svm/svm/internal/bench/meter"
	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/yamlfile"
	"github.com/svm/svm/ir"
)

const (
	version = 1
	maxFile = 4 << 20
	label   = "model-written"
)

// File holds one model's answers in one arm.
type File struct {
	Version int              `yaml:"svm"`
	Answers string           `yaml:"answers"` // says who wrote them
	Model   string           `yaml:"model"`
	Tasks   map[string]*Tape `yaml:"tasks"`
}

// Tape holds the answers of one trial.
type Tape struct {
	Task  string `yaml:"task"` // the task's digest
	Turns []Turn `yaml:"turns"`
}

// Turn is an answer, with hashes that tell which request it belongs to.
type Turn struct {
	Shape  string `yaml:"shape"`  // of the type asked for, and of the place in the conversation
	Prompt string `yaml:"prompt"` // of the opening; it tells apart requests of one shape
	Text   text   `yaml:"text,omitempty"`
	Calls  []Call `yaml:"calls,omitempty"`
}

// Call is a use of a tool.
type Call struct {
	Tool string `yaml:"tool"`
	Args text   `yaml:"args"`
}

// text is what a model wrote.
type text string

// MarshalYAML quotes what starts with a space or a break, for which the library may write a block that it cannot read.
func (t text) MarshalYAML() (any, error) {
	if first, _ := utf8.DecodeRuneInString(string(t)); unicode.IsSpace(first) && utf8.ValidString(string(t)) {
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: string(t)}, nil
	}
	return string(t), nil
}

func path(dir, arm string) string { return filepath.Join(dir, arm+".yaml") }

// Load reads an arm's recording in dir. If there is none, it has no tasks.
func Load(dir, arm string) (*File, error) {
	f := &File{Version: version, Answers: label}
	if err := yamlfile.Load(path(dir, arm), maxFile, version, f, "restore the recording, or record it again"); err != nil {
		return nil, err
	}
	if f.Tasks == nil {
		f.Tasks = map[string]*Tape{}
	}
	return f, nil
}

// save adds a tape to an arm's recording.
func save(dir, arm, model, task string, tape *Tape) error {
	f, err := Load(dir, arm)
	if err != nil {
		return err
	}
	f.Model, f.Tasks[task] = model, tape
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(f); err != nil {
		return err
	}
	if _, err := yamlfile.Parse(path(dir, arm), out.Bytes()); err != nil {
		return err
	} else if out.Len() > maxFile {
		return ir.Errorf(ir.ELimit, "%s would be over the limit of %d MiB", path(dir, arm), maxFile>>20).Hintf("record the other tasks in another folder")
	}
	return disk.Replace(path(dir, arm), out.Bytes(), disk.Options{Mode: 0o644})
}

// unpacked matches where svm puts a skill's files, which moves with every change to the compiler.
var unpacked = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(meter.Root + `/svm/skills/\w+`) })

const skillDir = meter.Root + "/svm/skills/SKILL"

// marks returns the hashes of a request.
func marks(r *chat.Request) (shape, prompt string) {
	schema := r.Schema
	if i := slices.IndexFunc(r.Tools, func(t chat.Tool) bool { return t.Name == "finish" }); i >= 0 {
		schema = r.Tools[i].Schema
	}
	var kind any
	_ = json.Unmarshal(schema, &kind) // free text has none
	depth := len(slices.DeleteFunc(slices.Clone(r.Messages), func(m chat.Message) bool { return !m.Assistant }))
	hash := func(parts ...any) string { return fmt.Sprintf("%.4x", sha256.Sum256(fmt.Append(nil, parts...))) }
	return fmt.Sprint(hash(undescribed(kind), len(r.Tools) > 0), "/", depth), hash(unpacked().ReplaceAllString(r.Messages[0].Text, skillDir))
}

// undescribed drops a schema's descriptions, whose wording does not change which answers fit.
func undescribed(schema any) any {
	switch node := schema.(type) {
	case map[string]any:
		if _, isText := node["description"].(string); isText {
			delete(node, "description")
		}
		for _, child := range node {
			undescribed(child)
		}
	case []any:
		for _, child := range node {
			undescribed(child)
		}
	}
	return schema
}

// Recorder is a model whose answers are kept.
type Recorder struct {
	Model chat.Client

	mu    sync.Mutex
	turns []Turn
}

// Send implements [chat.Client].
func (c *Recorder) Send(ctx context.Context, r *chat.Request) (*chat.Reply, error) {
	reply, err := c.Model.Send(ctx, r)
	if err != nil {
		return nil, err
	}
	turn := Turn{Text: text(unpacked().ReplaceAllString(reply.Text, skillDir))}
	turn.Shape, turn.Prompt = marks(r)
	for _, call := range reply.Calls {
		turn.Calls = append(turn.Calls, Call{call.Name, text(unpacked().ReplaceAllString(call.Args, skillDir))})
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.turns = append(c.turns, turn)
	return reply, nil
}

// Save adds the answers so far to an arm's recording in dir, in place of any that the task has.
func (c *Recorder) Save(dir, arm, model, task, digest string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	saving.Lock()
	defer saving.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	return save(dir, arm, model, task, &Tape{Task: digest, Turns: c.turns})
}

// saving orders the trials of one process, which share an arm's file.
var saving sync.Mutex

// Misfit says why a recording no longer fits.
type Misfit string

func (m Misfit) Error() string { return "the recording no longer fits: " + string(m) }

// Player is a model that gives a tape's answers.
type Player struct {
	mu       sync.Mutex
	left     []Turn
	asked    int
	reworded int
	skillDir string
}

// Play returns a player for a task with the given digest.
func (t *Tape) Play(digest string) (*Player, error) {
	if t.Task != digest {
		return nil, Misfit("the task's prompt or fixtures have changed")
	}
	return &Player{left: slices.Clone(t.Turns), skillDir: skillDir}, nil
}

// Send implements [chat.Client]. Slots may overlap, so an answer is found by its
// request's hashes before its place.
func (p *Player) Send(_ context.Context, r *chat.Request) (*chat.Reply, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.asked++
	shape, prompt := marks(r)
	i := slices.IndexFunc(p.left, func(t Turn) bool { return t.Shape == shape && t.Prompt == prompt })
	if i < 0 {
		i = slices.IndexFunc(p.left, func(t Turn) bool { return t.Shape == shape })
		p.reworded++
	}
	if len(p.left) == 0 {
		return nil, Misfit(fmt.Sprintf("it ends before request %d", p.asked))
	} else if i < 0 {
		return nil, Misfit(fmt.Sprintf("request %d asks for another kind of answer", p.asked))
	}
	turn := p.left[i]
	p.left = slices.Delete(p.left, i, i+1)
	if dir := unpacked().FindString(fmt.Sprint(r.System, r.Messages, r.Tools)); dir != "" {
		p.skillDir = dir
	}
	reply := &chat.Reply{Message: chat.Message{Assistant: true, Text: strings.ReplaceAll(string(turn.Text), skillDir, p.skillDir)}}
	for n, call := range turn.Calls {
		if !slices.ContainsFunc(r.Tools, func(t chat.Tool) bool { return t.Name == call.Tool }) {
			return nil, Misfit(fmt.Sprintf("request %d does not offer the tool %s", p.asked, call.Tool))
		}
		id := fmt.Sprintf("call_%d_%d", p.asked, n)
		reply.Calls = append(reply.Calls, chat.Call{ID: id, Name: call.Tool, Args: strings.ReplaceAll(string(call.Args), skillDir, p.skillDir)})
	}
	return reply, nil
}

// Finish returns how many answers went to prompts whose text has changed since
// they were recorded. It is a [Misfit] if some were not asked for.
func (p *Player) Finish() (reworded int, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.left) > 0 {
		return 0, Misfit(fmt.Sprintf("the run ended with %d of its answers unused", len(p.left)))
	}
	return p.reworded, nil
}
