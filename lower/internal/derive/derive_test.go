package derive

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

const ownSkills = "../../../testdata/skills"

// fromText reads a skill in which ´ stands for a backtick.
func fromText(t testing.TB, text string, files ...string) *skill.Skill {
	t.Helper()
	all := []ir.File{{Path: skill.MainFile, Data: []byte(strings.ReplaceAll(text, "´", "`"))}}
	for _, name := range files {
		all = append(all, ir.File{Path: name})
	}
	s, err := skill.Parse("tool", all)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func fence(script string) string { return "\n\n´´´bash\n" + script + "\n´´´\n\n" }

// inStep puts text in the second of three steps.
func inStep(text string) string {
	return "# Job\n\n## Step 1: Think\n\nDecide what is wanted.\n\n## Step 2: " + text + "\n\n## Step 3: Sum up\n\nSummarise the work.\n"
}

func kinds(p *plantree.Plan) string {
	var all []string
	for _, step := range p.Entries[0].Steps {
		kind := string(step.Kind)
		if step.AnyOK {
			kind += "?"
		}
		all = append(all, kind)
	}
	return strings.Join(all, " ")
}

func texts(p *plantree.Plan, kind ir.Kind) (all []string) {
	for _, step := range p.Entries[0].Steps {
		if step.Kind == kind {
			all = append(all, step.Main.Src)
		}
	}
	return all
}

func TestOwnSkills(t *testing.T) {
	for name, want := range map[string]struct{ shape, kinds, operators string }{
		"start-topic":  {"workflow", "run? run? agent set run", ""},
		"ship-package": {"workflow", "run? agent return set confirm run agent", ""},
		"csv-tools":    {"dispatcher", "agent", "show_first_rows add_up_second columns"},
		"commit-style": {"reference", "agent", ""},
		"repo-pulse":   {"workflow", "run? run? agent", ""},
	} {
		p := checked(t, load(t, filepath.Join(ownSkills, name)))
		var operators []string
		for _, op := range p.Operators {
			operators = append(operators, op.Name)
		}
		if p.Shape != want.shape || kinds(p) != want.kinds || strings.Join(operators, " ") != want.operators {
			t.Errorf("%s: got %s, %q, %v; want %v", name, p.Shape, kinds(p), operators, want)
		}
		if steps := p.Entries[0].Steps; steps[len(steps)-1].Guidance != (want.shape == "reference") {
			t.Errorf("%s: only a reference gives guidance", name)
		}
	}
}

func TestDoubtfulCommandsAreNotGates(t *testing.T) {
	for why, step := range map[string]string{
		"optional title":      "Build (optional)" + fence("make"),
		"condition in title":  "Build if needed" + fence("make"),
		"condition in lead":   "Build\n\nIf the sources changed, run:" + fence("make"),
		"condition above":     "Build\n\nOnly do this on Linux.\n\nRun:" + fence("make"),
		"condition in note":   "Build" + fence("# if the cache is stale\nmake"),
		"condition after":     "Build" + fence("make") + "Skip this on a clean tree.",
		"label":               "Build\n\n**Rust:**" + fence("cargo build"),
		"subheading":          "Build\n\n### Rust" + fence("cargo build"),
		"after cases":         "Look\n\n- **local**: nothing\n- **remote**: a host\n\nFind the host:" + fence("hostname"),
		"branches":            "Push\n\nBranch on the output:\n\n1. Consent is given; install the hook:" + strings.ReplaceAll(fence("make hook"), "\n", "\n   ") + "\n2. Ask.",
		"a state in bold":     "Push\n\n**´HOOK: no´** — consent is given; run it:" + fence("make hook"),
		"a state and arrow":   "Push\n\nNo hook yet → set it up. Run:" + fence("make hook"),
		"example":             "Build\n\nRun it, for example:" + fence("make"),
		"prohibition":         "Build\n\nDo not run:" + fence("make"),
		"for the user":        "Build\n\nTell the user to run:" + fence("make"),
		"file content":        "Create the hook\n\nWrite this file:" + fence("make check"),
		"loop":                "Build\n\nRun for each module:" + fence("make"),
		"slashes":             "Test" + fence("npm test / cargo test"),
		"rival tools":         "Test" + fence("npm test\ncargo test"),
		"variants":            "Commit" + fence("git commit --amend\ngit commit --no-edit"),
		"alternative after":   "Build" + fence("make") + "Or, with Ninja:" + fence("ninja"),
		"sample file":         "Convert" + fence("pandoc input.md"),
		"sample message":      "Commit" + fence(`git commit -m "Add the feature"`),
		"sample setting":      "Run training" + fence("python scripts/train.py --epochs 50"),
		"shouted placeholder": "Close it" + fence("gh pr close PR_NUMBER"),
		"optional part":       "Build" + fence("make [target]"),
		"whole command":       "Build" + fence("<build command>"),
		"secret":              "Send it" + fence("tool send <api-key>"),
		"install":             "Add the tool" + fence("pip install ruff"),
		"server":              "Start it" + fence("npm run dev"),
		"destructive":         "Clean" + fence("git reset --hard"),
		"not bash":            "Build" + fence("make ("),
		"another language":    "Bauen\n\nFalls nötig:" + fence("make"),
		"inline mention":      "Build\n\nYou can use ´make all´ here.",
	} {
		if p := checked(t, fromText(t, inStep(step))); len(texts(p, ir.Run)) > 0 {
			t.Errorf("%s: runs %q", why, texts(p, ir.Run))
		}
	}
}

func TestCommandsThatAreOnlyShownAreNotRun(t *testing.T) {
	list := "1. Decide what is wanted.\n2. Run:" + fence("make deploy") + "3. Summarise the work.\n"
	for _, text := range []string{
		inStep("Do not push" + fence("git push")),
		inStep("Don't push yet" + fence("git push")),
		inStep("Push\n\nDo NOT run this yourself. The user will do it. Run:" + fence("git push")),
		inStep("Push\n\nNever do this.\n\nRun:" + fence("git push")),
		inStep("Push" + fence("git push") + "Do not run this yet."),
		inStep("Push" + fence("git push") + "Only do this if the user asked for it."),
		inStep("Push" + fence("git push") + "Run this only when the user asks."),
		inStep("Push" + fence("git push") + "(Optional.)"),
		inStep("Push" + fence("git push") + "This step is optional."),
		inStep("Push" + fence("git push") + "This is just an example; use the project's own command."),
		inStep("Push" + fence("git push") + "The above is only an illustration."),
		inStep("Push" + fence("git push") + "> Skip if there is no remote."),
		inStep("Push" + fence("git push") + "Leave this to the user."),
		inStep("Push" + fence("git push") + "Ask the user before running this."),
		inStep("Push\n\n❌ Run:" + fence("git push")),
		inStep("Push\n\n~~Run ´git push´.~~"),
		inStep("Push\n\nThink hard <!-- then run ´git push´ -->"),
		inStep("Push\n\n<example>\n\nRun:" + fence("git push") + "</example>"),
		inStep("Push\n\n<details>\n<summary>If that fails</summary>\n\nRun:" + fence("git push") + "</details>"),
		inStep("Push\n\nShow the user this command:" + fence("git push")),
		inStep("Push\n\nPrint the following:" + fence("git push")),
		inStep("Push\n\nPresent these next steps:" + fence("git push")),
		inStep("Push\n\nAsk the user whether to run:" + fence("git push")),
		inStep("Push\n\nReport this command:" + fence("git push")),
		inStep("Push\n\nAdd this to the README:" + fence("make deploy")),
		inStep("Push\n\nAppend to your shell profile:" + fence("make deploy")),
		inStep("Push\n\nUpdate the CI job to run:" + fence("make deploy")),
		inStep("Push\n\nCheck that the docs mention:" + fence("make deploy")),
		inStep("Push\n\nLook for this line:" + fence("make deploy")),
		inStep("Push\n\nRemove this line:" + fence("make deploy")),
		inStep("Push\n\nMake sure that nobody runs:" + fence("make deploy")),
		inStep("Push\n\nRun later, after the review:" + fence("make deploy")),
		inStep("Push\n\nOn Windows, run:" + fence("make deploy")),
		inStep("Push\n\nIn a monorepo, run:" + fence("make deploy")),
		inStep("Push\n\nRun (macOS):" + fence("make deploy")),
		inStep("Push\n\nRun something similar to:" + fence("make deploy")),
		inStep("Push\n\nRun the project's command, usually:" + fence("make deploy")),
		inStep("Push\n\nUse this template:" + fence("make deploy")),
		inStep("Push\n\nUse the following syntax:" + fence("make deploy")),
		inStep("Push\n\nRun to undo it:" + fence("git revert HEAD")),
		inStep("Push\n\nCI will then run ´make deploy´."),
		inStep("Push\n\nNote that the hook will run ´make deploy´."),
		inStep("Push\n\nVerify that users are able to run ´make deploy´."),
		inStep("Push\n\nWrite a script that will run ´make deploy´."),
		inStep("Push\n\nFind commits made with ´git commit --amend´."),
		inStep("Push\n\nUpdate the README with ´make deploy´."),
		inStep("Push\n\nEnsure it was built with ´make deploy´."),
		inStep("Show the user the next steps" + fence("git push")),
		inStep("Tell the user" + fence("git push")),
		inStep("Report" + fence("git push")),
		inStep("Update the README" + fence("make deploy")),
		inStep("Deploy (Windows)" + fence("make deploy")),
		inStep("Deploy (deprecated)" + fence("make deploy")),
		inStep("Deploy (user runs this)" + fence("make deploy")),
		inStep("Push" + fence("git push # ❌")),
		inStep("Push\n\n´´´bash title=\"deploy.sh\"\nmake deploy\n´´´"),
		inStep("Push" + fence("#!/bin/bash\nmake deploy")),
		"## Step 1: Think\n\nDecide.\n\n## Step 2a: Deploy with make" + fence("make deploy") + "## Step 2b: Deploy with npm" + fence("npm run deploy") + "## Step 3: Sum up\n\nSummarise.",
		"# T\n\n<example>\n\n" + list + "\n</example>",
		"# T\n\nHere is an example of a bad plan.\n\n" + list,
		"# T\n\nDo not do the following:\n\n" + list,
		"# T\n\n**Example:**\n\n" + list,
		"# T\n\nGive the user these instructions:\n\n" + list,
		"# T\n\nPick one.\n\n" + list,
		"# T\n\n## Rollback procedure\n\n" + list,
		"# T\n\n## Deprecated workflow\n\n" + list,
		"# T\n\n## Wrong approach\n\n" + list,
		"# T\n\n## Sample workflow\n\n" + list,
		"# T\n\n## Typical workflow\n\n" + list,
		"# T\n\n## How to uninstall\n\n" + list,
		"# T\n\n## Steps for the user\n\n" + list,
		"# T\n\n## Steps to avoid\n\n" + list,
		"# T\n\n## Emergency procedure\n\n" + list,
		"# T\n\n## Steps\n\nOnly follow these if asked to.\n\n### 1. Decide\n\nThink.\n\n### 2. Deploy" + fence("make deploy"),
		"# T\n\nWrite this guide:\n\n´´´markdown\n# Guide\n\n´´´bash\nls\n´´´\n\n" + list + "´´´\n",
		"# T\n\nWrite this skill:\n\n´´´markdown\n# Guide\n\n´´´bash\nls\n´´´\n\nStatus: !´git status´\n´´´\n",
		"# T\n\n<example>\n\nStatus: !´git status´\n\n</example>",
		"# T\n\n<example>\nStatus: !´git status´\n</example>",
		"# T\n\nText <!-- !´git status´ -->",
		"# T\n\nYou can write !´git status´ in a skill to run it.",
		"# T\n\nUse !´command´ to run a command.",
		"# T\n\n| Form | Meaning |\n|--|--|\n| !´cmd´ | runs it |",
		inStep("Push"+fence("git push")) + "## Rules\n\nNever push unless the user asks.",
		inStep("Commit"+fence("git commit")) + "Ask the user before committing.",
		inStep("Look\n\nNote that it may be absent.\n\nGet it:" + fence("go get <module>")),
		inStep("Look\n\nNote that it may be absent.\n\nList it:" + fence("ls > <file>")),
	} {
		if runs := texts(checked(t, fromText(t, text)), ir.Run); len(runs) > 0 {
			t.Errorf("%q runs %q", text, runs)
		}
	}
}

func TestPlainOrdersAreGates(t *testing.T) {
	for _, step := range []string{
		"Finish\n\nAppend a line to the log:" + fence("date >> log"),
		"Finish\n\nUpdate the lockfile:" + fence("cargo update") + "Report the outcome to the user.",
		"Finish\n\nPrint the summary:" + fence("make summary") + "Continue only if it passes.",
		"Finish\n\nUse this command:" + fence("make"),
		"Finish\n\nIn the root folder, run:" + fence("make"),
		"Finish\n\nBuild the docs with ´make docs´.",
		"Commit" + fence("git commit") + "## Rules\n\nNever commit secrets. Ask before pushing.",
	} {
		if runs := texts(checked(t, fromText(t, inStep(step))), ir.Run); len(runs) != 1 {
			t.Errorf("%q runs %q", step, runs)
		}
	}
}

func TestGates(t *testing.T) {
	for _, c := range []struct{ why, text, kinds, script string }{
		{"a probe runs ahead", inStep("Look" + fence("git status")), "run? agent", "git status"},
		{"but not past a change", "1. Edit the code.\n2. Show the change:" + fence("git diff"), "agent run? agent", "git diff"},
		{"a change waits", inStep("Build" + fence("make")), "agent run agent", "make"},
		{"a handled failure", inStep("Build" + fence("make") + "If it fails, say why."), "agent run? agent", "make"},
		{"inline", inStep("Build\n\nRun ´make all´."), "agent run agent", "make all"},
		{"bold steps", "**Step 1: Decide** on it.\n\n**Step 2: Build**" + fence("make"), "agent run agent", "make"},
		{"a survey", "# Job\n\n## Inspect the change" + fence("git diff") + "## Titles\n\nShort.", "run? agent", "git diff"},
		{"a placeholder", inStep("Tag" + fence("git tag v<version>")), "agent set run agent", "git tag v${{ chosen_version }}"},
		{"a word that names itself", inStep("Search" + fence(`grep -r "keyword" .`)), "agent set run? agent", `grep -r "${{ chosen_keyword }}" .`},
		{"an open variable", inStep("Tag" + fence(`git tag "$VERSION"`)), "agent set run agent", `git tag "${{ chosen_version }}"`},
		{"a stop", inStep("Check\n\nStop if it is late.\n\nRun:" + fence("make")), "agent return run agent", "make"},
		{"an approval", inStep("Push\n\nAsk the user before pushing.\n\nRun:" + fence("git push")), "agent return confirm run agent", "git push"},
		{"a bundled script", inStep("Run it" + fence("python3 scripts/go.py $ARGUMENTS")), "agent run agent", "python3 ${{ skill_dir }}/scripts/go.py ${{ flags(argv) }}"},
		{"an install path", inStep("Run it" + fence("python3 ~/.claude/skills/tool/scripts/go.py")), "agent run agent", "python3 ${{ skill_dir }}/scripts/go.py"},
		{"awk keeps its fields", "Given $ARGUMENTS:\n\n" + inStep("Look"+fence("ls -l | awk '{print $1}'")), "run? agent", "ls -l | awk '{print $1}'"},
		{"literal braces", inStep("Look" + fence("grep -r '${{' .")), "run? agent", "grep -r '$${{' ."},
		{"variables are shown", inStep("Look" + fence("TOP=$(pwd)")), "run? run? agent", "TOP=$(pwd)"},
		{"neighbours share a slot", "1. Decide on it.\n2. Build:" + fence("make") + "3. Tag:" + fence("git tag ok"), "agent run run agent", "make"},
	} {
		p := checked(t, fromText(t, c.text, "scripts/go.py"))
		if runs := texts(p, ir.Run); kinds(p) != c.kinds || runs[0] != c.script {
			t.Errorf("%s: got %q, %q; want %q, %q", c.why, kinds(p), runs, c.kinds, c.script)
		}
	}
}

func TestJumpsKeepStepsInOneSlot(t *testing.T) {
	for _, first := range []string{"If it is built, skip to step 3.", "If it is built, skip step 2.", "If it is built, go to Step 3."} {
		text := strings.Replace(inStep("Build"+fence("make")), "Decide what is wanted.", first, 1)
		if got := kinds(checked(t, fromText(t, text))); got != "agent" {
			t.Errorf("%s: got %q", first, got)
		}
	}
	if got := kinds(checked(t, fromText(t, inStep("Build"+fence("make"))+"\nIf it is wrong, go back to step 1."))); got != "agent" {
		t.Errorf("a loop: got %q", got)
	}
}

func TestInputsSpareASlot(t *testing.T) {
	p := checked(t, fromText(t, "1. Tag it:"+fence("git tag <version>")+"2. Summarise the release."))
	if slot := p.Entries[0].Steps[0]; slot.If.Src != "version == None" || p.Inputs[0].Name != "version" {
		t.Errorf("the slot runs if %q, with inputs %v", slot.If.Src, p.Inputs)
	}
	if prompts := texts(p, ir.Agent); !strings.Contains(prompts[1], "Tag it") {
		t.Errorf("the text of a slot that may be skipped is lost: %q", prompts[1])
	}
}

func TestStepsKeepTheirTextAndOrder(t *testing.T) {
	s := load(t, filepath.Join(ownSkills, "ship-package"))
	p := checked(t, s)
	rest := p.Rules.Src + strings.Join(texts(p, ir.Agent), "")
	for _, b := range s.Blocks {
		var found bool
		if _, rest, found = strings.Cut(rest, b.Text); !found {
			t.Fatalf("line %d is missing or out of order", b.Pos.Line)
		}
	}
}

func TestArgumentsInProse(t *testing.T) {
	const hint = "---\nargument-hint: a b\n---\n"
	for text, want := range map[string]string{
		hint + "Greet $0.":                 `Greet ${{ argv[0] if len(argv) > 0 else "$0" }}.`,
		hint + "Greet $1.":                 `Greet ${{ argv[0] if len(argv) > 0 else "$1" }}.`,
		hint + "Greet $ARGUMENTS[1].":      `Greet ${{ argv[1] if len(argv) > 1 else "$ARGUMENTS[1]" }}.`,
		hint + "It costs $5, or $1.50.":    "It costs $5, or $1.50.",
		hint + "Use ´awk '{print $1}'´.":   "Use `awk '{print $1}'`.",
		hint + "Write ${{ x }} in $HOME.":  "Write $${{ x }} in $HOME.",
		hint + "Pay $$ARGUMENTS":           `Pay ${{ "$" }}${{ arguments or "$ARGUMENTS" }}`,
		hint + "See {baseDir}/a.txt.":      "See ${{ skill_dir }}/a.txt.",
		hint + "Now: !´date´ it is.":       "Now: ${{ printed(date) }} it is.",
		hint + "Broken: !´date (´":         "Broken: !`date (`",
		"---\narguments: [who]\n---\n$who": `${{ argv[0] if len(argv) > 0 else "$who" }}`,
	} {
		if got := texts(checked(t, fromText(t, text)), ir.Agent)[0]; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestOperatorsAreNotPaidForTwice(t *testing.T) {
	p := checked(t, load(t, filepath.Join(ownSkills, "csv-tools")))
	if prompt := texts(p, ir.Agent)[0]; strings.Contains(prompt, "head -n") || strings.Contains(prompt+p.Operators[1].Description, "NR > 1") {
		t.Errorf("the prompt repeats a command:\n%s", prompt)
	}
	if params := ir.Fields(p.Operators[0].Params); !params.Get("count").Is("integer") || !params.Get("file").Is("string") {
		t.Errorf("parameters: %v", params)
	}
}

func TestNevers(t *testing.T) {
	for text, want := range map[string][]string{
		"Never run ´git push --force´.":                     {"run git push --force"},
		"- **NEVER** use ´git add -A´ or ´git add .´ — ask": {"run git add -A", "run git add ."},
		"Be calm. Don't force-push. Never read ´.env´.":     {"run git push --force", "path .env"},
		"Do not edit ´go.sum´.":                             {"write go.sum"},
		"Never run ´git push´ without asking.":              nil,
		"Never run ´git push´ on main.":                     nil,
		"If it is shared, never run ´git rebase´.":          nil,
		"Never run ´git push´. Unless the user asks.":       nil,
		"# T\n\n## When offline\n\nNever run ´git fetch´.":  nil,
		"Never use ´var´.":                                  nil,
		"Never run ´rm <file>´.":                            nil,
		"Never run ´git add´." + fence("git add src"):       nil,
	} {
		var got []string
		for _, rule := range Nevers(fromText(t, text)) {
			for _, part := range [][2]string{{"run", rule.Run}, {"path", rule.Path}, {"write", rule.Write}} {
				if part[1] != "" {
					got = append(got, part[0]+" "+part[1])
				}
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAwkwardNamesStillCheck(t *testing.T) {
	for _, name := range []string{"task", "for", "len", "None", "list", "type", "step-1", "notes", "git-tag", "chosen-x", "a|b", "options", "ask user"} {
		command := fence(fmt.Sprintf("git tag <%s> <x>", name))
		checked(t, fromText(t, inStep("Tag"+command)))
		checked(t, fromText(t, "## "+name+command))
	}
}

func FuzzPlan(f *testing.F) {
	for _, dir := range skill.Find(ownSkills) {
		data, err := os.ReadFile(filepath.Join(dir, skill.MainFile))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Add([]byte("1. Run !`ls $0` and `make all`.\n2. Run:\n```sh\nbash scripts/go.py <a> $1 ${{ \"$B_B\"\n```\n```!\nls\n```"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, err := skill.Parse("tool", []ir.File{{Path: skill.MainFile, Data: data}, {Path: "scripts/go.py"}}); err == nil {
			checked(t, s)
		}
	})
}
