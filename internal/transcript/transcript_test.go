package transcript

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func describe(e *Event) string {
	fields := []string{[...]string{"setting", "prompt", "load", "call", "result", "poll", "spend", "stop", "abort", "rewind", "gap"}[e.Kind]}
	for _, field := range []string{e.ID, e.Parent, e.Dir, e.Model, e.Class, e.Target, e.State, e.Child, e.Process, strings.TrimSpace(e.Text)} {
		if field != "" {
			fields = append(fields, strings.ReplaceAll(field, "\n", `\n`))
		}
	}
	for _, flag := range []struct {
		set  bool
		text string
	}{
		{e.HasCode, fmt.Sprint("code=", e.Code)}, {e.Asks, "asks"}, {e.Hides, "hides"}, {e.ByPerson, "person"},
		{e.Kind == Spend, fmt.Sprint(e.Usage.InputTokens, "+", e.Usage.OutputTokens)},
	} {
		if flag.set {
			fields = append(fields, flag.text)
		}
	}
	return strings.Join(fields, " ") + "\n"
}

// read describes all that is at a path, and checks that each call's receipt leads to its record.
func read(t *testing.T, path, cache string) (string, *Set) {
	t.Helper()
	set, err := Open(t.Context(), []string{path}, cache)
	must(t, err)
	defer set.Close()
	var text strings.Builder
	for _, source := range set.Sources {
		_, err := set.Read(t.Context(), source, func(e *Event) {
			if text.WriteString(describe(e)); e.Kind == Call && !e.ByPerson && e.Name != "local_shell" {
				if record, err := Record(t.Context(), e.At); err != nil || !strings.Contains(string(record), e.Name) {
					t.Errorf("the receipt of %s leads to %.100s, %v", e.Name, record, err)
				}
			}
		})
		must(t, err)
	}
	if len(set.Problems) > 0 {
		t.Error(set.Problems)
	}
	return text.String(), set
}

// TestReaders reads each archive in testdata. Its comment is the events, and a .sql file becomes a database.
func TestReaders(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			must(t, err)
			dir, cache := t.TempDir(), t.TempDir()
			must(t, txtar.Write(archive, dir))
			if base, ok := strings.CutSuffix(archive.Files[0].Name, ".sql"); ok {
				// It stays open, as under a running agent, so that its rows are only in its log.
				db, err := sql.Open("sqlite", filepath.Join(dir, base)+"?_pragma=journal_mode(WAL)")
				must(t, err)
				_, err = db.Exec(string(archive.Files[0].Data))
				must(t, err)
				check(t, dir, cache, string(archive.Comment))
				must(t, db.Close())
				cache = t.TempDir()
			}
			check(t, dir, cache, string(archive.Comment))
		})
	}
}

func check(t *testing.T, dir, cache, want string) {
	snapshot := func() map[string]string {
		files := map[string]string{}
		must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			data, _ := os.ReadFile(path)
			files[path] = string(data)
			return err
		}))
		return files
	}
	before := snapshot()
	for _, pass := range []string{"afresh", "from the cache"} {
		if got, _ := read(t, dir, cache); got != want {
			t.Fatalf("%s:\n%s\nwant:\n%s", pass, got, want)
		}
	}
	if !maps.Equal(before, snapshot()) {
		t.Error("reading changed the folder")
	}
}

func TestOnlyWhatIsNewIsRead(t *testing.T) {
	path, cache := filepath.Join(t.TempDir(), "s.jsonl"), t.TempDir()
	line := func(text string) string { return `{"type":"user","message":{"content":"` + text + `"}}` + "\n" }
	a, b, c := line("a"), line("b"), line("c")
	expect := func(content, want string, bytes int) {
		t.Helper()
		if content != "" {
			must(t, os.WriteFile(path, []byte(content), 0o644))
		}
		if got, set := read(t, path, cache); got != want || set.BytesRead != int64(bytes) {
			t.Errorf("read %d bytes, want %d:\n%s", set.BytesRead, bytes, got)
		}
	}
	expect(a, "prompt a\n", len(a))
	expect("", "prompt a\n", 0)
	expect(a+b[:9], "prompt a\ngap a record that is cut off or damaged hides\n", 0)
	expect(a+b, "prompt a\nprompt b\n", len(b))
	expect(c+b, "prompt c\nprompt b\n", 2*len(a))
	expect(a+b+c, "prompt a\nprompt b\nprompt c\n", 3*len(a))
	expect(b, "prompt b\n", len(b))

	kept, _ := filepath.Glob(filepath.Join(cache, "*"))
	data, err := os.ReadFile(kept[0])
	must(t, err)
	data[len(data)/2]++
	must(t, os.WriteFile(kept[0], data, 0o600))
	expect("", "prompt b\n", len(b))

	saved := "\ufeff" + strings.ReplaceAll(a+"\n"+b, "\n", "\r\n")
	expect(saved, "prompt a\nprompt b\n", len(saved))
	huge := a + line(strings.Repeat("x", maxRecord)) + strings.Repeat("[", 1<<20) + "\n" + b
	expect(huge, "prompt a\ngap a record that is missing or larger than 32 MiB hides\ngap a record that is cut off or damaged hides\nprompt b\n", len(huge))

	encoder, err := zstd.NewWriter(nil)
	must(t, err)
	path += ".zst"
	expect(string(encoder.EncodeAll([]byte(a+b), nil)), "prompt a\nprompt b\n", 2*len(a))
}

const prompt = `{"type":"user","message":{"content":"a"}}` + "\n"

// tally reads one file, and returns the number of its events and the reason for its last gap.
func tally(t testing.TB, path string) (events int, gap string) {
	set, err := Open(t.Context(), []string{path}, t.TempDir())
	must(t, err)
	_, err = set.Read(t.Context(), set.Sources[0], func(e *Event) {
		if events++; e.Kind == Gap && e.Hides {
			gap = e.Text
		}
	})
	must(t, err)
	return events, gap
}

func TestLimits(t *testing.T) {
	write := func(name, text string) string {
		path := filepath.Join(t.TempDir(), name)
		must(t, os.WriteFile(path, []byte(text), 0o644))
		return path
	}
	endless := func(start string) string {
		path := write("s.jsonl", start)
		must(t, os.Truncate(path, maxLine+1<<20))
		return path
	}
	encoder, err := zstd.NewWriter(nil)
	must(t, err)
	blank := string(encoder.EncodeAll([]byte(strings.Repeat(" ", 1<<20)+"\n"), nil))
	reply := func(parts string) string { return `{"type":"assistant","message":{"content":[` + parts + `]}}` }
	for want, path := range map[string]string{
		errEndless.Error(): endless(prompt),
		errBomb.Error():    write("s.jsonl.zst", string(encoder.EncodeAll([]byte(prompt), nil))+strings.Repeat(blank, 1000)),
		errNoise.Error():   write("s.jsonl", prompt+strings.Repeat("x\n", 2*maxGaps)),
		"are empty":        write("s.jsonl", prompt+strings.Repeat("\n", 2*maxGaps)),
		"10,000 parts":     write("s.jsonl", reply(strings.Repeat(`{"type":"text"},`, maxItems)+"{}")),
		"10,000 files":     write("s.jsonl", reply(`{"type":"tool_use","name":"patch","input":{"patch":"`+strings.Repeat(`*** Add File: a\n`, maxItems+1)+`"}}`)),
	} {
		if _, gap := tally(t, path); !strings.Contains(gap, want) {
			t.Errorf("got %q, want %q", gap, want)
		}
	}
	if _, err := Open(t.Context(), []string{endless("")}, t.TempDir()); err == nil || !strings.Contains(err.Error(), errEndless.Error()) {
		t.Errorf("a file with no line: %v", err)
	}
}

func TestAViewIsNoTable(t *testing.T) {
	path := filepath.Join(t.TempDir(), "opencode.db")
	db, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = db.Exec(`CREATE TABLE part (session_id, time_updated); CREATE TABLE message (session_id, time_updated);
		CREATE VIEW Session AS SELECT 'a' id, '' parent_id, '' directory, 1 time_updated`)
	must(t, errors.Join(err, db.Close()))
	if _, err := Open(t.Context(), []string{path}, t.TempDir()); err == nil || !strings.Contains(err.Error(), errForeign.Error()) {
		t.Error(err)
	}
}

func TestEveryTimeCanBePrinted(t *testing.T) {
	for _, text := range []string{`"9999-12-31T23:59:59-01:00"`, `"0000-01-01T00:00:00+01:00"`, "99999999999999"} {
		if _, err := json.Marshal(timeOf(gjson.Parse(text))); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func BenchmarkGrowth(b *testing.B) {
	for name, text := range map[string]func(n int) string{
		"records": func(n int) string { return strings.Repeat(prompt, 10*n) },
		"line":    func(n int) string { return strings.Replace(prompt, `"a"`, `"`+strings.Repeat("a", 1000*n)+`"`, 1) },
		"parts": func(n int) string {
			return strings.Replace(prompt, `"a"`, "["+strings.Repeat(`{"type":"text","text":"a"},`, n-1)+"{}]", 1)
		},
	} {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dx", name, times), func(b *testing.B) {
				path := filepath.Join(b.TempDir(), "s.jsonl")
				must(b, os.WriteFile(path, []byte(text(1000*times)), 0o644))
				b.ReportAllocs()
				for b.Loop() {
					tally(b, path)
				}
			})
		}
	}
}

// FuzzResume reads a file that grows, which must give what reading it once does.
func FuzzResume(f *testing.F) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		must(f, err)
		if file := archive.Files[0]; strings.HasSuffix(file.Name, ".jsonl") {
			f.Add(string(file.Data), uint(len(file.Data)/2))
		}
	}
	f.Add(strings.Replace(prompt, "{", `{"timestamp":"2026-01-02T03:04:05Z",`, 1)+prompt, uint(90))
	f.Fuzz(func(t *testing.T, text string, cut uint) {
		path, cache := filepath.Join(t.TempDir(), "s.jsonl"), t.TempDir()
		events := func(text, cache string) (all []Event) {
			must(t, os.WriteFile(path, []byte(text), 0o644))
			if set, err := Open(t.Context(), []string{path}, cache); err == nil && len(set.Sources) > 0 {
				_, err = set.Read(t.Context(), set.Sources[0], func(e *Event) { all = append(all, *e) })
				must(t, err)
			}
			return all
		}
		start := text[:cut%uint(len(text)+1)]
		last := start[strings.LastIndexByte(start, '\n')+1:]
		if line := strings.TrimSpace(strings.TrimPrefix(last, "\ufeff")); last != "" && (line == "" || valid(line)) || !utf8.ValidString(text) {
			t.Skip("a line that seemed whole went on, which no agent's does")
		}
		events(start, cache)
		if got, want := events(text, cache), events(text, t.TempDir()); !slices.Equal(got, want) {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
	})
}

func FuzzReaders(f *testing.F) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		must(f, err)
		for _, file := range archive.Files {
			for line := range strings.Lines(string(file.Data)) {
				f.Add(cmp.Or(between(line, "', '{", "}')"), line))
			}
		}
	}
	f.Fuzz(func(t *testing.T, line string) {
		s := &sink{emit: func(e *Event) {
			if _, err := json.Marshal(e); err != nil || e.Args != "" && !json.Valid([]byte(e.Args)) {
				t.Errorf("an event cannot be printed: %+v, %v", e, err)
			}
		}}
		for _, text := range []string{line, "{" + line + "}"} {
			if record, ok := s.parse(text); ok {
				for _, agent := range []string{Claude, Codex, Pi, Cursor} {
					readerOf(agent)(s, record)
				}
				cursorBubble(s, record)
			}
			for _, role := range []string{text, `{"role":"user"}`} {
				message := beginOpencodeMessage(s, "m", role)
				message.part(s, text)
				message.end(s)
			}
		}
	})
}
