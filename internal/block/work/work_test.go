package work

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/testenv"
)

func read(r *Reader, script string) (*Call, error) {
	return r.Read(block.Exchange{Call: block.Call{Tool: "sh", Args: scriptArgs(script)}})
}

// signature reads scripts that " ## " separates as the calls of one slot.
func signature(t *testing.T, scripts string) string {
	t.Helper()
	r := &Reader{Situation: block.Situation{Cwd: "/p"}}
	var calls []*Call
	for script := range strings.SplitSeq(scripts, " ## ") {
		c, err := read(r, script)
		if err != nil {
			t.Fatalf("%s: %v", script, err)
		}
		calls = append(calls, c)
	}
	var all []string
	for _, s := range Order(calls) {
		all = append(all, s.Signature())
	}
	return strings.Join(all, "\n")
}

var alike = [][2]string{
	{`grep "a b" 'f.txt'`, `grep a\ b f.txt`},
	{`rg -l -t py X .`, `rg X --type py --files-with-matches .`},
	{`sort -rn f | head -5`, "sort -n -r f |\n  head -n 5"},
	{`cut -d, -f2 f`, `cut -f 2 -d ',' f`},
	{`touch a && touch b`, `touch a ## touch b`},
	{`cd /p; set -euo pipefail; mkdir -p d; touch d/a # note`, `touch d/a`},
	{`wc -l a.txt; git status`, `git status ## wc -l a.txt`},
	{`n=$(wc -l <f); echo "$n lines"`, "count=`wc -l < f`\necho \"${count}\"' lines'"},
	{`sort f >/tmp/a1; mv /tmp/a1 f`, `sort f > /tmp/sorted.txt; mv /tmp/sorted.txt f`},
	{`jq -r '.a | length' f`, `jq --raw-output ".a|length" f`},
	{"cat > f <<'EOF'\n$x\nEOF", "cat <<END >f\n\\$x\nEND"},
	{"cat >a.md <<E\n1\nE\ncat >b.txt <<E\n2\nE", "cat >b.txt <<E\n2\nE\ncat >a.md <<E\n1\nE"},
	{`./x.py add --a 1 --b 2`, `./x.py add --b 2 --a 1`},
	{"for f in a b; do\n  echo $f\ndone", `for g in a b; do echo $g; done`},
}

var unlike = [][2]string{
	{`ls *.txt`, `ls '*.txt'`},
	{`echo $x`, `echo '$x'`},
	{`cp a b`, `cp b a`},
	{`touch a; cat a`, `cat a; touch a`},
	{`sort -k1 -k2 f`, `sort -k2 -k1 f`},
	{`echo a >f`, `echo a >>f`},
	{`test -f a && rm b`, `test -f a; rm b`},
	{`jq '"a , b"' f`, `jq '"a,b"' f`},
	{`cd d; cd /p; rm a`, `cd d; rm a`},
	{`find . -name a -o -type f`, `find . -type f -name a -o`},
	{`x 2>&1 >f`, `x >f 2>&1`},
}

func TestSameMeaningSameForm(t *testing.T) {
	for _, pair := range alike {
		if a, b := signature(t, pair[0]), signature(t, pair[1]); a != b {
			t.Errorf("%q and %q differ:\n%q\n%q", pair[0], pair[1], a, b)
		}
	}
	for _, pair := range unlike {
		if signature(t, pair[0]) == signature(t, pair[1]) {
			t.Errorf("%q and %q are taken for the same", pair[0], pair[1])
		}
	}
}

func TestKinds(t *testing.T) {
	for script, want := range map[string]Kind{
		`jq --arg a X . f`: Data, `jq -r X f`: Code, `jq . X`: Data, `awk -F, -v a=1 X f`: Code, `sed -i -e X f`: Code, `sed -e p X`: Data,
		`python3 -c X`: Code, `perl -pe X f`: Code, `perl -i -pe 1 X`: Data, `find . -exec sh -c X \;`: Code, `xargs sed X`: Code, `git X`: Fixed,
		`python3 X`: Fixed, `grep -r X .`: Narrow, `a=X`: Narrow, `touch X`: Data, `sqlite3 db X`: Code, "python3 - <<E\nX\nE": Code, "cat >a.sh <<E\nX\nE": Code,
	} {
		c, err := read(&Reader{}, script)
		if err != nil {
			t.Fatal(err)
		}
		var got []Kind
		for _, f := range c.Fields {
			if strings.TrimSpace(f.Text) == "X" {
				got = append(got, f.Kind)
			}
		}
		if len(got) != 1 || got[0] != want {
			t.Errorf("%s: X is %v, want %v", script, got, want)
		}
	}
}

// rewritten returns a call's script as a block would run it.
func rewritten(c *Call) (string, error) {
	literals, _, err := plantree.Text{Src: c.Script(func(f *Field) []Piece { return []Piece{{Text: f.Text}} })}.Split()
	return strings.Join(literals, ""), err
}

var printing = []string{
	`x=1; printf '[%s]' "a $x"b '' "" \$x "\"\\\a" $'\t' "$x"0 ~/x {a,b} {} a\ b "$(echo "c  d")" $((x+1)) '${{ a }}' é`,
	"cat <<E; cat <<'F'\n$((1+1)) \\$a \\\\ \\n \"q\" \\\"\nE\n$b \\\nF",
	"cat <<-E\n\ta\n\tE\nif true; then\n cat <<E\n  b\nE\nfi",
	`for i in 1 "2 3"; do [ "$i" = 1 ] || echo "$i" -n; done; [[ -n "a b" ]] && echo $ a$`,
	"a=(x 'y z'); echo \"${a[@]}\" \"${#a}\" \\\n 'l1\nl2' end; case x in x) echo /de?/nul*;; esac",
}

func TestRewritingKeepsMeaning(t *testing.T) {
	testenv.Need(t, "bash")
	for _, script := range printing {
		c, err := read(&Reader{}, script)
		if err != nil {
			t.Fatal(err)
		}
		again, err := rewritten(c)
		want, _ := exec.Command("bash", "-c", script).CombinedOutput()
		got, _ := exec.Command("bash", "-c", again).CombinedOutput()
		if err != nil || string(got) != string(want) {
			t.Errorf("%s\nbecame\n%s\nwhich prints %q, not %q (%v)", script, again, got, want, err)
		}
	}
}

// FuzzRead checks that no script makes the reader panic. A draft checks its own rewriting.
func FuzzRead(f *testing.F) {
	for _, pair := range append(alike, unlike...) {
		f.Add(pair[0])
	}
	for _, script := range printing {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		if c, err := read(&Reader{}, script); err == nil {
			if _, err := rewritten(c); err != nil {
				t.Errorf("%q is rewritten as a bad template: %v", script, err)
			}
			Order([]*Call{c})
		}
	})
}
