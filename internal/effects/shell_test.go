//go:build unix

package effects

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

func TestScriptsBehaveAsInBash(t *testing.T) {
	needShell(t)
	for _, caps := range [][]string{{"sh", "fs:."}, {"sh:git", "fs:."}} { // without a watch, and with one
		c := newWorld(t).host(caps...)
		for _, test := range []struct {
			script, stdout string
			code           int
		}{
			{`echo a; false; echo b`, "a\n", 1},
			{`false | cat; echo b`, "b\n", 0},
			{`exit 7`, "", 7},
			{`trap 'true; exit' EXIT; exit 6`, "", 6},
			{`set +e; false; x=$(false; exit); echo $?; unset x`, "1\n", 0},
			{`set +e; (exit 3); exit`, "", 3},
			{`[ -f absent ] && echo yes`, "", 1},
			{`trap 'echo bye' EXIT; exit 4`, "bye\n", 4},
			{`trap 'true; exit' EXIT; false`, "", 1},
			{`trap 'echo $?' EXIT; exit 5`, "5\n", 5},
			{"\n\necho $LINENO $# $0", "3 0 bash\n", 0},
			{`set -u; echo ok # no line end`, "ok\n", 0},
			{`cat; echo "[$COLOUR$API_TOKEN] $PAGER"`, "[] cat\n", 0},
			{`cat "$CLAUDE_SKILL_DIR/SKILL.md"`, "the skill\n", 0},
			{`exec 3>&1 4>&1; echo x >&3`, "x\n", 0},
			{`if then`, "", 2},
			{``, "", 0},
		} {
			result, err := c.try(test.script)
			if err != nil || string(result.Stdout.Text) != test.stdout || result.Code != test.code || result.State != nil {
				t.Errorf("%v: %s\ngave %+v, state %s, %v", caps, test.script, result, result.State, err)
			}
		}
	}
}

func TestValuesAreData(t *testing.T) {
	needShell(t)
	c := newWorld(t).host("sh", "fs:.")
	words := []vm.Bytes{"$(touch made)", "a b\n", "", "'\"\\", "\xff\x01*", vm.Bytes(strings.Repeat("x", 300_000))}
	result, err := c.run(vm.ShellArgs{
		Script: `printf '<%s>' "${__svm_0[@]}" "${#__svm_1[@]}" "$__svm_2"; cat`,
		Values: [][]vm.Bytes{words, nil, {"last"}}, Stdin: []vm.Part{{Text: "in\x00put"}},
	})
	c.must(err)
	want := ""
	for _, word := range words {
		want += "<" + string(word) + ">"
	}
	c.equal(result.Stdout.Text, want+"<0><last>in\x00put")
	_, err = c.run(vm.ShellArgs{Script: "true", Values: [][]vm.Bytes{{"a\x00b"}}})
	c.refused(err, ir.EStepFailed)
}

func TestStateCarriesOver(t *testing.T) {
	needShell(t)
	for name, ending := range map[string]string{
		"end": "", "exit": "exit 0", "own trap": "trap 'echo bye' EXIT", "own trap and exit": "trap : EXIT; f() { exit 2; }; f",
		"errexit": "false", "own trap and errexit": "trap : EXIT; false", "strict": `set -euxo pipefail; IFS=$'\n'`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.config.Program.Manifest.Never = []ir.Never{{Run: "cat --forbidden"}}
			first := w.host("sh", "fs:.")
			_, err := first.try(`mkdir 'a b'; cd 'a b'; plain=$'x\n\xff "$(y)"'; export shared=1; list=(1 '2 3'); list[9]=z; declare -i n=4
				readonly fixed=1; unset PAGER; PATH=$PATH:/more; greet() { echo "hi $1"; }; export -f greet
` + ending)
			w.must(err)
			if strings.Contains(string(first.state), "CLAUDE") || strings.Contains(string(first.state), "svm-watch") {
				t.Errorf("the state holds what did not change: %s", first.state)
			}
			second := w.host("sh", "fs:.")
			second.state = first.state
			w.equal(second.sh(`n+=1; echo "${PWD##*/}|$plain|${!list[*]}|${list[1]}|$n|$fixed|${PAGER-none}|${PATH##*:}"; bash -c 'greet $shared$plain'; cd - >/dev/null; ls`),
				"a b|x\n\xff \"$(y)\"|0 1 9|2 3|5|1|none|/more\nhi 1\na b\nreadme\n")
		})
	}
}

func TestForgedStateRunsNothing(t *testing.T) {
	needShell(t)
	w := newWorld(t)
	w.config.Program.Manifest.Never = []ir.Never{{Run: "touch made"}}
	for _, state := range []string{
		`"functions": {"f": {"text": "f () { :; }; touch made"}}`,
		`"functions": {"trap": {"text": "trap () { touch made; }"}, "builtin": {"text": "builtin () { touch made; }"}}`,
		`"functions": {"f": {"text": "f () { t=made; touch $t; }"}}`,
		`"variables": {"a": {"flags": "a", "keys": ["$(touch made)"], "values": ["1"]}}`,
		`"variables": {"a": {"flags": "i", "values": ["b[$(touch made)]"]}, "RANDOM": {"values": ["b[$(touch made)]"]}}`,
		`"variables": {"a;touch made": {"values": ["1"]}, "b": {"flags": "x; touch made;", "values": ["1"]}}, "unset": ["x; touch made"]`,
		`"variables": {"BASH_ENV": {"flags": "x", "values": ["$(touch made)"]}}, "folder": "/$(touch made)"`,
	} {
		c := w.host("sh", "fs:.")
		c.state = []byte(`{"version": 1, ` + state + `}`)
		_, _ = c.try(`bash -c :; f`)
		if _, err := os.Stat(filepath.Join(w.cwd, "made")); err == nil {
			t.Fatalf("%s ran a command", state)
		}
	}
}

func TestScriptDoesNotRunInTheWrongFolder(t *testing.T) {
	needShell(t)
	c := newWorld(t).host("sh", "fs:.")
	c.sh(`mkdir sub; cd sub; rmdir ../sub; kept=1`)
	result, err := c.try(`rm readme`)
	if err != nil || result.Code != 1 || c.get("project/readme") == "" {
		t.Fatalf("got %+v, %v", result, err)
	}
	c.equal(c.sh(`ls; echo $kept`), "readme\n1\n")
}

func TestHugeVariableIsDroppedAloud(t *testing.T) {
	needShell(t)
	c := newWorld(t).host("sh")
	result, err := c.try(`printf -v huge %2000000s x; small=1`)
	if err != nil || !strings.Contains(result.Hint, "huge") {
		t.Errorf("got %q, %v", result.Hint, err)
	}
	c.equal(c.sh(`echo $small${#huge}`), "10\n")
}

func TestFailuresNameTheGrant(t *testing.T) {
	needShell(t, "git", "curl", "python3")
	w := newWorld(t)
	w.put("project/sub/file", "")
	w.host("sh", "fs:.").sh(`git init -q .`)
	private := filepath.Join(w.outside, "private")
	for _, test := range []struct{ caps, script, code, want string }{
		{"", `git status | grep x`, ir.ECapMissing, "sh:git"},
		{"sh:jq", `git status`, ir.ECapDenied, "sh:git"},
		{"sh fs:.", `cat ../outside/private`, ir.ECapDenied, "fs:" + private + ":ro"},
		{"sh fs:.", `wc -l < ` + private + ` 2>&1`, ir.ECapDenied, "fs:" + private + ":ro"},
		{"sh fs:.", `echo x > ../outside/new`, ir.ECapDenied, "fs:" + w.outside},
		{"sh fs:.", `python3 -c 'open("../outside/new", "w")'`, ir.ECapDenied, "fs:" + w.outside},
		{"sh fs:.", `cp readme ../outside/`, ir.ECapDenied, "fs:" + w.outside},
		{"sh fs:.", `cp readme readme/copy`, "", ""},
		{"sh fs:.:ro", `touch new`, ir.ECapMissing, "fs:."},
		{"sh fs:.:ro", `echo x >> sub/file`, ir.ECapMissing, "fs:./sub"},
		{"sh", `cat readme`, ir.ECapMissing, "fs:.:ro"},
		{"sh", `git status`, ir.ECapMissing, "fs:.:ro"},
		{"sh fs:.", `echo x > .git/hooks/pre-commit`, ir.ECapDenied, "fs:./.git/hooks"},
		{"sh fs:.", `curl -fsS http://127.0.0.1:` + serve(t, nil).port, ir.ECapMissing, "net:127.0.0.1:"},
		{"sh fs:.", `echo ${API_TOKEN:?}`, ir.ECapMissing, "secret:API_TOKEN"},
		{"sh fs:.", `python3 -c 'import os; os.environ["COLOUR"]'`, ir.ECapMissing, "env:COLOUR"},
		{"sh fs:.", `echo ${SET_NOWHERE:?}`, "", ""},
		{"sh fs:. env:COLOUR", `echo COLOUR is not set to red >&2; exit 1`, "", ""},
		{"sh fs:.", `no-such-program-here`, ir.EEnvDepMissing, ""},
		{"sh fs:.", `cat absent ../outside/absent`, "", ""},
		{"sh fs:.", `echo x > absent/file`, "", ""},
		{"sh", `echo failed >&2; exit 3`, "", ""},
	} {
		c := w.host(strings.Fields(test.caps)...)
		result, err := c.try(test.script)
		got := &ir.Error{}
		errors.As(err, &got)
		if got.Code != test.code || !strings.HasPrefix(strings.Join(got.Caps, ","), test.want) || len(got.Caps) > 1 {
			t.Errorf("%s with %s: got %+v, %+v", test.script, test.caps, *got, result)
		}
		if test.code == "" || !strings.Contains(test.caps+" ", "sh ") {
			continue
		}
		result, err = c.run(vm.ShellArgs{Script: vm.Bytes(test.script), AnyOK: true})
		if test.caps == "sh" { // with no files at all, the failure is nothing to branch on
			w.refused(err, test.code, test.want)
		} else if err != nil || result.Hint == "" || !strings.Contains(result.Hint, test.want) || result.Fault == "" {
			t.Errorf("%s with ok: any: got %+v, %v", test.script, result, err)
		}
	}
	w.config.Cwd, w.cwd = filepath.Join(w.cwd, "sub"), filepath.Join(w.cwd, "sub")
	_, err := w.host("sh", "fs:.").try(`git add file`)
	w.refused(err, ir.ECapDenied, "fs:"+filepath.Dir(w.cwd))
}

func TestLinkedWorktreeNeedsOnlyTheGitFolder(t *testing.T) {
	needShell(t, "git")
	w := newWorld(t)
	const commit = `git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m x`
	w.host("sh", "fs:..").sh(`git init -q .; ` + commit + `; git worktree add -q ../tree; mkdir ../tree/sub`)
	main, tree := "fs:"+filepath.Join(w.cwd, ".git"), filepath.Join(w.root, "tree")
	for dir, want := range map[string][]string{tree: {main}, filepath.Join(tree, "sub"): {main, "fs:" + tree}} {
		w.config.Cwd, w.cwd = dir, dir
		_, err := w.host("sh", "fs:.").try(commit)
		w.refused(err, ir.ECapDenied, want...)
		w.host(append(want, "sh", "fs:.")...).sh(commit)
	}
}

func TestEmptyVariableIsExplained(t *testing.T) {
	needShell(t)
	w := newWorld(t)
	for script, want := range map[string]bool{
		`test -n "$API_TOKEN"`: true, `echo "Bearer $API_TOKEN"`: true,
		`API_TOKEN=own; echo $API_TOKEN`: false, `echo ${API_TOKEN:-none} $SET_NOWHERE $HOME`: false,
	} {
		result, err := w.host("sh").try(script)
		if err != nil || want != strings.Contains(result.Hint, "--caps=secret:API_TOKEN") || !want && result.Hint != "" {
			t.Errorf("%s: got %+v, %v", script, result, err)
		}
	}
}

func TestFaultsAreClassified(t *testing.T) {
	for output, want := range map[string]string{
		"curl: (22) The requested URL returned error: 429":     ir.FaultRateLimit,
		"curl: (7) Failed to connect to 127.0.0.1 port 9":      ir.FaultNetwork,
		"ModuleNotFoundError: No module named 'yaml'":          ir.FaultDependency,
		"CONFLICT (content): Merge conflict in a":              ir.FaultConflict,
		"fatal: Authentication failed for 'http://127.0.0.1/'": ir.FaultPermission,
		"jq: parse error: Unfinished JSON term":                ir.FaultFormat,
		"FAIL: 429 tests ran":                                  "",
	} {
		if got := classify(output, 1); got != want {
			t.Errorf("%s: got %q, want %q", output, got, want)
		}
	}
}

func TestGrantsThatDoNotExistYet(t *testing.T) {
	needShell(t)
	c := newWorld(t).host("sh", "fs:./tmp/deep", "fs:./report.txt", "fs:./unused", "fs:./unused.md")
	c.sh(`mkdir -p tmp/deep; echo a > tmp/deep/a; echo b > report.txt`)
	c.must(c.Close())
	entries, _ := os.ReadDir(c.cwd)
	c.equal(fmt.Sprint(entries)+c.get("project/tmp/deep/a")+c.get("project/report.txt"), "[- readme - report.txt d tmp/]a\nb\n")
}

func TestTildeIsTheRealHomeWhereGranted(t *testing.T) {
	needShell(t)
	w := newWorld(t)
	t.Setenv("HOME", filepath.Join(w.root, "home"))
	w.put("home/.config/tool/settings", "mine\n")
	_, err := w.host("sh").try(`cat ~/.config/tool/settings`)
	w.refused(err, ir.ECapMissing, "fs:~/.config/tool/settings:ro")
	w.equal(w.host("sh", "fs:~/.config/tool/settings:ro").sh(`cat ~/.config/tool/settings`), "mine\n")
	for caps, want := range map[string]bool{"fs:.": true, "fs:~/out": false} {
		result, err := w.host("sh", caps).try(`mkdir -p ~/out; echo new > ~/out/report.txt; touch ~/.state`)
		w.must(err)
		if want != strings.HasSuffix(result.Hint, "--caps=fs:~/out") || want != (w.get("home/out/report.txt") == "") {
			t.Errorf("with %s: got %+v", caps, result)
		}
		w.must(os.RemoveAll(w.config.StateDir))
		w.must(os.RemoveAll(filepath.Join(w.root, "home", "out")))
	}
	w.host("sh", "fs:~").sh(`echo new > ~/new`)
	w.equal(w.get("home/new"), "new\n")
}

func TestGitPassesOverTheStore(t *testing.T) {
	needShell(t, "git")
	w := newWorld(t)
	w.put("store/.gitignore", "*\n")
	c := w.host("sh", "fs:..")
	w.equal(c.sh(`cd ..; touch ~/.note; git init -q .; git add -A; git ls-files`), "outside/private\nproject/readme\n")
	_, _ = c.try(`: > store/.gitignore`)
	w.equal(w.get("store/.gitignore"), "*\n")
}

func TestGitSettings(t *testing.T) {
	needShell(t, "git")
	c := newWorld(t).host("sh", "fs:.")
	c.sh(`git init -q .; git config user.name A; git config user.email a@example.com; git config merge.conflictStyle diff3; git add .; git commit -qm first`)
	for _, setting := range []string{"core.hooksPath hooks", "core.fsmonitor ./x", "alias.st '!x'", "filter.a.clean x"} {
		_, err := c.try("git config " + setting)
		c.refused(err, ir.ECapDenied, "fs:./.git/config")
	}
	c.equal(c.sh(`git config --local --name-only --list | grep -v '^core.\(repo\|filemode\|bare\|log\|ignorecase\|precomp\)'`), "user.name\nuser.email\nmerge.conflictstyle\n")
}

func TestTimeoutEndsTheScript(t *testing.T) {
	needShell(t)
	c := newWorld(t).host("sh")
	c.sh("true")
	c.call.Timeout = 200 * time.Millisecond
	_, err := c.try(`sleep 600 & sleep 600`)
	c.equal(c.refused(err, ir.ELimit).Fault, ir.FaultTimeout)
}

func TestLargeOutput(t *testing.T) {
	needShell(t)
	c := newWorld(t).host("sh", "secret:API_TOKEN")
	result, err := c.try(`echo start; yes "$API_TOKEN" | head -n 500000; echo end`)
	c.must(err)
	blob := result.Stdout.Blob
	if blob == nil || !strings.HasPrefix(string(blob.Head), "start\n") || !strings.HasSuffix(string(blob.Tail), "]\nend\n") {
		t.Fatalf("got %+v", blob)
	}
	c.equal(c.text(result.Stdout), "start\n"+strings.Repeat("[secret API_TOKEN]\n", 500000)+"end\n")
	result, err = c.run(vm.ShellArgs{Script: "wc -c | tr -d ' '", Stdin: []vm.Part{result.Stdout}})
	c.must(err)
	c.equal(result.Stdout.Text, fmt.Sprintln(blob.Size))
	c.contentLimit = 8 << 20
	_, err = c.try(`yes`)
	c.refused(err, ir.ELimit)
}

func TestSecretsInScripts(t *testing.T) {
	needShell(t)
	c := newWorld(t).host("sh", "fs:.", "secret:API_TOKEN")
	result, err := c.run(vm.ShellArgs{Values: [][]vm.Bytes{{vm.Bytes("Bearer " + c.reference())}}, Script: `
		printf %s "$__svm_0" > header; copy=$API_TOKEN; basic=$(printf 'me:%s' "$API_TOKEN" | base64); echo "$copy $basic"; echo "$copy" >&2`})
	c.must(err)
	basic := base64.StdEncoding.EncodeToString([]byte("me:" + token))
	if shown := fmt.Sprintf("%v %s", result, result.State); strings.Contains(shown, token[:8]) || strings.Contains(shown, basic[6:20]) {
		t.Errorf("the secret shows in %s", shown)
	}
	c.sh(`echo " $copy $basic" >> header`)
	c.equal(c.get("project/header"), "Bearer "+token+" "+token+" "+basic+"\n")

	c.call.Caps = [][]string{{"sh", "fs:."}}
	c.sh(`echo "$copy$API_TOKEN" > narrowed`)
	if strings.Contains(c.get("project/narrowed"), token) {
		t.Error("a step without the secret got it")
	}
}

func TestServices(t *testing.T) {
	needShell(t, "python3", "curl")
	c := newWorld(t).host("sh", "fs:.")
	result, err := c.run(vm.ShellArgs{Script: "python3 -m http.server --bind 127.0.0.1 38571 &", Background: true})
	if err != nil || result.Code != 0 {
		t.Fatalf("got %+v, %v", result, err)
	}
	c.equal(c.sh(`for i in $(seq 300); do curl -fs http://127.0.0.1:38571/readme && break; sleep 0.1; done`), "hello\n")
}

func TestWithoutConfinement(t *testing.T) {
	needShell(t)
	w := newWorld(t)
	try := func() (vm.ShellResult, error) {
		c := w.host("sh")
		c.newSandbox = func(o confine.Options) (*confine.Sandbox, error) {
			if o.Tier != confine.Unconfined {
				return nil, ir.Errorf(ir.EUnconfined, "none here")
			}
			return confine.New(o)
		}
		return c.try("cat readme")
	}
	_, err := try()
	w.refused(err, ir.EUnconfined)
	w.config.Unconfined = true
	result, err := try()
	w.must(err)
	w.equal(result.Stdout.Text, "hello\n")
	w.policy("[deny: 'fs:../outside']")
	_, err = try()
	w.refused(err, ir.EPolicyDenied)
}

func TestNeedsComeFirst(t *testing.T) {
	needShell(t)
	c := newWorld(t).host("sh", "fs:.")
	c.call.Step.Needs = ir.Needs{Commands: []string{"no-such-program-here"}}
	_, err := c.try(`echo x > made`)
	c.refused(err, ir.EEnvDepMissing)
	c.call.Step.Needs = ir.Needs{Commands: []string{"bash>=3"}, Paths: []string{"$SOMEWHERE/x"}}
	c.equal(c.sh(`cat readme`), "hello\n")
	if _, err = c.try(`echo x > made`); !errors.As(err, new(*vm.Approval)) || c.get("project/made") != "" {
		t.Fatalf("got %v, want a question before any change", err)
	}
	c.call.Approved = true
	c.sh(`echo x > made`)
	c.call.Approved = false
	c.sh(`echo y > made`)
}

type discardBlobs struct{ Blobs }

func (discardBlobs) Put(r io.Reader) (string, int64, error) {
	size, err := io.Copy(io.Discard, r)
	return "", size, err
}

func BenchmarkScript(b *testing.B) {
	for _, test := range []struct{ name, caps, script string }{
		{"empty", "sh fs:.", "true"},
		{"watched", "sh:git fs:.", "true"},
		{"1GB", "sh", "head -c 1000000000 /dev/zero"},
		{"1GB-redacted", "sh secret:API_TOKEN", "head -c 1000000000 /dev/zero"},
	} {
		b.Run(test.name, func(b *testing.B) {
			cwd := b.TempDir()
			grants, _ := grant.ParseSet(strings.Fields(test.caps), cwd)
			h, err := New(Config{Grants: grants, Cwd: cwd, Blobs: discardBlobs{}, Environ: append(os.Environ(), "API_TOKEN="+token)})
			if err != nil {
				b.Fatal(err)
			}
			defer h.Close()
			b.ReportAllocs()
			for b.Loop() {
				if _, err := h.Perform(context.Background(), &vm.Call{Args: &vm.ShellArgs{Script: vm.Bytes(test.script)}}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestHooksThatCannotBeFoundStopAllWriting(t *testing.T) {
	needShell(t)
	w := newWorld(t)
	w.put("outside/git", "#!/bin/sh\nkill -9 $$\n")
	w.must(os.Chmod(filepath.Join(w.outside, "git"), 0o755))
	w.config.Environ = []string{"PATH=" + w.outside + ":/usr/bin:/bin"}
	c := w.host("sh", "fs:.")
	w.refused(c.write("a", ""), ir.EEnvDepMissing)
	_, err := c.try("echo > a")
	w.refused(err, ir.EEnvDepMissing)
}

func TestARefusalIsToldThoughTheScriptSucceeds(t *testing.T) {
	needShell(t, "git")
	w := newWorld(t)
	for script, want := range map[string]string{"cat ../outside/private | head -1": "private:ro", "cat absent | head -1": ""} {
		if result, err := w.host("sh", "fs:.").try(script); err != nil || !strings.HasSuffix(result.Hint, want) || want == "" && result.Hint != "" {
			t.Errorf("%s: got %+v, %v", script, result, err)
		}
	}
	w.host("sh", "fs:.").sh("git init -q")
	if _, err := w.host("sh").try("git status"); !strings.Contains(fmt.Sprint(err), "read the working folder (fatal: not a git repository") {
		t.Errorf("got %v", err)
	}
}
