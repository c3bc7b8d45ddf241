package transcript

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/ir"
)

// Read streams the events of a conversation, taking from the cache all that was
// read before. It reports whether there was anything new, and adds the bytes of
// new lines to the set's count. What cannot be read is a gap, so it fails only
// when ctx ends. An event is valid only until emit returns.
func (set *Set) Read(ctx context.Context, source *Source, emit func(*Event)) (fresh bool, err error) {
	s := &sink{emit: emit, at: evidence.Receipt{File: source.Path}}
	m := mark{Agent: source.Agent, Stamp: source.stamp, Size: source.size}
	path := set.cachePath(source)
	old := openCached(path)
	if old != nil {
		defer old.file.Close()
	}
	if fresh = old == nil || !source.continues(&old.mark) || old.Stamp != source.stamp; !fresh {
		m, err = old.mark, old.replay(source.Path, emit)
	} else {
		w := newCacheWriter(path)
		defer w.discard()
		s.emit = func(e *Event) { w.add(source.Path, *e); emit(e) }
		if old != nil {
			if source.continues(&old.mark) {
				m.Offset, m.Lines, s.memory, err = old.Offset, old.Lines, old.Memory, old.replay(source.Path, s.emit)
			}
			old.file.Close() // Windows cannot replace an open file
		}
		if err == nil {
			err = set.advance(ctx, source, &m, s)
		}
		if err == nil {
			w.commit(m)
		}
		s.emit = emit
	}
	if ctx.Err() != nil {
		return fresh, ctx.Err()
	}
	if err != nil {
		s.broken("the rest cannot be read: " + err.Error())
	} else if m.Torn {
		s.at.Line, s.at.Offset = m.Lines+1, m.Offset
		s.broken("a record that is cut off or damaged")
	}
	return fresh, nil
}

func (set *Set) advance(ctx context.Context, source *Source, m *mark, s *sink) error {
	if source.read != nil {
		return source.read(ctx, s)
	}
	start := m.Offset
	err := readLines(ctx, source, m, s)
	set.BytesRead += m.Offset - start
	m.Memory, m.Ends = s.memory, endsOf(source.Path, m.Offset)
	return err
}

// continues reports whether what was read up to a mark is still the start of the source.
func (source *Source) continues(m *mark) bool {
	if source.read != nil || isCompressed(source.Path) {
		return m.Stamp == source.stamp
	}
	return m.Agent == source.Agent && (m.Stamp == source.stamp || source.size > m.Size) && bytes.Equal(m.Ends, endsOf(source.Path, m.Offset))
}

func (set *Set) cachePath(source *Source) string {
	return filepath.Join(set.cache, fmt.Sprintf("%.16x", sha256.Sum256([]byte(source.Path+"\x00"+source.session))))
}

// Record returns the record that a receipt points to.
func Record(ctx context.Context, r evidence.Receipt) ([]byte, error) {
	text, err := record(ctx, r)
	if err == nil && text == "" {
		err = errors.New("it is gone, or larger than 32 MiB")
	}
	if err != nil {
		return nil, ir.Errorf(ir.EInput, "cannot read the record: %v", err).At(ir.Pos{File: r.File, Line: r.Line}).
			Hintf("the transcript may have changed; audit it again")
	}
	return []byte(text), nil
}

func record(ctx context.Context, r evidence.Receipt) (string, error) {
	if info, err := os.Stat(r.File); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", errForeign
	}
	switch {
	case r.Row != "":
		db, err := openDatabase(r.File)
		if err != nil {
			return "", err
		}
		defer db.Close()
		return row(ctx, db.DB, r.Row)
	case r.Line == 0:
		data, err := disk.ReadRegular(r.File, maxRecord)
		return string(data), err
	}
	lines, err := openLines(r.File, r.Offset)
	if err != nil {
		return "", err
	}
	defer lines.Close()
	line, _, err := lines.next()
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return line, err
}
