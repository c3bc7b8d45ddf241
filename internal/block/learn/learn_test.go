package learn

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/vm"
)

const (
	otherTask = block.OtherTask
	needsAsk  = block.NeedsModel
)

func orders(rows ...string) string { return "id,region,amount\n" + strings.Join(rows, "\n") + "\n" }

func TestSameWorkInOtherWords(t *testing.T) {
	t.Parallel()
	j := newJob(t, plainSkill)
	data := orders("1,west,10", "2,east,5", "3,west,7", "4,north,4")
	j.teach("Total the sales of west in a.csv", files{"a.csv": data},
		sh("head -2 a.csv"), sh(`awk -F, '$2=="west"{s+=$3} END{print s+0}' a.csv`), say("The west region sold 17."))
	j.teach("What is the total for east in q3.csv?", files{"q3.csv": data},
		use("guide", object{"section": ""}), sh("ls nowhere"), sh(`awk -F ',' "\$2==\"east\"{s+=\$3} END{print s+0}" "q3.csv"`), say("Sales in east come to 5."))
	j.teach("sum sales for north from old/b.csv", files{"old/b.csv": data},
		atOnce(sh(`set -e; awk -F, '$2=="north"{s+=$3} END{print s+0}' old/b.csv # total`), "Total for north: {{output}}"))
	p := j.draft()
	fresh := files{"new.csv": orders("1,south,30", "2,south,12")}
	p.gives("Please total the sales of south in new.csv", fresh, "Total for south: 42")
	p.declines("Total the sales of south in new.csv except returns", fresh, needsAsk)
	p.declines("Average the sales of south in new.csv", fresh, otherTask, needsAsk)
	p.declines(`Total the sales of 'x"{system("touch bad")}"' in new.csv`, fresh, otherTask, needsAsk)
	p.declines("Total the sales of south in new.csv", files{"new.csv": "id,amount,region\n1,30,south\n"}, block.Drift)
	p.declines("Total the sales of south in new.csv", nil, block.Drift)
	p.declines("Total the sales of mars in new.csv", fresh, block.Shape)
	if _, _, decline := p.play("x", fresh, object{"value": `"{system("touch bad")}"`, "file": "new.csv"}, ""); decline == nil {
		t.Error("a model's argument became code")
	}
	if imports := strings.Join(p.block.Program().Code.Imports, " "); strings.Contains(imports, "svm:fs") || strings.Contains(imports, "svm:net") {
		t.Errorf("the block imports %s", imports)
	}

	p.model = modelFunc(func(*vm.Slot) (*vm.Answer, error) {
		return answer("Yes | south | new.csv"), nil
	})
	p.gives("Tot up what south sold in new.csv, as a total", fresh, "Total for south: 42")
	p.declines("Tot up what west sold in new.csv, as a total", fresh, otherTask)
}

func TestOneRunIsOfferedAndConverges(t *testing.T) {
	t.Parallel()
	j := newJob(t, plainSkill)
	cron := files{"jobs.cron": "# owner: ops\n17 1 * * * run backup\n"}
	j.teach("Schedule bin/digest daily at 9 am for the mobile team.", cron,
		atOnce(sh("if grep -q 'run digest' jobs.cron; then exit 1; fi\nprintf '# owner: mobile\\n17 9 * * * run digest\\n' >> jobs.cron"), "Added digest for mobile at 09:17."))
	for _, call := range [][3]string{{"sweep", "3 pm", "search"}, {"mail-out", "11 am", "growth"}} {
		p := j.draft()
		task := fmt.Sprintf("For the %s team, run bin/%s every day at %s", call[2], call[0], call[1])
		_, trace, decline := p.play(task, cron, object{"run": call[0], "hour": call[1], "owner": call[2]}, call[0]+" is scheduled, and "+call[2]+" owns it.")
		if decline != nil {
			t.Fatalf("%+v\n%s", decline, p.Plan)
		}
		j.traces = append(j.traces, trace)
	}
	p := j.draft()
	p.gives("Schedule bin/report daily at 6 pm for the data team.", cron, "report is scheduled, and data owns it.")
	if got := j.last.read("jobs.cron"); !strings.HasSuffix(got, "backup\n# owner: data\n17 18 * * * run report\n") {
		t.Errorf("the file holds %q", got)
	}
	p.declines("Schedule bin/backup daily at 6 pm for the data team.", cron, block.Contract)
	p.declines("Schedule bin/report daily at 6:30 pm for the data team.", cron, otherTask, needsAsk)
}

func TestFilesToolsAndTransforms(t *testing.T) {
	t.Parallel()
	j := newJob(t, plainSkill)
	index := files{"index.md": "# Notes\n<!-- end -->\n"}
	for i, title := range []string{"Use SQLite", "Drop the old API", "Ship on Fridays"} {
		path, text := "notes/"+slug(title)+".json", `{"title": "`+title+`", "day": "`+time.Now().Format(time.DateOnly)+`"}`+"\n"
		write := use("write", object{"path": path, "text": text})
		if i == 1 {
			write = sh("mkdir -p notes\ncat > " + path + " <<'EOF'\n" + text + "EOF")
		}
		j.teach(`Add a note titled "`+title+`"`, index, write,
			use("edit", object{"path": "index.md", "old": "<!-- end -->", "new": "- " + path + "\n<!-- end -->"}), say("Wrote the note to "+path+"."))
	}
	p := j.draft()
	p.gives(`Add a note titled "Don't panic; it's fine"`, index, "Wrote the note to notes/don-t-panic-it-s-fine.json.")
	var note struct{ Title, Day string }
	if err := json.Unmarshal([]byte(j.last.read("notes/don-t-panic-it-s-fine.json")), &note); err != nil || note.Title != "Don't panic; it's fine" {
		t.Errorf("the note is %+v (%v)", note, err)
	}
	if strings.Contains(p.Plan, note.Day) {
		t.Errorf("today's date is a constant of\n%s", p.Plan)
	}
	p.declines(`Add a note titled 'a", "admin": "b'`, index, otherTask, needsAsk)
}

const countSkill = `operators:
  worst:
    params: {log: string}
    run: sort ${{ log }} | uniq -c | sort -k2
steps:
  - agent: Answer from the log.
`

func TestPicksTheRowThatTheModelPicked(t *testing.T) {
	t.Parallel()
	j := newJob(t, countSkill)
	log := func(a, b, c int) string {
		return strings.Repeat("/a\n", a) + strings.Repeat("/b\n", b) + strings.Repeat("/c\n", c)
	}
	teach := func(name, text, result string) *block.Trace {
		return j.teach("Which path fails most in "+name+"?", files{name: text}, use("worst", object{"log": name}), say(result))
	}
	teach("x.log", log(9, 2, 1), "/a fails most, with 9 errors.")
	teach("y.log", log(14, 5, 3), "In y.log it is /a, with 14 errors (then /b).")
	teach("w.log", log(0, 8, 3), "/b leads with 8 errors.")
	// So far the greatest was also the first, so the block needs both to hold.
	p := j.draft()
	p.gives("Which path fails most in z.log?", files{"z.log": log(6, 2, 1)}, "/a fails most, with 6 errors.")
	p.declines("Which path fails most in z.log?", files{"z.log": log(2, 6, 1)}, block.Shape)

	teach("v.log", log(2, 4, 7), "/c fails most: 7 errors.")
	p = j.draft()
	p.gives("Which path fails most in z.log?", files{"z.log": log(2, 6, 1)}, "/b fails most, with 6 errors.")
	p.declines("Which path fails most in z.log?", files{"z.log": log(6, 6, 1)}, block.Shape, block.Contract)
	p.declines("Which path fails least in z.log?", files{"z.log": log(2, 6, 1)}, otherTask, needsAsk)

	for want, trace := range map[Verdict]*block.Trace{
		Agree:    teach("u.log", log(1, 5, 2), "It is /b (5 errors)."),
		Disagree: teach("u.log", log(1, 5, 2), "It is /c, since the other is a test."),
		Differ:   j.teach("Which path fails most in u.log?", files{"u.log": log(1, 5, 2)}, sh("sort u.log | uniq -c"), say("It is /b, with 5.")),
		Abstain:  j.teach("Count the lines of u.log", files{"u.log": log(1, 5, 2)}, sh("wc -l <u.log"), say("It has 8 lines.")),
	} {
		if got, err := Agrees(t.Context(), p.block, trace, nil); err != nil || got.Verdict != want {
			t.Errorf("got %+v (%v), want %s", got, err, want)
		}
	}
}

func TestValuesOfTheSlot(t *testing.T) {
	t.Parallel()
	j := newJob(t, `inputs: {name: string, mode: string}
steps:
  - agent: Make the folder ${{ name }}.
    with: mode
    returns: {type: object, properties: {path: string, parts: integer}}
`)
	given := func(name, mode string) {
		j.inputs = map[string]json.RawMessage{"name": answer(name).Value, "mode": answer(mode).Value}
	}
	for _, name := range []string{"alpha", "beta", "gamma"} {
		given(name, "plain")
		j.teach("", nil, atOnce(sh("mkdir out-"+name), object{"path": "out-" + name, "parts": 1}))
	}
	p := j.draft()
	given("delta", "plain")
	p.gives("", nil, object{"path": "out-delta", "parts": 1})
	p.declines("and put a README in it", nil, otherTask)
	given("delta", "private")
	p.declines("", nil, otherTask)
	given("x/../../y", "plain")
	p.declines("", nil, otherTask)
}

func TestNotesFromAnEarlierSlot(t *testing.T) {
	t.Parallel()
	j := newJob(t, "inputs: {name: string, notes: string, depth: integer}\nsteps:\n  - agent: Report on the branch.\n    with: [name, notes, depth]\n")
	given := func(name, notes string, depth int) {
		j.inputs = map[string]json.RawMessage{"name": answer(name).Value, "notes": answer(notes).Value, "depth": answer(depth).Value}
	}
	for _, c := range [][4]string{
		{"csv-export", "Create a branch for csv export", "fix/%s is valid.", "Created fix/%s and switched to it."},
		{"audit-log", "New branch audit-log please", "Checked fix/%s; it is free.", "I created the branch fix/%s for you."},
		{"bulk-delete", "Start a branch named bulk-delete", "The name fix/%s will do.", "You are on fix/%s, which was just created."},
	} {
		given(c[0], fmt.Sprintf(c[2], c[0]), 1)
		j.teach(c[1], nil, say(fmt.Sprintf(c[3], c[0])))
	}
	p := j.draft()
	given("dark-mode", "fix/dark-mode is valid.", 1)
	p.gives("Create a branch for dark-mode", nil, "Created fix/dark-mode and switched to it.")
	p.declines("Create a branch for light-mode", nil, otherTask)
	given("dark-mode", "fix/dark-mode is not valid.", 1)
	p.declines("Create a branch for dark-mode", nil, otherTask)
	given("dark-mode", "fix/dark-mode is valid.", 2)
	p.declines("Create a branch for dark-mode", nil, otherTask)
}

func TestFetchesAndFieldsOfJSON(t *testing.T) {
	t.Parallel()
	j := newJob(t, plainSkill)
	page := func(name, version string) files {
		return files{"pkg/" + name: `{"data": {"name": "` + name + `", "latest": "` + version + `", "stars": 3}}`}
	}
	for _, c := range [][3]string{{"left", "1.2.0", "The latest left is 1.2.0."}, {"pad", "4.0.1", "pad is at version 4.0.1"}, {"chalk", "5.3.0", "Version 5.3.0 of chalk."}} {
		j.teach("Look up the version of "+c[0], page(c[0], c[1]), use("fetch", object{"url": "https://example.test/pkg/" + c[0]}), say(c[2]))
	}
	p := j.draft()
	p.gives("Look up the version of ink", page("ink", "0.9.9"), "The latest ink is 0.9.9.")
	p.declines("Look up the version of ink", files{"pkg/ink": `{"data": {"name": "ink", "newest": "1.0.0"}}`}, block.Shape)
	if !block.Classify(p.Cases, nil).Sends {
		t.Error("a value in a URL is not taken for sending data out")
	}
}

func TestCallsSplitAndOrderedOtherwise(t *testing.T) {
	t.Parallel()
	j := newJob(t, plainSkill)
	readme := func(name string) string { return "cat >" + name + ".md <<E\n# " + name + "\nE\n" }
	config := func(name string) string { return "cat >" + name + ".ini <<'END'\nname=" + name + "\nEND\n" }
	j.teach("Set up the module auth", nil, sh(readme("auth")), sh(config("auth")), sh("cat auth.md"), say("The module auth is set up."))
	j.teach("Set up the module cart", nil, sh("ls"), atOnce(sh(config("cart")+readme("cart")), "Made the module cart."))
	j.teach("Set up the module mail", nil, use("write", object{"path": "mail.ini", "text": "name=mail\n"}), atOnce(sh(readme("mail")), "Done: mail."))
	p := j.draft()
	p.gives("Set up the module chat", nil, "Made the module chat.")
	if got := j.last.read("chat.md") + j.last.read("chat.ini"); got != "# chat\nname=chat\n" {
		t.Errorf("the files hold %q", got)
	}
}

func TestAnAskThatOnlyExtracts(t *testing.T) {
	j := newJob(t, "steps:\n  - ask: Which month, and how many?\n    returns: {type: object, properties: {month: string, top: integer}}\n")
	j.teach("Report the top 3 for March 2026", nil, object{"month": "2026-03", "top": 3})
	j.teach("Report the top five for 2025-11", nil, object{"month": "2025-11", "top": 5})
	j.teach("List the best 10 of Jan 2024", nil, object{"month": "2024-01", "top": 10})
	j.draft().gives("Report the top seven for August 2027", nil, object{"month": "2027-08", "top": 7})
}

func TestAValueWithNoSourceIsAskedFor(t *testing.T) {
	t.Parallel()
	j := newJob(t, plainSkill)
	for _, c := range [][2]string{{"too_large", "413"}, {"not_there", "404"}, {"slow_down", "429"}} {
		j.teach("Define the error "+c[0], nil, atOnce(sh("echo '"+c[0]+" = "+c[1]+"' >> errors.ini"), "Defined "+c[0]+" as "+c[1]+"."))
	}
	p := j.draft()
	p.declines("Define the error bad_login", nil, needsAsk)
	p.model = modelFunc(func(*vm.Slot) (*vm.Answer, error) { return answer(object{"number": "401"}), nil })
	p.gives("Define the error bad_login", nil, "Defined bad_login as 401.")
	if _, err := p.block.Check(t.Context(), p.Cases[2], p.model); err == nil || !p.Asks {
		t.Error("a model that answers wrongly passed the block's cases")
	}
}

func TestCoincidences(t *testing.T) {
	t.Parallel()
	t.Run("a number of the task", func(t *testing.T) {
		j := newJob(t, plainSkill)
		data := files{"a.txt": "a b c\nd e f\ng h i\nj k l\n"}
		show := func(n int) {
			j.teach(fmt.Sprintf("Show the first %d names", n), data, atOnce(sh(fmt.Sprintf("awk '{print $3}' a.txt | head -%d", n)), "{{output}}"))
		}
		show(3)
		j.draft().declines("Show the first 2 names", data, otherTask, needsAsk)
		show(4)
		j.draft().gives("Show the first 2 names", data, "c\nf")
	})
	t.Run("a constant worked out from an output", func(t *testing.T) {
		j := newJob(t, plainSkill)
		for range 3 {
			j.teach("Bump the minor version", files{"VERSION": "1.5.2\n"}, sh("cat VERSION"), atOnce(sh("echo 1.6.0 > VERSION"), "The version is bumped."))
		}
		j.draft().declines("Bump the minor version", files{"VERSION": "2.0.1\n"}, block.Drift)
	})
	t.Run("a name read from an output", func(t *testing.T) {
		j := newJob(t, plainSkill)
		for i := range 3 {
			j.teach("Count the log's lines", files{"app.json": fmt.Sprintf(`{"log": "a.log", "run": %d}`, i), "a.log": strings.Repeat("x\n", 20+i)},
				use("read", object{"path": "app.json"}), atOnce(sh("wc -l < a.log"), "{{output}}"))
		}
		j.draft().declines("Count the log's lines", files{"app.json": `{"log": "b.log", "run": 7}`, "a.log": "x\n", "b.log": "y\ny\n"}, block.Drift)
	})
	t.Run("a date worked out from today's", func(t *testing.T) {
		j := newJob(t, plainSkill)
		for range 3 {
			j.teach("Mark the day before this one", nil, atOnce(sh("touch "+time.Now().AddDate(0, 0, -1).Format(time.DateOnly)), "It is marked."))
		}
		j.unlearnable()
	})
}

func TestJudgementIsNeverAConstant(t *testing.T) {
	t.Parallel()
	t.Run("a verdict keeps its gist", func(t *testing.T) {
		j := newJob(t, plainSkill)
		for i := range 3 {
			j.teach("Check the build", files{"status": fmt.Sprintf("%d ran, 0 broke\n", 5+i)}, sh("cat status"), say("All the tests pass."))
		}
		p := j.draft()
		p.gives("Check the build", files{"status": "12 ran, 0 broke\n"}, "All the tests pass.")
		p.declines("Check the build", files{"status": "12 ran, 2 broke\n"}, block.Shape)
	})
	t.Run("a comparison", func(t *testing.T) {
		j := newJob(t, plainSkill)
		for _, n := range []string{"40", "55", "71"} {
			j.teach("Check the spending", files{"spent": n}, sh("cat spent"), say("You spent "+n+", which is under the budget."))
		}
		p := j.draft()
		if result, _, _ := p.play("Check the spending", files{"spent": "900"}, nil, nil); strings.Contains(string(result.Output), "under") {
			t.Errorf("got %s", result.Output)
		}
	})
	t.Run("a truth value", func(t *testing.T) {
		j := newJob(t, "steps:\n  - agent: Is it small?\n    returns: boolean\n")
		for _, n := range []string{"4", "5", "7"} {
			j.teach("Check it", files{"size": n}, sh("cat size"), say(true))
		}
		j.unlearnable()
	})
	t.Run("a summary", func(t *testing.T) {
		j := newJob(t, plainSkill)
		for _, c := range [][2]string{{"rain all day", "Take an umbrella along."}, {"clear and hot", "Wear a hat outside."}, {"ice on roads", "Better stay at home."}} {
			j.teach("What should I do?", files{"weather": c[0]}, sh("cat weather"), say(c[1]))
		}
		p := j.draft()
		p.declines("What should I do?", files{"weather": "gales"}, needsAsk)
		p.model = modelFunc(func(s *vm.Slot) (*vm.Answer, error) {
			return answer("Mind the " + s.Values["call_1.stdout"] + "."), nil
		})
		p.gives("What should I do?", files{"weather": "gales"}, "Mind the gales.")
	})
	t.Run("code from the task", func(t *testing.T) {
		testenv.Need(t, "jq")
		j := newJob(t, plainSkill)
		for _, filter := range []string{"length", "keys", "type"} {
			j.teach("Apply "+filter+" to a.json", files{"a.json": "[1]"}, atOnce(sh("jq -c "+filter+" a.json"), "{{output}}"))
		}
		j.unlearnable()
	})
}

func TestOtherJobsStayApart(t *testing.T) {
	j := newJob(t, plainSkill)
	for _, name := range []string{"a.txt", "b.txt"} {
		j.teach("Count the lines in "+name, files{name: "x y\n"}, atOnce(sh("wc -l < "+name), "{{output}}"))
		j.teach("Count the words in "+name, files{name: "x y\n"}, atOnce(sh("wc -w < "+name), "{{output}}"))
	}
	groups := Group(j.traces)
	if len(groups) != 2 || groups[0][1] != j.traces[2] || groups[1][1] != j.traces[3] {
		t.Errorf("the groups are %v", groups)
	}
}

// A learner's function must give what its expression gives in a plan.
func TestTransformsMatchTheRuntime(t *testing.T) {
	ways := transforms()
	exprs := each(ways, func(way transform) string { return fmt.Sprintf(way.format, "task") })
	b, err := block.Compile([]byte("svm: 1\nsteps:\n  - set: |-\n      ["+list(exprs)+", cells(task), top(cells(task), 0, 1)]\n"), vm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	parts := strings.Split("March| |may|Sep|2026|5|th|,|-03|09|12|:00|pm|AM|five|/|.|_|É|a.B|\n|0|(|x", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 600 {
		var text string
		for range 1 + random.IntN(5) {
			text += parts[random.IntN(len(parts))] + []string{"", " "}[random.IntN(2)]
		}
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		stop, err := b.Rehearse(t.Context(), block.Rehearsal{Situation: block.Situation{Values: map[string]string{"task": text}}})
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		var values []string
		var rows [][]string
		var best []string
		if err := json.Unmarshal(stop.Result, &[]any{&values, &rows, &best}); err != nil {
			t.Fatal(err)
		}
		for i, way := range ways {
			if want := way.apply(text); want != "" && values[i] != want {
				t.Errorf("%s of %q is %q in a plan, and %q here", exprs[i], text, values[i], want)
			}
		}
		if got, want := fmt.Sprintf("%q %q", rows, best), fmt.Sprintf("%q %q", cells(text), top(cells(text), 0, 1)); got != want {
			t.Errorf("the cells of %q are %s in a plan, and %s here", text, got, want)
		}
	}
}

func TestShapes(t *testing.T) {
	eye, err := newObserver(t.Context(), vm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		" \n": "empty", "0.00\n": "zero", "1,204": "number", "null": "null",
		`{"data": {"items": [{"id": 1}, {"id": 2, "x": "a"}, {"i`: "json|. object|.data object|.data.items array|.data.items[] object|.data.items[].id number|.data.items[].x string",
		"{\"a\": true}\n{\"a\": null}\n":                          "json|. object|.a boolean",
		"\ufeffid,name\r\n1,a\r\n":                                "table|header id,name",
		"[2026-01-02] 4 /a x\n[2026-01-03] 15 /b\n":               "lines|column 1 date|column 2 number|column 3 path",
	} {
		if shape, _ := eye.observe(text, nil); strings.Join(shape, "|") != want || eye.err != nil {
			t.Errorf("%q has the shape %q (%v), want %s", text, shape, eye.err, want)
		}
	}
}

// FuzzDraft gives the learner any pair of runs. It may refuse, but a block that it returns must pass its cases.
func FuzzDraft(f *testing.F) {
	f.Add("Count the lines in a.txt", "wc -l a.txt", "3 a.txt", "a.txt has 3 lines.", "a.txt", "b c")
	f.Add(`Note "x $y" at 9am`, "cat >n <<E\n9 x \\$y\nE", "", "Noted ${{ it }}", "9", "11")
	f.Fuzz(func(t *testing.T, task, script, output, result, old, fresh string) {
		var traces []*block.Trace
		for i, r := range []*strings.Replacer{strings.NewReplacer(), strings.NewReplacer(old, fresh)} {
			call := block.Call{Tool: "sh", Args: map[string]json.RawMessage{"script": answer(r.Replace(script)).Value}}
			traces = append(traces, &block.Trace{
				Run: fmt.Sprint(i), Kind: vm.KindAgent, Accepted: true, Turns: make([]block.Turn, 2), Result: answer(r.Replace(result)).Value,
				Situation: block.Situation{Values: map[string]string{"task": r.Replace(task)}},
				Calls:     []block.Exchange{{Call: call, Result: vm.ToolResult{OK: true, Stdout: r.Replace(output)}}},
			})
		}
		lesson, err := Draft(t.Context(), traces, vm.Options{})
		if err != nil {
			return
		}
		b, err := block.Compile([]byte(lesson.Plan), vm.Options{})
		for _, c := range lesson.Cases {
			if err == nil {
				_, err = b.Check(t.Context(), c, nil)
			}
		}
		if err != nil {
			t.Errorf("%v\n%s", err, lesson.Plan)
		}
	})
}

func TestValuesAreNoPartOfTheSkill(t *testing.T) {
	trace := &block.Trace{Accepted: true, Result: []byte("1"), Text: "Count.|north|sales in north"}
	trace.Values = map[string]string{"region": "north", "task": "sales in north"}
	for range 50 { // a map's order varies
		if s, err := read(trace); err != nil || s.skill != "count.||" {
			t.Fatalf("%+v, %v", s, err)
		}
	}
}
