package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/svm/svm/internal/library"
	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
)

const (
	// Past either of these, search and run stand in for the skills' own tools.
	mostSkills = 36
	mostTools  = 48

	maxToolName    = 48 // harnesses add a prefix, and providers allow 64
	maxDescription = 400
	// maxQuestions bounds the text of an entry's early questions. It is paid for in
	// every turn, so longer ones wait until they are asked.
	maxQuestions = 1200
)

// The server's own tools.
const (
	resumeTool = "resume"
	guideTool  = "guide"
	searchTool = "search"
	runTool    = "run"
)

// catalogue is what the server has published. Only publish changes it.
type catalogue struct {
	reader    atomic.Pointer[string] // the tool that reads a skill's sections, if there is one
	compiled  map[string]*compiled   // by path
	published map[string]string      // by a tool's name, its definition and target
}

// compiled is what a skill's tools are made from.
type compiled struct {
	stamp    string
	manifest *ir.Manifest
	err      error
}

type tool struct {
	*mcp.Tool
	target string // the skill that it runs
	body   func(*call, context.Context) (*mcp.CallToolResult, error)
}

func (s *Server) serves(skill *library.Skill) bool { return !s.discovered || !skill.Manual }

// publish brings the tools up to date with the library. It returns how many
// skills are served, and why the first that is not is left out.
func (s *Server) publish() (served int, problem error) {
	skills := slices.DeleteFunc(slices.Clone(s.library.Skills()), func(skill *library.Skill) bool { return !s.serves(skill) })
	var tools []tool
	if served = len(skills); served <= mostSkills {
		tools, served, problem = s.skillTools(skills)
	}
	var reader *string
	if Searches(len(skills), len(tools)) {
		tools, reader = libraryTools(), new(runTool)
	} else if slices.ContainsFunc(tools, func(t tool) bool { return t.Name == guideTool }) {
		reader = new(guideTool)
	}
	if s.catalogue.reader.Store(reader); served > 0 {
		tools = append(tools, ownTool(resumeTool, (*call).resume,
			"Continue a skill run: answer its request. With no answer, shows where it stands; with no run, finds your unfinished runs.",
			`{"run":{"type":"string"},"request":{"type":"string"},"answer":{"description":"Any JSON value"},"cancel":{"type":"boolean"}}`))
	}

	before, now := s.catalogue.published, map[string]string{}
	for _, t := range tools {
		now[t.Name] = fmt.Sprintf("%s %s %q", t.target, t.InputSchema, t.Description)
		if before[t.Name] != now[t.Name] {
			s.mcp.AddTool(t.Tool, s.handle(t.body))
		}
	}
	for name := range before {
		if now[name] == "" {
			s.mcp.RemoveTools(name)
		}
	}
	s.catalogue.published = now
	return served, problem
}

func ownTool(name string, body func(*call, context.Context) (*mcp.CallToolResult, error), description, properties string, required ...string) tool {
	schema := `{"type":"object","properties":` + properties
	if len(required) > 0 {
		schema += `,"required":` + encode(required)
	}
	return tool{Tool: &mcp.Tool{Name: name, Description: description, InputSchema: json.RawMessage(schema + "}")}, body: body}
}

func readOnly(t tool) tool {
	t.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true}
	return t
}

func libraryTools() []tool {
	return []tool{
		readOnly(ownTool(searchTool, (*call).search,
			"Find the user's skills (procedures and know-how) that fit a task. Search before starting a specialised task.",
			`{"query":{"type":"string","description":"The task, with likely keywords"}}`, "query")),
		ownTool(runTool, (*call).runNamed, "Run a skill that search found. With section, only read that part of its text.",
			`{"skill":{"type":"string"},"task":{"type":"string"},"entry":{"type":"string"},"inputs":{"type":"object"},`+
				`"arguments":{"type":"array","items":{"type":"string"}},"section":{"type":"string"}}`, "skill"),
	}
}

// skillTools returns a tool for each entry of each skill that compiles.
func (s *Server) skillTools(skills []*library.Skill) (tools []tool, served int, problem error) {
	taken := map[string]bool{resumeTool: true, guideTool: true, searchTool: true, runTool: true}
	text := &ir.Type{Type: ir.Names{"string"}}
	kept, guides := map[string]*compiled{}, false
	for _, skill := range skills {
		c := s.compile(skill)
		if kept[skill.Path] = c; c.err != nil {
			problem = cmp.Or(problem, c.err)
			continue
		}
		served++
		guides = guides || mayGuide(c.manifest)
		for _, entry := range c.manifest.Entries {
			name := skill.Name
			if len(c.manifest.Entries) > 1 && entry.Name != "" {
				name += "_" + entry.Name
			}
			schema := parameters(&entry)
			schema.Properties = append(schema.Properties, ir.Field{Name: "task", Type: text}, ir.Field{Name: "arguments", Type: &ir.Type{Type: ir.Names{"array"}, Items: text}})
			tools = append(tools, tool{
				Tool:   &mcp.Tool{Name: toolName(name, taken), Description: handle(c.manifest, &entry), InputSchema: json.RawMessage(encode(schema))},
				target: fmt.Sprint(skill.Name, skill.Path, skill.Project, entry.Name),
				body: func(c *call, ctx context.Context) (*mcp.CallToolResult, error) {
					return c.runEntry(ctx, skill, entry.Name)
				},
			})
		}
	}
	if s.catalogue.compiled = kept; guides {
		tools = append(tools, readOnly(ownTool(guideTool, (*call).guide, "Read a section or file that a skill's guidance lists.",
			`{"skill":{"type":"string"},"section":{"type":"string"}}`, "skill")))
	}
	return tools, served, problem
}

// mayGuide reports whether a run of a skill may end as guidance, which lists sections to read.
func mayGuide(m *ir.Manifest) bool {
	return m.Shape != ir.ShapeWorkflow && slices.ContainsFunc(m.Steps, func(step ir.StepInfo) bool { return step.Kind == ir.Agent })
}

// compile builds a skill, unless its text and its plans are as they were.
func (s *Server) compile(skill *library.Skill) *compiled {
	c := &compiled{stamp: skill.Stamp()}
	if saved, err := os.Stat(s.config.Runner.Store.PlanPath(skill.Path)); err == nil {
		c.stamp += fmt.Sprint(saved.Size(), saved.ModTime())
	}
	if old := s.catalogue.compiled[skill.Path]; old != nil && old.stamp == c.stamp {
		return old
	}
	loaded, err := s.config.Runner.Load(runner.Ref{Path: skill.Path})
	if c.err = err; err != nil {
		s.config.Log("%s is not served: %v", skill.Path, err)
	} else {
		manifest := loaded.Program.Manifest // a copy, so that the skill's files are let go
		c.manifest = &manifest
	}
	return c
}

// toolName returns a name that every provider accepts and that is not yet taken.
func toolName(name string, taken map[string]bool) string {
	odd := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
	}
	base := cmp.Or(strings.Join(strings.FieldsFunc(name, odd), "-"), "skill")
	base = base[:min(len(base), maxToolName)]
	name = base
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	taken[name] = true
	return name
}

// Searches reports whether so many skills and tools are offered through search and run.
func Searches(skills, tools int) bool { return skills > mostSkills || tools > mostTools }

// Handle returns the text of an entry's tool, and the questions that its first call may answer.
func Handle(m *ir.Manifest, entry *ir.EntryInfo) (string, []ir.Question) {
	return handle(m, entry) + encode(parameters(entry)), questions(entry)
}

// handle is what a model reads to choose an entry.
func handle(m *ir.Manifest, entry *ir.EntryInfo) string {
	text := clip(cmp.Or(m.Description, m.Name), maxDescription)
	if len(m.Entries) > 1 && entry.Name != "" {
		text = clip(cmp.Or(entry.Description, entry.Name+": "+text), maxDescription)
	}
	if len(questions(entry)) > 0 && entry.Rules != "" {
		text += "\n" + entry.Rules
	}
	return text
}

// questions returns the asks of an entry that its first call may answer.
func questions(entry *ir.EntryInfo) (offered []ir.Question) {
	room := maxQuestions - len(entry.Rules)
	for _, q := range entry.Questions {
		if len(q.Prompt) <= room && q.Type != nil && entry.Inputs.Get(q.Step) == nil {
			offered, room = append(offered, q), room-len(q.Prompt)
		}
	}
	return offered
}

// parameters returns the type of an entry's inputs and early answers.
func parameters(entry *ir.EntryInfo) *ir.Type {
	t := &ir.Type{Type: ir.Names{"object"}, Properties: slices.Clone(entry.Inputs)}
	for _, input := range entry.Inputs {
		if input.Type.Default == nil {
			t.Required = append(t.Required, input.Name)
		}
	}
	for _, q := range questions(entry) {
		answer := *q.Type
		answer.Description = strings.TrimSpace(q.Prompt + " " + answer.Description)
		t.Properties = append(t.Properties, ir.Field{Name: q.Step, Type: &answer})
	}
	return t
}

// clip makes text one line, and cuts it after a word if it is longer than limit bytes.
func clip(text string, limit int) string {
	if text = strings.Join(strings.Fields(text), " "); len(text) <= limit {
		return text
	}
	if space := strings.LastIndexByte(text[:limit], ' '); space > limit/2 {
		limit = space
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// encode returns compact JSON without the escapes for HTML, which cost tokens.
func encode(value any) string { return string(plainjson.Of(value)) }
