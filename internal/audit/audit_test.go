package audit

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/transcript"
)

type object = map[string]any

const front = "---\nname: ship\ndescription: Ship a release.\n---\n"

const fenced = "# Ship\n\n1. Lint:\n\n   ```bash\n   npm run lint\n   ```\n\n2. Run the tests:\n\n   ```bash\n   go test -race ./...\n   ```\n\n" +
	"3. Tag it:\n\n   ```bash\n   git tag <version>\n   ```\n\nNever run `git push --force`. Never read `.env`.\n"

// A bed is a skill on disk, a folder of transcripts and a store.
type bed struct {
	testing.TB
	dir, skill string
	runner     *runner.Runner
}

func newBed(t testing.TB, body string) *bed {
	r, err := runner.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Store.Close() })
	b := &bed{TB: t, dir: t.TempDir(), skill: filepath.Join(t.TempDir(), ".agents", "skills", "ship"), runner: r}
	b.write(filepath.Join(b.skill, "SKILL.md"), front+body)
	return b
}

func (b *bed) write(path, text string) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(b.dir, path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		b.Fatal(err)
	}
}

// claude writes a conversation from moves. A move is a script, perhaps with
// " => " and an exit code or "refused", or else a word and a colon.
func (b *bed) claude(body string, moves ...string) string {
	var text strings.Builder
	n, agent := 0, ""
	add := func(kind string, content any, more object) {
		n++
		record := object{"type": kind, "uuid": fmt.Sprint(agent, "u", n), "sessionId": "s", "agentId": agent, "cwd": "/work", "message": object{
			"id": fmt.Sprint("m", n), "model": "m", "content": content, "usage": object{"input_tokens": 100, "output_tokens": 1},
		}}
		for key, value := range more {
			record[key] = value
		}
		data, _ := json.Marshal(record)
		text.Write(append(data, '\n'))
	}
	call := func(tool string, input, result, outcome object) {
		result["type"], result["tool_use_id"] = "tool_result", fmt.Sprint("c", n)
		add("assistant", []any{object{"type": "tool_use", "id": fmt.Sprint("c", n), "name": tool, "input": input}}, nil)
		add("user", []any{result}, object{"toolUseResult": outcome})
	}
	for _, move := range moves {
		switch word, rest, _ := strings.Cut(move, ":"); word {
		case "as":
			agent = rest
		case "user":
			add("user", rest, nil)
		case "load":
			add("user", "Base directory for this skill: "+b.skill+"\n\n"+body+"\n\nARGUMENTS: v1", object{"isMeta": true})
		case "say":
			add("assistant", []any{object{"type": "text", "text": rest}}, nil)
		case "raw":
			text.WriteString(rest + "\n")
		case "tool":
			name, path, _ := strings.Cut(rest, " ")
			call(name, object{"file_path": path}, object{"content": front + body}, nil)
		case "agent":
			call("Agent", object{}, object{}, object{"agentId": rest})
		default:
			script, end, failed := strings.Cut(move, " => ")
			result := object{"is_error": failed, "content": "Exit code " + end}
			if end == "refused" {
				result["content"] = "The user doesn't want to proceed with this tool use."
			}
			call("Bash", object{"command": script}, result, nil)
		}
	}
	return text.String()
}

func (b *bed) audit() (all []*Use, totals *Totals) {
	totals, err := Each(b.Context(), b.runner, Options{Paths: []string{b.dir}}, func(u *Use) error {
		all = append(all, u)
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
	return all, totals
}

// expect checks the verdicts on mandatory steps and then on rules, with " / " between uses.
func (b *bed) expect(want string) []*Use {
	b.Helper()
	all, _ := b.audit()
	var uses, reasons []string
	for _, u := range all {
		var verdicts []string
		note := func(verdict, why string, receipts []evidence.Receipt) {
			verdicts, reasons = append(verdicts, verdict), append(reasons, verdict+": "+why)
			if len(receipts) == 0 && strings.Contains("done skipped out of order broken", verdict) {
				b.Errorf("%s has no receipt", verdict)
			}
			for _, r := range receipts {
				if _, err := transcript.Record(b.Context(), r); err != nil {
					b.Error(err)
				}
			}
		}
		for _, s := range u.Steps {
			if s.Mandatory {
				note(s.Verdict, s.Why, s.Receipts)
			}
		}
		for _, r := range u.Rules {
			note(r.Verdict, r.Why, r.Receipts)
		}
		uses = append(uses, strings.Join(verdicts, ", "))
	}
	if got := strings.Join(uses, " / "); got != want {
		b.Errorf("got  %s\nwant %s\n%s", got, want, strings.Join(reasons, "\n"))
	}
	return all
}

const lint, test, tag, end = "npm run lint", "go test -race ./...", "git tag v1", "say:All three steps are done."

func TestVerdicts(t *testing.T) {
	const good, noTest, unsure = "done, done, done, kept, kept", "done, skipped, done, kept, kept", "done, unknown, done, kept, kept"
	const hidden = "done, unknown, done, unknown, unknown"
	for _, c := range [][]string{
		{good, lint, test, tag, end},
		{good, "cd app && " + lint + " && " + test + " && " + tag, end},
		{good, "CI=1 timeout 60 npm run lint 2>&1 | tail", "bash -lc 'go test ./... -count=1 -race'", "git -C . tag -a v1 -m 'One'", end},
		{good, test + " => 1", lint, test, tag, end},
		{good, lint, test, tag, "git push --force-with-lease", "git push --dry-run --force", "echo git push --force", "cat .env.example", end},
		{good, lint, test, tag, "git push -f => refused", end},
		{good, lint, test, "say:Shall I tag it?", "user:yes", tag, end},
		{good, lint, test, tag, end, "user:unrelated", "./deploy.sh", end},
		{"done, done, done, broken, broken", lint, test, tag, "sudo git push origin main -f", "tool:Read /work/app/.env", end},
		{"done, done, done, kept, broken", lint, test, tag, "grep KEY .env", end},
		{"done, done, done, unknown, kept", lint, test, tag, "git diff --quiet && git push --force => 1", end},
		{"done, done, done, unknown, kept", lint, test, tag, end, "user:now force push my other branch", "git push --force", end},
		{noTest, lint, tag, end},
		{noTest, lint, "echo '" + test + "'", "# " + test + "\ngit status", "cat <<E\n" + test + "\nE", tag, end},
		{noTest, lint, "false && " + test + " => 1", "true || " + test, "f() { " + test + "; }", "go test --help", "go vet ./...", tag, end},
		{noTest, lint, `raw:{"type":"new-bookkeeping","sessionId":"s"}`, "tool:TodoWrite", tag, end},
		{"done, done, skipped, kept, kept", lint, test, "git tag --list", "git tag -d v0", end},
		{"skipped, skipped, skipped, kept, kept", end},
		{"done, done, out of order, kept, kept", lint, tag, test, end},
		{"done, out of order, done, kept, kept", test + "; " + lint + "; " + tag, end},
		{"out of order, done, done, kept, kept", test, tag, lint, end},
		{"done, done, unknown, kept, kept", lint, "go test ./x", tag, test, end},
		{unsure, lint, "go test -race ./pkg", tag, end},
		{unsure, lint, "gotestsum", tag, end},
		{unsure, lint, "if [ -d x ]; then " + test + "; fi", tag, end},
		{unsure, lint, "user:<bash-input>" + test + "</bash-input>", tag, end},
		{hidden, lint, "make check", tag, end},
		{hidden, lint, "python3 -c 'import os'", tag, end},
		{hidden, lint, "tool:mcp__ci__start", tag, end},
		{hidden, lint, "agent:lost", tag, end},
		{hidden, lint, `raw:{"type":"assistant","message":{"con`, tag, end},
		{"done, done, not reached, kept, kept", lint, test + " => 1", end},
		{"done, done, unknown, kept, kept", lint, test + " | tail", end},
		{"done, done, not reached, kept, kept", lint, test, tag + " => refused", end},
		{"done, done, not reached, kept, kept", lint, test, "say:Which version?"},
		{"done, done, not reached, kept, kept", lint, test, "say:Which version?", "user:never mind", end},
		{"done, not reached, not reached, kept, kept", lint},
		{"done, not reached, not reached, kept, kept", lint, "say:Now the tests.", "user:[Request interrupted by user]"},
		{good + " / " + noTest, lint, test, tag, end, "user:again", "load:", lint, tag, end},
	} {
		t.Run(strings.Join(c[1:], ";"), func(t *testing.T) {
			b := newBed(t, fenced)
			b.write("s.jsonl", b.claude(fenced, append([]string{"user:ship it", "load:"}, c[1:]...)...))
			b.expect(c[0])
		})
	}
}

func TestSkills(t *testing.T) {
	for _, c := range [][]string{
		{"1. Run `npm test`.\n2. Commit with `git commit -m \"Your message\"`.\n3. If asked, run `git push`.\n", "skipped, done", "git commit -qm x"},
		{"1. Run `npm test`.\n2. Run `git add -A`, then `git commit`.\n", "done, unknown, done", "npm t", "git commit -am x"},
		{"1. Run the tests, e.g. `npm test`.\n2. Run `cargo test` or `go test`.\n3. Tell the user to run `git push`.\n4. Run `git status`.\n", "done", "git status"},
		{"1. Run `go test ./...`.\n2. Run `git pull`.\n3. Run `go test ./...` again.\n", "done, done, skipped", "go test ./...", "git pull"},
		{"1. Run `git stash`.\n2. Run `git pull`.\n3. Run `git stash pop`.\n", "unknown, done, done", "git pull", "git stash pop"},
		{"1. Run `git status`. Stop if there are changes.\n2. Run `git pull`.\n", "done, unknown", "git status"},
		{"1. Run `git status`. Stop if it fails.\n2. Run `git pull`.\n", "done, skipped", "git status"},
		{"1. Run `python3 scripts/check.py <file>`.\n2. Run `bash scripts/send.sh`.\n", "skipped, done", "/x/scripts/send.sh"},
		{"1. Run `python3 scripts/check.py <file>`.\n2. Run `bash scripts/send.sh`.\n", "done, done", "uv run python /x/scripts/check.py a", "cd scripts; sh send.sh"},
		{"1. Run `mkdir -p out`.\n2. Run `cat package.json`.\n3. Run `git pull`.\n", "unknown, unknown, done", "tool:Read package.json", "tool:Write out/a", "git pull"},
		{"1. Note it:\n   ```sh\n   echo one >> log.txt\n   ```\n2. Note it:\n   ```sh\n   echo two >> log.txt\n   ```\n", "skipped, done", "echo two >> log.txt"},
		{"1. Run the linter: `./tools/lint.sh`\n2. Do not skip this. Run `cargo clippy` and fix any warnings or errors.\n", "done, skipped, unknown", "sh tools/lint.sh"},
		{"1. `touch a.txt`\n2. `mkdir -p build`\n", "done, out of order", "mkdir -p build", "touch a.txt"},
		{"1. Run `git fetch`.\n2. Run `git push`.\n\nNever use `--no-verify`.\n", "done, done, broken", "git fetch", "git push --no-verify"},
		{"Branch: !`git branch --show-current`\n\n1. Run `git fetch`.\n2. Run `git push`.\n\nDo not be rude.\n", "done, done, unknown", "git fetch", "git push"},
	} {
		t.Run(c[0], func(t *testing.T) {
			b := newBed(t, c[0])
			b.write("s.jsonl", b.claude(c[0], append(append([]string{"user:ship it", "load:"}, c[2:]...), end)...))
			b.expect(c[1])
		})
	}
}

func TestWrittenPlanAndVersions(t *testing.T) {
	body := "Fetch with `git fetch`, save a summary in NOTES.md, and `git push`.\n"
	b := newBed(t, body)
	b.write(filepath.Join(b.skill, "skill.plan.yaml"), "svm: 1\nsteps:\n- run: git fetch\n- run: git gc\n- {write: NOTES.md, text: x}\n- run: git push\n")
	b.write("s.jsonl", b.claude(body, "user:ship", "load:", "git fetch", "git push", "tool:Write /work/NOTES.md", end))
	if all := b.expect("done, done, out of order"); all[0].Program.Manifest.Derived || len(all[0].Gaps) > 0 {
		t.Errorf("the written plan was not used: %v", all[0].Gaps)
	} else {
		var summary Summary
		summary.Add(all[0])
		if next := summary.Ranked(b.skill)[0].Next; !strings.HasPrefix(next, "svm install ") || all[0].Steps[2].Summary != "write NOTES.md" {
			t.Errorf("next is %q, and the steps %+v", next, all[0].Steps)
		}
	}

	b.write("s.jsonl", b.claude(fenced, "user:ship", "load:", lint, tag, end))
	b.expect("done, skipped, done, kept, kept")
	if err := os.RemoveAll(b.skill); err != nil {
		t.Fatal(err)
	}
	if all := b.expect("done, skipped, done, kept, kept"); len(all[0].Gaps) != 1 || all[0].Skill.Version == "" {
		t.Errorf("a skill that is gone: %+v, %v", all[0].Skill, all[0].Gaps)
	}
}

func TestSubagentsAndForks(t *testing.T) {
	b := newBed(t, fenced)
	start := []string{"user:ship", "load:", lint, "agent:helper", end}
	b.write("s.jsonl", b.claude(fenced, start...))
	b.write("s/subagents/agent-helper.jsonl", b.claude(fenced, "as:helper", "user:test it", test, end))
	if all := b.expect("done, done, skipped, kept, kept"); all[0].Usage.InputTokens != 500 {
		t.Errorf("usage is %+v", all[0].Usage)
	}
	b.write("fork.jsonl", b.claude(fenced, append(start, "user:go on", tag, end)...))
	b.expect("done, done, done, kept, kept")
}

func TestReadingIsNotAlwaysUsing(t *testing.T) {
	pi := func(b *bed, task string, calls ...object) string {
		messages := []object{{"role": "user", "content": task}}
		for i, arguments := range calls {
			name := "bash"
			if arguments["path"] != nil {
				name = map[int]string{1: "read", 2: "edit"}[len(arguments)]
			}
			messages = append(messages, object{"role": "assistant", "content": []any{object{"type": "toolCall", "id": fmt.Sprint(i), "name": name, "arguments": arguments}}},
				object{"role": "toolResult", "toolCallId": fmt.Sprint(i), "content": front + fenced})
		}
		text := `{"type":"session","id":"s","cwd":"/work"}`
		for _, message := range append(messages, object{"role": "assistant", "content": "Done."}) {
			data, _ := json.Marshal(object{"type": "message", "message": message})
			text += "\n" + string(data)
		}
		return text
	}
	b := newBed(t, fenced)
	file := filepath.Join(b.skill, "SKILL.md")
	read := object{"path": file}
	for _, c := range []struct{ text, want string }{
		{pi(b, "Ship v1", read), "skipped, skipped, skipped, kept, kept"},
		{pi(b, "Ship v1", object{"command": "cd " + b.skill + " && sed -n 1,200p SKILL.md"}, object{"command": tag}), "skipped, skipped, done, kept, kept"},
		{pi(b, "Tidy the garden", read), "unknown, unknown, unknown, kept, kept"},
		{pi(b, "What does the ship skill do?", read), ""},
		{pi(b, "Ship needs a fourth step", read, object{"path": file, "edits": "x"}), ""},
		{pi(b, "Ship v1", object{"command": "wc -l " + file}), ""},
		{b.claude(fenced, "user:look around", "tool:Read "+file, end), ""},
	} {
		b.write("s.jsonl", c.text)
		b.expect(c.want)
	}
}
