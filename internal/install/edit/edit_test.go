package edit

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func jsonEdits(file string) []Edit {
	rule := At(file, Set, "deny", "permission", "skill", "x")
	rule.Widen = true
	return []Edit{
		At(file, Own, map[string]any{"args": []string{"a<b"}}, "servers", "svm"),
		At(file, Append, "one", "lists", "deny"), At(file, Append, "two", "lists", "deny"),
		At(file, Set, "off", "modes", "x"), rule,
	}
}

func tomlEdits(file string) []Edit {
	return []Edit{
		At(file, Table, map[string]any{"command": `C:\it's "svm"`, "env": map[string]string{"A": "b"}, "wait": 60}, "servers", "svm"),
		At(file, Row, map[string]any{"path": "/a", "enabled": false}, "skills", "config"),
		At(file, Row, map[string]any{"path": "/b", "enabled": false}, "skills", "config"),
	}
}

func editsFor(file string) []Edit {
	if strings.HasSuffix(file, ".toml") {
		return tomlEdits(file)
	}
	return jsonEdits(file)
}

var samples = map[string][]string{
	"s.json": {
		"", "\n", "{}", "{ }\n", "{\n}\n", `{"a":1}`, `{ "a": 1, }`, "{\n\t\"a\": [1,\n2]\n}", "\uFEFF{\r\n  \"a\": \"é\"\r\n}\r\n",
		"// top\n{\n    \"a\": 1 // why\n    // more\n} // end", "{\n  \"a\": 1, // why\n}\n", "{ /* nothing */ }", "{\n  // nothing\n}\n",
		`{"permission": "ask"}`, "{\n  \"permission\": {\"skill\": \"ask\"},\n  \"modes\": {\"x\": \"name-only\"}\n}\n",
		`{"servers": null, "lists": {"deny": []}, "modes": {}}`, "{\n  \"lists\": {\n    \"deny\": [\n      \"two\"\n    ]\n  }\n}\n",
		`{"modes": {"y": 1}, "big": 12345678901234567890, "modes": {"z": 1e3}}`, "{\"a\": 1 // why\n , \"b\": 2 /* c */ , }",
	},
	"s.toml": {
		"", "\n", "a = 1", "a = 1\n\n\n", "# only a comment", "\uFEFFa = 1\r\n[b]\r\nc = 2 # why\r\n", "servers.other.command = 'x'\n",
		"[servers.other]\ntext = '''\n[servers.svm]\n'''\n", "[[skills.config]]\npath = \"/a\"\nenabled = false\n", "[skills]\nlimit = 1\n",
	},
}

func put(t testing.TB, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func text(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func move(t testing.TB, from Ledger, to ...Edit) Ledger {
	t.Helper()
	b, err := from.Toward(to)
	if err == nil {
		err = b.Commit()
	}
	if err != nil {
		t.Fatal(err)
	}
	return b.After
}

func TestAnyOrderOfEditsGivesBackTheSameBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, texts := range samples {
		for _, original := range texts {
			file := filepath.Join(t.TempDir(), name)
			put(t, file, original)
			all := editsFor(file)
			l := move(t, Ledger{}, all...)
			full := text(file)
			if b, err := l.Toward(all); err != nil || len(b.Changes) > 0 {
				t.Errorf("%q: a second time gives %v, %v", original, b, err)
			}
			if strings.Contains(original, "\r\n") && strings.Count(full, "\n") != strings.Count(full, "\r\n") {
				t.Errorf("mixed line breaks in %q", full)
			}
			values, err := Ledger{}.Read(file)
			if err != nil || canonical(compact(Dig(values, all[0].Key...))) != canonical(all[0].Value) {
				t.Errorf("%q became %q: %v", original, full, err)
			}
			for range 4 {
				l = move(t, l, slices.DeleteFunc(slices.Clone(all), func(Edit) bool { return random.IntN(2) == 0 })...)
			}
			if move(t, l); text(file) != original {
				t.Errorf("%q came back as %q from %q", original, text(file), full)
			}
		}
	}
}

func TestAdditionsFollowTheFilesStyle(t *testing.T) {
	file := filepath.Join(t.TempDir(), "s.json")
	put(t, file, "{\n\t\"permission\": \"ask\" // careful\n}\n")
	move(t, Ledger{}, jsonEdits(file)[2], jsonEdits(file)[4])
	want := "{\n\t\"permission\": {\n\t\t\"*\": \"ask\",\n\t\t\"skill\": {\n\t\t\t\"x\": \"deny\"\n\t\t}\n\t}, // careful\n\t\"lists\": {\n\t\t\"deny\": [\n\t\t\t\"two\"\n\t\t]\n\t}\n}\n"
	if text(file) != want {
		t.Errorf("got\n%s", text(file))
	}
}

func TestLaterEditsStay(t *testing.T) {
	for _, c := range []struct{ name, before, old, edited, after string }{
		{"s.json", "{\n  \"a\": 1\n}\n", `"a": 1`, `"a": 2`, "{\n  \"a\": 2\n}\n"},
		{"s.json", `{"a": 1}`, `"two"`, `"two", "mine"`, `{"a": 1, "lists": {"deny": [ "mine"]}}`},
		{"s.json", `{"a": 1}`, `"off"`, `"on"`, `{"a": 1, "modes": {"x": "on"}}`},
		{"s.json", `{"a": 1}`, `"args"`, `"env":{},"args"`, `{"a": 1}`},
		{"s.json", "{\n  \"a\": 1\n}\n", `  "modes"`, "  // note\n  \"modes\"", "{\n  \"a\": 1\n  // note\n}\n"},
		{"s.toml", "a = 1\n", "'/b'\n", "'/b'\n\n# mine\n[mine]\nb = 2\n", "a = 1\n\n# mine\n[mine]\nb = 2\n"},
		{"s.toml", "a = 1\n", "wait = 60\n", "wait = 9\nlist = [\n 1,\n]\n\n[servers.svm.tools.x]\nmode = 'ask'\n", "a = 1\n"},
		{"s.toml", "a = 1\n", "false\npath = '/b'", "true\npath = '/b'", "a = 1\n\n[[skills.config]]\nenabled = true\npath = '/b'\n"},
	} {
		file := filepath.Join(t.TempDir(), c.name)
		put(t, file, c.before)
		l := move(t, Ledger{}, editsFor(file)...)
		if !strings.Contains(text(file), c.old) {
			t.Fatalf("no %q in %q", c.old, text(file))
		}
		put(t, file, strings.Replace(text(file), c.old, c.edited, 1))
		if move(t, l); text(file) != c.after {
			t.Errorf("after %q: got %q, want %q", c.edited, text(file), c.after)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"s.json", "{\n  \"a\": ,\n}", "line 2"},
		{"s.json", "[]", "does not hold a JSON object"},
		{"s.json", `{"lists": {"deny": "x"}}`, "lists.deny is not a list"},
		{"s.json", `{"servers": {"svm": {}}}`, "servers.svm, which svm did not add"},
		{"s.json", `{"a": "[\/", /* ] */ "b": ` + strings.Repeat("[", maxDepth), "nested 1000 deep"},
		{"s.json", `{"a": [` + strings.Repeat("1,", maxValues), "500000 values"},
		{"s.toml", strings.Repeat("#", maxTOML+1), "limit of 1 MiB"},
		{"s.toml", strings.Repeat("#", maxTOML), "with svm's additions"},
		{"s.json", "\xff\xfe{\x00}\x00", "UTF-8"},
		{"s.toml", "a = 1\nb =\n", "line 2"},
		{"s.toml", "servers = {other = {}}", "inline"},
		{"s.toml", "[servers.svm]", "did not add"},
	} {
		file := filepath.Join(t.TempDir(), c[0])
		put(t, file, c[1])
		if _, err := (Ledger{}).Toward(editsFor(file)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.80q: got %v, want %s", c[1], err, c[2])
		}
	}
}

func TestAWholeFileOfTheUsersIsNotOverwritten(t *testing.T) {
	file := filepath.Join(t.TempDir(), "SKILL.md")
	put(t, file, "mine")
	if _, err := (Ledger{}).Toward([]Edit{{File: file, Op: Write, Value: "stub"}}); err == nil || !strings.Contains(err.Error(), "did not add") {
		t.Errorf("got %v", err)
	}
}

func TestACommitThatIsCutShortCanBeFinishedOrUndone(t *testing.T) {
	for written := range 5 {
		for _, finish := range []bool{false, true} {
			dir := t.TempDir()
			put(t, filepath.Join(dir, "s.json"), `{"modes": {"x": "on"}}`)
			all := slices.Concat(jsonEdits(filepath.Join(dir, "s.json")), tomlEdits(filepath.Join(dir, "new", "s.toml")), jsonEdits(filepath.Join(dir, "new", "s.json")),
				[]Edit{{File: filepath.Join(dir, "new", "er", "f"), Op: Write, Value: "text"}})
			b, err := Ledger{}.Toward(all)
			if err != nil {
				t.Fatal(err)
			}
			for _, write := range b.writes[:written] {
				if err := write(); err != nil {
					t.Fatal(err)
				}
			}
			put(t, filepath.Join(dir, "s.json"+draftSuffix), "half")
			l := b.During
			if finish {
				l = move(t, l, all...)
			}
			move(t, l)
			if left, _ := os.ReadDir(dir); len(left) != 1 || text(filepath.Join(dir, "s.json")) != `{"modes": {"x": "on"}}` {
				t.Errorf("after %d writes: %v, %s", written, left, text(filepath.Join(dir, "s.json")))
			}
		}
	}
}

func TestAFileThatChangesMeanwhileIsNotOverwritten(t *testing.T) {
	file := filepath.Join(t.TempDir(), "s.json")
	b, _ := Ledger{}.Toward(jsonEdits(file))
	put(t, file, `{"theirs": 1}`)
	if err := b.Commit(); err == nil || text(file) != `{"theirs": 1}` {
		t.Errorf("%v, %s", err, text(file))
	}
}

func TestLinksAndModesStay(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	target, link := filepath.Join(t.TempDir(), "real"), filepath.Join(t.TempDir(), "s.json")
	put(t, target, "{}")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(target)
	l := move(t, Ledger{}, jsonEdits(link)...)
	if after, _ := os.Stat(target); after.Mode() != before.Mode() || !strings.Contains(text(target), "svm") {
		t.Errorf("%v, %s", after.Mode(), text(target))
	}
	_ = os.Chmod(target, 0o444)
	if _, err := l.Toward(nil); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("got %v", err)
	}
}

func FuzzRoundTrip(f *testing.F) {
	for name, texts := range samples {
		for _, sample := range texts {
			f.Add(name == "s.toml", sample)
		}
	}
	f.Fuzz(func(t *testing.T, isTOML bool, original string) {
		edits := jsonEdits("")
		if isTOML {
			edits = tomlEdits("")
		}
		file, err := newFile("", []byte(original), true)
		if err != nil {
			return
		}
		var made []Edit
		for _, e := range edits {
			added, err := file.apply(&e)
			if err != nil {
				return
			}
			if added {
				made = append(made, e)
			}
		}
		full := file.text
		for _, e := range made {
			if err := file.undo(e); err != nil {
				t.Fatalf("%v in %q", err, file.text)
			}
		}
		(&Batch{}).tidy(file)
		if file.mark+file.text != original {
			t.Fatalf("%q came back as %q from %q", original, file.text, full)
		}
	})
}

func BenchmarkGrowth(b *testing.B) {
	for _, name := range []string{"s.json", "s.toml"} {
		for _, shape := range []string{"file", "edits"} {
			for _, times := range []int{1, 10} {
				b.Run(fmt.Sprintf("%s/%s/%dx", name, shape, times), func(b *testing.B) {
					file, entries, skills := filepath.Join(b.TempDir(), name), 1000*times, 0
					if shape == "edits" {
						entries, skills = 10, 40*times
					}
					before, entry, after, edits := "{", `"k%d": {"a": [1, "two"]},`, "}", editsFor(file)
					if name == "s.toml" {
						before, entry, after = "", "[k%d]\na = [1, 'two']", ""
					}
					lines := []string{before}
					for i := range entries {
						lines = append(lines, fmt.Sprintf(entry, i))
					}
					for i := range skills {
						if name == "s.toml" {
							edits = append(edits, At(file, Row, map[string]any{"path": fmt.Sprint("/", i), "enabled": false}, "skills", "config"))
						} else {
							edits = append(edits, At(file, Set, "off", "modes", fmt.Sprint(i)))
						}
					}
					put(b, file, strings.Join(append(lines, after), "\n"))
					b.ReportAllocs()
					for b.Loop() {
						move(b, move(b, Ledger{}, edits...))
					}
				})
			}
		}
	}
}
