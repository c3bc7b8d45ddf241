package bundle

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/evidence/fromrun"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// replayLimit bounds what fuel does not count, such as regular expressions.
const replayLimit = 2 * time.Minute

// Options say how a bundle is read.
type Options struct {
	CacheDir string // as in [vm.Options]
}

// A Bundle is a run whose parts agree with each other. Only its [Seal], held
// against something known from elsewhere, says that it is the run that was made.
type Bundle struct {
	Run     fromrun.Run
	Program *ir.Program
	Journal vm.MemoryJournal
	Attempt *evidence.Attempt
	Result  *vm.Result // of the replay
	Seal    Seal
}

// Is reports whether a path names a file that is meant as a bundle, sound or not.
func Is(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	magic := make([]byte, 4)
	_, _ = io.ReadFull(file, magic) // a shorter file is no archive
	return strings.HasSuffix(path, Extension) || string(magic) == "PK\x03\x04"
}

// Open is [Read] for a file.
func Open(ctx context.Context, path string, o Options) (*Bundle, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, ir.Errorf(ir.EInput, "%s is not a file", path).Hintf("svm export RUN writes a bundle")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, ir.AsError(err, ir.EInput)
	}
	defer file.Close()
	b, err := Read(ctx, file, info.Size(), o)
	if err != nil {
		placed := *ir.AsError(err, ir.EInput)
		return nil, placed.At(ir.Pos{File: path})
	}
	return b, nil
}

// Read checks every digest, the signature and the journal's chain, replays the
// program, and derives the evidence. It performs and unpacks nothing. A
// bundle that was altered gives [ir.EReplayDiverged].
func Read(ctx context.Context, r io.ReaderAt, size int64, o Options) (*Bundle, error) {
	a, err := openArchive(r, size)
	if err != nil {
		return nil, err
	}
	signer, err := a.readHeader()
	if err != nil {
		return nil, err
	}
	wasm, err := a.read(programFile)
	if err != nil {
		return nil, err
	}
	module, err := vm.Load(wasm, vm.Options{CacheDir: o.CacheDir})
	if err != nil {
		return nil, err
	}
	journal, err := a.readJournal()
	if err != nil {
		return nil, err
	}
	// The chain comes before the file's digest, since it can say which entry was altered.
	blobs, err := Blobs(ctx, module.Program(), &journal)
	if err != nil {
		return nil, err
	}
	if len(journal) != a.Entries || journal[a.Entries-1].Hash != a.Head {
		return nil, altered("its journal does not end as the one of %d entries that was exported", a.Entries)
	}
	if err := cmp.Or(a.checkFiles(blobs), checkBudget(journal[0])); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, replayLimit)
	defer cancel()
	b, err := Replay(limited, module, journal, a.Run)
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		return nil, overLimit("the replay", int64(replayLimit.Minutes()), "minutes")
	} else if err != nil {
		return nil, err
	}
	b.Seal.Signer = signer
	return b, nil
}

// Replay checks a run that is at hand, as [Read] checks one that was packed.
func Replay(ctx context.Context, module *vm.Module, journal vm.MemoryJournal, run fromrun.Run) (b *Bundle, err error) {
	b = &Bundle{Run: run, Program: module.Program(), Journal: journal, Seal: Seal{Entries: len(journal)}}
	if len(journal) > 0 {
		b.Seal.Head = journal[len(journal)-1].Hash
	}
	if b.Result, err = module.Replay(ctx, &journal); err != nil {
		return nil, err
	}
	b.Attempt, err = fromrun.Attempt(ctx, b.Program, &journal, run)
	return b, err
}

// End returns the receipt of the journal's last entry.
func (b *Bundle) End() evidence.Receipt {
	if b.Seal.Entries == 0 {
		return evidence.Receipt{}
	}
	return evidence.Receipt{Run: b.Run.ID, Seq: b.Seal.Entries - 1, Hash: b.Seal.Head}
}

// checkBudget refuses a journal that gives its own replay too much.
func checkBudget(start vm.Entry) error {
	var body struct{ Input vm.Input }
	switch err := json.Unmarshal([]byte(start.Body), &body); {
	case err != nil:
		return altered("its first entry cannot be read: %v", err)
	case body.Input.Fuel > maxFuel:
		return overLimit("the run's fuel", maxFuel, "units")
	case body.Input.Memory > maxMemory:
		return overLimit("the run's memory", maxMemory>>20, "MiB")
	}
	return nil
}

func altered(format string, args ...any) *ir.Error {
	return ir.Errorf(ir.EReplayDiverged, "the bundle was altered: "+format, args...).Hintf("do not rely on it; have the run exported again")
}

func notABundle(why string) *ir.Error {
	return ir.Errorf(ir.EInput, "this is not a whole bundle: %s", why).Hintf("copy it again; svm export RUN writes one")
}

// archive is a zip whose files have passed the limits.
type archive struct {
	header
	files map[string]*zip.File
}

func openArchive(r io.ReaderAt, size int64) (*archive, error) {
	if size > maxArchive {
		return nil, overLimit("the file", maxArchive>>20, "MiB")
	}
	// The library keeps a record for each name, so it may read only so much of them.
	metered := &meteredReader{r, 2 * maxHeader}
	z, err := zip.NewReader(metered, size)
	if metered.left < 0 || err == nil && len(z.File) > maxFiles {
		return nil, overLimit("the archive", maxFiles, "files")
	} else if err != nil {
		return nil, notABundle(err.Error())
	}
	metered.left = 4 * maxArchive
	a := &archive{files: map[string]*zip.File{}}
	var blobs uint64
	for _, file := range z.File {
		// The library holds each file to the size that it declares.
		size, limit := file.UncompressedSize64, limitFor(file.Name)
		if limit == maxBlobs {
			blobs += size
		}
		switch {
		case size > uint64(limit) || blobs > maxBlobs:
			return nil, overLimit(file.Name, limit>>20, "MiB")
		case a.files[file.Name] != nil:
			return nil, altered("it has two files named %.100q", file.Name)
		case file.Name != blobFolder: // zip tools list folders too
			a.files[file.Name] = file
		}
	}
	return a, nil
}

type meteredReader struct {
	io.ReaderAt
	left int64
}

func (m *meteredReader) ReadAt(p []byte, offset int64) (int, error) {
	if m.left -= int64(len(p)); m.left < 0 {
		return 0, errors.New("its files overlap")
	}
	return m.ReaderAt.ReadAt(p, offset)
}

func (a *archive) copy(w io.Writer, name string) error {
	if a.files[name] == nil {
		return altered("%.100s is missing", name)
	}
	r, err := a.files[name].Open()
	if err == nil {
		defer r.Close()
		_, err = io.Copy(w, r)
	}
	if err != nil {
		return altered("%.100s cannot be unpacked: %v", name, err)
	}
	return nil
}

func (a *archive) read(name string) ([]byte, error) {
	var data bytes.Buffer
	if file := a.files[name]; file != nil {
		data.Grow(int(file.UncompressedSize64) + bytes.MinRead)
	}
	err := a.copy(&data, name)
	return data.Bytes(), err
}

// readHeader returns the fingerprint of the key that signed it, if one did.
func (a *archive) readHeader() (signer string, err error) {
	if a.files[headerFile] == nil {
		return "", notABundle("it has no " + headerFile)
	}
	data, err := a.read(headerFile)
	if err != nil {
		return "", err
	}
	switch err := json.Unmarshal(data, &a.header); {
	case a.Version > version:
		return "", ir.Errorf(ir.EInput, "the bundle has format %d, and this svm reads format %d", a.Version, version).Hintf("upgrade svm")
	case err != nil || a.Version != version || a.Entries < 1 || strings.ContainsFunc(a.Run.ID, unicode.IsControl):
		return "", altered("%s cannot be read", headerFile)
	case a.Entries > maxEntries:
		return "", overLimit("the journal", maxEntries, "entries")
	case a.files[signatureFile] == nil:
		return "", nil
	}
	signed, err := a.read(signatureFile)
	if err != nil {
		return "", err
	}
	var s signature
	if json.Unmarshal(signed, &s) != nil || !s.covers(data) {
		return "", altered("its signature does not fit")
	}
	return fingerprint(s.Key), nil
}

// readJournal decodes one entry at a time, since a few bytes can stand for a whole one.
func (a *archive) readJournal() (journal vm.MemoryJournal, err error) {
	data, err := a.read(journalFile)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, _ := decoder.Token(); open != json.Delim('[') || !json.Valid(data) {
		return nil, altered("%s is not a list in JSON", journalFile)
	}
	for decoder.More() && len(journal) <= a.Entries {
		var e vm.Entry
		if err := decoder.Decode(&e); err != nil {
			return nil, altered("entry %d cannot be read: %v", len(journal), err)
		}
		journal = append(journal, e)
	}
	return journal, nil
}

// checkFiles makes sure that the archive holds what the journal needs and nothing else.
func (a *archive) checkFiles(blobs []string) error {
	names := []string{programFile, journalFile}
	for _, hash := range blobs {
		names = append(names, blobFolder+hash)
	}
	known := map[string]bool{headerFile: true, signatureFile: true}
	for _, name := range names {
		sum := sha256.New()
		if err := a.copy(sum, name); err != nil {
			return err
		}
		digest := hex.EncodeToString(sum.Sum(nil))
		if hash, blob := strings.CutPrefix(name, blobFolder); digest != a.Files[name] || blob && digest != hash {
			return altered("%s does not match its digest", name)
		}
		known[name] = true
	}
	for name := range a.files {
		if !known[name] {
			return altered("%.100q is no part of the run", name)
		}
	}
	return nil
}
