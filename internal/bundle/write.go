package bundle

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/svm/svm/internal/evidence/fromrun"
	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Source is a run to be packed.
type Source struct {
	Run     fromrun.Run
	Program *ir.Program
	Journal vm.Journal
	// Blobs opens a large result. It may be nil if the journal names none.
	Blobs func(hash string) (io.ReadCloser, error)
	// Key, if set, signs the bundle.
	Key ed25519.PrivateKey
	// Secrets are values, by name, that must not be in the bundle. A journal
	// cannot be edited, so a run that holds one is refused.
	Secrets map[string]string
}

// Write packs a run, finished or not. The same source gives the same bytes.
// After an error, what was written is to be thrown away.
func Write(ctx context.Context, w io.Writer, src Source) (*Seal, error) {
	var journal vm.MemoryJournal
	size := 0
	for e, err := range src.Journal.Entries(ctx) {
		if size += len(e.Body); err != nil {
			return nil, err
		} else if size > maxFile || len(journal) == maxEntries {
			return nil, overLimit("the journal", maxFile>>20, "MiB and a million entries")
		} else if !utf8.ValidString(e.Body) {
			return nil, ir.Errorf(ir.EStore, "journal entry %d is not UTF-8, so JSON cannot carry it", e.Seq).Hintf("check the run here, with svm verify")
		}
		journal = append(journal, e)
	}
	if len(journal) == 0 {
		return nil, ir.Errorf(ir.EUsage, "run %s never began, so there is nothing to export", src.Run.ID).Hintf("svm trace %s says why", src.Run.ID)
	}
	if err := checkBudget(journal[0]); err != nil {
		return nil, err
	}
	blobs, err := blobSizes(ctx, src.Program, &journal)
	if err := cmp.Or(err, checkBlobs(blobs)); err != nil {
		return nil, err
	}
	wasm, err := vm.Link(src.Program)
	if err != nil {
		return nil, err
	}
	seal := &Seal{Entries: len(journal), Head: journal[len(journal)-1].Hash}
	p := &packer{zip: zip.NewWriter(&meteredWriter{w, maxArchive}), digests: map[string]string{}, secrets: src.Secrets}
	for _, file := range src.Program.Files { // the module holds them compressed
		p.copy(io.Discard, "the skill's "+file.Path, bytes.NewReader(file.Data))
	}
	p.add(programFile, bytes.NewReader(wasm))
	p.addJSON(journalFile, journal)
	for _, hash := range slices.Sorted(maps.Keys(blobs)) {
		p.addBlob(src.Blobs, hash)
	}
	head := p.addJSON(headerFile, header{version, src.Run, seal.Entries, seal.Head, p.digests})
	if src.Key != nil {
		s := sign(src.Key, head)
		p.addJSON(signatureFile, s)
		seal.Signer = fingerprint(s.Key)
	}
	if p.err != nil {
		return nil, p.err
	}
	return seal, p.zip.Close()
}

// checkBlobs refuses more than a bundle may hold beside its four other files.
func checkBlobs(sizes map[string]int64) error {
	var total int64
	for _, size := range sizes {
		total += size
	}
	if total > maxBlobs || len(sizes) > maxFiles-4 {
		return overLimit("what the run read", maxBlobs>>20, "MiB and 1,000 files")
	}
	return nil
}

// meteredWriter refuses an archive that could not be read again.
type meteredWriter struct {
	io.Writer
	left int64
}

func (m *meteredWriter) Write(p []byte) (int, error) {
	if m.left -= int64(len(p)); m.left < 0 {
		return 0, overLimit("the file", maxArchive>>20, "MiB")
	}
	return m.Writer.Write(p)
}

// packer adds files to an archive until the first error.
type packer struct {
	zip     *zip.Writer
	digests map[string]string
	secrets map[string]string
	err     error
}

func (p *packer) add(name string, r io.Reader) {
	var w io.Writer
	if p.err == nil {
		w, p.err = p.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)})
	}
	sum := sha256.New()
	if size := p.copy(io.MultiWriter(w, sum), name, r); size > limitFor(name) {
		p.err = overLimit(name, limitFor(name)>>20, "MiB")
	}
	p.digests[name] = hex.EncodeToString(sum.Sum(nil))
}

func (p *packer) copy(w io.Writer, name string, r io.Reader) (size int64) {
	if p.err == nil {
		size, p.err = io.Copy(io.MultiWriter(newSieve(name, p.secrets), w), r)
	}
	return size
}

func (p *packer) addJSON(name string, value any) []byte {
	data, err := plainjson.Marshal(value)
	if data = append(data, '\n'); p.err == nil {
		p.err = err
	}
	p.add(name, bytes.NewReader(data))
	return data
}

func (p *packer) addBlob(open func(string) (io.ReadCloser, error), hash string) {
	if p.err != nil {
		return
	}
	if open == nil {
		p.err = ir.Errorf(ir.EStore, "the journal names blob %.64s, and this host keeps none", hash)
		return
	}
	var blob io.ReadCloser
	if blob, p.err = open(hash); p.err == nil {
		defer blob.Close()
		p.add(blobFolder+hash, blob)
	}
}

// sieve is a writer that fails on a secret.
type sieve struct {
	file    string
	forms   map[string]string // the secret's name, by each way to spell its value
	longest int
	tail    []byte // of the last write, in case a secret lies across two
}

func newSieve(file string, secrets map[string]string) *sieve {
	s := &sieve{file: file, forms: map[string]string{}}
	for name, form := range secrets {
		for range 3 { // as it is, in an entry's body, and in journal.json
			s.forms[form], s.longest = name, max(s.longest, len(form))
			quoted, _ := vm.Bytes(form).MarshalJSON() // never fails
			form = string(quoted[1 : len(quoted)-1])
		}
	}
	return s
}

func (s *sieve) Write(p []byte) (int, error) {
	if len(s.forms) == 0 {
		return len(p), nil
	}
	text := append(s.tail, p...)
	for _, form := range slices.Sorted(maps.Keys(s.forms)) {
		if name := s.forms[form]; bytes.Contains(text, []byte(form)) {
			return 0, ir.Errorf(ir.EUsage, "%s holds the value of %s, which looks like a secret", s.file, name).
				Hintf("run the skill again with secret:%s in place of env:%[1]s; if it is no secret, add --reveal %[1]s", name)
		}
	}
	s.tail = text[max(len(text)-s.longest, 0):]
	return len(p), nil
}
