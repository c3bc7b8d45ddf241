package bench

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/svm/svm/internal/audit"
	"github.com/svm/svm/internal/testenv"
)

var auditSize = flag.Int64("audit.mb", 1024, "megabytes of transcripts for BenchmarkAudit")

const auditedSkill = "---\nname: ship\ndescription: Ship a change.\n---\n\n1. Run `git fetch origin`.\n2. Run `go test ./...`.\n3. Run `git push`.\n\nNever run `git push --force`.\n"

// BenchmarkAudit runs svm audit beside jq on made-up transcripts: half in one
// file, and half in files of 2 MB, in the formats of Claude Code, Codex and pi.
// Every turn uses a skill, so all calls are judged.
func BenchmarkAudit(b *testing.B) {
	testenv.Need(b, "jq")
	dir := b.TempDir()
	svm, skill, data := filepath.Join(dir, "svm"), filepath.Join(dir, ".agents/skills/ship"), filepath.Join(dir, "data")
	timed(b, exec.Command("go", "build", "-o", svm, "../cmd/svm"))
	for _, err := range []error{os.MkdirAll(skill, 0o755), os.Mkdir(data, 0o755), os.WriteFile(skill+"/SKILL.md", []byte(auditedSkill), 0o644)} {
		if err != nil {
			b.Fatal(err)
		}
	}
	w := &transcriptWriter{skill: skill, random: rand.New(rand.NewPCG(1, 2))}
	var files []string
	for i, size := 0, *auditSize<<19; w.written < *auditSize<<20; i, size = i+1, 2<<20 {
		files = append(files, filepath.Join(data, fmt.Sprint(i, ".jsonl")))
		w.append(b, files[i], i%3, size)
	}
	for b.Loop() {
		store := b.TempDir()
		run := func(flags ...string) (*exec.Cmd, *strings.Builder) {
			cmd, out := exec.Command(svm, append([]string{"audit", data}, flags...)...), &strings.Builder{}
			cmd.Env, cmd.Stdout = append(os.Environ(), "SVM_HOME="+store), out
			return cmd, out
		}
		peer := exec.Command("jq", append([]string{"-c", "."}, files...)...)
		jq, _ := timed(b, peer)
		cmd, out := run()
		first, memory := timed(b, cmd)
		b.ReportMetric(processorTime(peer)/processorTime(cmd), "times-jq-cpu")
		if !strings.Contains(strings.ReplaceAll(out.String(), ",", ""), fmt.Sprintf("in %d of %d uses", w.faulty, w.uses)) {
			b.Fatalf("want %d faults in %d uses:\n%s", w.faulty, w.uses, out)
		}
		cmd, _ = run()
		second, _ := timed(b, cmd)

		before := w.written
		w.append(b, files[0], 0, 1)
		cmd, out = run("--json", "--skill=none")
		timed(b, cmd)
		var result struct{ Totals audit.Totals }
		if err := json.Unmarshal([]byte(out.String()), &result); err != nil || result.Totals.BytesRead != w.written-before {
			b.Fatalf("after %d more bytes: %+v, %v", w.written-before, result, err)
		}
		b.ReportMetric(jq.Seconds(), "jq-s")
		b.ReportMetric(first.Seconds(), "first-s")
		b.ReportMetric(second.Seconds(), "second-s")
		b.ReportMetric(jq.Seconds()/first.Seconds(), "times-jq")
		b.ReportMetric(memory, "peak-MB")
		b.ReportMetric(float64(w.uses), "uses")
	}
}

// timed returns how long a command took, and its peak resident memory in megabytes.
func timed(b *testing.B, cmd *exec.Cmd) (time.Duration, float64) {
	start := time.Now()
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		b.Fatal(err)
	}
	return time.Since(start), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

func processorTime(cmd *exec.Cmd) float64 {
	return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
}

type transcriptWriter struct {
	skill           string
	random          *rand.Rand
	written         int64
	uses, faulty, n int
}

// append adds whole turns to a file, of at least size bytes together.
func (w *transcriptWriter) append(b *testing.B, path string, format int, size int64) {
	f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	out := bufio.NewWriter(f)
	// In a form, ID stands for a new id, and each %s for a text as JSON.
	record := func(form string, texts ...string) {
		values := make([]any, len(texts))
		for i, text := range texts {
			values[i], _ = json.Marshal(text)
		}
		n, _ := fmt.Fprintf(out, strings.ReplaceAll(form, "ID", fmt.Sprintf(`"%032d"`, w.n))+"\n", values...) // Flush reports an error
		w.written += int64(n)
	}
	forms := transcriptForms[format]
	for end := w.written + size; w.written < end; {
		w.n++
		w.uses++
		record(forms.prompt, "Ship the change.")
		record(forms.load, fmt.Sprintf(forms.skill, w.skill, auditedSkill))
		commands := []string{"git fetch origin", "go test ./... 2>&1 | tail -40", "git push"}
		if w.uses%5 == 0 {
			commands[1] = "echo the tests pass"
			w.faulty++
		}
		for _, step := range commands {
			for range w.random.IntN(12) {
				w.call(record, forms.call, forms.result, fmt.Sprintf("cd src && grep -rn 'name%d' . | head -%d", w.n, 1+w.random.IntN(99)))
			}
			w.call(record, forms.call, forms.result, step)
		}
		w.n++
		record(forms.stop, "Shipped.")
	}
	if err := out.Flush(); err != nil {
		b.Fatal(err)
	}
}

func (w *transcriptWriter) call(record func(string, ...string), call, result, command string) {
	w.n++
	if strings.Contains(call, "exec_command") {
		arguments, _ := json.Marshal(map[string]string{"cmd": command})
		command = string(arguments)
	}
	record(call, command)
	record(result, strings.Repeat("src/parse.go:120:\tif name == \"value\" { return nil } // café\n", int(w.random.ExpFloat64()*60)))
}

const (
	claudeFields = `"uuid":ID,"sessionId":"s","cwd":"/work","timestamp":"2026-01-02T03:04:05.678Z","isSidechain":false,"userType":"external","gitBranch":"main"`
	claudeUsage  = `"id":ID,"model":"m","usage":{"input_tokens":3,"cache_read_input_tokens":20000,"cache_creation_input_tokens":900,"output_tokens":80}`
	codexItem    = `{"timestamp":"2026-01-02T03:04:05.678Z","type":"response_item","payload":{"id":ID,`
	piEntry      = `{"type":"message","id":ID,"timestamp":"2026-01-02T03:04:05.678Z","message":{`
)

var transcriptForms = [...]struct{ prompt, load, skill, call, result, stop string }{{
	prompt: `{"type":"user",` + claudeFields + `,"message":{"content":%s}}`,
	load:   `{"type":"user","isMeta":true,` + claudeFields + `,"message":{"content":%s}}`, skill: "Base directory for this skill: %s\n\n%s",
	call:   `{"type":"assistant",` + claudeFields + `,"message":{` + claudeUsage + `,"content":[{"type":"tool_use","id":ID,"name":"Bash","input":{"command":%s}}]}}`,
	result: `{"type":"user",` + claudeFields + `,"message":{"content":[{"type":"tool_result","tool_use_id":ID,"content":%s}]},"toolUseResult":{"stdout":%[1]s}}`,
	stop:   `{"type":"assistant",` + claudeFields + `,"message":{` + claudeUsage + `,"content":[{"type":"text","text":%s}]}}`,
}, {
	prompt: codexItem + `"type":"message","role":"user","content":[{"text":%s}]}}`,
	load:   codexItem + `"type":"message","role":"user","content":[{"text":%s}]}}`, skill: "<skill>\n<path>%s/SKILL.md</path>\n%s</skill>",
	call:   codexItem + `"type":"function_call","name":"exec_command","call_id":ID,"arguments":%s}}`,
	result: codexItem + `"type":"function_call_output","call_id":ID,"output":%s}}`,
	stop:   codexItem + `"type":"message","role":"assistant","content":[{"text":%s}]}}`,
}, {
	prompt: `{"type":"session","cwd":"/work"}` + "\n" + piEntry + `"role":"user","content":%s}}`,
	load:   piEntry + `"role":"user","content":%s}}`, skill: "<skill name=\"ship\" location=\"%s/SKILL.md\">\n\n%s\n</skill>",
	call:   piEntry + `"role":"assistant","usage":{"input":20000,"output":80},"content":[{"type":"toolCall","id":ID,"name":"bash","arguments":{"command":%s}}]}}`,
	result: piEntry + `"role":"toolResult","toolCallId":ID,"content":[{"type":"text","text":%s}]}}`,
	stop:   piEntry + `"role":"assistant","content":[{"type":"text","text":%s}]}}`,
}}
