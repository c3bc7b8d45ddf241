package policy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const sample = `version: 1
rules:
  - deny: [fs:./keys, fs:./docs:write, "net:*.corp.test", secret:AWS_*]
    ask: [sh:git push, net:pay.test]
  - unless: {program: 3FA9c1d2e07b5a64}
    allow: [fs:., sh, "net:*", env:*]
  - agent: bot
    allow: [fs:.:ro]
    ask: fs:./out
  - skill: costly-*
    budget: {tokens: 100, cost: $1.50}
  - conversation: "*"
    budget: {tokens: 1_000, time: 1h}
`

func load(t *testing.T, users, projects string) (*Policy, string) {
	home, project := t.TempDir(), t.TempDir()
	cwd := filepath.Join(project, ".svm")
	for _, err := range []error{
		os.Mkdir(cwd, 0o755), os.WriteFile(filepath.Join(home, fileName), []byte(users), 0o644),
		os.WriteFile(filepath.Join(project, ProjectFile), []byte(projects), 0o644),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	p, err := Load(home, cwd)
	if err != nil {
		t.Fatal(err)
	}
	return p, cwd
}

func TestDecisions(t *testing.T) {
	p, cwd := load(t, sample, "version: 1\nrules: [{allow: ['fs:/', sh, 'net:*', 'env:*', 'mcp:*'], deny: 'sh:curl'}]")
	for who, verdicts := range map[Subject]string{
		{}: "fs:./a=allow fs:./keys/a:ro=deny fs:./docs/a:ro=allow fs:./docs/a=partly fs:/other=deny fs:..=partly net:a.corp.test=deny net:pay.test=ask " +
			"env:AWS_KEY=deny secret:HOME=allow mcp:a=deny sh:git=allow sh:curl=deny",
		{Program: "3fa9c1d2e07b5a64ab"}: "mcp:a=allow fs:./keys=deny",
		{Agent: "Bot"}:                  "fs:./a:ro=allow fs:./out/a=ask sh=deny net:pay.test=deny",
	} {
		for pair := range strings.FieldsSeq(verdicts) {
			capability, want, _ := strings.Cut(pair, "=")
			if e, err := p.Explain(who, []string{capability}, cwd); err != nil || e.Caps[0].Verdict != want {
				t.Errorf("%+v, %s: got %+v, %v", who, pair, e.Caps, err)
			}
		}
	}
}

var mistakes = map[string]string{
	"rules: []": "1: the policy has no version",
	"version: 1\nrules:\n- {deny: sh, program: 3fa9c1d2e07b5a64*}": "3: program belongs under unless",
	"version: 1\nrules:\n- {deny: sh, unless: {program: 3f*}}":     "not a program's identity",
	"version: 1\nrules:\n- deny:\n    fs:a\n    fs:b":              "several entries",
	"version: 1\nrules:\n- deny:\n  - sh:git push\n    - sh:rm":    "several entries",
	"version: 1\nrules:\n- deny: sh\n  skill:\n  - a\n    - b":     "not a name",
	"version: 1\nrules:\n- deny: fs:$HOME/.aws":                    "as for a shell",
	"version: 1\nrules:\n- deny: fs:/home/$USER/.aws":              "as for a shell",
	"version: 1\nrules:\n- deny: fs:~me/.aws":                      "as for a shell",
	"version: 1\nrules:\n- deny: fs:'~/My Files'":                  "as for a shell",
	"version: 1\nrules:\n- deny: fs:~/My\\ Files":                  "as for a shell",
	"version: 1\nrules:\n- {allow: [], ask: 'sh:git push'}":        "allow does not list sh:git",
	"version: 1\nrules:\n- {allow: [], ask: 'fs:/a:write'}":        "allow does not list fs:/a:ro",
	"version: 1\nrules:\n- deny: fs:~/.aws.":                       "like a sentence",
	"version: 2":                                                   "1: this svm reads policies of version 1",
	"version: 1\nrules:\n- denny: sh":                              `3: unknown key "denny"`,
	"version: 1\nrules:\n- deny: sh\n  deny: sh":                   "4: deny is given twice",
	"version: 1\nrules:\n- skill: a":                               "3: this rule sets no limit",
	"version: 1\nrules:\n- deny: fs:a, fs:b":                       "comma",
	"version: 1\nrules:\n- deny: fs:a:ro":                          "ambiguous",
	"version: 1\nrules:\n- budget: {time: 10}":                     "not a length of time",
	"version: 1\nrules:\n- budget: {tokens: 1,000}":                "unknown key",
	"version: 1\n---\nrules: [deny: sh]":                           "one YAML document",
	"version: 1\nrules:\n- {deny: sh, unless: {}}":                 "unless names nothing",
	"version: 1\nrules: &a [{deny: *a, unless: [*a]}]":             "where text belongs",
	"version: 1\nrules:\n- {deny: sh, agent: bot.}":                "not a name",
	"version: 1\nrules:\n\t- deny: sh":                             "not valid YAML",
	"version: 1\nrules:\n- {deny: sh, agent: [], x: 1}":            "unknown key",
}

func TestMistakesAreErrors(t *testing.T) {
	for text, want := range mistakes {
		if _, err := parse("p", []byte(text), "/"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAPolicyDoesNotVanish(t *testing.T) {
	for _, c := range []struct{ name, target, want string }{
		{ProjectFile, "moved.yaml", "which is not there"},
		{".svm", "moved", "which is not there"},
		{".svm/policy.yml", ".", "not read under this name"},
		{ProjectFile, ".", "not a regular file"},
	} {
		dir := t.TempDir()
		link := filepath.Join(dir, c.name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(c.target, link)); err != nil {
			t.Skip(err)
		}
		if _, err := Load(t.TempDir(), dir); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %s", c.name, err, c.want)
		}
	}
}

func TestLimits(t *testing.T) {
	list := func(item string, n int) string { return "[" + strings.Repeat(item+",", n) + "]" }
	for rules, want := range map[string]string{
		"[deny: " + list("sh", maxValues-1) + "]": "<nil>",
		"[deny: " + list("sh", maxValues) + "]":   "more than 10000",
		"[&r {deny: sh, unless: [&u {skill: " + list("a", 999) + "}, " + list("*u", 999)[1:] + "}, " + list("*r", 999)[1:]: "more than 10000",
		"[allow: " + list("sh", 1001) + "]":                   "limit of 1000",
		"[deny: " + strings.Repeat("a", 2*maxValueSize) + "]": "longer than 4 KiB",
		strings.Repeat(" ", maxFileSize):                      "limit of 1.0 MiB",
	} {
		home := t.TempDir()
		if err := os.WriteFile(filepath.Join(home, fileName), []byte("version: 1\nrules: "+rules), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(home, home); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40s: got %v, want %s", rules, err, want)
		}
	}
}

func BenchmarkGrowth(b *testing.B) {
	for shape, line := range map[string]string{"rules": "- {skill: '*', deny: 'net:h%d.test'}\n", "denied": "  - fs:/data/%d\n", "allowed": "  - fs:/data/%d\n"} {
		for _, scale := range []int{1, 10} {
			text := "version: 1\nrules:\n" + map[string]string{"denied": "- deny:\n", "allowed": "- allow:\n"}[shape]
			for i := range 100 * scale {
				text += fmt.Sprintf(line, i)
			}
			b.Run(fmt.Sprintf("%s/%dx", shape, scale), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					rules, err := parse("p", []byte(text), "/")
					if err != nil {
						b.Fatal(err)
					}
					(&Policy{rules: rules}).For(Subject{Skill: "a"}, Spent{}, Spent{}).find(grant.Grant{Kind: grant.FS, Scope: "/data"})
				}
			})
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	for text := range mistakes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parse("p", []byte(text), "/"); err != nil && ir.AsError(err, "").File != "p" {
			t.Fatalf("no position in %v", err)
		}
	})
}

type model struct{ usage vm.Usage }

func (m model) Fill(context.Context, *vm.Slot) (*vm.Answer, error) {
	return &vm.Answer{Usage: m.usage}, nil
}

func TestBudgets(t *testing.T) {
	p, _ := load(t, sample, "")
	tokens := vm.Usage{InputTokens: 30, OutputTokens: 10}
	for _, test := range []struct {
		who         Subject
		run, others Spent
		each        vm.Usage
		calls       int
	}{
		{Subject{Skill: "cheap"}, Spent{}, Spent{Tokens: 5000}, tokens, 10},
		{Subject{Skill: "costly-a"}, Spent{}, Spent{Tokens: 5000}, tokens, 3},
		{Subject{Skill: "costly-a"}, Spent{Tokens: 70}, Spent{}, tokens, 1},
		{Subject{Skill: "costly-a"}, Spent{}, Spent{}, vm.Usage{Cost: 1}, 2},
		{Subject{Conversation: "a/b"}, Spent{}, Spent{Tokens: 950}, tokens, 2},
		{Subject{Conversation: "a"}, Spent{}, Spent{Time: time.Hour}, tokens, 0},
	} {
		m, calls := p.For(test.who, test.run, test.others).Model(model{test.each}), 0
		for ; calls < 10; calls++ {
			if _, err := m.Fill(context.Background(), nil); err != nil {
				break
			}
		}
		if calls != test.calls {
			t.Errorf("%+v: got %d calls", test, calls)
		}
	}
}

func TestTimeBudgetCutsWorkShort(t *testing.T) {
	p, _ := load(t, "version: 1\nrules: [budget: {time: 20ms}]", "")
	var decisions []Decision
	err := p.For(Subject{}, Spent{}, Spent{}).Timed(context.Background(), func(d Decision) { decisions = append(decisions, d) }, func(ctx context.Context) error {
		<-ctx.Done()
		return ctx.Err()
	})
	if len(decisions) != 1 || !strings.Contains(err.Error(), "20ms is spent") {
		t.Errorf("got %v, %v", decisions, err)
	}
}
