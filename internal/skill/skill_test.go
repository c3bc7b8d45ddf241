package skill

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/svm/svm/ir"
)

const plain = "---\nname: demo\ndescription: Does a café thing.\nallowed-tools: Read\n---\n\n# Demo\n\nRun:\n\n```bash\nls -l\npwd\n```\n"

// parse reads a skill in which ´ stands for a backtick.
func parse(t testing.TB, text string, others ...string) *Skill {
	t.Helper()
	files := []ir.File{{Path: MainFile, Data: []byte(strings.ReplaceAll(text, "´", "`"))}}
	for _, name := range others {
		files = append(files, ir.File{Path: name, Data: []byte("# Other\n")})
	}
	s, err := Parse("folder", files)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func remarks(s *Skill) string {
	var all strings.Builder
	for _, d := range s.Diagnostics {
		all.WriteString(d.String() + ": " + d.Message + "; " + d.Hint + "\n")
	}
	return all.String()
}

func wantError(t *testing.T, err error, code, words string) {
	t.Helper()
	var e *ir.Error
	if !errors.As(err, &e) || e.Code != code || !strings.Contains(e.Error()+" "+e.Hint, words) {
		t.Errorf("got %v, want %s with %q", err, code, words)
	}
}

func TestWaysOfSaving(t *testing.T) {
	crlf := strings.ReplaceAll(plain, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(plain)
	want := parse(t, plain)
	for how, text := range map[string]string{"BOM": "\ufeff" + plain, "CR LF": crlf, "no-break spaces": strings.ReplaceAll(plain, " ", "\u00a0"), "CR": strings.ReplaceAll(plain, "\n", "\r"), "UTF-16 LE": little, "UTF-16 BE": big} {
		if got, err := Parse("folder", []ir.File{{Path: MainFile, Data: []byte(text)}}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", how, got, err)
		}
	}
	if c := want.Commands[0]; c.Pos.Line != 11 || c.Script != "ls -l\npwd" || len(want.Diagnostics) > 0 {
		t.Errorf("got %+v, %s", c, remarks(want))
	}
}

func TestDescriptions(t *testing.T) {
	for _, c := range []struct{ written, want, warning string }{
		{"Use when: it rains", "Use when: it rains", "SKILL.md:3: the value of description is not valid YAML"},
		{"Use when: it\n  rains", "Use when: it rains", "not valid YAML"},
		{`"Say "hi" twice"`, `Say "hi" twice`, "not valid YAML"},
		{"@you and *me", "@you and *me", "not valid YAML"},
		{">\nnot indented", "not indented", "not valid YAML"},
		{">\n  one\n  two", "one two", ""},
		{">-\n  one\n  two", "one two", ""},
		{"|+\n  one\n  ---\n  two", "one\n---\ntwo", ""},
		{"Fixes #12 fast", "Fixes #12 fast", ""},
		{"Fast # a comment", "Fast", ""},
		{"[beta]", "[beta]", ""},
		{"1.10", "1.10", ""},
	} {
		s := parse(t, "---\nname: demo\ndescription: "+c.written+"\nallowed-tools: Read\n---\nBody.\n")
		if s.Description != c.want || s.Name != "demo" || len(s.AllowedTools) != 1 || !strings.Contains(remarks(s), c.warning) || c.warning == "" && len(s.Diagnostics) > 0 {
			t.Errorf("%q: got %q, %v, %s", c.written, s.Description, s.AllowedTools, remarks(s))
		}
	}
}

func TestWhereFrontmatterIs(t *testing.T) {
	const front = "name: demo\ndescription: Good.\n"
	for _, c := range []struct{ text, name, description, warning string }{
		{"---\n" + front + "---\nBody.\n\n---\nname: other\n---\n", "demo", "Good.", ""},
		{"--- \n" + front + "---\t\nBody.", "demo", "Good.", ""},
		{"\n\n---\n" + front + "---\nBody.", "demo", "Good.", "SKILL.md:3: the frontmatter does not start on the first line"},
		{"<!-- a\nb -->\n---\n" + front + "---\nBody.", "demo", "Good.", "first line"},
		{"---\n" + front + "\nBody.", "demo", "Good.", "not closed"},
		{"---\n" + front + "\n# Title\n\nBody.\n\n---\n\nMore.", "demo", "Good.", "not closed"},
		{"---\nName:demo\nDescription: Good.\n---\nBody.", "demo", "Good.", ""},
		{"# Title\n\nBody.\n", "folder", "Body.", "SKILL.md has no frontmatter"},
		{"---\n\nBody.\n\n---\n", "folder", "Body.", "no frontmatter"},
		{"---\n---\nBody.", "folder", "Body.", "has no name"},
	} {
		s := parse(t, c.text)
		kept := slices.ContainsFunc(s.Blocks, func(b Block) bool { return b.Text == "Body." })
		if s.Name != c.name || s.Description != c.description || !kept || !strings.Contains(remarks(s), c.warning) {
			t.Errorf("%q: got %q, %q, body kept %v, %s", c.text, s.Name, s.Description, kept, remarks(s))
		}
	}
}

func TestToolLists(t *testing.T) {
	want := []string{"Bash(git add *)", "Read", "Bash(a, b)", "Grep"}
	for _, written := range []string{
		"Bash(git add *) Read Bash(a, b) Grep",
		"Bash(git add *), Read,Bash(a, b), Grep,",
		"[Bash(git add *), Read, Bash(a, b), Grep]",
		`["Bash(git add *)", "Read", "Bash(a, b)", 'Grep']`,
		"\n  - Bash(git add *)\n  - Read\n  - Bash(a, b)\n  - Grep",
		"\n\t- Bash(git add *)\n\t- Read\n\t- Bash(a, b)\n\t- Grep",
		">\n  Bash(git add *) Read\n  Bash(a, b) Grep",
	} {
		for _, hint := range []string{"[file]", "[file] and more"} {
			s := parse(t, "---\nname: demo\nargument-hint: "+hint+"\nallowed-tools: "+written+"\n---\nBody.")
			if !slices.Equal(s.AllowedTools, want) || s.ArgumentHint != hint || strings.Contains(remarks(s), "argument-hint") != (hint != "[file]") {
				t.Errorf("%q: got %q, %q, %s", written, s.AllowedTools, s.ArgumentHint, remarks(s))
			}
		}
	}
}

func TestRequirements(t *testing.T) {
	want := ir.Needs{Commands: []string{"jq"}, AnyCommands: [][]string{{"a", "b"}}, Env: []string{"KEY"}, OS: []string{"windows"}}
	for _, written := range []string{
		` {"moltbot":{"os":["win32"],"requires":{"bins":["jq"],"anyBins":["a","b"],"env":["KEY"]}}}`,
		"\n  {\n    \"openclaw\": {\"os\": [\"win32\",],\n \"requires\": {\"bins\": [\"jq\"], \"anyBins\": [\"a\", \"b\"], \"env\": [\"KEY\"],},},\n  }",
		"\n{\nclawdbot:{ // it's old\nos:['win32'], /* a: b */\nrequires:{bins:['jq'],anyBins:['a','b'],env:['KEY'],},},\n}",
		"\n  openclaw:\n    os: [win32]\n    requires: {bins: [jq], anyBins: [a, b], env: [KEY]}",
		` '{"openclaw":{"os":["win32"],"requires":{"bins":["jq"],"anyBins":["a","b"],"env":["KEY"]}}}'`,
	} {
		if s := parse(t, "---\nmetadata:"+written+"\nname: demo\n---\nBody."); !reflect.DeepEqual(s.Needs, want) || s.Name != "demo" {
			t.Errorf("%q: got %+v, %s", written, s.Needs, remarks(s))
		}
	}
	if s := parse(t, "---\nmetadata: {\"a\": [\nname: demo\n---\nBody."); s.Name != "demo" || !strings.Contains(remarks(s), "SKILL.md:2: the value of metadata") {
		t.Errorf("broken metadata: got %q, %s", s.Name, remarks(s))
	}
}

func TestCommands(t *testing.T) {
	for text, want := range map[string][]string{
		"- Branch: !´git branch´ and !´date´":          {"!git branch", "!date"},
		"´´´!\ndate\n´´´":                              {"!date"},
		"Wow!´date´":                                   nil,
		"Write ´´ !´date´ ´´ for that.":                nil,
		"´´´markdown\n!´date´\n´´´":                    nil,
		"    !´date´":                                  nil,
		"> !´date´":                                    nil,
		"An attacker could write !´id´ there.":         nil,
		"For example:\n\n- !´id´":                      nil,
		"# A\n\n## Examples\n\n!´id´":                  nil,
		"Use ´git´, ´x = 1´ and ´git log -1´.":         {"git log -1"},
		"| a |\n|---|\n| ´ls -l \\| wc´ |":             {"ls -l | wc"},
		"´´´console\n$ ls \\\n> -l\nout\n$ pwd\n´´´":   {"ls \\\n-l\npwd"},
		"´´´\ngit status\n´´´\n´´´\nHello there\n´´´":  {"git status"},
		"1. a\n   ~~~Bash title=x\n   zap -x\n   ~~~":  {"zap -x"},
		"´´´sh\nawk '{print $1, $2}'\n´´´\n´awk $1 x´": {"awk '{print $1, $2}'", "awk $1 x"},
	} {
		var got []string
		for _, c := range parse(t, text).Commands {
			if c.Context {
				c.Script = "!" + c.Script
			}
			got = append(got, c.Script)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestSections(t *testing.T) {
	var ids []string
	for _, section := range parse(t, "Intro\n\n# Use it\n\n## Use it\n\n´´´\n# no\n´´´\n\n用法\n---\n", "docs/a.md").Sections {
		ids = append(ids, section.ID)
	}
	if want := []string{"top", "use-it", "use-it-2", "用法", "docs/a.md#other"}; !slices.Equal(ids, want) {
		t.Errorf("got %q, want %q", ids, want)
	}
}

func TestReferences(t *testing.T) {
	for text, want := range map[string]string{
		"See FORMS.md.":                         "FORMS.md is not among the skill's files; did you mean forms.md?",
		"See [it](./Forms.md#top).":             "did you mean forms.md?",
		"See\n[it](gone.md).":                   "SKILL.md:6: gone.md is not",
		"´´´sh\npython {baseDir}/gone.py\n´´´":  "gone.py is not",
		"Run ´scripts/gone.sh´.":                "scripts/gone.sh is not",
		"See [a](forms.md), [b](http://x/a.md)": "",
		"Edit ´src/main.go´ or ´[a](b.md)´.":    "",
	} {
		if got := remarks(parse(t, "---\nname: a\ndescription: b\n---\n"+text, "forms.md")); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ text, code, words string }{
		{"\x89PNG\r\n\x1a\n\x00\x00", ir.ESkill, "binary"},
		{"a\ncaf\xe9", ir.ESkill, "SKILL.md:2: the file is not UTF-8"},
		{" \n", ir.ESkill, "empty"},
		{strings.Repeat("a\n", maxMarkdown), ir.ELimit, "2 MiB"},
		{"a\n" + strings.Repeat("> ", 300) + "b", ir.ELimit, "SKILL.md:2: lists and quotations"},
		{strings.Repeat("1. - ", 300) + "b", ir.ELimit, "256 deep"},
		{"---\na: " + strings.Repeat("[", maxFrontmatter) + "\n---\n", ir.ELimit, "64 KiB"},
	} {
		_, err := Parse("folder", []ir.File{{Path: MainFile, Data: []byte(c.text)}})
		wantError(t, err, c.code, c.words)
	}
	_, err := Parse("folder", []ir.File{{Path: MainFile, Data: []byte(plain)}, {Path: "../x"}})
	wantError(t, err, ir.ESkill, "../x")
}

func TestFaultsThatOnlyWarn(t *testing.T) {
	s, err := Parse("folder", []ir.File{{Path: MainFile, Data: []byte(plain + "```\nopen")}, {Path: "bad.md", Data: []byte{0}}})
	if err != nil || s.File("bad.md") == nil || !strings.Contains(remarks(s), "bad.md:1: packed, but") || !strings.Contains(remarks(s), "SKILL.md:15: this code fence is never closed") {
		t.Errorf("got %v, %s", err, remarks(s))
	}
}

// checkLayout holds a skill to what its users assume of offsets.
func checkLayout(t *testing.T, s *Skill) {
	for i, section := range s.Sections {
		end := len(s.File(section.File).Data)
		if i+1 < len(s.Sections) && s.Sections[i+1].File == section.File {
			end = s.Sections[i+1].Start
		}
		if section.End != end || section.Start > end {
			t.Fatalf("section %+v should end at %d", section, end)
		}
	}
	for _, b := range s.Blocks {
		data, section := s.File(b.Pos.File).Data, s.Sections[b.Section]
		if b.Start < section.Start || !bytes.HasPrefix(data[b.Start:section.End], []byte(b.Text)) || b.Pos.Line != 1+bytes.Count(data[:b.Start], []byte("\n")) {
			t.Fatalf("block %+v is not where it says", b)
		}
		for _, span := range b.Spans {
			if span.End > len(b.Text) || span.Start >= span.End {
				t.Fatalf("span %+v is outside %q", span, b.Text)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{plain, "\ufeff<!-- -->\n---\nmetadata:\n{a:[1,],//\n}\nallowed-tools: [a(b, c)]\n---\n", "> - a `b\n>   c` !`ls -l`\n>\n>\t```sh\n>\t$ ls\n\n#\nx\n===\n[a](b.md)"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := Parse("folder", []ir.File{{Path: MainFile, Data: data}})
		if err != nil {
			return
		}
		checkLayout(t, s)
		if again, err := Parse("folder", s.Files); err != nil || !reflect.DeepEqual(again, s) {
			t.Fatalf("the packed files read differently: %v", err)
		}
	})
}
