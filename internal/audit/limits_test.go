package audit

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// numbered returns a skill of n steps, and a command for each.
func numbered(n int) (body string, commands []string) {
	for i := range n {
		commands = append(commands, fmt.Sprintf("git tag v%d", i))
		body += fmt.Sprintf("%d. Run `%s`.\n", i+1, commands[i])
	}
	return body, commands
}

func (b *bed) use(body string, moves ...string) string {
	return b.claude(body, slices.Concat([]string{"user:ship it", "load:"}, moves, []string{end})...)
}

func TestWhatIsPastALimitIsUnknown(t *testing.T) {
	b := newBed(t, fenced)
	b.write("s.jsonl", b.use(fenced, slices.Concat([]string{lint}, slices.Repeat([]string{strings.Repeat("ls\n", 5000)}, 10), []string{test})...))
	b.expect("done, unknown, unknown, unknown, unknown")

	for rules, gaps := range map[int]int{500: 0, 501: 1} {
		body := "1. Run `git fetch`.\n\n" + strings.Repeat("Do not be rude.\n\n", rules)
		b := newBed(t, body)
		b.write("s.jsonl", b.use(body, "git fetch"))
		if all, _ := b.audit(); len(all[0].Gaps) != gaps || len(all[0].Rules) != 500 {
			t.Errorf("%d rules: %d are judged, with the gaps %v", rules, len(all[0].Rules), all[0].Gaps)
		}
	}
}

func BenchmarkGrowth(b *testing.B) {
	for name, shape := range map[string]func(n int) (body string, moves []string){
		"uses": func(n int) (string, []string) {
			return fenced, slices.Repeat([]string{lint, tag, end, "user:again", "load:"}, 100*n)
		},
		"calls": func(n int) (string, []string) { return fenced, slices.Repeat([]string{lint, "ls", tag}, 150*n) },
		"steps": func(n int) (string, []string) { return numbered(45 * n) },
	} {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dx", name, times), func(b *testing.B) {
				body, moves := shape(times)
				bed := newBed(b, body)
				bed.write("s.jsonl", bed.use(body, moves...))
				b.ReportAllocs()
				for b.Loop() {
					bed.audit()
				}
			})
		}
	}
}

// FuzzJudge holds any moves against any skill. Each accusation must cite a line of the transcript and give a reason.
func FuzzJudge(f *testing.F) {
	const between = "\x00"
	body, commands := numbered(3)
	f.Add(body+"\nNever use `--force`.\n", strings.Join(commands[1:], between))
	f.Add(fenced, strings.Join([]string{tag, lint + " && " + test + " => 1", "tool:Read .env", "agent:a", "say:Go on?", "user:yes", "load:", "git push -f => refused"}, between))
	f.Add("## Step 1\nRun `python3 scripts/a.py <file>`. Stop if it is empty.\n\n## Step 2\n```sh\necho a >> b\n```\n", "uv run python scripts/a.py x | tee b")
	shared := newBed(f, "")
	f.Fuzz(func(t *testing.T, body, moves string) {
		b := &bed{TB: t, dir: shared.dir, skill: shared.skill, runner: shared.runner}
		b.write(filepath.Join(b.skill, "SKILL.md"), front+body)
		text := b.use(body, strings.Split(moves, between)...)
		b.write("s.jsonl", text)
		var summary Summary
		all, _ := b.audit()
		for _, u := range all {
			if _, err := json.Marshal(u); err != nil {
				t.Error(err)
			}
			summary.Add(u)
			for _, v := range u.Violations() {
				if line := v.Receipts[0].Line; v.Why == "" || line < 1 || line > strings.Count(text, "\n") {
					t.Errorf("%+v", v)
				}
			}
		}
	})
}
