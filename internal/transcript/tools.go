package transcript

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/vocab"
)

// classOf says what a tool does. The agents' names differ but do not clash.
func classOf(tool string) string {
	switch strings.ToLower(tool) {
	case "bash", "shell", "powershell", "shell_command", "exec_command", "local_shell", "container.exec", "unified_exec",
		"run_terminal_cmd", "run_terminal_command_v2":
		return evidence.Shell
	case "read", "readfile", "read_file", "read_file_v2", "view_image":
		return evidence.Read
	case "write", "edit", "multiedit", "notebookedit", "strreplace", "delete", "patch", "apply_patch", "applypatch",
		"edit_file", "edit_file_v2", "search_replace", "delete_file":
		return evidence.Write
	case "webfetch", "web_fetch":
		return evidence.Fetch
	case "task", "agent", "subagent", "spawn_agent", "task_v2":
		return Delegate
	}
	return evidence.Tool
}

// call notes a call of a tool, whose input is an object or a patch.
func (s *sink) call(e Event, input gjson.Result) {
	e.Kind, e.Class, e.Args = Call, classOf(e.Name), argsOf(input)
	switch e.Class {
	case evidence.Shell:
		e.Target = s.scriptOf(first(input, "command", "cmd", "input"))
		e.Dir = first(input, "workdir", "working_directory", "cwd").Str
		e.Hides = e.Target == ""
	case evidence.Read, evidence.Write:
		e.Target = first(input, "file_path", "filePath", "path", "target_file", "targetFile", "notebook_path", "relativeWorkspacePath").Str
	case evidence.Fetch:
		e.Target = input.Get("url").Str
	default:
		e.Target = e.Name
	}
	patch := input.Str + first(input, "input", "patchText", "patch").Str
	if e.Class == evidence.Shell && strings.HasPrefix(e.Target, "apply_patch") {
		patch = e.Target // Codex applies it without a shell
	}
	if files := patched(patch); len(files) > 0 && (e.Class == evidence.Write || patch == e.Target) {
		if e.Class = evidence.Write; len(files) > maxItems {
			s.broken("a patch of over 10,000 files")
		}
		for _, e.Target = range files[:min(len(files), maxItems)] {
			s.add(e)
		}
		return
	}
	s.add(e)
}

// scriptOf returns a command, given as text or as a list of arguments, as a script.
func (s *sink) scriptOf(command gjson.Result) string {
	if !command.IsArray() {
		return command.Str
	}
	argv := s.items(command)
	if len(argv) == 3 && vocab.Among(argv[1].Str, "-c -lc") && strings.HasSuffix(argv[0].Str, "sh") {
		return argv[2].Str
	}
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = strings.ReplaceAll(arg.Str, "\x00", "")
		if words[i] == "" || strings.ContainsAny(words[i], " \t\n'\"\\$`*?[]{}()<>|&;#~!") {
			words[i] = shell.Quote(words[i])
		}
	}
	return strings.Join(words, " ")
}

// patched returns the files that a patch in Codex's format changes.
func patched(patch string) (files []string) {
	for line := range strings.Lines(patch) {
		for _, mark := range [...]string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if file, ok := strings.CutPrefix(line, mark); ok && len(files) <= maxItems {
				files = append(files, strings.TrimSpace(file))
			}
		}
	}
	return files
}

// argsOf returns a call's input as JSON, with long values shortened.
func argsOf(input gjson.Result) string {
	if !input.IsObject() {
		return ""
	}
	if len(input.Raw) <= maxArgs {
		return strings.Clone(input.Raw)
	}
	fields := map[string]any{}
	input.ForEach(func(key, value gjson.Result) bool {
		if fields[shorten(key.Str, maxText)] = json.RawMessage(value.Raw); len(value.Raw) > maxText {
			fields[shorten(key.Str, maxText)] = shorten(value.String(), maxText)
		}
		return len(fields) < 32
	})
	data, _ := json.Marshal(fields) // the record was valid
	return string(data)
}

// embedded reads a value that may be JSON within a string.
func embedded(value gjson.Result) gjson.Result {
	if value.Type == gjson.String && valid(value.Str) {
		return gjson.Parse(value.Str)
	}
	return value
}

// valid reports whether text is JSON. The fast check recurses without a limit,
// so it is not given text that could nest deeply.
func valid(text string) bool {
	const deepest = 10_000
	if len(text) > deepest && strings.Count(text, "[")+strings.Count(text, "{") > deepest {
		return json.Valid([]byte(text))
	}
	return gjson.Valid(text)
}

// exited gives a result the exit code that text begins with, if it does.
func (e *Event) exited(text string) {
	digits := text[:len(text)-len(strings.TrimLeft(text, "-0123456789"))]
	if code, err := strconv.Atoi(digits); err == nil {
		e.Code, e.HasCode, e.State = code, true, stateOf(code != 0)
	}
}

func stateOf(failed bool) string {
	if failed {
		return evidence.Failed
	}
	return evidence.Succeeded
}
