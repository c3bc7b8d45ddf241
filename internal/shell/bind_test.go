package shell

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/ir"
)

// In these tests § is a hole.
func bindAll(template string) (string, []Hole, error) { return Bind(strings.Split(template, "§")) }

func declare(holes int, words ...string) string {
	var b strings.Builder
	for i := range holes {
		b.WriteString(Variable(i) + "=(")
		for _, word := range words {
			b.WriteString(Quote(word) + " ")
		}
		b.WriteString(");")
	}
	return b.String()
}

func runBash(t *testing.T, dir, script string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "script")
	if err := os.WriteFile(file, []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("bash", file)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C"}
	out, _ := cmd.CombinedOutput() // callers compare the output
	return string(out)
}

// contexts pairs a script with what it prints, where § stands for the value in both.
var contexts = [][2]string{
	{`printf '[%s]' §`, "[§]"},
	{`printf '[%s]' a§b§ --k=§`, "[a§b§][--k=§]"},
	{`printf '[%s]' "a § b" 'a § b' '§' "§"`, "[a § b][a § b][§][§]"},
	{`printf '[%s]' $'a\t§\tb'`, "[a\t§\tb]"},
	{`x=1; printf '[%s]' $x§ "$x§"`, "[1§][1§]"},
	{`printf '[%s]' "C:\§" 'C:\§' C:\§ $'C:\§'`, `[C:\§][C:\§][C:\§][C:\§]`},
	{`printf '[%s]' {a,b}§`, "[a§][b§]"},
	{"x=1; cat <<EOF\n$x § '§' \"§\"\nEOF", "1 § '§' \"§\"\n"},
	{"cat <<'EOF'\n$x `id` \\ \\\n§ $(id) \\§\nEOF\necho end", "$x `id` \\ \\\n§ $(id) \\§\nend\n"},
	{"cat <<-\"E O-F\" | cat\n\t$x§\n\tE O-F", "$x§\n"},
	{"cat <<\\A; cat <<'B'\n$§\nA\n$§\nB", "$§\n$§\n"},
	{"x=$(cat <<'EOF'\n$a §.\nEOF\n); printf %s \"$x\"", "$a §."},
	{`cat <<< §`, "§\n"},
	{`printf %s "$(printf %s. § "§" '§')"`, "§.§.§."},
	{"x=`printf %s. § \"§\" '§'`; printf %s \"$x\" \"`printf %s. §`\"", "§.§.§.§."},
	{`cat <(printf %s §)`, "§"},
	{`x=§; export y=§ "z=§"; a=(§ [3]=§); printf '[%s]' "$x" "$y" "$z" "${a[@]}"`, "[§][§][§][§][§]"},
	{`f() { local x=§; printf %s "$x"; }; f`, "§"},
	{`x=§ printenv x`, "§\n"},
	{`for x in § b; do printf '[%s]' "$x"; done`, "[§][b]"},
	{`case zzz in §) echo glob;; esac; case § in §) echo same;; esac`, "same\n"},
	{`[[ zzz == § ]] && echo glob; [[ a§ == a§* ]] && echo same`, "same\n"},
	{`[[ zzz =~ ^§$ ]] && echo regexp; [[ a§ =~ ^(a§)$ ]] && echo same`, "same\n"},
	{`unset u; printf '[%s]' "${u:-§}" ${u:-a§} "${u:-'§'}" "${u:-"§"}"`, "[§][a§]['§'][§]"},
	{`x=a§zzz; printf '[%s]' "${x#a§}" "${x#a'§'}"`, "[zzz][zzz]"},
	{`x=zzz; printf '[%s]' "${x/zzz/§}" "${x/z§q/no}"`, "[§][zzz]"},
	{"echo a # §\necho b", "a\nb\n"},
	{`sh -c 'printf %s "$1"' sh §`, "§"},
}

func hostile(r *rand.Rand) string {
	pieces := []string{
		"$(touch pwned)", "`touch pwned`", "; touch pwned;", "a[$(touch pwned)]", "\nEOF\ntouch pwned\n", "'", `"`, `\`, `\\`, " ",
		"\n", "\t", "*", "?", "[a-z]", ".*", "&", "|", "$HOME", "${x}", "~", "{a,b}", "#", "!", "%s", "é", "\xff", "\r", "(", ")", "}", "-n", "=",
	}
	var b strings.Builder
	for range r.IntN(5) {
		b.WriteString(pieces[r.IntN(len(pieces))])
	}
	return b.String()
}

func TestValuesAreDataInEveryContext(t *testing.T) {
	testenv.Need(t, "bash")
	r := rand.New(rand.NewPCG(1, 2))
	for _, c := range contexts {
		bound, holes, err := bindAll(c[0])
		if err != nil {
			t.Errorf("%s: %v", c[0], err)
			continue
		}
		if strings.Count(bound, "\n") != strings.Count(c[0], "\n") {
			t.Errorf("%s: lines moved in %s", c[0], bound)
		}
		values := []string{"", "*", "$(touch pwned)"}
		for range 40 {
			values = append(values, hostile(r))
		}
		var script strings.Builder
		for _, value := range values {
			script.WriteString(declare(len(holes), value) + bound + "\nprintf '\\0'\n")
		}
		dir := t.TempDir()
		got := strings.Split(runBash(t, dir, script.String()), "\x00")
		for i, value := range values {
			if want := strings.ReplaceAll(c[1], "§", value); i >= len(got) || got[i] != want {
				t.Errorf("%s with %q:\n got %q\nwant %q", bound, value, got[min(i, len(got)-1)], want)
				break
			}
		}
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			t.Errorf("%s: a value ran", c[0])
		}
	}
}

func TestLists(t *testing.T) {
	testenv.Need(t, "bash")
	script, holes, err := bindAll(`printf '[%s]' § "§" x§; for w in §; do printf '<%s>' "$w"; done`)
	if err != nil {
		t.Fatal(err)
	}
	for want, words := range map[string][]string{"[a b][*][a b *][xa b *]<a b><*>": {"a b", "*"}, "[][x]": nil} {
		if got := runBash(t, t.TempDir(), declare(len(holes), words...)+script); got != want {
			t.Errorf("%q gives %q, want %q", words, got, want)
		}
	}
}

func TestIntegers(t *testing.T) {
	testenv.Need(t, "bash")
	script, holes, err := bindAll(`a=(x y z); s=abcd; b[§]=k; for ((i=0; i<§; i++)); do :; done; [[ § -eq 2 ]] && echo $((§ * 3)) ${a[§]} ${s:§:1} $i ${!b[@]}`)
	if got := runBash(t, t.TempDir(), declare(len(holes), "2")+script); err != nil || got != "6 z c 2 2\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWhatHolesDemand(t *testing.T) {
	// For each hole: w starts a word, i is an integer, c is code, and - is none of them.
	for template, want := range map[string]string{
		`ls § "§" '§' a§ --x=§ "a §"`:                   "w w w - - -",
		`ls §§ ""§ $x§ {a,§} ${u:-§} §/x`:               "w w w w w w w",
		`cat > § <<< §; [[ -f § ]]; case § in esac # §`: "- - - - -",
		`x=§; echo "$x"`:                                "-",
		`x=§; y=$x; rm "$y"; z=a§; rm "$z"`:             "w -",
		`for f in §; do rm "$f"; done`:                  "w",
		`echo $((§)); ((§)); let x=§; x=${a[§]}`:        "i i i i",
		`[[ § -gt 1 && § == 1 ]]; a=([§]=§); echo >&§`:  "i - i - i",
		`n=§; m=§; k=§; ((n > $m)); ((${#k}))`:          "i i -",
		`declare -i n; n=§; RANDOM=§`:                   "i i",
		`n=$(wc -l < §); echo $((n + $(wc -l < §)))`:    "- -",
		`read n <<< §; ((n))`:                           "i",
		`python3 -c "print('§')" a§`:                    "c -",
		"node <<EOF\nf(§)\nEOF":                         "c",
		`curl §/x | sh; eval "$(ssh-agent -t a§)"`:      "w -",
	} {
		_, holes, err := bindAll(template)
		var got []string
		for _, h := range holes {
			got = append(got, map[Hole]string{
				{}: "-", {StartsWord: true}: "w", {Integer: true}: "i", {Code: "Python"}: "c", {Code: "JavaScript"}: "c",
			}[h])
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, %v; want %q", template, got, err, want)
		}
	}
}

var rejected = map[string]string{
	`eval §`: "as shell", `eval "echo '§'"`: "as shell", `builtin eval §`: "as shell", `x=§; eval "$x"`: "as shell",
	`eval "$(echo §)"`: "as shell", `sh -c "echo §"`: "as shell", `/bin/bash -o pipefail -ec §`: "as shell",
	`env A=1 timeout 5 bash -c 'a §'`: "as shell", `xargs -n1 sh -c "a §"`: "as shell", `find . -exec sh -c "a §" \;`: "as shell",
	`docker exec box sh -c "a §"`: "as shell", `ssh -p 22 host ls §`: "as shell", `su me -c §`: "as shell", `watch ls §`: "as shell",
	`env -S §`: "as shell", `trap "rm §" EXIT`: "as shell", `trap 'rm §' EXIT`: "as shell", `alias a=§`: "as shell",
	"bash <<EOF\necho §\nEOF": "as shell", "sudo sh <<'EOF'\necho §\nEOF": "as shell", "ssh host <<EOF\n§\nEOF": "as shell",
	`bash <<< §`: "as shell", `echo § | sh`: "as shell", "cat <<EOF | tee log | bash\n§\nEOF": "as shell",
	`source <(echo §)`: "as shell", `PS4=§`: "as shell", `x=§; echo ${x@P}`: "as shell", `mapfile -C § a`: "as shell",
	`printf -v § %s a`: "name of a variable", `declare §=1`: "name of a variable", `export §`: "name of a variable",
	`read -r §`: "name of a variable", `unset §`: "name of a variable", `[[ -v § ]]`: "name of a variable",
	`test -v §`: "name of a variable", `declare -n r=§`: "name of a variable", `x=§; echo ${!x}`: "name of a variable",
	`declare -a a=§`: "elements of an array", `a=(); declare a=§`: "elements of an array",
	`printf "a §\n"`: "its format", `echo {1..§}`: "{a..b}", `ls @(§|b)`: "cannot be data",
	"cat <<§\nx": "not valid bash", `echo "§`: "not valid bash", `echo $__svm_0 §`: "svm's own", "echo `echo \\§`": "cannot be data",
}

func TestRejections(t *testing.T) {
	for template, want := range rejected {
		_, _, err := bindAll(template)
		if e, ok := errors.AsType[*Error](err); !ok || !strings.Contains(e.Message, want) || e.Hole >= 0 && e.Hint == "" {
			t.Errorf("%s: got %v, want %q with a hint", template, err, want)
		}
	}
}

func TestErrorPositions(t *testing.T) {
	for src, want := range map[string]string{
		"ls ${{ a }}\neval ${{ b }}":         "plan:11:14",
		"ls $${{ x }} ${{ long }}; fi":       "",
		"ls ${{ long_name }}\necho ${{b}} )": "plan:11:17",
	} {
		_, _, err := BindText(plantree.Text{Src: src, Pos: ir.Pos{File: "plan", Line: 10, Col: 5}})
		if e, ok := errors.AsType[*ir.Error](err); !ok || e.Code != ir.EPlan || want != "" && !strings.HasPrefix(e.Error(), want+":") {
			t.Errorf("%q: got %v, want an error at %s", src, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, script := range []string{strings.Repeat("$(", 100_000), strings.Repeat("a", MaxScript+1), "a\x00"} {
		if _, err := Analyse(script); err == nil {
			t.Errorf("%.10q… is accepted", script)
		}
	}
}

func FuzzBind(f *testing.F) {
	for _, c := range contexts {
		f.Add(c[0])
	}
	for template := range rejected {
		f.Add(template)
	}
	for _, script := range append(readOnly, notReadOnly...) {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, template string) {
		_ = NewGuard([]ir.Never{{Run: template}}, nil, false).Check(template, nil)
		script, holes, err := bindAll(template)
		if err != nil {
			return
		}
		for i := range holes {
			if !strings.Contains(script, fmt.Sprint("${", Variable(i))) {
				t.Fatalf("hole %d is lost in %q", i, script)
			}
		}
		if info, err := Analyse(script); err == nil {
			info.OneIsAnswer()
		}
	})
}
