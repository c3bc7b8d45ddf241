package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/svm/svm/ir"
)

// An oversized is a command that is given an input far past its limit.
type oversized struct {
	name    string
	file    string // is made 10 GB long, if set
	command string // for bash, in a folder that has the skill s, whose run r is waiting
	says    string // is what it prints, if that is not the usual E_LIMIT with exit code 2
}

var oversizedInputs = []oversized{
	{"skill", "s/SKILL.md", "svm build s", ""},
	{"a file of a skill", "s/data.bin", "svm build s", ""},
	{"plan", "s/skill.plan.yaml", "svm build s", ""},
	{"endless plan", "", "svm build s --plan /dev/zero", ""},
	{"plan of aliases", "", "svm build s --plan aliases.yaml", ""},
	{"policy", "store/policy.yaml", "svm exec s", ""},
	{"settings", "store/settings.yaml", "svm exec s", ""},
	{"module", "s.wasm", "svm exec s.wasm", ""},
	{"input", "big", "svm exec s --input x@big", ""},
	{"answer", "big", "svm resume r --answer @big", ""},
	{"endless answer", "", "svm resume r --answer - </dev/zero", ""},
	{"task file", "s/tasks.yaml", "svm bench s --list", ""},
	{"test cases", "s/skill.tests/cases.yaml", "svm test s", ""},
	{"transcript", "big.jsonl", "svm audit big.jsonl", "a line is over the limit of 256 MiB"},
	{"request", "", "svm serve s < <(head -c 100M /dev/zero)", "E_LIMIT: a request may hold at most 4 MiB"},
}

// refuse runs the command with at most 1 GB of memory and 20 s of processor time, and checks its refusal.
func (o oversized) refuse(t testing.TB) *os.ProcessState {
	s := newSite(t)
	s.home = filepath.Join(s.cwd, "store")
	if err := os.Rename(s.skill("steps: [{ask: Say something}]"), filepath.Join(s.cwd, "s")); err != nil {
		t.Fatal(err)
	}
	aliases := "svm: 1\na0: &a0 [x, x]\n"
	for i := range 60 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	s.write("aliases.yaml", aliases)
	if strings.Contains(o.command, "resume") {
		s.start("exec", "s", "--run", "r").expect("waiting")
	}
	script := "ulimit -d 1000000 -t 20; exec " + o.command + " --json"
	if o.file != "" {
		script = fmt.Sprintf("mkdir -p $(dirname %s) && truncate -s 10G %[1]s; %s", o.file, script)
	}
	cmd := exec.CommandContext(t.Context(), "bash", "-c", script)
	cmd.Dir, cmd.Env = s.cwd, append(os.Environ(), "SVM_HOME="+s.home)
	out, _ := cmd.Output() // its error is the exit code
	var reply struct{ Error ir.Error }
	if o.says != "" {
		if !strings.Contains(string(out), o.says) {
			t.Errorf("%s: %v, and no %q in:\n%s", o.command, cmd.ProcessState, o.says, out)
		}
	} else if err := json.Unmarshal(out, &reply); err != nil || reply.Error.Code != ir.ELimit || reply.Error.Hint == "" || cmd.ProcessState.ExitCode() != 2 {
		t.Errorf("%s: %v, and not E_LIMIT with a hint and exit code 2:\n%s", o.command, cmd.ProcessState, out)
	}
	return cmd.ProcessState
}

func TestOversizedInputsAreRefused(t *testing.T) {
	for _, o := range oversizedInputs {
		t.Run(o.name, func(t *testing.T) {
			t.Parallel()
			o.refuse(t)
		})
	}
}

func BenchmarkRefusals(b *testing.B) {
	for _, o := range oversizedInputs {
		b.Run(o.name, func(b *testing.B) {
			for b.Loop() {
				state := o.refuse(b)
				b.ReportMetric(float64(state.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB")
				b.ReportMetric((state.UserTime()+state.SystemTime()).Seconds()*1000, "cpu-ms")
			}
		})
	}
}
