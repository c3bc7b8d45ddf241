package transcript

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"

	"github.com/svm/svm/internal/vocab"
)

// errForeign says that a file is no agent's transcript.
var errForeign = errors.New("it is not a transcript of Claude Code, Codex, pi, opencode or Cursor")

// Past these, the rest of a file is not read.
const (
	maxLine      = 256 << 20
	maxGaps      = 100_000
	maxExpansion = 1000 // times a compressed file's size, beyond two records
)

var (
	errEndless = errors.New("a line is over the limit of 256 MiB")
	errNoise   = errors.New("over 100,000 records are empty, damaged or of unknown kinds")
	errBomb    = errors.New("it unpacks to over 1,000 times its size")
)

// A lineReader yields the lines of a file, and passes over one that is too long without holding it.
type lineReader struct {
	*bufio.Reader
	io.Closer
	long []byte
}

// openLines opens a file, which Codex may have compressed, at an offset in its text.
func openLines(path string, offset int64) (*lineReader, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var text io.Reader = f
	if !isCompressed(path) {
		_, err = f.Seek(offset, io.SeekStart)
	} else if text, err = unpack(f); err == nil {
		_, err = io.CopyN(io.Discard, text, offset)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &lineReader{Reader: bufio.NewReaderSize(text, 64<<10), Closer: f}, nil
}

func isCompressed(path string) bool { return strings.HasSuffix(path, ".zst") }

func unpack(f *os.File) (io.Reader, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	text, err := zstd.NewReader(f, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxRecord))
	return &bounded{text, 2*maxRecord + maxExpansion*info.Size()}, err
}

// bounded fails once it has given more than a number of bytes.
type bounded struct {
	io.Reader
	left int64
}

func (b *bounded) Read(p []byte) (int, error) {
	if b.left < 0 {
		return 0, errBomb
	}
	n, err := b.Reader.Read(p)
	b.left -= int64(n)
	return n, err
}

// next returns a line and its size in the file. The error is io.EOF for a last line with no end.
func (r *lineReader) next() (line string, size int64, err error) {
	r.long = r.long[:0]
	for {
		piece, err := r.ReadSlice('\n')
		size += int64(len(piece))
		if size <= maxRecord {
			r.long = append(r.long, piece...)
		}
		switch {
		case size > maxLine:
			return "", size, errEndless
		case errors.Is(err, bufio.ErrBufferFull):
		case size > maxRecord:
			return "", size, err
		default:
			return strings.TrimSpace(strings.TrimPrefix(string(r.long), "\ufeff")), size, err
		}
	}
}

// parse reads a record, or notes the gap that it leaves.
func (s *sink) parse(text string) (gjson.Result, bool) {
	switch record := gjson.Parse(text); {
	case text == "":
		s.broken("a record that is missing or larger than 32 MiB")
	case !record.IsObject() || !valid(text):
		s.broken("a record that is cut off or damaged")
	default:
		return record, true
	}
	return gjson.Result{}, false
}

// agentOf tells whose transcript a file is from its first records.
func agentOf(path string) (string, error) {
	lines, err := openLines(path, 0)
	if err != nil {
		return "", err
	}
	defer lines.Close()
	for n, left := 0, int64(2*maxRecord); n < 200 && left > 0; n++ {
		line, size, err := lines.next()
		left -= size
		record := gjson.Parse(line)
		has := func(field string) bool { return record.Get(field).Exists() }
		switch kind := record.Get("type").Str; {
		case vocab.Among(kind, "session_meta response_item turn_context event_msg"), has("record_type"):
			return Codex, nil
		case kind == "session" && has("cwd"), kind == "message" && has("parentId"):
			return Pi, nil
		case vocab.Among(kind, "user assistant") && has("message"), kind != "" && has("sessionId"):
			return Claude, nil
		case has("role") && has("message.content"):
			return Cursor, nil
		case errors.Is(err, io.EOF):
			return "", errForeign
		case err != nil:
			return "", err
		}
	}
	return "", errForeign
}

func readerOf(agent string) func(*sink, gjson.Result) {
	switch agent {
	case Codex:
		return readCodex
	case Pi:
		return readPi
	case Cursor:
		return readCursor
	}
	return readClaude
}

// readLines reads a file from a mark, which it moves past each whole record.
func readLines(ctx context.Context, source *Source, m *mark, s *sink) error {
	lines, err := openLines(source.Path, m.Offset)
	if err != nil {
		return err
	}
	defer lines.Close()
	read := readerOf(m.Agent)
	for blanks := 0; ctx.Err() == nil; blanks++ {
		line, size, err := lines.next()
		s.at.Line, s.at.Offset, s.node, s.time = m.Lines+1, m.Offset, "", time.Time{}
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case s.gaps+blanks > maxGaps:
			return errNoise
		case err != nil && line != "" && !valid(line):
			m.Torn = true // the agent may still be writing it
			return nil
		}
		if line != "" || size > maxRecord {
			blanks = 0
			if record, ok := s.parse(line); ok {
				read(s, record)
			}
		}
		if m.Offset += size; err != nil {
			return nil
		}
		m.Lines++
	}
	return ctx.Err()
}
