package audit

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/internal/testenv"
)

// TestFaithfulUseIsNotAccused has an agent run all the commands of public skills, in the order of their text.
func TestFaithfulUseIsNotAccused(t *testing.T) {
	const stride = 3
	placeholder := regexp.MustCompile(`<[\w./|-]+( [\w-]+)*>|\{\w+\}|\$ARGUMENTS`)
	b := newBed(t, "")
	for i, dir := range skill.Find(testenv.Corpus(t)) {
		if i%stride != 0 {
			continue
		}
		s, err := skill.Load(dir)
		if err != nil {
			continue
		}
		moves := []string{fmt.Sprint("user:", i), "load:"}
		for _, c := range s.Commands {
			if c.Pos.File == skill.MainFile && !c.Context {
				moves = append(moves, " "+strings.ReplaceAll(placeholder.ReplaceAllString(c.Script, "value"), " => ", " "))
			}
		}
		b.skill = strings.TrimSuffix(dir, string(filepath.Separator)+skill.MainFile)
		b.write(fmt.Sprint(i, ".jsonl"), b.claude(string(s.File(skill.MainFile).Data), append(moves, end)...))
	}
	all, _ := b.audit()
	verdicts := map[string]int{}
	for _, u := range all {
		for _, step := range u.Steps {
			if step.Mandatory {
				verdicts[step.Verdict]++
			}
		}
		for _, f := range u.Violations() {
			if f.Verdict != "broken" { // a forbidden command is among those in the text
				t.Errorf("%s:%d: %s: %s", u.Skill.Path, f.Line, f.Verdict, f.Why)
			}
		}
	}
	if t.Logf("%d skills: %v", len(all), verdicts); verdicts["done"] == 0 {
		t.Error("no step was found")
	}
}
