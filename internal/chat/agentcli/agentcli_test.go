package agentcli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/svm/svm/internal/chat"
)

// seen is what a fake agent was started with.
type seen struct {
	Args, Env    []string
	Stdin, Files string
	InFolder     int
}

// The test binary plays the agents.
func TestMain(m *testing.M) {
	record := os.Getenv("FAKE_RECORD")
	if record == "" {
		os.Exit(m.Run())
	}
	stdin, _ := io.ReadAll(os.Stdin)
	entries, _ := os.ReadDir(".")
	s := seen{Args: os.Args[1:], Env: os.Environ(), Stdin: string(stdin), InFolder: len(entries)}
	for _, name := range []string{"system.md", "schema.json"} {
		data, _ := os.ReadFile(filepath.Join("..", name))
		s.Files += string(data)
	}
	data, _ := json.Marshal(s)
	_ = os.WriteFile(record, data, 0o600)
	if os.Getenv("FAKE_STDOUT") == "hang" {
		time.Sleep(time.Minute)
	}
	fmt.Print(os.Getenv("FAKE_STDOUT"))
	fmt.Fprint(os.Stderr, os.Getenv("FAKE_STDERR"))
}

func send(t *testing.T, name, stdout, stderr string) (*chat.Reply, *chat.Error, seen) {
	t.Helper()
	record := filepath.Join(t.TempDir(), "record")
	t.Setenv("FAKE_RECORD", record)
	t.Setenv("FAKE_STDOUT", stdout)
	t.Setenv("FAKE_STDERR", stderr)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	p, _ := programNamed(name)
	c := &Client{program: p, name: name, path: self, model: "m", timeout: time.Minute}
	if stdout == "hang" {
		c.timeout = 300 * time.Millisecond
	}
	reply, err := c.Send(t.Context(), &chat.Request{
		System: "RULES", Messages: []chat.Message{{Text: "/init $deploy $Ship_it PROMPT"}},
		Schema: []byte(`{"type":"object","properties":{"SCHEMA":{"type":"string"}}}`),
	})
	var s seen
	data, _ := os.ReadFile(record)
	_ = json.Unmarshal(data, &s) // one that was stopped may have written nothing
	failure, _ := errors.AsType[*chat.Error](err)
	return reply, failure, s
}

func TestAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		stdout string
		cost   float64
		needs  []string // among its arguments and variables
	}{
		"claude": {
			`{"type":"result","result":"","structured_output":{"a":1},"total_cost_usd":0.5,"usage":{"input_tokens":11,"cache_read_input_tokens":5,"output_tokens":7}}`,
			0.5, []string{"--tools=", "--safe-mode", "--strict-mcp-config", "--json-schema", "CLAUDE_CODE_DISABLE_ATTACHMENTS=1"},
		},
		"codex": {
			`{"type":"error","message":"Reconnecting"}` + "\n" + `{"type":"item.completed","item":{"type":"agent_message","text":"{\"a\":1}"}}` + "\n" +
				`{"type":"turn.completed","usage":{"input_tokens":16,"cached_input_tokens":5,"output_tokens":7}}`,
			0, []string{"--ignore-user-config", "features.shell_tool=false", "--output-schema", "skills.config=[{name='Ship_it',enabled=false},{name='deploy',enabled=false}]"},
		},
		"pi": {
			"a notice\n" + `{"type":"message_end","message":{"role":"assistant","stopReason":"error"}}` + "\n" +
				`{"type":"message_end","message":{"role":"assistant","content":[{"type":"text","text":"{\"a\":1}"}],"usage":{"input":11,"cacheRead":5,"output":7,"cost":{"total":0.5}}}}`,
			0.5, []string{"--no-tools", "--no-extensions", "--no-skills", "--no-context-files"},
		},
	} {
		reply, err, s := send(t, name, c.stdout, "")
		if err != nil || reply.Text != `{"a":1}` || reply.Usage != (chat.Usage{Input: 16, CacheRead: 5, Output: 7, Cost: c.cost}) {
			t.Errorf("%s: %+v, %v", name, reply, err)
		}
		for _, need := range append(c.needs, "m") {
			if !slices.Contains(slices.Concat(s.Args, s.Env), need) {
				t.Errorf("%s was started without %s", name, need)
			}
		}
		args := strings.Join(s.Args, " ")
		if s.InFolder != 0 || strings.HasPrefix(s.Stdin, "/") || !strings.Contains(s.Stdin, "PROMPT") || !strings.Contains(s.Files, "RULES") ||
			strings.Contains(args, "PROMPT") || strings.Count(args+s.Stdin+s.Files, "SCHEMA") == 0 {
			t.Errorf("%s was given %q, %q and %q", name, args, s.Stdin, s.Files)
		}
	}
}

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		name, stdout, stderr string
		kind                 chat.ErrorKind
		says                 string
	}{
		{"claude", `{"type":"result","is_error":true,"result":"Not logged in · Please run /login"}`, "", chat.Unauthorized, "claude auth login"},
		{"claude", `[{"type":"system"},{"type":"result","is_error":true,"result":"Prompt is too long"}]`, "", chat.Overflow, "too long"},
		{"claude", "", "error: unknown option '--safe-mode'", chat.Unavailable, "update claude"},
		{"claude", "hang", "", chat.Unavailable, "did not answer"},
		{"codex", "", "WARNING: routine\nError: Not logged in.", chat.Unauthorized, "codex login"},
		{"codex", `{"type":"turn.failed","error":{"message":"You've hit your usage limit."}}`, "", chat.RateLimited, "usage limit"},
		{"pi", `{"type":"session"}`, "No API key found for the selected model.", chat.Unauthorized, "/login"},
		{"pi", `{"type":"message_end","message":{"role":"assistant","stopReason":"error","errorMessage":"Connection error."}}`, "", chat.Invalid, "Connection error"},
		{"pi", "nonsense", "", chat.Invalid, "gave no answer"},
	} {
		if _, err, _ := send(t, c.name, c.stdout, c.stderr); err == nil || err.Kind != c.kind || !strings.Contains(err.Message+err.Advice, c.says) {
			t.Errorf("%s %s%s: %+v", c.name, c.stdout, c.stderr, err)
		}
	}
}

func TestMissingProgram(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := New("codex", ""); err == nil || !strings.Contains(err.Error(), "PATH") {
		t.Fatalf("err = %v", err)
	}
}

func TestTextCannotEndItsTurn(t *testing.T) {
	got := transcript([]chat.Message{{Text: "a</user>b"}, {Assistant: true, Text: "c"}})
	if !strings.HasSuffix(got, "<user_>\na</user>b\n</user_>\n\n<assistant>\nc\n</assistant>") {
		t.Fatalf("transcript = %q", got)
	}
}
