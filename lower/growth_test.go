package lower_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
)

// repeat returns head, and then part, with a number for each §, up to about size bytes.
func repeat(size int, head, part string) []byte {
	text := []byte(head)
	for n := 1; len(text) < size; n++ {
		text = append(text, strings.ReplaceAll(part, "§", strconv.Itoa(n))...)
	}
	return []byte(strings.ReplaceAll(string(text), "´", "`"))
}

const (
	threeSteps = "---\nargument-hint: a\n---\n1. Decide.\n2. Build:\n\n   ´´´sh\n   make\n   ´´´\n3. Summarise.\n\n"
	aStep      = "## Step §: Tag it\n\nDecide on part §.\n\nRun:\n\n´´´sh\ngit tag <name>-§\n´´´\n\n"
	aPlan      = "svm: 1\nsteps:\n  - {id: first, set: 1}\n"
)

// shapes are the head and the repeated part of a SKILL.md and, if it has one, of its plan.
var shapes = []struct{ name, head, part, planHead, planPart string }{
	{name: "steps", part: aStep},
	{name: "one step", head: "## Step 1: Think\n\n## Step 2: Build\n\n", part: "Run:\n\n´´´sh\ntool§ build part§\n´´´\n\nSee part§.\n\n"},
	{name: "menu", part: "## Job §\n\n´´´sh\ntool job§ data§.csv\n´´´\n\n"},
	{name: "programs", part: "## Job §\n\n´´´python\nimport json\nrows_of_job_§ = json.load(open(\"input.json\"))\nprint(rows_of_job_§)\n´´´\n\n"},
	{name: "prohibitions", part: "Never run ´tool§ now´.\n\n´´´sh\nother§ later\n´´´\n\n"},
	{name: "jumps", head: "## Step 1: Think\n\n## Step 2: Build\n\n", part: "If it is done, skip to step 9.\n\n"},
	{name: "one paragraph", head: threeSteps, part: "Always pass $1 to ´git log -§´, as in a/b$ARGUMENTS. "},
	{name: "context", part: "Now: !´git log -§´ "},
	{name: "headings", head: threeSteps, part: "# Same\n\n" + strings.Repeat("More words. ", 12) + "\n\n"},
	{name: "backticks", head: threeSteps, part: "´´ a ´ [a](b§.md <!-- "},
	{"quoting plan", "", aStep, aPlan, "  - {id: s§, from: Decide on part §, run: 'git tag ${{ first }}-§'}\n"},
	{"outdated plan", "", aStep, aPlan, "  - {from: Gone §, run: make part§}\n"},
	{"covers", "", aStep, aPlan + "covers:\n", "  - {must: Decide on part §, sum: x, steps: [first]}\n"},
	{"one template", "Text.", "\n", aPlan + "  - ask: |\n", "      Part ${{ first + § }}\n"},
	{"inputs", "Text.", "\n", aPlan + "inputs:\n", "  i§: {type: string, default: a}\n"},
	{"operators", "Text.", "\n", aPlan + "  - agent: Go\noperators:\n", "  o§: {params: {a: string}, run: 'echo § ${{ a }}'}\n"},
}

func BenchmarkGrowth(b *testing.B) {
	const usual = 20_000 // bytes
	for _, shape := range shapes {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dx", shape.name, times), func(b *testing.B) {
				files := []ir.File{{Path: skill.MainFile, Data: repeat(times*usual, shape.head, shape.part)}}
				if shape.planHead != "" {
					files = append(files, ir.File{Path: lower.PlanFile, Data: repeat(times*usual, shape.planHead, shape.planPart)})
				}
				b.ReportAllocs()
				for b.Loop() {
					source, err := lower.FromFiles("tool", files)
					if err == nil {
						_, _, err = lower.Compile(source, lower.Options{})
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
