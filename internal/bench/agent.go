package bench

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/fixture"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const (
	maxTurns     = 50
	maxShown     = 50 << 10 // of one tool's output, as in pi
	commandLimit = 10 * time.Minute
	agentPrompt  = "Do the user's task with the tools, then answer briefly. Batch commands and calls where you can. Working folder: "
)

func agentTools() []chat.Tool {
	tool := func(name, description string, params ...string) chat.Tool {
		properties := map[string]any{}
		for _, param := range params {
			properties[param] = map[string]string{"type": "string"}
		}
		schema, _ := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": params}) // only strings
		return chat.Tool{Name: name, Description: description, Schema: schema}
	}
	return []chat.Tool{
		tool("sh", "Run a bash script in a fresh shell.", "script"),
		tool("read", "Read a file.", "path"),
		tool("write", "Write a file.", "path", "text"),
		tool("edit", "Replace the one occurrence of old in a file.", "path", "old", "new"),
	}
}

// message returns what the user types to an agent.
func (w *workspace) message() string {
	text := w.place(w.task.Request(nil))
	if len(w.task.Arguments) > 0 {
		text += "\nARGUMENTS: " + strings.Join(w.task.Arguments, " ")
	}
	return strings.TrimSpace(text)
}

// skillText returns SKILL.md as an agent is given it: without its frontmatter,
// and in the first message, so that loading it costs no round trip.
func skillText(main *ir.File, dir string) string {
	body := string(main.Data)
	if rest, ok := strings.CutPrefix(body, "---\n"); ok {
		if _, after, closed := strings.Cut("\n"+rest, "\n---"); closed {
			body = after
		}
	}
	return fmt.Sprintf("<skill folder=%q>\n%s\n</skill>\n\n", dir, strings.TrimSpace(body))
}

// runAgent is the built-in agent: about the least that can use a skill.
func (t *trial) runAgent(ctx context.Context, withSkill bool) (ending, error) {
	opening, skillDir := t.message(), ""
	if withSkill {
		skillDir = t.skillDir()
		opening = skillText(t.skill.File("SKILL.md"), skillDir) + opening
	}
	environ, grants := t.forArm()
	host, err := t.host(t.cwd(), skillDir, environ, grants)
	if err != nil {
		return ending{}, err
	}
	defer host.Close()
	model := &chat.OpenAI{Endpoint: chat.Endpoint{BaseURL: t.meter.URL, Model: meteredModel}}
	request := &chat.Request{System: agentPrompt + t.cwd(), Tools: agentTools(), Messages: []chat.Message{{Text: opening}}}
	for range maxTurns {
		reply, err := model.Send(ctx, request)
		if err != nil {
			return ending{failure: ir.Errorf(ir.EModel, "%v", err)}, nil
		}
		var next chat.Message
		for _, call := range reply.Calls {
			text, err := t.useTool(ctx, host, call)
			if refusal := (*ir.Error)(nil); errors.As(err, &refusal) && refusal.Code == ir.EUnconfined {
				return ending{}, err
			} else if err != nil {
				text = "error: " + err.Error()
			}
			if len(text) > maxShown {
				text = "[only the end is shown]\n" + strings.ToValidUTF8(text[len(text)-maxShown:], "")
			}
			next.Results = append(next.Results, chat.Result{ID: call.ID, Text: cmp.Or(text, "ok"), Failed: err != nil})
		}
		if len(reply.Calls) == 0 {
			answer := t.user.hear(reply.Text, false)
			if answer == nil {
				return ending{answer: reply.Text}, nil
			}
			next.Text = answer.Say
		}
		request.Messages = append(request.Messages, reply.Message, next)
	}
	return ending{failure: ir.Errorf(ir.EModel, "the agent had not finished after %d turns", maxTurns)}, nil
}

func (t *trial) useTool(ctx context.Context, host *effects.Host, call chat.Call) (string, error) {
	var args struct{ Script, Path, Text, Old, New string }
	if err := json.Unmarshal([]byte(call.Args), &args); err != nil {
		return "", err
	}
	if rest, ok := strings.CutPrefix(args.Path, "~/"); ok {
		args.Path = filepath.Join(t.home(), rest)
	}
	perform := func(name string, args any) (any, error) {
		return host.Perform(ctx, &vm.Call{Import: name, Step: &ir.StepInfo{}, ByModel: true, Args: args})
	}
	switch call.Name {
	case "sh":
		result, err := fixture.Run(ctx, host, "set +e; "+args.Script, commandLimit)
		text := string(result.Stdout.Text + result.Stderr.Text)
		if result.Code != 0 {
			text += fmt.Sprintf("(exit code %d)", result.Code)
		}
		return strings.TrimRight(text, "\n"), err
	case "read", "edit":
		value, err := perform(ir.ImportRead, &vm.ReadArgs{Path: vm.Bytes(args.Path)})
		part, _ := value.(vm.Part)
		if err != nil || call.Name == "read" {
			return string(part.Text), err
		}
		if n := strings.Count(string(part.Text), args.Old); n != 1 {
			return "", fmt.Errorf("old occurs %d times in the file", n)
		}
		args.Text = strings.Replace(string(part.Text), args.Old, args.New, 1)
		fallthrough
	case "write":
		_, err := perform(ir.ImportWrite, &vm.WriteArgs{Path: vm.Bytes(args.Path), Content: []vm.Part{{Text: vm.Bytes(args.Text)}}})
		return "", err
	}
	return "", fmt.Errorf("there is no tool %q", call.Name)
}
