package shell

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/ir"
)

func mustAnalyse(t *testing.T, template string) *Info {
	t.Helper()
	script, _, err := bindAll(template)
	if err != nil {
		t.Fatalf("%s: %v", template, err)
	}
	info, err := Analyse(script)
	if err != nil {
		t.Fatalf("%s: %v", template, err)
	}
	return info
}

func TestWhatScriptsName(t *testing.T) {
	for _, c := range [][3]string{
		{`f() { jq .; }; cd x; f | /usr/bin/sort; echo $(git log)`, "programs", "git jq sort"},
		{`sudo -u me env -u A B=1 timeout -s KILL 5 xargs -I {} rg x {}`, "programs", "env rg sudo timeout xargs"},
		{`find . -exec gzip {} + -execdir sh -c 'wc "$1"' _ {} \;`, "programs", "find gzip sh wc"},
		{`command -v jq; eval "yq ."; trap 'rm x' EXIT; §/scripts/a.py`, "programs", "a.py rm yq"},
		{"bash <<'EOF'\ncurl x\nEOF", "programs", "bash curl"},
		{`git log | grep a | xargs wc`, "grants", "git"},
		{`a; b || c; cd x && d; [ -f x ] && e; if f; then g; fi; h 2>/dev/null; i | j`, "certain", "a d i j"},
		{`command -v a >/dev/null; a; b; [ -f x ] || exit 0; c`, "certain", "b"},
		{`echo $A $HOME ${B:-1}; C=$C:1; D=1; echo $D §; for e in 1; do echo $e $f; f=1; done; read -r g; echo $g`, "unassigned", "A C"},
		{`A=1 cmd "$A"; export B=1; local c; printf -v d x; ((e++))`, "assigned", "B c d e"},
		{`: "${A:?}" "${B:-x}"`, "demanded", "A"},
		{`curl -o a.txt -H 'Referer: https://no.test' "https://u:p@API.test:8443/$x" b.test/x; echo https://c.test; curl https://$H/x`, "hosts", "api.test:8443 b.test"},
		{`git clone git@g.test:a/b; git commit -m https://no.test; ssh -i k me@s.test`, "hosts", "g.test s.test"},
		{`cat README "$HOME/.x" > out/a; cp b.txt c; grep a/b d.md 2>/dev/null`, "paths", "README b.txt c d.md out/a ~/.x"},
		{`cat a > b; cp c d; rm -rf e $f; curl -o g x`, "writes", "b d e g"},
	} {
		info := mustAnalyse(t, c[0])
		var certain []string
		for _, argv := range info.Certain {
			certain = append(certain, argv[0].Text)
		}
		got := map[string][]string{
			"programs": info.Programs, "grants": info.Grants, "certain": certain, "assigned": info.Assigned, "demanded": info.Demanded,
			"unassigned": info.Unassigned, "hosts": info.Hosts, "paths": info.Paths, "writes": info.Writes,
		}[c[1]]
		if strings.Join(got, " ") != c[2] {
			t.Errorf("%s: %s are %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

var readOnly = []string{
	`git status --porcelain`, `git -C x --no-pager log --format=%s §..HEAD`, `git diff -- "$f"`, `git branch --show-current`,
	`git branch -a --contains HEAD`, `git tag -l 'v*'`, `git config user.name`, `git remote -v`, `git stash list`,
	`cat "$f" *.md | grep -c x 2>/dev/null >&2`, `find . -name '*.go' -exec wc -l {} +`, `sed -n '1,5p;s/a[bc]/d/g' f`,
	`awk -F: '$3 > 5 || $1 {print $1}' f`, `LC_ALL=C sort -k2 f | uniq -c`, `date +%F`, `node --version`, `x=$(pwd); cd "$x"`,
	`ls | xargs cat`, `timeout 5 grep a "$f"`, `sh -c 'ls'`, `jq empty §`, `command -v jq`,
}

var notReadOnly = []string{
	`unknown`, `$cmd`, `./ls`, `ls > f`, `ls >& f`, `cat <> f`, `cat < /dev/tcp/h/1`, `echo $(rm x)`, `f() { rm x; }; f`,
	`git log --output=x`, `git log --outp=x`, `git log $x`, `git log "$x"`, `git log --§`, `git -c core.pager=x log`, `git §`, `git branch new`,
	`git branch -D x`, `git tag v1`, `git config a.b c`, `git config --unset a.b`, `git stash`, `git remote add a b`, `git grep -Ox a`,
	`git symbolic-ref HEAD x`, `git fetch`, `GIT_EXTERNAL_DIFF=x git diff`, `PATH=.; ls`, `env LD_PRELOAD=x ls`,
	`find . -delete`, `find . -exec rm {} +`, `find . -fprint x`, `sed -i s/a/b/ f`, `sed 's/a/b/w x' f`, `sed 1e f`, `sed -f x f`,
	`awk '{print > "x"}'`, `awk '{system("x")}'`, `awk '{print | "x"}'`, `sort -uo x f`, `sort *`, `uniq a b`, `uniq §`, `ls | xargs sort`,
	`rg --pre x a`, `date -s now`, `date 010100002000`, `tee x`, `curl x`, `eval "$x"`, `source x`, `sh x`, `python3 x.py`, `kill 1`,
}

func TestReadOnly(t *testing.T) {
	for want, scripts := range map[bool][]string{true: readOnly, false: notReadOnly} {
		for _, script := range scripts {
			if mustAnalyse(t, script).ReadOnly != want {
				t.Errorf("%s: ReadOnly is not %v", script, want)
			}
		}
	}
}

func TestTraits(t *testing.T) {
	for script, want := range map[string]string{
		`ls; (cd x; a=1); a=1 ls; ls | read x`: "", `git clean -n; git restore --staged x`: "",
		`cd x`: "state", `a=1`: "state", `f() { :; }`: "state", `export A`: "state", `. ./env`: "dynamic state", `"$x" a`: "dynamic state",
		`find . | xargs rm`: "destructive", `git reset --hard`: "destructive", `kubectl -n a delete pod b`: "destructive network",
		`psql -c 'DROP TABLE a'`: "destructive", `chmod +x a`: "destructive", `git push origin +main`: "destructive network sends",
		`curl -s x.test`: "network", `curl -sd a x.test`: "network sends", `gh api a -f b=c`: "network sends", `gh pr view`: "network",
		`npm publish`: "network sends", `pip install a`: "network",
		`ls | grep a`: "one", `git diff --quiet`: "one", `cd .. >/dev/null | timeout 5 diff a b`: "one", `grep a f | wc`: "", `git diff`: "",
		`echo $1`: "positional", `sh -c 'echo $1' _ a`: "",
	} {
		info := mustAnalyse(t, script)
		var got []string
		for i, is := range []bool{info.Destructive, info.Dynamic, info.Network, info.OneIsAnswer(), info.Positional, info.SendsData, info.ChangesState} {
			if is {
				got = append(got, strings.Fields("destructive dynamic network one positional sends state")[i])
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestWords(t *testing.T) {
	var got []string
	for _, word := range mustAnalyse(t, `a\ b 'c'"d" $'e\n' "$x/y" *.go`).Commands[0] {
		got = append(got, fmt.Sprintf("%q %v", word.Text, word.Literal))
	}
	if want := `"a b" true, "cd" true, "e\n" true, "${x}/y" false, "*.go" false`; strings.Join(got, ", ") != want {
		t.Errorf("got %s", got)
	}
}

// FuzzAnalyse holds the three readers of a script to each other.
func FuzzAnalyse(f *testing.F) {
	for _, script := range slices.Concat(readOnly, notReadOnly) {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		_ = NewGuard([]ir.Never{{Run: script}}, nil, true).Check(script, nil)
		info, err := Analyse(script)
		if _, pastErr := Retrace(script, Zero, ""); (err == nil) != (pastErr == nil) {
			t.Fatalf("Analyse gives %v, and Retrace %v", err, pastErr)
		}
		if err == nil && info.ReadOnly && (info.Dynamic || info.SendsData || len(info.Writes) > 0) {
			t.Fatalf("it only reads, and yet: %+v", info)
		}
	})
}

func BenchmarkBindAndAnalyse(b *testing.B) {
	for b.Loop() {
		script, _, _ := bindAll(`git log --format=%s §..HEAD | grep -v "§" > notes.txt`)
		if _, err := Analyse(script); err != nil {
			b.Fatal(err)
		}
	}
}
