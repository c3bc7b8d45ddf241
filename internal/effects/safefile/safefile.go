// Package safefile opens exactly the file that was checked. Callers follow a
// path's links and judge the result; this package then follows none, so a link
// that appears in between leads nowhere, not even elsewhere in the same folder.
package safefile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Reasons for refusing a file.
var (
	ErrFolder  = errors.New("it is a folder")
	ErrSpecial = errors.New("it is a pipe, socket or device, not a plain file")
	ErrLink    = errors.New("it leads through a loop of links, or changed while it was opened")
)

// A Place is a path without links, under a folder that no run can replace.
type Place struct {
	Top, Path string
	// Via gives the name by which Top is really opened. By default that is Top.
	Via func(string) string
	// Draft names the file that [Place.Replace] fills first. By default it is random.
	Draft string
}

// parent opens the folder that holds the file, and returns the file's name in it.
func (p Place) parent(create bool) (*os.Root, string, error) {
	top := p.Top
	if top == p.Path {
		top = filepath.Dir(top)
	}
	rel, err := filepath.Rel(top, p.Path)
	if err != nil {
		return nil, "", err
	}
	if p.Via != nil {
		top = p.Via(top)
	}
	if create {
		if err := os.MkdirAll(top, 0o777); err != nil {
			return nil, "", err
		}
	}
	if info, err := os.Stat(top); err == nil && !info.IsDir() {
		return nil, "", syscall.ENOTDIR
	}
	dir, err := os.OpenRoot(top)
	names := strings.Split(rel, string(filepath.Separator))
	for _, name := range names[:len(names)-1] {
		if err != nil {
			break
		}
		outer := dir
		dir, err = descend(outer, name, create)
		outer.Close()
	}
	return dir, names[len(names)-1], err
}

func descend(dir *os.Root, name string, create bool) (*os.Root, error) {
	seen, err := dir.Lstat(name)
	if create && errors.Is(err, fs.ErrNotExist) {
		if err = dir.Mkdir(name, 0o777); err == nil || errors.Is(err, fs.ErrExist) {
			seen, err = dir.Lstat(name)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case seen.Mode()&fs.ModeSymlink != 0:
		return nil, ErrLink
	case !seen.IsDir():
		return nil, syscall.ENOTDIR
	}
	// With the dot, a pipe that takes the folder's place is an error and not a wait.
	inner, err := dir.OpenRoot(name + "/.")
	if err != nil {
		return nil, err
	}
	if opened, err := inner.Stat("."); err != nil || !os.SameFile(seen, opened) {
		inner.Close()
		return nil, ErrLink
	}
	return inner, nil
}

// open opens a plain file that exists, and never waits for the other end of a pipe.
func open(dir *os.Root, name string, flag int) (*os.File, fs.FileInfo, error) {
	// Another step may be replacing the file, which is no reason to fail.
	for range 10 {
		seen, err := dir.Lstat(name)
		switch {
		case err != nil:
			return nil, nil, err
		case seen.IsDir():
			return nil, nil, ErrFolder
		case seen.Mode()&fs.ModeSymlink != 0:
			return nil, nil, ErrLink
		case !seen.Mode().IsRegular():
			return nil, nil, ErrSpecial
		}
		f, err := dir.OpenFile(name, flag|syscall.O_NONBLOCK, 0)
		if err != nil {
			return nil, nil, err
		}
		if opened, err := f.Stat(); err == nil && os.SameFile(seen, opened) && opened.Mode().IsRegular() {
			return f, opened, nil
		}
		f.Close()
	}
	return nil, nil, ErrLink
}

// Open opens the file for reading.
func (p Place) Open() (*os.File, error) {
	dir, name, err := p.parent(false)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	f, _, err := open(dir, name, os.O_RDONLY)
	return f, err
}

// Append adds content to the file, making it and its folders if need be.
func (p Place) Append(content io.Reader) error {
	dir, name, err := p.parent(true)
	if err != nil {
		return err
	}
	defer dir.Close()
	f, err := dir.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		if _, missing := dir.Lstat(name); missing != nil {
			return err
		}
		if f, _, err = open(dir, name, os.O_WRONLY|os.O_APPEND); err != nil {
			return err
		}
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Close())
}

// Replace gives the file new content, all at once or not at all, and keeps its
// mode and owner. It makes the file and its folders if need be.
func (p Place) Replace(content io.Reader) error {
	dir, name, err := p.parent(true)
	if err != nil {
		return err
	}
	defer dir.Close()
	// Renaming would succeed over a file that its mode makes read-only.
	mode := fs.FileMode(0o666)
	current, old, err := open(dir, name, os.O_WRONLY)
	if err == nil {
		current.Close()
		mode = 0o600
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	draft := cmp.Or(p.Draft, ".svm-"+rand.Text())
	f, err := dir.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = io.Copy(f, content); err == nil && old != nil {
		keepOwner(f, old)
		err = errors.Join(f.Chmod(old.Mode().Perm()), f.Sync())
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = dir.Rename(draft, name)
	}
	if err != nil {
		_ = dir.Remove(draft) // the first error says more
	}
	return err
}
