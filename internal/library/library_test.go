package library

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/svm/svm/internal/testskill"
)

func write(t testing.TB, text string, path ...string) {
	t.Helper()
	file := filepath.Join(path...)
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func about(name, description string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\nDo the job.\n", name, description)
}

func wantNames(t *testing.T, skills []*Skill, want string) {
	t.Helper()
	var names []string
	for _, s := range skills {
		names = append(names, s.Name)
	}
	if got := strings.Join(names, " "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFindsEachSkillOnce(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	write(t, about("a", "One."), first, "a", "SKILL.md")
	write(t, about("inner", "Part of a."), first, "a", "inner", "SKILL.md")
	write(t, "\ufeffNo frontmatter.\r\n", first, "group", "deep", "plain", "skill.md")
	write(t, about("hidden", "A dependency."), first, "node_modules", "x", "SKILL.md")
	write(t, string(testskill.Wasm(t, "steps: [{set: '1'}]", nil)), first, "packed.wasm")
	write(t, "", first, "void", "SKILL.md")
	write(t, about("a", "One."), second, "copy", "SKILL.md")
	write(t, about("a", "Another."), second, "namesake", "SKILL.md")
	write(t, about("a-2", "Has the next name."), second, "next", "SKILL.md")
	// Where links cannot be made, the same skills are found.
	_ = os.Symlink(filepath.Join(first, "a"), filepath.Join(second, "link"))
	_ = os.Symlink(second, filepath.Join(second, "loop"))
	_ = os.Symlink("nowhere", filepath.Join(second, "dangling"))

	l := Open([]Root{{Path: first}, {Path: filepath.Join(first, "a", "SKILL.md")}, {Path: second}, {Path: filepath.Join(first, "none")}}, t.TempDir())
	wantNames(t, l.Skills(), "a plain test void a-3 a-2")
	if got := l.Get("PLAIN").Description; got != "No frontmatter." {
		t.Errorf("got %q", got)
	}
	if got := l.Get("void").Problem; !strings.Contains(got, "empty") {
		t.Errorf("got %q", got)
	}
	wantNames(t, l.Search("void", 5, nil), "")
}

func TestAgentRoots(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "PI_CODING_AGENT_DIR", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	write(t, about("mine", "The user's."), home, ".pi", "agent", "skills", "mine", "SKILL.md")
	write(t, about("above", "Outside the repository."), home, "src", ".agents", "skills", "above", "SKILL.md")
	write(t, "", home, "src", "repo", ".git", "HEAD")
	write(t, about("ours", "The project's."), home, "src", "repo", ".cursor", "skills", "ours", "SKILL.md")
	l := Open(AgentRoots(filepath.Join(home, "src", "repo", "sub")), t.TempDir())
	wantNames(t, l.Skills(), "ours mine")
	if !l.Get("ours").Project || l.Get("mine").Project {
		t.Error("the project's skills are not told from the user's")
	}
}

func TestFollowsEditsAndOutlastsADamagedCache(t *testing.T) {
	dir, cacheDir := t.TempDir(), t.TempDir()
	write(t, about("a", "Brew tea."), dir, "a", "SKILL.md")
	write(t, about("b", "Bake bread."), dir, "b", "SKILL.md")
	l := Open([]Root{{Path: dir}}, cacheDir)
	write(t, about("a", "Brew strong coffee."), dir, "a", "SKILL.md")
	write(t, about("c", "Grind coffee, and nothing else at all."), dir, "c", "SKILL.md")
	if err := os.RemoveAll(filepath.Join(dir, "b")); err != nil {
		t.Fatal(err)
	}
	l.Refresh()
	wantNames(t, l.Search("brewing coffee and bread", 5, nil), "a c")
	if len(l.cache.read()) != 2 {
		t.Error("the cache does not follow")
	}
	write(t, "rubbish", string(l.cache))
	wantNames(t, Open([]Root{{Path: dir}}, cacheDir).Search("brewing coffee and bread", 5, nil), "a c")
}

func FuzzDecode(f *testing.F) {
	f.Add(string(encode(map[string]*record{"a": {Name: "a", Manual: true, Stamp: stamp{1, -2}, Profile: "abcde"}})))
	f.Fuzz(func(t *testing.T, data string) {
		records := decode(data)
		for _, r := range records {
			w := []byte{0}
			if r.Profile.weigh([]term{1 << 31}, w); w[0] != 0 && strings.IndexByte(string(r.Profile), w[0]) < 0 {
				t.Errorf("the weight %d is not in the profile", w)
			}
		}
		if again := decode(string(encode(records))); len(records) > 0 && !reflect.DeepEqual(again, records) {
			t.Errorf("got %v, want %v", again, records)
		}
	})
}

func TestSearch(t *testing.T) {
	dir := t.TempDir()
	write(t, about("cv", "Polish a résumé."), dir, "cv", "SKILL.md")
	write(t, about("sheets", "合并电子表格"), dir, "sheets", "SKILL.md")
	write(t, about("merge-pdf", "Join documents."), dir, "merge-pdf", "SKILL.md")
	write(t, about("notes", "Keep notes.")+"They can be merged into a PDF.\n", dir, "notes", "SKILL.md")
	write(t, about("do", "A name that is too common to be a term."), dir, "do", "SKILL.md")
	l := Open([]Root{{Path: dir}}, t.TempDir())
	for query, want := range map[string]string{
		"RESUME": "cv", "帮我整理表格": "sheets", "merging the PDFs": "merge-pdf notes", "do": "do", "the of": "", "": "", "\xff\x00": "",
	} {
		wantNames(t, l.Search(query, 5, nil), want)
	}
	wantNames(t, l.Search("merge", 1, func(s *Skill) bool { return s.Name != "merge-pdf" }), "notes")
}

// generate writes skills of about 6 KB, the size of a typical one, in made-up
// words whose frequencies follow Zipf's law. It returns a source of such words.
func generate(b *testing.B, dir string, count int) func(n int) string {
	random := rand.New(rand.NewPCG(1, 2))
	vocabulary := make([]string, 50_000)
	for i := range vocabulary {
		for range 2 + random.IntN(2) {
			vocabulary[i] += string([]byte{"bcdfgklmnprstvz"[random.IntN(15)], "aeiou"[random.IntN(5)]})
		}
	}
	zipf := rand.NewZipf(random, 1.1, 5, uint64(len(vocabulary)-1))
	words := func(n int) string {
		var text strings.Builder
		for range n {
			text.WriteString(vocabulary[zipf.Uint64()] + " ")
		}
		return text.String()
	}
	for i := range count {
		name := fmt.Sprint("skill-", i)
		text := about(name, words(35))
		for range 10 {
			text += fmt.Sprintf("\n## %s\n\n%s\n\n```\n%s\n```\n", words(3), words(80), words(15))
		}
		write(b, text, dir, name, "SKILL.md")
	}
	return words
}

func BenchmarkTenThousand(b *testing.B) {
	dir, cacheDir := b.TempDir(), b.TempDir()
	words, roots := generate(b, dir, 10_000), []Root{{Path: dir}}
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			Open(roots, b.TempDir())
		}
	})
	l := Open(roots, cacheDir)
	b.Run("warm", func(b *testing.B) {
		for b.Loop() {
			Open(roots, cacheDir)
		}
	})
	b.Run("refresh", func(b *testing.B) {
		for b.Loop() {
			l.Refresh()
		}
	})
	for _, length := range []int{10, 200} {
		b.Run(fmt.Sprint("search-", length), func(b *testing.B) {
			for b.Loop() {
				l.Search(words(length), 5, nil)
			}
		})
	}
}

func TestSkillsForPeople(t *testing.T) {
	for front, want := range map[string]bool{
		`"disable-model-invocation": true`:            true,
		"disable-model-invocation :\n  yes":           true,
		"  name: a\n  disable-model-invocation: true": true,
		"{name: a, disable-model-invocation: true}":   true,
		"disable-model-invocation: false":             false,
		"# disable-model-invocation: true":            false,
	} {
		dir := t.TempDir()
		write(t, "---\n"+front+"\n---\nWrite this:\n\ndisable-model-invocation: true\n", dir, "SKILL.md")
		if got := Open([]Root{{Path: dir}}, t.TempDir()).Skills()[0]; got.Manual != want {
			t.Errorf("%q gave %+v", front, got)
		}
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, times := range []int{1, 10} {
		dir := b.TempDir()
		words := generate(b, dir, 100*times)
		b.Run(fmt.Sprint(times, "x"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Open([]Root{{Path: dir}}, b.TempDir()).Search(words(10), 5, nil)
			}
		})
	}
}
