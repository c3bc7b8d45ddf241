package transcript

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"errors"
	"hash"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/svm/svm/internal/evidence"
)

// A cache file holds the events of one conversation as a gob stream, then its
// mark as JSON, then 32 bits each for the mark's length and a checksum of all
// before it. It is replaced whole, so audits may run at once. Receipts leave out
// the name of the conversation's own file.
//
// cacheVersion changes with that form, and whenever a reader would give other events.
const cacheVersion = 2

// A mark says how far a source has been read.
type mark struct {
	Version int
	Agent   string
	Stamp   string // of the source when it was read
	Events  int
	Memory  memory

	// For a file of lines.
	Size   int64
	Offset int64
	Lines  int
	Ends   []byte // a hash of the first and last bytes before Offset
	Torn   bool   // part of a record follows Offset
}

// endsOf tells a file that has only grown from one that was replaced, without reading all of it.
func endsOf(path string, offset int64) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	size, sum := min(offset, 4<<10), sha256.New()
	if _, err := io.Copy(sum, io.MultiReader(io.NewSectionReader(f, 0, size), io.NewSectionReader(f, offset-size, size))); err != nil {
		return nil
	}
	return sum.Sum(nil)
}

type cached struct {
	mark
	file *os.File
}

// openCached returns nil unless the file is whole and of this version.
func openCached(path string) *cached {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	if c := (&cached{file: f}); c.check() && c.Version == cacheVersion {
		return c
	}
	f.Close()
	return nil
}

func (c *cached) check() bool {
	var foot [8]byte
	end, err := c.file.Seek(-int64(len(foot)), io.SeekEnd)
	if err != nil {
		return false
	}
	sum := crc32.NewIEEE()
	_, footErr := c.file.ReadAt(foot[:], end)
	_, sumErr := io.Copy(sum, io.NewSectionReader(c.file, 0, end+4))
	size := int64(binary.LittleEndian.Uint32(foot[:]))
	return footErr == nil && sumErr == nil && sum.Sum32() == binary.LittleEndian.Uint32(foot[4:]) && size <= end &&
		json.NewDecoder(io.NewSectionReader(c.file, end-size, size)).Decode(&c.mark) == nil
}

func (c *cached) replay(file string, emit func(*Event)) error {
	if _, err := c.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	events := gob.NewDecoder(bufio.NewReaderSize(c.file, 64<<10))
	var e Event
	for range c.Events {
		e = Event{At: evidence.Receipt{File: file}}
		if err := events.Decode(&e); err != nil {
			return err
		}
		emit(&e)
	}
	return nil
}

// A cacheWriter that fails only costs the next audit its time, so it reports nothing.
type cacheWriter struct {
	path   string
	file   *os.File
	sum    hash.Hash32
	buffer *bufio.Writer
	events *gob.Encoder
	count  int
	err    error
}

func newCacheWriter(path string) *cacheWriter {
	w := &cacheWriter{path: path, sum: crc32.NewIEEE()}
	if w.err = os.MkdirAll(filepath.Dir(path), 0o700); w.err == nil {
		w.file, w.err = os.CreateTemp(filepath.Dir(path), "new-")
	}
	w.buffer = bufio.NewWriterSize(io.MultiWriter(w.file, w.sum), 64<<10)
	w.events = gob.NewEncoder(w.buffer)
	return w
}

func (w *cacheWriter) add(file string, e Event) {
	if e.At.File == file {
		e.At.File = ""
	}
	if w.count++; w.err == nil {
		w.err = w.events.Encode(&e)
	}
}

func (w *cacheWriter) commit(m mark) {
	m.Version, m.Events = cacheVersion, w.count
	data, err := json.Marshal(m)
	if w.err != nil || err != nil {
		return
	}
	_, err = w.buffer.Write(binary.LittleEndian.AppendUint32(data, uint32(len(data))))
	if errors.Join(err, w.buffer.Flush(), binary.Write(w.file, binary.LittleEndian, w.sum.Sum32()), w.file.Close()) == nil {
		w.err = os.Rename(w.file.Name(), w.path)
	}
}

// discard removes what was not committed.
func (w *cacheWriter) discard() {
	if w.file != nil {
		w.file.Close()
		os.Remove(w.file.Name())
	}
}
