package derive

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower/internal/check"
)

func load(t testing.TB, dir string) *skill.Skill {
	t.Helper()
	s, err := skill.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// checked derives a plan and holds it to what every derived plan must meet.
func checked(t testing.TB, s *skill.Skill) *plantree.Plan {
	t.Helper()
	p, _ := Plan(s)
	reread, diagnostics := planfile.Parse("derived", planfile.Format(p))
	for _, plan := range []*plantree.Plan{p, reread} {
		if plan != nil {
			_, more := check.Plan(plan, check.Options{Sections: s.Sections})
			diagnostics = append(diagnostics, more...)
		}
	}
	for _, d := range diagnostics {
		if d.Severity == ir.SeverityError {
			t.Fatalf("%s: %s: %s", s.Name, d.Pos, d.Message)
		}
	}
	var scripts []plantree.Text
	guided := false
	for _, step := range p.Entries[0].Steps {
		guided = guided || step.Kind == ir.Agent && step.Tools == nil && step.If.Src == ""
		if step.Kind == ir.Run {
			scripts = append(scripts, step.Main)
		}
	}
	for _, op := range p.Operators {
		scripts = append(scripts, op.Run)
	}
	for _, script := range scripts {
		if _, _, err := shell.BindText(script); err != nil {
			t.Fatalf("%s: %q: %v", s.Name, script.Src, err)
		}
	}
	if !guided {
		t.Fatalf("%s: no slot can reach the skill's text", s.Name)
	}
	return p
}

func gateLines(p *plantree.Plan) map[int]bool {
	lines := map[int]bool{}
	for _, step := range p.Entries[0].Steps {
		if step.Kind == ir.Run {
			lines[step.Source.Line] = true
		}
	}
	return lines
}

func labels(t *testing.T, name string) (rows [][]string) {
	data, err := os.ReadFile(filepath.Join(testenv.Corpus(t), "..", "labels", name))
	if err != nil {
		testenv.Missing(t, "the labels beside the corpus")
	}
	for line := range strings.Lines(string(data)) {
		rows = append(rows, strings.Split(strings.TrimSpace(line), "\t"))
	}
	return rows[1:]
}

func TestGatesAgainstLabels(t *testing.T) {
	gates := map[string]map[int]bool{}
	var always, found int
	for _, row := range labels(t, "fences.tsv") {
		name, label := row[0], row[2]
		if gates[name] == nil {
			p, _ := Plan(load(t, filepath.Join(testenv.Corpus(t), name)))
			gates[name] = gateLines(p)
		}
		line, _ := strconv.Atoi(row[1])
		switch isGate := gates[name][line]; {
		case label == "always" && isGate:
			always, found = always+1, found+1
		case label == "always":
			always++
			t.Logf("missed %s:%d", name, line)
		case label != "unsure" && isGate:
			t.Errorf("%s:%d is a gate, but is labelled %s (%s)", name, line, label, row[3])
		}
	}
	t.Logf("%d of %d fences labelled always are gates", found, always)
	if 2*found < always {
		t.Error("want at least half")
	}
}

func TestShapesAgainstLabels(t *testing.T) {
	rows := labels(t, "shapes.tsv")
	var agree, mixed int
	for _, row := range rows {
		shape := Shape(load(t, filepath.Join(testenv.Corpus(t), row[0])))
		if shape == ir.ShapeMixed {
			mixed++
		}
		if shape == row[1] || shape == ir.ShapeMixed || row[1] == ir.ShapeMixed {
			agree++
		} else {
			t.Logf("%s is %s, but is labelled %s", row[0], shape, row[1])
		}
	}
	t.Logf("%d of %d shapes agree; %d are called mixed", agree, len(rows), mixed)
	if 4*agree < 3*len(rows) || 6*mixed > len(rows) {
		t.Error("want three quarters to agree, with at most a sixth called mixed")
	}
}

func TestCorpusPlansCheck(t *testing.T) {
	dirs := skill.Find(testenv.Corpus(t))
	if len(dirs) == 0 {
		t.Fatal("the corpus holds no skills")
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) { checked(t, load(t, dir)) })
	}
}

func BenchmarkReadAndDeriveCorpus(b *testing.B) {
	dirs := skill.Find(testenv.Corpus(b))
	for b.Loop() {
		for _, dir := range dirs {
			Plan(load(b, dir))
		}
	}
}
