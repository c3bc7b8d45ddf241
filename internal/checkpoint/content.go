package checkpoint

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// A content says where a saved file's bytes are: in a file of their own, or at a place in the pack.
type content struct {
	File string `json:"file,omitempty"`
	At   int64  `json:"at,omitempty"`
}

// contents keeps the bytes of saved files. The small ones share one file, since
// making a file costs more than all the rest of saving one.
type contents struct {
	dir    string
	pack   *os.File
	packed map[string]*content // by sum
}

func (c *contents) openPack() (err error) {
	if c.pack == nil {
		c.pack, err = os.OpenFile(filepath.Join(c.dir, "pack"), os.O_RDWR|os.O_CREATE, 0o600)
		c.packed = map[string]*content{}
	}
	return err
}

func (c *contents) close() error {
	if c.pack == nil {
		return nil
	}
	return c.pack.Close()
}

// keep stores the file at path, whose state and data are as [look] gave them.
func (c *contents) keep(path string, s *state, data []byte) error {
	if data == nil {
		return withFile(path, os.O_RDONLY, func(from *os.File) error {
			name := rand.Text()
			size, err := copyTo(filepath.Join(c.dir, name), from)
			if err == nil {
				s.Content, s.Size = &content{File: name}, size
			}
			return err
		})
	}
	if err := c.openPack(); err != nil {
		return err
	}
	if s.Content = c.packed[s.Sum]; s.Content != nil {
		return nil
	}
	at, err := c.pack.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = c.pack.Write(data)
	}
	if err == nil {
		s.Content = &content{At: at}
		c.packed[s.Sum] = s.Content
	}
	return err
}

// copyTo makes a private copy of a file, or none.
func copyTo(path string, from *os.File) (size int64, err error) {
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	if err = copyFile(to, from); err == nil {
		size, err = to.Seek(0, io.SeekEnd)
	}
	if err = errors.Join(err, to.Close()); err != nil {
		_ = os.Remove(path) // the first error says more
	}
	return size, err
}

// copyFile fills an empty file, and leaves holes where the other has them.
func copyFile(to, from *os.File) error {
	if reflink(to, from) {
		return nil
	}
	size, err := from.Seek(0, io.SeekEnd)
	for at := int64(0); err == nil && at < size; {
		start, end := nextData(from, at, size)
		_, fromErr := from.Seek(start, io.SeekStart)
		_, toErr := to.Seek(start, io.SeekStart)
		if err, at = cmp.Or(fromErr, toErr), end; err == nil {
			_, err = io.Copy(to, io.LimitReader(from, end-start))
		}
	}
	return cmp.Or(err, to.Truncate(size))
}

// use hands a saved file's bytes to read, once they are known to be whole.
func (c *contents) use(s *state, read func(io.Reader) error) error {
	damaged := errors.New("its saved copy is damaged")
	if s.Content.File != "" {
		f, err := os.Open(filepath.Join(c.dir, filepath.Base(s.Content.File)))
		if err != nil {
			return damaged
		}
		defer f.Close()
		if info, err := f.Stat(); err != nil || info.Size() != s.Size {
			return damaged
		}
		return read(f)
	}
	if err := c.openPack(); err != nil {
		return err
	}
	data, err := io.ReadAll(io.NewSectionReader(c.pack, s.Content.At, s.Size))
	if err != nil || sum(data) != s.Sum {
		return damaged
	}
	return read(bytes.NewReader(data))
}

// fill gives an open file a saved content.
func (c *contents) fill(to *os.File, s *state) error {
	return c.use(s, func(from io.Reader) error {
		if err := to.Truncate(0); err != nil {
			return err
		}
		if file, ok := from.(*os.File); ok {
			return copyFile(to, file)
		}
		_, err := io.Copy(to, from)
		return err
	})
}

// anchor is where the log keeps a name of its own for a file that lost one of
// several. Nothing short of a search could find the others again.
func (c *contents) anchor(id inode) string {
	return filepath.Join(c.dir, fmt.Sprintf("link-%d-%d", id[0], id[1]))
}
