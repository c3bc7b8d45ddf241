//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/protobuf/proto"

	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
)

const interview = `
inputs:
  n: {type: integer, default: 1}
  loud: {type: boolean, default: false}
  tags: {type: array, items: string, default: []}
  size: {enum: ["1", 2], default: 2}
  note: {type: string, default: ""}
steps:
  - {id: pick, ask: Pick a number., returns: integer}
  - {id: sure, confirm: Go on.}
  - {write: "out/${{ pick }}.txt", text: picked}
output: '[pick, n, loud, tags, size, note]'
`

// Each line is given to svm and to svm-fleet, which must report the same.
const conversation = `
exec SKILL --run A --caps=fs:./out --input n=many
exec SKILL --run A --caps=fs:./out --input other=1
exec SKILL --run A --caps=disk
exec SKILL --run A --caps=fs:./out --input n=+7 --input loud=Yes --input tags=@tags.json --input size=1 --input note=@12
resume A
approve A
resume A --request r9 --answer 3
resume A --request r1 --answer "three"
resume A --answer three
resume A --request r1 --answer 3
resume A --request r1 --answer 4
resume A --answer true
approve A --skip
approve A --deny --retry
exec SKILL --run A --input n=8
exec SKILL --run A
approve A
resume A --request r1 --answer 5
exec SKILL --run A
exec SKILL --run A --input n=8
cancel A
exec SKILL --run B --caps=fs:./elsewhere --answer pick=1 --approve sure
approve B --caps=fs:./out
exec SKILL --run C --caps=fs:./out --answer pick=1
approve C --deny
exec SKILL --run D --caps=fs:./out
cancel D
resume D --answer 1
exec SKILL --run E --caps=fs:./out --unattended
exec SKILL --run F
cancel F
resume nothing
exec SKILL --run ../x
`

func TestCommandsReportAsTheLocalOnesDo(t *testing.T) {
	r := newRig(t)
	r.worker()
	skill := r.skill(interview)
	write(r.dir, "tags.json", "\ufeff[\"a\", \"b\"]\r\n")
	summary := func(res result) string {
		if res.Error != nil {
			res.Error = &ir.Error{Code: res.Error.Code, Caps: res.Error.Caps, Step: res.Error.Step}
		}
		res.Cwd, res.Next = "", strings.Replace(res.Next, "svm-fleet ", "svm ", 1)
		return fmt.Sprintf("exit %d %s", res.exit, must(json.Marshal(res.Report)))
	}
	for line := range strings.Lines(strings.TrimSpace(conversation)) {
		args := strings.Fields(line + " --json")
		for i, arg := range args {
			if arg == "SKILL" {
				args[i] = skill
			} else if len(arg) == 1 && arg >= "A" {
				args[i] = r.id(arg)
			}
		}
		r.equal(line, summary(r.command(must(os.Executable()), args...)), summary(r.command(localSVM(), args...)))
	}
	r.equal("output", string(r.fleet(0, "resume", r.id("A")).Output), `[3,7,true,["a","b"],"1","@12"]`)

	listing := func(res result) (rows []string) {
		var runs []runner.Summary
		check(json.Unmarshal([]byte(res.stdout), &runs))
		for _, run := range runs {
			rows = append(rows, fmt.Sprint(run.Run, run.Skill, run.Program, run.Outcome, run.Request, run.Usage))
		}
		return rows
	}
	want := listing(r.command(localSVM(), "runs", "--json"))
	eventually(t, "the runs are listed as they are locally", func() bool { return slices.Equal(listing(r.fleet(0, "runs")), want) })
	entries := func(res result) (rows []string) {
		var trace runner.Trace
		check(json.Unmarshal([]byte(res.stdout), &trace))
		for _, e := range trace.Events {
			rows = append(rows, fmt.Sprint(e.Seq, e.Kind, e.Key, string(e.Value), e.By))
		}
		return rows
	}
	r.equal("trace", entries(r.fleet(0, "trace", r.id("A"))), entries(r.command(localSVM(), "trace", r.id("A"), "--json")))
}

func TestFilesAndLargeValuesTravelByHandle(t *testing.T) {
	r := newRig(t)
	first := r.worker("--lease=2s")
	write(r.dir, "in/a.txt", "one\n")
	write(r.dir, "in/old.txt", "old\n")
	write(r.dir, "private.txt", "not sent\n")
	write(r.dir, "wide.txt", strings.Repeat("i", 3<<20))
	id := r.id("files")
	waiting := r.fleet(4, "exec", r.skill(`
inputs: {wide: string}
steps:
  - {id: seen, run: 'find . -type f | sort; echo two >> in/a.txt; rm in/old.txt; echo kept > ~/note; cd in'}
  - {id: huge, run: head -c 6000000 /dev/zero | tr '\0' h}
  - confirm: Go on?
  - {write: out/huge.txt, text: '${{ huge.stdout }}'}
  - {id: last, run: 'cat a.txt ~/note; printf "\033[2J"'}
output: '[seen.stdout, last.stdout, wide]'
`), r.caps(), "--run", id, "--send", "in", "--input", "wide@wide.txt", "--receive", ".")
	r.equal("next", waiting.Next, "svm-fleet approve "+id+" --request r1 --receive .")

	first.kill()
	r.worker("--lease=2s")
	done := r.fleet(0, "approve", id, "--receive", ".")
	var output []string
	check(json.Unmarshal(done.Output, &output))
	r.equal("output", output, []string{"./in/a.txt\n./in/old.txt\n", "one\ntwo\nkept\n\x1b[2J", r.read("wide.txt")})
	r.equal("files", []any{r.read("in/a.txt"), r.read("in/old.txt"), len(r.read("out/huge.txt"))}, []any{"one\ntwo\n", "", 6000000})
	r.equal("replayed output", bytes.Equal(r.verified(id).Output, done.Output), true)
	for _, event := range slices.Concat(r.histories(id)...) {
		if size := proto.Size(event); size > 2000 {
			t.Errorf("event %v has %d bytes", event.GetEventType(), size)
		}
	}
	if text := r.command(must(os.Executable()), "trace", id, "--full").stdout; strings.Contains(text, "\x1b") || !strings.Contains(text, "echo two") {
		t.Errorf("the trace is not plain text: %.500q", text)
	}

	write(r.dir, "in/a.txt", "edited since\n")
	r.equal("receiving over an edit", r.fleet(1, "export", id, "--receive", ".").Error.Code, ir.EConflict)
	r.equal("the edit", r.read("in/a.txt"), "edited since\n")
}

func TestSecretsAndValuesStayOutOfHistory(t *testing.T) {
	const secret, key, input = "s3cr3t-t0ken-value", "model-key-0123456789", "an input of the run"
	r := newRig(t)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "Bearer "+key {
			http.Error(w, "no key", http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"choices":[{"finish_reason":"stop","message":{"content":"{\"n\":7}"}}],"usage":{"prompt_tokens":5,"completion_tokens":2}}`)
	}))
	defer provider.Close()
	write(r.home, "settings.yaml", "svm: 1\nproviders:\n  mock: {url: '"+provider.URL+"', key_env: MOCK_KEY}\n")
	r.workerEnv = []string{"TOKEN=" + secret, "MOCK_KEY=" + key}
	r.worker("--allow=secret:TOKEN", "--allow-model=mock/small")
	id := r.id("secret")
	done := r.fleet(0, "exec", r.skill(`
inputs: {text: string}
steps:
  - {id: sent, fetch: WITNESS/s, method: POST, body: '${{ text }}', headers: {Authorization: '${{ env("TOKEN") }}'}}
  - {id: shown, run: 'echo "$TOKEN"; echo ${#TOKEN}'}
  - {id: asked, ask: Pick., returns: {type: object, properties: {n: integer}}}
output: '[sent.text.startswith(text), shown.stdout.split()[-1], asked.n]'
`), r.caps()+",secret:TOKEN", "--run", id, "--model", "mock/small", "--input", "text="+input)
	r.equal("output", string(done.Output), fmt.Sprintf(`[true,"%d",7]`, len(secret)))

	refuse := func(where string, data []byte, texts ...string) {
		for _, text := range texts {
			if bytes.Contains(data, []byte(text)) {
				t.Errorf("%s holds %q", where, text)
			}
		}
	}
	for _, event := range slices.Concat(r.histories(id)...) {
		refuse("the history", must(proto.Marshal(event)), secret, key, input)
	}
	check(filepath.WalkDir(r.blobs, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			refuse(path, must(os.ReadFile(path)), secret, key)
		}
		return err
	}))
}

func TestWorkerEnforcesItsLimits(t *testing.T) {
	r := newRig(t)
	outside := t.TempDir()
	write(outside, "file", "the worker's own")
	write(r.home, "policy.yaml", "version: 1\nrules:\n  - deny: [fs:./locked]\n  - {conversation: '*', budget: {cost: 1}}\n")
	write(r.home, "mcp.yaml", "svm: 1\nservers:\n  tool: {command: 'true'}\n")
	r.worker("--allow=mcp:tool,fs:" + r.root)
	check(os.Symlink(outside, filepath.Join(r.dir, "link")))
	skill := r.skill("inputs: {path: string}\nsteps:\n  - {id: got, run: 'echo > ${{ path }}/x; cat ${{ path }}/file'}\noutput: got.stdout\n")
	id := r.id("reused") // a refusal leaves the name free
	for _, flags := range []string{
		"--caps=fs:" + outside, "--caps=fs:..", "--caps=env:PATH", "--caps=net:127.0.0.1:1", "--caps=fs:./link --send .", "--caps=fs:" + r.root,
		"--caps=mcp:tool", "--unconfined", "--model=openai/any", "--conversation=c",
	} {
		args := append([]string{"exec", skill, "--run", id, "--caps=sh", "--input", "path=."}, strings.Fields(flags)...)
		r.equal(flags, r.fleet(3, args...).Error.Code, ir.EPolicyDenied)
	}
	r.equal("sending from outside", r.fleet(2, "exec", skill, "--input", "path=.", "--send", "link").Error.Code, ir.EUsage)

	for i, path := range []string{outside, "link", "locked"} {
		write(r.dir, "locked/file", "denied")
		res := r.command(must(os.Executable()), "exec", skill, "--json", "--run", fmt.Sprint(id, i), "--caps=fs:.,sh", "--send", ".", "--input", "path="+path)
		if res.Error == nil || res.Outcome == "" || strings.Contains(res.stdout, "worker's own") {
			t.Errorf("a script reached %s: %s", path, res.stdout)
		}
	}
	r.equal("files outside", len(must(os.ReadDir(outside))), 1)
	r.fleet(4, "exec", r.skill(interview), "--run", id, "--caps=fs:.")
	r.equal("widening", r.fleet(3, "approve", id, "--caps=fs:"+outside).Error.Code, ir.EPolicyDenied)
	r.equal("the run after that", r.fleet(4, "resume", id).Request.ID, "r1")
}

func TestRunningRunIsBusyAndCanBeCancelled(t *testing.T) {
	r := newRig(t)
	r.worker()
	id := r.id("slow")
	r.witness.stall("/slow")
	r.fleet(0, "exec", r.skill("steps:\n  - {fetch: WITNESS/slow, method: POST}\n  - {fetch: WITNESS/after}\n"), r.caps(), "--run", id, "--detach")
	r.awaitRequest("/slow")
	r.equal("an answer", r.fleet(3, "resume", id, "--answer", "1").Error.Code, ir.ERunBusy)
	r.equal("trace", r.fleet(0, "trace", id).Outcome, "running")
	r.equal("cancel", r.fleet(0, "cancel", id).Error.Code, ir.ECancelled)
	r.equal("later requests", r.witness.count("/after"), 0)
	r.equal("resume", r.fleet(1, "resume", id).Error.Code, ir.ECancelled)
}

var effects = flag.Int("effects", 100, "the number of effects in the run that overlaps them")

// Each effect adds six events, so this many need a second history.
func TestLongRunInTurn(t *testing.T) { longRun(t, 350, 1, true) }

// This run has no quiet moment, and is continued with effects under way if it has thousands.
func TestLongRunOverlapping(t *testing.T) { longRun(t, *effects, 50, *effects >= 2000) }

func longRun(t *testing.T, n, parallel int, continued bool) {
	r := newRig(t)
	r.worker()
	id := r.id("long")
	done := r.fleet(0, "exec", r.skill(fmt.Sprintf(`
steps:
  - id: all
    each: range(%d)
    parallel: %d
    steps: [{id: got, fetch: 'WITNESS/${{ item }}', method: POST, body: '${{ item }}', caps: ['%s']}]
    value: int(got.text)
output: all == list(range(len(all)))
`, n, parallel, r.witness.grant)), r.caps(), "--run", id)
	r.equal("output", string(done.Output), "true")
	for i := range n {
		r.equal(fmt.Sprint("request ", i), r.witness.count(fmt.Sprint("/", i)), 1)
	}
	histories := r.histories(id)
	if continued && len(histories) == 1 {
		t.Error("the workflow was not continued as new")
	}
	for _, events := range histories {
		size := 0
		for _, event := range events {
			size += proto.Size(event)
		}
		if t.Logf("a history of %d events and %d bytes", len(events), size); len(events) > 10240 || size > 10<<20 {
			t.Error("that is past the size at which Temporal warns")
		}
	}
	r.equal("replayed output", string(r.verified(id).Output), "true")
}

func TestSVMLinksNoneOfTheFleet(t *testing.T) {
	list := exec.Command("go", "list", "-deps", "./cmd/svm")
	list.Dir = "../../.."
	linked := string(must(list.Output())) + string(must(os.ReadFile("../../../go.mod")))
	if !strings.Contains(linked, "svm/internal/runner") {
		t.Fatalf("this is not what svm links:\n%s", linked)
	}
	for _, name := range []string{"go.temporal.io", "minio", "google.golang.org/grpc", "svm/fleet"} {
		if strings.Contains(linked, name) {
			t.Errorf("svm depends on %s", name)
		}
	}
}

func TestEveryFlagIsDocumented(t *testing.T) {
	var docs []byte
	for _, page := range must(filepath.Glob("../../../docs/*.md")) {
		docs = append(docs, must(os.ReadFile(page))...)
	}
	root := new(app).rootCommand()
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if !bytes.Contains(docs, []byte("--"+f.Name)) {
				t.Errorf("%s --%s is not in the manual", cmd.Name(), f.Name)
			}
		})
	}
}
