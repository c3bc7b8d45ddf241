package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/svm/svm/internal/bench/meter"
	"github.com/svm/svm/internal/library"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/vm"
)

const (
	greet = `rules: Be polite.
inputs:
  name: {type: string}
  times: {type: integer, default: 1}
steps:
  - {id: word, ask: "Choose a greeting for ${{ name }}.", returns: {enum: [hello, hi]}}
  - {write: out.txt, text: "${{ word }} ${{ name }} ${{ times }} ${{ arguments }}"}
`
	summarise = `steps:
  - {id: notes, read: notes.txt}
  - {id: points, ask: List the points., with: [notes.text], returns: {type: array, items: {type: string}}}
  - {write: out.txt, text: "${{ points[0] }}"}
`
	publish = `steps:
  - {id: sure, confirm: "Publish it?"}
  - {write: out.txt, text: published}
`
	save = `steps: [{write: out.txt, text: saved}]`
)

func names(c client) string { return strings.Join(slices.Sorted(maps.Keys(c.tools())), " ") }

func TestFirstCallCarriesInputsAndAnswers(t *testing.T) {
	everyWay(t, func(w *world, open func(*mcp.ClientOptions) client) {
		w.skill("greet", greet)
		w.skill("summarise", summarise)
		c := open(nil)
		tools := c.tools()
		reply{t: w.TB, text: tools["greet"].Description + encode(tools["greet"].InputSchema)}.says("Be polite.", "Choose a greeting for <name>.", `"required":["name"]`)
		reply{t: w.TB, text: encode(tools["summarise"].InputSchema)}.says("!points")

		c.call("greet", `{"name":"Ann","word":"hi","times":null,"arguments":["a b","c"]}`).says("done: run")
		if got := w.file("out.txt"); got != "hi Ann 1 a b c" {
			w.Errorf("got %q", got)
		}
		c.call("greet", `{"name":"Ann","word":"hi","arguments":"[\"d e\", \"f\"]"}`).says("done: run")
		if got := w.file("out.txt"); got != "hi Ann 1 d e f" {
			w.Errorf("got %q", got)
		}
		wrong := c.call("greet", `{"name":"Bo","word":"yo","times":"2"}`).says("waiting", "not accepted")
		c.answer(wrong, `"hello"`).says("done")
	})
}

func TestBadArgumentsAreRefusedBeforeARun(t *testing.T) {
	w := newWorld(t, "fs:.")
	w.skill("greet", greet)
	w.skill("publish", publish)
	c := w.stdio("", nil)
	for _, test := range [][3]string{
		{"greet", `{}`, "inputs {name, times?: integer"},
		{"greet", `{"name":3}`, "E_INPUT"},
		{"greet", `{"name":"a","task":{}}`, "task must be a string"},
		{"greet", `{"name":"a","caps":["sh"]}`, `no input "caps"`},
		{"greet", `{"name":"a","cwd":"/"}`, `no input "cwd"`},
		{"greet", `[]`, "JSON object"},
		{"greet", `{"name":"` + strings.Repeat("a", maxRequest) + `"}`, "at most 4 MiB"},
		{"publish", `{"sure":true}`, `no input "sure"`},
		{"publish", `{"approve":["sure"]}`, `no input "approve"`},
		{"resume", `{"run":"nothing"}`, "no run"},
		{"resume", `{"cancel":true}`, "cancel needs a run"},
		{"resume", `{"answer":1}`, "needs its run and request"},
		{"resume", `{"run":"a","decision":"approve"}`, `no argument "decision"`},
	} {
		if r := c.call(test[0], "%s", test[1]).says(test[2]); !r.isError {
			t.Errorf("%.60s is no error", test[1])
		}
	}
	if runs := must(w.Runner.Runs(store.Filter{})); len(runs) > 0 {
		t.Errorf("runs were made: %v", runs)
	}
}

func TestRunIsFoundAgainAfterARestart(t *testing.T) {
	w := newWorld(t, "fs:.")
	w.skill("summarise", summarise)
	w.write("buy milk", w.Dir, "notes.txt")
	first := w.stdio("", nil)
	first.call(resumeTool, `{}`).says("No unfinished")
	first.call("summarise", `{"task":"for Monday"}`)
	first.Close()

	c := w.stdio("", nil)
	found := c.call(resumeTool, `{}`).says("of summarise", "List the points.", "for Monday", "buy milk", `"request":"r1"`)
	other := c.call("summarise", `{"task":"for Friday"}`)
	c.call(resumeTool, `{}`).says(found.Run+" summarise (waiting) for Monday", other.Run)
	c.call(resumeTool, `{"run":%q,"cancel":true}`, other.Run).says("E_CANCELLED")
	c.answer(found, `"[\"milk\"]"`).says("done")
	c.answer(found, `["again"]`).says("E_STALE")
	if got := w.file("out.txt"); got != "milk" {
		t.Errorf("got %q", got)
	}
}

func TestLongPromptIsSaidOnceAndCanBeHadAgain(t *testing.T) {
	w := newWorld(t, "fs:.")
	w.skill("long", "steps: [{agent: "+strings.Repeat("Mind the gap. ", 100)+"}]")
	w.write("buy milk", w.Dir, "notes.txt")
	c := w.stdio("", nil)
	r := c.call("long", `{}`).says("Mind the gap", "- read{path", "!- sh")
	r = c.answer(r, `{"calls":[{"tool":"read","args":{"path":"notes.txt"}}]}`).says("!Mind the gap", "buy milk", "shows it in full")
	c.call(resumeTool, `{"run":%q}`, r.Run).says("Mind the gap", "buy milk")
	c.answer(r, `{"result":"all well"}`).says("done", "all well")
}

func TestNoToolApproves(t *testing.T) {
	w := newWorld(t, "fs:.")
	w.skill("publish", publish)
	c := w.stdio("", nil)
	r := c.call("publish", `{}`).says("Publish it?", "Only the user", "svm approve")
	c.answer(r, `true`).says("only approve settles it")
	forged := must(c.CallTool(t.Context(), &mcp.CallToolParams{
		Name: resumeTool, Arguments: map[string]any{"run": r.Run}, RequestState: "made-up",
		InputResponses: mcp.InputResponseMap{inputKey: &mcp.ElicitResult{Action: "accept", Content: map[string]any{approveField: true}}},
	}))
	if !forged.IsError || w.file("out.txt") != "" {
		t.Fatal("the run went on without a person")
	}
	must(w.Runner.Approve(t.Context(), r.Run, runner.Approval{Decision: vm.Approve}))
	c.call(resumeTool, `{"run":%q}`, r.Run).says("done")
}

func TestElicitation(t *testing.T) {
	everyWay(t, func(w *world, open func(*mcp.ClientOptions) client) {
		w.skill("publish", publish)
		w.skill("menu", `steps: [{confirm: "Which?\e[2J", returns: {type: object, required: [n, tags, rows], properties: {n: {enum: [1, 2]}, tags: {type: array, items: {enum: [a, b]}}, rows: {type: array}}}}]`)
		var response atomic.Pointer[mcp.ElicitResult]
		c := open(&mcp.ClientOptions{ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			if strings.Contains(r.Params.Message, "\x1b") {
				w.Error("the question holds an escape")
			}
			return response.Load(), nil
		}})
		for _, test := range []struct {
			action  string
			content map[string]any
			want    string
		}{
			{"cancel", nil, "svm approve"},
			{"decline", nil, "E_DENIED"},
			{"accept", map[string]any{approveField: false}, "E_DENIED"},
			{"accept", map[string]any{approveField: true}, "done"},
		} {
			response.Store(&mcp.ElicitResult{Action: test.action, Content: test.content})
			c.call("publish", `{}`).says(test.want)
			if published := w.file("out.txt") != ""; published != (test.want == "done") {
				w.Errorf("%v: published is %t", test, published)
			}
		}
		response.Store(&mcp.ElicitResult{Action: "accept", Content: map[string]any{"n": "2", "tags": []any{"b"}, "rows": "[3]"}})
		c.call("menu", `{}`).says("done", `"n":2`, `"tags":["b"]`, `"rows":[3]`)
		response.Store(&mcp.ElicitResult{Action: "accept", Content: map[string]any{"n": "2", "tags": []any{}, "rows": "never a list"}})
		c.call("menu", `{}`).says("waiting", "not accepted")
		w.write("serve: {elicitation: false}", w.home, "mcp.yaml")
		c.call("publish", `{}`).says("svm approve")
	})
}

// scripted is a client's model that gives these replies in turn, and then the last for ever.
func scripted(asked *atomic.Int32, replies ...string) *mcp.ClientOptions {
	return &mcp.ClientOptions{CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
		text := replies[min(int(asked.Add(1)), len(replies))-1]
		if text == "" {
			return nil, errors.New("the user said no")
		}
		return &mcp.CreateMessageResult{Role: "assistant", Model: "scripted", Content: &mcp.TextContent{Text: text}}, nil
	}}
}

func TestSampling(t *testing.T) {
	everyWay(t, func(w *world, open func(*mcp.ClientOptions) client) {
		w.skill("summarise", summarise)
		w.skill("job", `steps: [{id: a, agent: Write a file.}, {id: b, ask: "Rate ${{ a }}."}]`)
		w.write("buy milk", w.Dir, "notes.txt")
		var asked atomic.Int32
		c := open(scripted(&asked,
			"no list", "Here:\n```json\n[\"milk\"]\n```",
			`{"calls":[{"tool":"write","args":{"path":"job.txt","text":"x"}}]}`, `{"result":"written"}`, "5 [of 5]",
			"never a list"))
		c.call("summarise", `{}`).says("done")
		c.call("job", `{}`).says("done", "5 [of 5]")
		if w.file("out.txt") != "milk" || w.file("job.txt") != "x" {
			w.Error("the sampled answers were not used")
		}
		r := c.call("summarise", `{}`).says("waiting", "List the points.")
		if got := asked.Load(); got != 5+maxMisses {
			w.Errorf("sampled %d times", got)
		}
		c.answer(r, `["mine"]`).says("done")
	})
}

func TestRefusedSamplingLeavesTheSlotToTheCaller(t *testing.T) {
	w := newWorld(t, "fs:.")
	w.skill("greet", greet)
	w.stdio(sessionProtocol, scripted(new(atomic.Int32), "")).call("greet", `{"name":"Ann"}`).says("waiting", "Choose a greeting for Ann")
}

func TestProgressAndCancellation(t *testing.T) {
	everyWay(t, func(w *world, open func(*mcp.ClientOptions) client) {
		w.skill("slow", `steps: [{id: first, write: a.txt, text: a}, {id: late, check: "False", retry: {max: 1, delay: 1m}}]`)
		ctx, cancel := context.WithCancel(w.Context())
		defer cancel()
		c := open(&mcp.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
			if strings.HasPrefix(r.Params.Message, "late:") && r.Params.Progress == 2 {
				cancel()
			}
		}})
		params := &mcp.CallToolParams{Name: "slow"}
		params.SetProgressToken("p")
		if _, err := c.CallTool(ctx, params); !errors.Is(err, context.Canceled) {
			w.Fatal(err)
		}
		eventually(w.TB, func() bool { return must(w.Runner.Runs(store.Filter{}))[0].Outcome == runner.Interrupted })
	})
}

func eventually(t testing.TB, holds func() bool) {
	t.Helper()
	for range 1500 {
		if holds() {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatal("it never came to hold")
}

func TestGrantsComeFromSettings(t *testing.T) {
	w := newWorld(t)
	w.Agent = "codex"
	w.skill("save", save)
	c := w.stdio("", nil)
	for settings, want := range map[string]string{
		`{}`:                                  "Ask them to run `svm approve",
		`{caps: ["fs:."]}`:                    "done",
		`{skills: {save: {caps: ["fs:."]}}}`:  "done",
		`{skills: {other: {caps: ["fs:."]}}}`: "blocked",
		`{agents: {codex: {caps: ["fs:."]}}}`: "done",
		`{agents: {pi: {caps: ["fs:."]}}}`:    "blocked",
		`{cap: []}`:                           "mcp.yaml",
		fmt.Sprintf(`{skills: {%q: {caps: ["fs:."]}}}`, w.skills): "done",
	} {
		w.write("serve: "+settings, w.home, "mcp.yaml")
		c.call("save", `{}`).says(want)
	}

	w.write(`serve: {skills: {save: {caps: ["fs:."]}}}`, w.home, "mcp.yaml")
	w.Roots[0].Project = true
	c = w.stdio("", nil)
	c.call("save", `{}`).says("blocked")
	if err := w.Runner.Remember(must(w.Runner.Load(runner.Ref{Path: filepath.Join(w.skills, "save")})), []string{"fs:."}, w.Dir); err != nil {
		t.Fatal(err)
	}
	c.call("save", `{}`).says("done")
	w.skill("save", `steps: [{write: out.txt, text: edited}]`)
	c.call("save", `{}`).says("blocked")
}

func TestRunsWithWiderGrantsAreOutOfReach(t *testing.T) {
	w := newWorld(t, "fs:.")
	w.skill("greet", greet)
	w.skill("job", `steps: [{agent: Do anything.}]`)
	skill := must(w.Runner.Load(runner.Ref{Path: filepath.Join(w.skills, "job")}))
	persons := must(w.Runner.Exec(t.Context(), skill, runner.Start{Input: vm.Input{Cwd: w.Dir}, Caps: []string{"fs:."}}))
	freer := w.stdio("", nil).call("job", `{}`)

	w.Caps = []string{"fs:.:ro"}
	narrow := w.stdio("", nil)
	narrow.call(resumeTool, `{"run":%q}`, persons.Run).says("no run")
	narrow.answer(freer, `{"result":"x"}`).says("no run")
	narrow.call(resumeTool, `{}`).says("No unfinished")
	own := narrow.call("job", `{}`)
	must(w.Runner.Approve(t.Context(), own.Run, runner.Approval{Caps: []string{"fs:."}}))
	narrow.answer(own, `{"result":"x"}`).says("done")

	w.Caps = []string{"fs:.", "env:TERM"}
	w.stdio("", nil).answer(freer, `{"result":"x"}`).says("done")
}

func TestToolsFollowEdits(t *testing.T) {
	w := newWorld(t, "fs:.")
	w.skill("resume", save)
	w.skill("broken", `steps: [{nonsense: 1}]`)
	w.skill("café menu", "entries: {a: {steps: [{set: '1'}]}, b: {description: Gives two., steps: [{set: '2'}]}}")
	var told atomic.Bool
	c := w.stdio(sessionProtocol, &mcp.ClientOptions{ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { told.Store(true) }})
	if got := names(c); got != "caf-menu_a caf-menu_b resume resume-2" {
		t.Errorf("got %s", got)
	}
	c.call("caf-menu_b", `{}`).says("\n2")
	w.skill("broken", greet)
	eventually(t, func() bool { return told.Load() && c.tools()["broken"] != nil })
	for i := range mostSkills {
		w.skill(fmt.Sprint("filler", i), "")
	}
	eventually(t, func() bool { return names(c) == "resume run search" })
}

func TestSearchAndRun(t *testing.T) {
	w := newWorld(t, "fs:.")
	for i := range mostSkills {
		w.skill(fmt.Sprint("filler", i), "")
	}
	w.skill("greet", greet)
	w.write("---\ndescription: Facts about teas.\n---\n# Tea\n\nTea is a drink.\n\n## Oolong\n\nIt is partly oxidised.\n", w.skills, "tea", "SKILL.md")
	c := w.stdio("", nil)
	c.call(searchTool, `{"query":"greeting someone"}`).says("greet: Does greet.", `inputs {name, times?: integer, word?: "hello"|"hi"}`, "Choose a greeting", "Be polite.")
	c.call(searchTool, `{"query":"zebra"}`).says("No skill")
	c.call(runTool, `{"skill":"greet","inputs":{"name":"Ann","word":"hi"}}`).says("done")
	c.call(runTool, `{"skill":"greet","inputs":"{\"name\":\"Ann\",\"word\":\"hi\"}"}`).says("done")
	c.call(runTool, `{"skill":"greet","entry":"x"}`).says("it takes")
	c.call(runTool, `{"skill":"greets"}`).says("nearest are greet")
	c.call(runTool, `{"skill":%q}`, filepath.Join(w.skills, "greet")).says("no skill")
	c.call(runTool, `{"skill":"tea","task":"what is oolong"}`).says("guidance", "oxidised", `call run {"skill":"tea","section":ID}`)
	c.call(runTool, `{"skill":"tea","section":"oolong"}`).says("oxidised", "!a drink")
	c.call(runTool, `{"skill":"tea","section":"../greet/SKILL.md"}`).says("no section", "oolong")
}

func TestSkillsForPeopleAreNotDiscovered(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"HOME", "USERPROFILE", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "PI_CODING_AGENT_DIR", "XDG_CONFIG_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	w.Roots, w.skills = nil, filepath.Join(w.Dir, ".claude", "skills")
	w.skill("save", save)
	w.write("---\ndisable-model-invocation: true\n---\nDeploy.\n", w.skills, "deploy", "SKILL.md")
	if got := names(w.stdio("", nil)); got != "resume save" {
		t.Errorf("got %s", got)
	}
}

func TestStartFailsWithNothingToServe(t *testing.T) {
	w := newWorld(t)
	if _, err := New(w.Config); err == nil || !strings.Contains(err.Error(), "no skill") {
		t.Errorf("got %v", err)
	}
	w.skill("broken", `steps: [{nonsense: 1}]`)
	if _, err := New(w.Config); err == nil || !strings.Contains(err.Error(), "skill.plan.yaml:2") {
		t.Errorf("got %v", err)
	}
}

func TestCorpusToolListIsSmall(t *testing.T) {
	w := newWorld(t)
	w.Roots = []library.Root{{Path: testenv.Corpus(t)}}
	c := w.stdio("", nil)
	tokens := meter.Count(encode(must(c.ListTools(t.Context(), nil))))
	if t.Logf("the tool list has %d tokens", tokens); tokens >= 1000 {
		t.Fail()
	}
}

func TestConfiguredModelComesBeforeSampling(t *testing.T) {
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"{\"word\":\"configured\"}"},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
	}))
	defer endpoint.Close()
	w := newWorld(t)
	w.write("model: mock/m\nproviders: {mock: {url: "+endpoint.URL+"}}", w.home, "settings.yaml")
	w.skill("word", `steps: [{ask: Say a word., returns: {type: object, properties: {word: {type: string}}}}]`)
	w.stdio("", scripted(new(atomic.Int32), `{"word":"sampled"}`)).call("word", `{}`).says("done", "configured")
}
