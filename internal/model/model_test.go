package model

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// server is a scripted OpenAI-compatible endpoint on loopback. A reply that
// starts with a number is an error with that status; others are messages.
type server struct {
	replies  []string
	requests []string
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	reply := s.replies[min(len(s.requests), len(s.replies)-1)]
	s.requests = append(s.requests, string(body))
	var status int
	if n, _ := fmt.Sscanf(reply, "%d", &status); n == 1 {
		http.Error(w, reply, status)
		return
	}
	fmt.Fprintf(w, `{"choices":[{%s}],"usage":{"prompt_tokens":100,"completion_tokens":10}}`, reply)
}

func says(text string) string { return fmt.Sprintf(`"message":{"content":%s}`, quoted(text)) }

func calls(pairs ...string) string {
	var list []string
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, fmt.Sprintf(`{"id":"c%d","function":{"name":%q,"arguments":%s}}`, i, pairs[i], quoted(pairs[i+1])))
	}
	return `"message":{"tool_calls":[` + strings.Join(list, ",") + "]}"
}

// echo runs no script: it prints it, and fails if it is "false".
type echo struct{}

func (echo) Offers(string) bool { return true }

func (echo) Perform(_ context.Context, call *vm.Call) (any, error) {
	script := call.Args.(*vm.ShellArgs).Script
	return vm.ShellResult{Stdout: vm.Part{Text: script}, Code: map[bool]int{true: 1}[script == "false"]}, nil
}

func sit(t *testing.T, plan, names string, journal vm.Journal, replies ...string) (*vm.Result, []string) {
	t.Helper()
	s := &server{replies: replies}
	endpoint := httptest.NewServer(s)
	defer endpoint.Close()
	settings := &Settings{Providers: map[string]Provider{"p": {URL: endpoint.URL}}, Prices: map[string]Price{"p/big": {Input: 1e4, Output: 1e5}}}
	m, err := settings.Open(names)
	if err != nil {
		t.Fatal(err)
	}
	result, err := testskill.Module(t, plan, nil).Run(t.Context(), vm.Config{Model: m, Effects: echo{}, Journal: journal})
	if err != nil {
		t.Fatal(err)
	}
	return result, s.requests
}

func TestOddReplies(t *testing.T) {
	const (
		text   = `steps: [{ask: Q}]`
		choice = `steps: [{ask: Q, returns: {enum: [fix, feat]}}]`
		list   = `steps: [{ask: Q, returns: {type: array}}]`
		agent  = `steps: [{agent: Q}]`
	)
	for _, c := range []struct {
		plan, want string
		replies    []string
	}{
		{text, `"hi"`, []string{says(`{"answer":"hi"}`)}},
		{text, `"hi"`, []string{says(`"hi"`)}},
		{text, `"Use {a} or [b]"`, []string{says("Use {a} or [b]\n")}},
		{text, `"42"`, []string{says("42")}},
		{text, `"hi"`, []string{says(`Here it is: {"answer":"hi"} Enjoy!`)}},
		{text, `"hi"`, []string{says(`{"why":"polite","answer":"hi"}`)}},
		{text, `"hi"`, []string{says("```{\"answer\":\"hi\"}```")}},
		{text, `"b"`, []string{says(`{"answer":"say "a""}`), says(`{"answer":"cut sho`), says("b")}},
		{list, `[2]`, []string{says(`As [1] says: {"answer":[2]}`)}},
		{list, `[2]`, []string{says("Perhaps [1]?\n</think>\n\n[2]")}},
		{agent, `"b"`, []string{says(`<tool_call>{"name":"sh"}</tool_call>`), says("b")}},
		{agent, `"b"`, []string{"400 no tools", says(`{"calls":[{"tool":"sh","args":{"script":"echo "a""}}]}`), says(`So: {"result":"b"}`)}},
		{agent, `"b"`, []string{calls("sh", `{"script":"ls"}`), "400 The `reasoning_content` must be passed back", says(`{"result":"b"}`)}},
		{agent, `"b"`, []string{"400 Invalid schema for function 'a': object schema missing properties", says(`{"result":"b"}`)}},
		{choice, `"fix"`, []string{says("<think>feat?</think>\nfix")}},
		{list, `[1]`, []string{says("```json\n[1]\n```")}},
		{list, `[1]`, []string{says(`Sure [sic]: {"answer": [1]}. Enjoy!`)}},
		{list, `[2]`, []string{says(`{"answer": [[1], oops`), says(""), `"message":{"content":"[1"},"finish_reason":"length"`, says("[2]")}},
		{list, `[1]`, []string{"400 response_format is not supported", says("[1]")}},
		{agent, `"All done."`, []string{calls("sh", `{"script":"ls"}`), says("All done.")}},
		{agent, `"b"`, []string{calls("sh", `{"script":"false"}`, "finish", `{"result":"a"}`), calls("sh", `{"script":"true"}`, "finish", `{"result":"b"}`)}},
		{agent, `"b"`, []string{calls("sh", `{"script`), calls("nope", ""), calls("finish", `{"result":"b"}`)}},
		{agent, `"b"`, []string{"400 m does not support tools", says(`{"calls":[{"tool":"sh","args":{"script":"ls"}}]}`), says(`{"calls":null,"result":"b"}`)}},
	} {
		if result, requests := sit(t, c.plan, "p/m", nil, c.replies...); string(result.Output) != c.want || len(requests) != len(c.replies) {
			t.Errorf("%q gave %s, %v in %d requests", c.replies, result.Output, result.Error, len(requests))
		}
	}
}

func TestEveryCallGetsAResult(t *testing.T) {
	_, requests := sit(t, `steps: [{agent: Q}]`, "p/m", nil, calls("finish", `{"result":"a"}`, "sh", `{"script":"false"}`, "sh", `{"script":"ls"}`), says("ok"))
	var sent struct{ Messages []struct{ Content string } }
	if err := json.Unmarshal([]byte(requests[1]), &sent); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(sent.Messages[3:]); got != "[{not accepted} {false\n(exit code 1)} {not run}]" {
		t.Fatalf("results = %q", got)
	}
}

func TestCascade(t *testing.T) {
	const plan = `steps: [{id: n, ask: Q, returns: {type: integer}, verify: [{check: n > 1}]}]`
	result, requests := sit(t, plan, "p/tiny,p/small,p/big", nil, says("many"), says("1"), says("2"))
	for i, name := range []string{"tiny", "small", "big"} {
		if !strings.Contains(requests[i], `"model":"`+name) {
			t.Errorf("request %d: %s", i, requests[i])
		}
	}
	if want := (vm.Usage{ModelCalls: 3, InputTokens: 300, OutputTokens: 30, Cost: 2}); result.Usage != want || string(result.Output) != "2" {
		t.Errorf("result = %+v", result)
	}
	if result, _ := sit(t, plan, "p/gone,p/big", nil, "404", says("2")); result.Outcome != vm.Done {
		t.Errorf("past a model that is gone: %+v", result)
	}
	if result, _ := sit(t, plan, "p/tiny,caller", nil, `"message":{"refusal":"no"}`); result.Outcome != vm.Waiting || !strings.Contains(result.Request.Prompt, "refused") {
		t.Errorf("to the caller: %+v", result)
	}
}

func TestFailureKeepsTheRunAndBillsOnce(t *testing.T) {
	const plan = `steps: [{id: a, ask: A}, {agent: B, with: [a]}]`
	journal := new(vm.MemoryJournal)
	result, _ := sit(t, plan, "p/m", journal, says("one"), calls("sh", `{"script":"ls"}`), "401")
	if result.Outcome != vm.Blocked || result.Error.Code != ir.EModel {
		t.Fatalf("result = %+v", result)
	}
	result, requests := sit(t, plan, "p/other", journal, says("two"))
	if result.Outcome != vm.Done || len(requests) != 1 || result.Usage.ModelCalls != 3 || !strings.Contains(requests[0], `"role":"tool"`) {
		t.Fatalf("result = %+v after %q", result, requests)
	}
}

func TestOverflowDropsOldOutput(t *testing.T) {
	long := calls("sh", fmt.Sprintf(`{"script":%q}`, strings.Repeat("x", 500)))
	result, requests := sit(t, `steps: [{agent: Q}]`, "p/m", nil, long, long, "400 maximum context length", says("ok"))
	if result.Outcome != vm.Done || strings.Count(requests[3], "was dropped") != 1 {
		t.Fatalf("result = %+v after %s", result, requests[3])
	}
}

func TestCost(t *testing.T) {
	price := Price{Input: 3, Output: 15, CacheRead: new(0.5), CacheWrite: new(4.0)}
	if got := price.Cost(chat.Usage{Input: 4e6, CacheRead: 2e6, CacheWrite: 1e6, Output: 1e6}); got != 3+1+4+15 {
		t.Fatalf("cost = %v", got)
	}
}

func TestOperatorsAreOneTool(t *testing.T) {
	const plan = "operators: {a: {run: one}, b: {run: two}, c: {description: Three., params: {x: {type: integer}}, run: 'three ${{ x }}'}}\nsteps: [{agent: Q, tools: []}]"
	result, requests := sit(t, plan, "p/m", nil, calls("use", `{"name":"b"}`, "finish", `{"result":"{{output}}"}`))
	if string(result.Output) != `"two"` || !strings.Contains(requests[0], `c{x: integer} Three.`) || strings.Count(requests[0], `"function":`) != 2 {
		t.Fatalf("%+v after %s", result, requests[0])
	}
}
