package bundle

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/svm/svm/internal/evidence/fromrun"
	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

var update = flag.Bool("update", false, "write the sample of this format again")

const large = `a "large" result`

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

type reads struct{}

func (reads) Offers(string) bool { return true }

func (reads) Perform(_ context.Context, call *vm.Call) (any, error) {
	if call.Args.(*vm.ReadArgs).Path == "large" {
		return vm.Part{Blob: &vm.Blob{Hash: digest([]byte(large)), Size: int64(len(large))}}, nil
	}
	return vm.Part{Text: "caf\xe9 <alpha\"one>"}, nil
}

func source(t testing.TB) Source {
	module, journal := testskill.Module(t, "steps: [{read: small}, {read: large}, {set: 7}]", nil), &vm.MemoryJournal{}
	if _, err := module.Run(t.Context(), vm.Config{Effects: reads{}, Journal: journal}); err != nil {
		t.Fatal(err)
	}
	return Source{Run: fromrun.Run{ID: "r"}, Program: module.Program(), Journal: journal, Blobs: func(string) (io.ReadCloser, error) {
		return io.NopCloser(iotest.OneByteReader(strings.NewReader(large))), nil
	}}
}

func pack(t testing.TB, src Source) ([]byte, *Seal) {
	var out bytes.Buffer
	seal, err := Write(t.Context(), &out, src)
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes(), seal
}

func read(t testing.TB, data []byte) (*Bundle, error) {
	return Read(t.Context(), bytes.NewReader(data), int64(len(data)), Options{})
}

type files map[string][]byte

func unzip(t testing.TB, data []byte) files {
	a, err := openArchive(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	all := files{}
	for name := range a.files {
		all[name], _ = a.read(name)
	}
	return all
}

func (f files) zip() []byte {
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	for name, data := range f {
		w, _ := z.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = w.Write(data)
	}
	_ = z.Close()
	return out.Bytes()
}

// relist makes the header agree with the files, as a forger would.
func (f files) relist() {
	var h header
	_ = json.Unmarshal(f[headerFile], &h)
	for name := range h.Files {
		h.Files[name] = digest(f[name])
	}
	f[headerFile], _ = json.Marshal(h)
}

func (f files) editJournal(edit func(vm.MemoryJournal) vm.MemoryJournal) {
	var journal vm.MemoryJournal
	_ = json.Unmarshal(f[journalFile], &journal)
	f[journalFile], _ = json.Marshal(edit(journal))
}

func rehash(journal vm.MemoryJournal) vm.MemoryJournal {
	previous := ""
	for i := range journal {
		e := &journal[i]
		e.Seq, e.Hash = i, digest(fmt.Appendf(nil, "%s %d %s %d %d\n%s", previous, i, e.Kind, e.Call, e.Time, e.Body))
		previous = e.Hash
	}
	return journal
}

func TestRoundTrip(t *testing.T) {
	src := source(t)
	data, seal := pack(t, src)
	b, err := read(t, data)
	if err != nil || b.Seal != *seal || string(b.Result.Output) != "7" || len(b.Attempt.Calls) != 2 || !slices.Equal(b.Journal, *src.Journal.(*vm.MemoryJournal)) {
		t.Fatalf("%+v, %v", b, err)
	}
	if again, _ := pack(t, src); !bytes.Equal(again, data) {
		t.Error("the same run gave other bytes")
	}
}

func TestFormatOneStillOpens(t *testing.T) {
	const path = "testdata/v1" + Extension
	if *update {
		data, _ := pack(t, source(t))
		if err := os.WriteFile(path, data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := Open(t.Context(), path, Options{}); err != nil {
		t.Fatal(err)
	}
}

func TestEveryAlteredEntryIsFound(t *testing.T) {
	data, seal := pack(t, source(t))
	for i := range seal.Entries {
		for name, edit := range map[string]func(vm.MemoryJournal) vm.MemoryJournal{
			"changed": func(j vm.MemoryJournal) vm.MemoryJournal { j[i].Body += " "; return j },
			"retimed": func(j vm.MemoryJournal) vm.MemoryJournal { j[i].Time++; return j },
			"dropped": func(j vm.MemoryJournal) vm.MemoryJournal { return slices.Delete(j, i, i+1) },
			"doubled": func(j vm.MemoryJournal) vm.MemoryJournal { return slices.Insert(j, i, j[i]) },
			"moved":   func(j vm.MemoryJournal) vm.MemoryJournal { k := (i + 1) % len(j); j[i], j[k] = j[k], j[i]; return j },
		} {
			f := unzip(t, data)
			f.editJournal(edit)
			f.relist()
			if _, err := read(t, f.zip()); err == nil || ir.AsError(err, "").Code != ir.EReplayDiverged {
				t.Errorf("entry %d %s: %v", i, name, err)
			}
		}
	}
}

func TestAlteredFilesAreFound(t *testing.T) {
	data, _ := pack(t, source(t))
	blob := blobFolder + digest([]byte(large))
	replace := func(name, old, with string) func(files) {
		return func(f files) { f[name] = bytes.Replace(f[name], []byte(old), []byte(with), 1); f.relist() }
	}
	for want, edit := range map[string]func(files){
		"does not match its digest": replace(blob, "large", "small"),
		"is missing":                func(f files) { delete(f, blob) },
		"no part of the run":        func(f files) { f["../x"] = nil },
		"another program":           func(f files) { f[programFile] = testskill.Wasm(t, "steps: [{set: 7}]", nil); f.relist() },
		"has format 2":              func(f files) { f[headerFile] = []byte(`{"svm_bundle":2,"run":[]}`) },
		"limit of 1 MiB":            func(f files) { f[headerFile] = make([]byte, 2<<20) },
		"limit of 1000 files": func(f files) {
			for i := range 50_000 {
				f[fmt.Sprint(i)] = nil
			}
		},
	} {
		f := unzip(t, data)
		edit(f)
		if _, err := read(t, f.zip()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOnlyTrustFindsAForgeryThatReplays(t *testing.T) {
	src := source(t)
	src.Key = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	data, seal := pack(t, src)
	trusted := [][]string{{seal.Head}, {seal.Signer}}
	b, err := read(t, data)
	if err != nil || b.Seal.Check(trusted[0]) != nil || b.Seal.Check(trusted[1]) != nil {
		t.Fatalf("the real one: %+v, %v", b, err)
	}
	forge := func(seq int, old, with string) vm.MemoryJournal {
		journal := slices.Clone(b.Journal)
		journal[seq].Body = strings.Replace(journal[seq].Body, old, with, 1)
		return rehash(journal)
	}
	answered := slices.IndexFunc(b.Journal, func(e vm.Entry) bool { return strings.Contains(e.Body, "alpha") })
	src.Key = nil
	for name, journal := range map[string]vm.MemoryJournal{"cut": b.Journal[:3], "rewritten": forge(answered, "alpha", "omega")} {
		src.Journal = &journal
		forged, _ := pack(t, src)
		if f, err := read(t, forged); err != nil || f.Seal.Check(trusted[0]) == nil || f.Seal.Check(trusted[1]) == nil || f.Seal.Check([]string{""}) == nil {
			t.Errorf("%s: %+v, %v", name, f, err)
		}
		signed := unzip(t, forged)
		signed[signatureFile] = unzip(t, data)[signatureFile]
		if _, err := read(t, signed.zip()); err == nil {
			t.Errorf("%s: the real signature fits", name)
		}
	}
	otherCall := forge(1, "small", "other")
	src.Journal = &otherCall
	forged, _ := pack(t, src)
	if _, err := read(t, forged); err == nil || !strings.Contains(err.Error(), "another call") {
		t.Errorf("a call that the program does not make: %v", err)
	}
	if checkBudget(vm.Entry{Body: `{"input":{"fuel":99999999999999}}`}) == nil {
		t.Error("a journal may give itself any fuel")
	}
}

func TestSecretsStayOut(t *testing.T) {
	for _, secret := range []string{`alpha"one`, `"large" res`, "description: A test"} {
		src := source(t)
		src.Secrets = map[string]string{"TOKEN": secret}
		if _, err := Write(t.Context(), io.Discard, src); err == nil || !strings.Contains(err.Error(), "value of TOKEN") {
			t.Errorf("%s: %v", secret, err)
		}
	}
}

func TestWhatCouldNotBeReadIsNotWritten(t *testing.T) {
	src := source(t)
	journal := slices.Clone(*src.Journal.(*vm.MemoryJournal))
	for i := range journal {
		journal[i].Body = strings.Replace(journal[i].Body, fmt.Sprint(`"size":`, len(large)), fmt.Sprint(`"size":`, int64(maxBlobs+1)), 1)
	}
	src.Journal = new(rehash(journal))
	if _, err := Write(t.Context(), io.Discard, src); err == nil || ir.AsError(err, "").Code != ir.ELimit {
		t.Errorf("too many bytes of blobs: %v", err)
	}
	p := &packer{zip: zip.NewWriter(&meteredWriter{io.Discard, 10_000}), digests: map[string]string{}}
	if p.add(programFile, io.LimitReader(rand.NewChaCha8([32]byte{}), 1<<20)); p.err == nil || ir.AsError(p.err, "").Code != ir.ELimit {
		t.Errorf("too long an archive: %v", p.err)
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, times := range []int{1, 10} {
		b.Run(fmt.Sprintf("%dx", times), func(b *testing.B) {
			module := testskill.Module(b, fmt.Sprintf("steps: [{each: 'range(%d)', steps: [{read: small}]}]", 500*times), nil)
			journal := &vm.MemoryJournal{}
			if _, err := module.Run(b.Context(), vm.Config{Effects: reads{}, Journal: journal}); err != nil {
				b.Fatal(err)
			}
			data, _ := pack(b, Source{Run: fromrun.Run{ID: "r"}, Program: module.Program(), Journal: journal})
			b.ReportAllocs()
			for b.Loop() {
				if got, err := read(b, data); err != nil || len(got.Attempt.Calls) != 500*times {
					b.Fatal(err)
				}
			}
		})
	}
}

// FuzzRead reaches past the hashes, which a forger can always make fit.
func FuzzRead(f *testing.F) {
	src := source(f)
	data, _ := pack(f, src)
	sound := *src.Journal.(*vm.MemoryJournal)
	for i, e := range sound {
		f.Add(uint8(i), []byte(e.Body))
	}
	f.Add(uint8(0), unzip(f, data)[headerFile])
	f.Add(uint8(0), files{headerFile: []byte("{}")}.zip())
	f.Fuzz(func(t *testing.T, seq uint8, text []byte) {
		parts, journal := unzip(t, data), slices.Clone(sound)
		parts[[]string{headerFile, journalFile, signatureFile}[seq%3]] = text
		journal[int(seq)%len(journal)].Body = string(text)
		forged := src
		forged.Journal = new(rehash(journal))
		var out bytes.Buffer
		_, _ = Write(t.Context(), &out, forged)
		for _, input := range [][]byte{text, parts.zip(), out.Bytes()} {
			if b, err := read(t, input); err == nil && b.Attempt.Skill.Program != src.Program.ID() {
				t.Errorf("accepted %+v", b)
			}
		}
	})
}
