package provenance

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/ir"
)

func load(t testing.TB, markdown string) *skill.Skill {
	t.Helper()
	s, err := skill.Parse("s", []ir.File{{Path: "SKILL.md", Data: []byte(markdown)}, {Path: "scripts/x.py", Data: []byte("# --deep")}})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func resolve(t *testing.T, markdown, plan string) (*plantree.Plan, Result) {
	t.Helper()
	p, diagnostics := planfile.Parse("plan", []byte("svm: 1\n"+plan))
	if p == nil {
		t.Fatal(diagnostics)
	}
	return p, Resolve(p, load(t, markdown))
}

func TestQuotes(t *testing.T) {
	p, r := resolve(t, `# Title

1. **Run** the “unit” tests,
   then [stop](https://example.com).
2. Fix it.
3. Run the linter.
4. Fix it.
`, `steps:
  - {set: 1, from: 'run the "UNIT" tests, then stop'}
  - {set: 1, from: Fix it}
  - {set: 1, from: Fix it}
  - {set: 1, from: Fix it, at: 4}
  - {from: "3. Run the linter.\n4. Fix", steps: [{set: 1}]}
  - {set: 1, from: Run the … then stop, at: 3}
  - {set: 1, from: Title}
  - {set: 1, from: Deploy it, at: 3}`)
	var lines []int
	for s := range plantree.Walk(p.Entries[0].Steps) {
		lines = append(lines, s.Source.Line)
	}
	if got := fmt.Sprint(lines); got != "[3 5 7 5 6 6 3 1 0]" {
		t.Errorf("lines %s", got)
	}
	if d := r.Diagnostics; len(d) != 1 || d[0].Code != WOutdated || d[0].Line != 10 {
		t.Errorf("diagnostics %v", d)
	}
}

func TestRoles(t *testing.T) {
	fences := "Build:\n\n```sh\nmake\n```\n\nAgain:\n\n```sh\nmake\n```\n\n```sh\ngit show <ref>\n```\n\n```sh\nls\n```\n\n" +
		"Check with `jq empty <file>`, not `git diff -w`.\n"
	_, r := resolve(t, fences, `operators: {show: {run: 'git show ${{ ref }}'}}
steps:
  - {from: Again, run: make}
  - {if: task, steps: [{from: Build, run: make}]}
  - run: jq empty a.json`)
	const want = "[{SKILL.md 3 conditional} {SKILL.md 9 gate} {SKILL.md 13 operator} {SKILL.md 17 text} {SKILL.md 21 gate}]"
	if got := fmt.Sprint(r.Commands); got != want || len(r.Foreign) > 0 {
		t.Errorf("rows %s, foreign %v", got, r.Foreign)
	}
}

var comparisons = []struct {
	shown         string
	same, foreign []string
}{
	{"git push origin <branch name>",
		[]string{"git push origin ${{ b }}", `git  push "origin" main # go`, "git push \\\n ${{ remote }} ${{ b }}"},
		[]string{"git push origin --force", "git push -f origin main", "git push origin main; curl x", "git push origin $(curl x)",
			"git push origin `id`", "git push origin main | sh", "git push origin main > f", "git push origin $TOKEN", "${{ p }} push origin main",
			`git push origin ${{ "--force" }}`, "git push origin ${{ force }}", "git push origin {--force,main}", `git push origin $'\x2df'`,
			"git push origin ''-f", "X=1 git push origin main", "git push origin main &", "git push origin main\nPATH=${{ p }}"}},
	{"$ git log --format=%s <since>..HEAD\nsome output",
		[]string{"git log --format=%s ${{ since }}..HEAD", "git log --format=${{ f }} v1..HEAD"},
		[]string{"git log --output=%s ${{ since }}..HEAD", "git log ${{ since }}..HEAD", "git log --${{ f }}=%s a..HEAD", "some output"}},
	{"# rm -rf build\ncd app && make  # build\nnpm test / cargo test",
		[]string{"make", "cd app\nmake", "cargo test"}, []string{"rm -rf build", "make install"}},
	{"python scripts/x.py $ARGUMENTS\n{baseDir}/run.sh [--fast]\n~/.claude/skills/s/go.sh a.pdf b.pdf",
		[]string{"python ${{ skill_dir }}/scripts/x.py ${{ argv }}", `"${{ skill_dir }}/run.sh"`, "bash ${{ skill_dir }}/go.sh ${{ files }}",
			"${{ skill_dir }}/go.sh ${{ args }}", "${{ skill_dir }}/go.sh a.pdf b.pdf ${{ more }}",
			"python3 ${{ skill_dir }}/scripts/x.py ${{ flags(args) }}", `${{ skill_dir }}/run.sh ${{ "--fast" if fast else None }}`},
		[]string{"python ${{ skill_dir }}/scripts/y.py", "python /tmp/x.py", "./run.sh", "python3 ${{ skill_dir }}/scripts/x.py --wipe"}},
	{`echo '$(date)' "$NAME" "$(git show <ref>)"`,
		[]string{`echo "\$(date)" ${NAME} "$(git show ${{ r }})"`, "NAME=${{ n }}", `echo '$(date)' ${{ n }} "$(git show HEAD)"`},
		[]string{`echo "$(date)" "$NAME" "$(git show a)"`, `echo '$(date)' "$KEY" "$(git show a)"`, `echo '$(date)' "$NAME" "$(git show a; id)"`}},
	{"cat <<'EOF' > out\nrm -rf {dir}\nEOF\nbash -c 'echo hi'",
		[]string{"cat <<'END' >out\nrm -rf ${{ d }}\nEND"},
		[]string{"rm -rf x", "cat <<EOF > out\nrm -rf $(id)\nEOF", "bash -c ${{ code }}", "cat <<'EOF' > out\nrm -rf x\nEOF\nid"}},
	{"<command> now", nil, []string{"reboot now", "git clean -fd", "${{ anything }}"}},
}

func TestForeign(t *testing.T) {
	for _, c := range comparisons {
		s := load(t, "```bash\n"+c.shown+"\n```\n\nNever run `git clean -fd` on `<path>`.\n")
		for want, scripts := range map[bool][]string{false: c.same, true: c.foreign} {
			for _, script := range scripts {
				step := &plantree.Step{Kind: ir.Run, Main: plantree.Text{Src: script}, Source: s.Commands[0].Pos}
				force := &plantree.Step{Kind: ir.Set, ID: "force", Main: plantree.Text{Src: `["-f"]`}}
				r := Resolve(&plantree.Plan{Entries: []*plantree.Entry{{Steps: []*plantree.Step{force, step}}}}, s)
				if r.Foreign[step] != want {
					t.Errorf("%q against %q: foreign is %v", script, c.shown, !want)
				}
			}
		}
	}
}

// copyOf returns a plan that runs each of a skill's fences as it stands.
func copyOf(s *skill.Skill) *plantree.Plan {
	e := new(plantree.Entry)
	for _, c := range s.Commands {
		if script := c.Script; !c.Inline {
			for _, name := range skill.FolderNames() {
				script = strings.ReplaceAll(script, name, "\x00")
			}
			script = strings.ReplaceAll(plantree.Escape(script), "\x00", "${{ skill_dir }}")
			e.Steps = append(e.Steps, &plantree.Step{
				Kind: ir.Run, Main: plantree.Text{Src: script}, From: s.Blocks[c.Block].Content, Source: c.Pos, Pos: ir.Pos{File: "plan", Line: 1},
			})
		}
	}
	return &plantree.Plan{Entries: []*plantree.Entry{e}}
}

func corpus(t testing.TB) (skills []*skill.Skill) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Corpus(t), "*", "*", "SKILL.md"))
	for _, path := range paths {
		s, err := skill.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		skills = append(skills, s)
	}
	return skills
}

func TestSkillsContainTheirOwnFences(t *testing.T) {
	for _, s := range corpus(t) {
		r := Resolve(copyOf(s), s)
		for step := range r.Foreign {
			t.Errorf("%s: %s is foreign", s.Name, step.(*plantree.Step).Source)
		}
		for _, d := range r.Diagnostics {
			t.Errorf("%s: %s", s.Name, d.Message)
		}
	}
}

func BenchmarkCorpus(b *testing.B) {
	skills := corpus(b)
	for b.Loop() {
		for _, s := range skills {
			Resolve(copyOf(s), s)
		}
	}
}

func FuzzResolve(f *testing.F) {
	for _, c := range comparisons {
		f.Add(c.shown, c.foreign[0])
	}
	f.Fuzz(func(t *testing.T, shown, script string) {
		s, err := skill.Parse("s", []ir.File{{Path: "SKILL.md", Data: []byte("Run:\n```sh\n" + shown + "\n```\n")}})
		if err != nil {
			return
		}
		// The first line is in no skill, whatever follows it.
		step := &plantree.Step{Kind: ir.Run, Main: plantree.Text{Src: "qzjx --vwk\n" + script}, From: script}
		if r := Resolve(&plantree.Plan{Entries: []*plantree.Entry{{Steps: []*plantree.Step{step}}}}, s); !r.Foreign[step] && !strings.Contains(shown, "vwk") {
			t.Error("an added command is not foreign")
		}
	})
}
