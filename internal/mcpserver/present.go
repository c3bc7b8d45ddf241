package mcpserver

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/svm/svm/internal/model"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const (
	// reportKey is where a result's _meta holds what svm exec --json prints. Harnesses
	// show structured content to the model, which would pay for everything twice.
	reportKey = "svm/report"
	maxText   = 256 << 10
	// maxRepeat is the longest prompt that is said again to a caller who has just answered it.
	maxRepeat = 1000
)

func textResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

// refusal is the result of a call that touched no run.
func refusal(err error) *mcp.CallToolResult {
	e := ir.AsError(err, ir.EInternal)
	result := textResult(errorText(e))
	result.IsError, result.Meta = true, mcp.Meta{reportKey: map[string]any{"error": e}}
	return result
}

func errorText(e *ir.Error) string { return lines(e.Code+": "+e.Error(), e.Hint) }

// lines joins the texts that are not empty.
func lines(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if text = strings.TrimRight(text, "\n"); text != "" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, "\n")
}

// bounded cuts a text that no context could hold, and says how to get the rest.
func bounded(text, rest string) string {
	if len(text) <= maxText {
		return text
	}
	return fmt.Sprintf("%s\n[cut at %d of %d bytes; %s]", strings.ToValidUTF8(text[:maxText], ""), maxText, len(text), rest)
}

// present words where a run stands. If answered, the caller has just answered one of its requests.
func (c *call) present(r *runner.Report, answered bool) *mcp.CallToolResult {
	head := fmt.Sprintf("%s: run %s", r.Outcome, r.Run)
	if r.Skill != nil && (r.Outcome == vm.Waiting || r.Outcome == vm.Blocked) {
		head += " of " + clip(r.Skill.Name(), 64)
	}
	var problem, body string
	if e := r.Error; e != nil && (e.Code != ir.ESlotInvalid || r.Request == nil) { // a request says what it rejected
		shown := *e
		if len(e.Caps) > 0 {
			shown.Hint = "" // it names a flag of svm exec
		}
		problem = errorText(&shown)
	}
	for _, w := range r.Warnings {
		problem = lines(problem, "warning: step "+w.Step+" went on, but "+clip(w.Message, maxDescription))
	}
	again := fmt.Sprintf(`resume {"run":%q}`, r.Run)
	switch {
	case r.Outcome == vm.Waiting && forPerson(r.Request):
		body = lines(r.Request.Prompt, answerSchema(r.Request), "Only the user may decide. Ask them to run `"+r.Next+"` (or with --deny), then call "+again+".")
	case r.Outcome == vm.Waiting:
		q := r.Request
		prompt := question(q)
		if answered && q.Turn > 0 && len(prompt) > maxRepeat && problem == "" {
			prompt = lines("Still step "+q.Step+"; "+again+" shows it in full.", news(q))
		} else {
			prompt = lines(prompt, earlier(q), results(q))
		}
		body = lines(prompt, fmt.Sprintf(`Call resume {"run":%q,"request":%q,"answer":%s}`, r.Run, q.ID, answerForm(q)))
		if q.Kind == vm.KindAgent {
			body += "; send calls, the result, or both."
		}
	case r.Outcome == vm.Blocked && strings.HasPrefix(r.Next, "svm approve"):
		body = "Only the user may allow this. Ask them to run `" + r.Next + "`, then call " + again + "."
	case r.Outcome == vm.Blocked:
		body = "Once that is put right, " + again + " goes on."
	case r.Outcome == vm.Guidance:
		body = lines(bounded(valueText(r.Output), "ask for a section"), c.moreGuidance(r.Skill))
	default:
		body = bounded(valueText(r.Output), "svm replay "+r.Run+" prints all of it")
	}
	result := textResult(lines(head, problem, body))
	result.IsError = r.Error != nil
	report := *r
	if len(report.Output) > maxRequest {
		report.Output = nil
	}
	result.Meta = mcp.Meta{reportKey: &report}
	return result
}

func forPerson(q *vm.Request) bool { return q.Kind == vm.KindConfirm || q.Kind == vm.KindUncertain }

func (c *call) moreGuidance(skill *runner.Skill) string {
	const order = "Do the task yourself by this guidance."
	reader := c.catalogue.reader.Load()
	for _, listed := range c.library.Skills() {
		if reader != nil && skill != nil && listed.Path == skill.Origin {
			return fmt.Sprintf(`%s For other sections, call %s {"skill":%q,"section":ID}.`, order, *reader, listed.Name)
		}
	}
	return order
}

// valueText gives a string as it is, nothing for null, and anything else as JSON.
func valueText(value json.RawMessage) string {
	var text string
	if len(value) == 0 || json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}

// question is the part of a request that holds for all of its slot.
func question(q *vm.Request) string {
	var tools []string
	for _, t := range q.Tools {
		tools = append(tools, strings.TrimSpace("- "+t.Name+ir.Signature(typeOf(t.Schema))+" "+clip(t.Description, maxDescription)))
	}
	if len(tools) > 0 {
		tools[0] = "Tools for calls:\n" + tools[0]
	}
	return lines(q.Prompt, lines(tools...), answerSchema(q))
}

func answerSchema(q *vm.Request) string {
	if !runner.TakesValue(q) || string(q.Schema) == `{"type":"string"}` && !forPerson(q) {
		return ""
	}
	return "VALUE's schema: " + string(q.Schema)
}

// answerForm shows the shape of an answer.
func answerForm(q *vm.Request) string {
	value := "VALUE"
	if string(q.Schema) == `{"type":"string"}` {
		value = `"TEXT"`
	}
	if q.Kind == vm.KindAgent {
		return `{"calls":[{"tool":NAME,"args":{…}}],"result":` + value + `}`
	}
	return value
}

func earlier(q *vm.Request) string {
	if len(q.History) == 0 {
		return ""
	}
	return "Earlier calls:\n" + lines(q.History...)
}

func results(q *vm.Request) string {
	var texts []string
	for _, r := range q.Results {
		status := ""
		if !r.OK {
			status = " failed"
		}
		texts = append(texts, lines("["+r.Tool+status+"]", model.ResultText(r)))
	}
	return lines(texts...)
}

// news is what came of the last answer, for someone who remembers the rest.
func news(q *vm.Request) string {
	if q.Rejected != "" {
		return lines(results(q), "The last answer was not accepted: "+q.Rejected)
	}
	return results(q)
}
