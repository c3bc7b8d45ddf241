package disk

import (
	"crypto/rand"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// DraftPrefix starts the name of a file that is still being written.
const DraftPrefix = ".draft-"

// Options say how a file is made.
type Options struct {
	Mode    fs.FileMode // before the umask
	Durable bool        // the file survives a power cut once the call returns
}

// Create makes a file in dir that appears whole or not at all, under the name that fill returns.
func Create(dir string, o Options, fill func(io.Writer) (name string, err error)) error {
	draft, err := os.OpenFile(filepath.Join(dir, DraftPrefix+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, o.Mode)
	if err != nil {
		return err
	}
	name, err := fill(draft)
	if err == nil && o.Durable {
		err = draft.Sync()
	}
	if closing := draft.Close(); err == nil {
		err = closing
	}
	if err == nil {
		err = os.Rename(draft.Name(), filepath.Join(dir, name))
	}
	if err != nil {
		os.Remove(draft.Name())
	} else if o.Durable {
		syncFolder(dir)
	}
	return err
}

// Replace is [Create] for a known name and content. A link at path is replaced, not followed.
func Replace(path string, data []byte, o Options) error {
	return Create(filepath.Dir(path), o, func(w io.Writer) (string, error) {
		_, err := w.Write(data)
		return filepath.Base(path), err
	})
}

// syncFolder makes a new name durable on the systems that need it and allow it.
func syncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
}

// RemoveAll is [os.RemoveAll] that also removes the read-only folders that some tools leave.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what this cannot mend
		}
		return nil
	})
	return os.RemoveAll(path)
}
