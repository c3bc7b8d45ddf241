package check

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

func mustParse(t testing.TB, src string) *plantree.Plan {
	t.Helper()
	p, diagnostics := planfile.Parse("plan", []byte("svm: 1\n"+src))
	if p == nil {
		t.Fatal(diagnostics)
	}
	return p
}

func options(t testing.TB) Options {
	count := mustParse(t, "inputs: {file: string, limit: {type: integer, default: 1}}\nsteps: [{set: {lines: 1}}]")
	return Options{
		Sections: []ir.Section{{ID: "usage", File: "SKILL.md"}},
		Callee: func(s *plantree.Step) (*plantree.Plan, error) {
			if s.Main.Src != "count" {
				return nil, errors.New("no skill named " + s.Main.Src)
			}
			return count, nil
		},
	}
}

type planCase struct {
	file, src string
	want      map[int][]string // by line
}

// planCases reads testdata/plans. Each case is padded so that its lines keep their numbers.
func planCases(t testing.TB) (cases []planCase) {
	files, _ := filepath.Glob("../../../testdata/plans/*.plans")
	if len(files) == 0 {
		t.Fatal("no plans")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		number := 0
		for chunk := range strings.SplitSeq(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n---\n") {
			c := planCase{file: filepath.Base(file), want: map[int][]string{}}
			lines := make([]string, number)
			for line := range strings.SplitSeq(chunk, "\n") {
				parts := strings.Split(line, " ### ")
				if strings.HasPrefix(line, "#") {
					parts = []string{""}
				}
				lines = append(lines, parts[0])
				c.want[len(lines)] = parts[1:]
			}
			number = len(lines) + 1
			if c.src = strings.Join(lines, "\n"); !strings.Contains(c.src, "svm:") {
				c.src = "svm: 1" + c.src
			}
			cases = append(cases, c)
		}
	}
	return cases
}

func TestPlans(t *testing.T) {
	for _, c := range planCases(t) {
		p, diagnostics := planfile.Parse(c.file, []byte(c.src))
		if p != nil {
			_, diagnostics = Plan(p, options(t))
		}
		for _, d := range diagnostics {
			got := fmt.Sprintf("%s: %s; %s", d.Severity, d.Message, d.Hint)
			i := slices.IndexFunc(c.want[d.Line], func(want string) bool {
				first, rest, _ := strings.Cut(want, " ")
				if col, err := strconv.Atoi(first); err == nil {
					if want = rest; col != d.Col {
						return false
					}
				}
				return regexp.MustCompile(want).MatchString(got) && strings.HasPrefix(want, "warning") == (d.Severity == ir.SeverityWarning)
			})
			if i < 0 {
				t.Errorf("%s: unexpected %s", d.Pos, got)
				continue
			}
			c.want[d.Line] = slices.Delete(c.want[d.Line], i, i+1)
		}
		for line, missing := range c.want {
			if len(missing) > 0 {
				t.Errorf("%s:%d: missing %q", c.file, line, missing)
			}
		}
	}
}

func TestDash(t *testing.T) {
	const inputs = `inputs:
  s: string
  n: integer
  on: boolean
  list: {type: array, items: string}
  mode: {enum: [-a, -b], default: null}
  opts: {type: string, format: flags}
  optlist: {type: array, items: {type: string, format: flags}}
  long: {type: string, pattern: '^--?[a-z]+$'}
  either: {type: string, pattern: '^(a|[+-]?[0-9])'}
  inner: {type: string, pattern: '^[a-z]+-[a-z]+$'}
  loose: {type: string, pattern: '^[^ a-z]+$'}
  anywhere: {type: string, pattern: '-'}
`
	for want, exprs := range map[bool][]string{
		true: {
			`n`, `-n`, `str(n)`, `"-v"`, `mode`, `opts`, `words(opts)`, `optlist`, `long`, `either`, `flags(s)`, `flags(list)`,
			`"--x=" + s`, `"--x=%s" % s`, `"--x={}".format(s)`, `"-v" if on else None`, `["-m", s] if s else []`,
			`s and "-v"`, `["-a"] + optlist`, `["--x=" + f for f in list]`, `mode or "-c"`, `flags(list)[0]`,
		},
		false: {
			`s`, `list`, `task`, `argv`, `inner`, `loose`, `anywhere`, `s + "-v"`, `"" + s`, `("-v" if on else "") + s`,
			`"-v" if on else s`, `["log", s]`, `["-a"] + list`, `"%s" % s`, `"{}".format(s)`, `words("-a " + s)`,
			`("x" + s)[1:]`, `s or "-v"`, `["-m", s][1]`, `"x".replace("x", s)`, `json.decode(s)`, `"".join(list)`,
		},
	} {
		for _, expr := range exprs {
			p := mustParse(t, inputs+"steps:\n  - run: |\n      git ${{ "+expr+" }}\n")
			info, diagnostics := Plan(p, Options{})
			if slices.ContainsFunc(diagnostics, func(d ir.Diagnostic) bool { return d.Severity == ir.SeverityError }) {
				t.Errorf("%s: %v", expr, diagnostics)
			}
			if got := info.Dash(plantree.Text{Src: expr}, p.Entries[0].Steps[0]); got != want {
				t.Errorf("Dash(%s) = %v", expr, got)
			}
		}
	}
}

func TestNames(t *testing.T) {
	for expr, want := range map[string]string{
		`a.b + f(c, d=e) + a`:                    "a f c e",
		`[x + y for x in x if z]`:                "x y z",
		`{k: v for k, v in d.items()}`:           "d",
		`(lambda p, q=r: p + q + s)(True, None)`: "r s",
		"a +\n  b # why":                         "a b",
		`a +`:                                    "",
	} {
		if got := strings.Join(Names(expr), " "); got != want {
			t.Errorf("Names(%s) = %q, want %q", expr, got, want)
		}
	}
	got := EnvNames(`env("A") or [env("B") for env in x] or x.env("C") or env('A') or env(name="D")`)
	if !slices.Equal(got, []string{"A", "D"}) {
		t.Errorf("EnvNames = %q", got)
	}
}

func TestExpressionLimits(t *testing.T) {
	for _, expr := range []string{"1" + strings.Repeat("+1", 1000), strings.Repeat("1", maxExprBytes+1), strings.Repeat("-", 5000) + "1"} {
		if _, diagnostics := Plan(mustParse(t, "steps: [{set: '"+expr+"'}]"), Options{}); len(diagnostics) != 1 {
			t.Errorf("%.20s: %v", expr, diagnostics)
		}
	}
}

func longPlan(steps int) string {
	var b strings.Builder
	b.WriteString("steps:\n  - {id: s0, run: a}\n")
	for i := 1; i < steps; i++ {
		fmt.Fprintf(&b, "  - id: s%d\n    run: echo ${{ s%d.stdout.strip() }}\n", i, i-1)
	}
	return b.String()
}

func TestLongPlan(t *testing.T) {
	if _, diagnostics := Plan(mustParse(t, longPlan(10_000)), Options{}); len(diagnostics) > 0 {
		t.Error(diagnostics[0])
	}
	broken := strings.ReplaceAll(longPlan(10_000), "${{ s", "${{ z")
	if _, diagnostics := Plan(mustParse(t, broken), Options{}); len(diagnostics) != maxReports {
		t.Errorf("%d errors", len(diagnostics))
	}
}

func BenchmarkParseAndCheck(b *testing.B) {
	for _, steps := range []int{1000, 10_000} {
		b.Run(strconv.Itoa(steps), func(b *testing.B) {
			src := longPlan(steps)
			for b.Loop() {
				Plan(mustParse(b, src), Options{})
			}
		})
	}
}

func FuzzPlan(f *testing.F) {
	for _, c := range planCases(f) {
		f.Add(strings.TrimSpace(c.src))
	}
	o := options(f)
	f.Fuzz(func(t *testing.T, src string) {
		p, diagnostics := planfile.Parse("plan", []byte(src))
		if p != nil {
			_, diagnostics = Plan(p, o)
		}
		for _, d := range diagnostics {
			if d.File != "plan" || d.Message == "" {
				t.Errorf("incomplete diagnostic %+v", d)
			}
		}
	})
}
