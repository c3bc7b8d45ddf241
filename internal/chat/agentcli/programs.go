package agentcli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/chat"
)

func claudeCommand(j *job) error {
	// --bare would be leaner than --safe-mode, but it ignores a subscription.
	j.args = []string{
		"-p", "--output-format", "json", "--safe-mode", "--tools=", "--strict-mcp-config", "--disable-slash-commands",
		"--no-session-persistence", "--system-prompt-file", j.system,
	}
	// Even with no tools, an @PATH in the prompt would attach that file, whatever the run's grants.
	j.env = []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_DISABLE_FILE_MENTIONS=1", "CLAUDE_CODE_MAX_RETRIES=4"}
	// The schema can only be an argument, and Windows would parse that of a batch file as commands.
	const maxArgument = 16 << 10
	if ext := strings.ToLower(filepath.Ext(j.path)); j.schema != nil && len(j.schema) < maxArgument && ext != ".cmd" && ext != ".bat" {
		j.args, j.schema = append(j.args, "--json-schema", string(j.schema)), nil
	}
	return nil
}

func readClaude(stdout []byte) (*chat.Reply, error) {
	type message struct {
		Type, Subtype, Result string
		Failed                bool            `json:"is_error"`
		Stop                  string          `json:"stop_reason"`
		Structured            json.RawMessage `json:"structured_output"`
		Cost                  float64         `json:"total_cost_usd"`
		Errors                []string
		Usage                 struct {
			Input  int `json:"input_tokens"`
			Read   int `json:"cache_read_input_tokens"`
			Write  int `json:"cache_creation_input_tokens"`
			Output int `json:"output_tokens"`
		}
	}
	var m message
	for _, m = range events[message](stdout) {
		if m.Type == "result" {
			break
		}
	}
	if m.Type != "result" {
		return nil, nil
	}
	u := m.Usage
	reply := &chat.Reply{Usage: chat.Usage{Input: u.Input + u.Read + u.Write, CacheRead: u.Read, CacheWrite: u.Write, Output: u.Output, Cost: m.Cost}}
	switch reply.Text = m.Result; {
	case m.Stop == "refusal":
		reply.Stop = chat.Refused
	case m.Stop == "max_tokens":
		reply.Stop = chat.CutOff
	case m.Subtype == "error_max_structured_output_retries": // paid for, so it counts as an empty answer
	case m.Failed:
		return nil, errors.New(cmp.Or(m.Result, strings.Join(m.Errors, "; "), m.Subtype))
	case bytes.HasPrefix(m.Structured, []byte("{")):
		reply.Text = string(m.Structured)
	}
	return reply, nil
}

func codexCommand(j *job) error {
	// Only ignoring the user's configuration turns off the MCP servers in it.
	j.args = []string{"exec", "--json", "--ephemeral", "--ignore-user-config", "--skip-git-repo-check", "--sandbox", "read-only"}
	settings := []string{
		"model_instructions_file=" + j.system, "approval_policy=never", "project_doc_max_bytes=0", "web_search=disabled",
		"agents.enabled=false", "skills.include_instructions=false", "tools.experimental_request_user_input.enabled=false",
		"include_permissions_instructions=false", "include_environment_context=false",
	}
	for feature := range strings.FieldsSeq("shell_tool code_mode_host apps plugins hooks multi_agent view_image image_generation goals sleep_tool unbounded_connection_retries") {
		settings = append(settings, "features."+feature+"=false")
	}
	// A $NAME in the prompt loads the user's skill of that name, unless it is disabled by name.
	var skills []string
	for _, mention := range regexp.MustCompile(`\$[\w:-]{1,64}`).FindAllString(j.prompt, -1) {
		skills = append(skills, fmt.Sprintf("{name='%s',enabled=false}", mention[1:]))
	}
	slices.Sort(skills)
	for _, setting := range append(settings, "skills.config=["+strings.Join(slices.Compact(skills), ",")+"]") {
		j.args = append(j.args, "-c", setting)
	}
	if schema, strict := chat.CloseForOpenAI(j.schema); strict {
		path := filepath.Join(j.dir, "schema.json")
		j.args, j.schema = append(j.args, "--output-schema", path), nil
		return os.WriteFile(path, schema, 0o600)
	}
	return nil
}

func readCodex(stdout []byte) (*chat.Reply, error) {
	type event struct {
		Type, Message string
		Item          struct{ Type, Text string }
		Error         struct{ Message string }
		Usage         struct {
			Input  int `json:"input_tokens"`
			Read   int `json:"cached_input_tokens"`
			Write  int `json:"cache_write_input_tokens"`
			Output int `json:"output_tokens"`
		}
	}
	var reply chat.Reply
	var failure error
	for _, e := range events[event](stdout) {
		switch u := e.Usage; {
		case e.Type == "item.completed" && e.Item.Type == "agent_message":
			reply.Text = e.Item.Text
		case e.Type == "turn.completed":
			reply.Usage = chat.Usage{Input: u.Input, CacheRead: u.Read, CacheWrite: u.Write, Output: u.Output}
			return &reply, nil
		case e.Type == "turn.failed" || e.Type == "error":
			failure = errors.New(cmp.Or(e.Error.Message, e.Message, e.Type))
		}
	}
	return nil, failure
}

func piCommand(j *job) error {
	j.args = []string{
		"-p", "--mode", "json", "--offline", "--no-session", "--no-tools", "--no-extensions", "--no-skills", "--no-prompt-templates",
		"--no-themes", "--no-context-files", "--system-prompt", j.system,
		"--append-system-prompt", "", // or it adds the user's APPEND_SYSTEM.md
	}
	return nil
}

func readPi(stdout []byte) (reply *chat.Reply, err error) {
	type event struct {
		Type    string
		Message struct {
			Role, StopReason, ErrorMessage string
			Content                        []struct{ Type, Text string }
			Usage                          struct {
				Input, Output, CacheRead, CacheWrite int
				Cost                                 struct{ Total float64 }
			}
		}
	}
	for _, e := range events[event](stdout) { // after a retry, the last message counts
		m, u := e.Message, e.Message.Usage
		if e.Type != "message_end" || m.Role != "assistant" {
			continue
		}
		if m.StopReason == "error" || m.StopReason == "aborted" {
			reply, err = nil, errors.New(cmp.Or(m.ErrorMessage, m.StopReason))
			continue
		}
		reply, err = &chat.Reply{Usage: chat.Usage{Input: u.Input + u.CacheRead + u.CacheWrite, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, Output: u.Output, Cost: u.Cost.Total}}, nil
		for _, part := range m.Content {
			if part.Type == "text" {
				reply.Text += part.Text
			}
		}
		if m.StopReason == "length" {
			reply.Stop = chat.CutOff
		}
	}
	return reply, err
}

// events returns the lines of output that are a T, or a list of them, in JSON.
func events[T any](stdout []byte) []T {
	var all []T
	for line := range bytes.Lines(stdout) {
		var one T
		var several []T
		if json.Unmarshal(line, &one) == nil {
			all = append(all, one)
		} else if json.Unmarshal(line, &several) == nil {
			all = append(all, several...)
		}
	}
	return all
}
