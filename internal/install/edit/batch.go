package edit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/ir"
)

// Limits on a file.
const (
	maxFile             = 32 << 20 // Claude Code's also holds history
	maxTOML             = 1 << 20
	maxValues, maxDepth = 500_000, 1000 // of JSON
)

// Change says what a batch does to one file.
type Change struct {
	File    string   `json:"file"`
	Added   []string `json:"added,omitempty"`
	Removed []string `json:"removed,omitempty"`
}

// Batch is a set of changes that has not been written.
type Batch struct {
	Changes []Change
	// During must be stored before Commit, and After once it has succeeded.
	During, After Ledger

	writes []func() error
}

// Toward works out the changes that leave just the wanted edits in place. It
// writes nothing. Files that gain are written in the order of want, and then
// those that only lose, in the reverse of the order that they gained in.
func (l Ledger) Toward(want []Edit) (*Batch, error) {
	b := &Batch{During: Ledger{Shapes: slices.Clone(l.Shapes), Made: slices.Clone(l.Made)}}
	var paths []string
	for _, e := range want {
		paths = appendNew(paths, e.File)
	}
	for _, e := range slices.Backward(l.Edits) {
		paths = appendNew(paths, e.File)
	}
	for _, path := range paths {
		elsewhere := func(e Edit) bool { return e.File != path }
		had, wanted := slices.DeleteFunc(slices.Clone(l.Edits), elsewhere), slices.DeleteFunc(slices.Clone(want), elsewhere)
		if slices.Concat(had, wanted)[0].Op == Unlink {
			b.planLink(path, had, wanted)
		} else if err := b.planFile(path, had, wanted); err != nil {
			return nil, err
		}
	}
	lost := slices.DeleteFunc(slices.Clone(l.Edits), func(e Edit) bool { return slices.ContainsFunc(b.After.Edits, e.same) })
	b.During.Edits = slices.Concat(lost, b.After.Edits)
	b.After.Made = b.During.Made
	return b, nil
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func (b *Batch) planFile(path string, had, wanted []Edit) error {
	f, err := open(path)
	if err != nil {
		return err
	}
	change := Change{File: path}
	for _, e := range slices.Backward(had) {
		if slices.ContainsFunc(wanted, e.same) {
			continue
		}
		before := f.text
		if err := f.undo(e); err != nil {
			return f.fault(err)
		}
		if f.text != before {
			change.Removed = append(change.Removed, e.String())
		}
	}
	for i, e := range wanted {
		if slices.ContainsFunc(wanted[:i], e.same) {
			continue
		}
		earlier := slices.IndexFunc(had, e.same)
		if earlier >= 0 {
			e = had[earlier]
		}
		added, err := f.apply(&e)
		switch {
		case errors.Is(err, errTaken) && earlier < 0:
			return ir.Errorf(ir.EUsage, "%s holds %s, which svm did not add", path, cmp.Or(strings.Join(e.Key, "."), "text")).
				Hintf("rename or remove it, and repeat the command")
		case err != nil && !errors.Is(err, errTaken):
			return f.fault(err)
		case added:
			change.Added = append(change.Added, e.String())
		case earlier < 0:
			continue // it is the user's own, and stays theirs
		}
		b.After.Edits = append(b.After.Edits, e)
	}
	b.tidy(f)
	if len(change.Added)+len(change.Removed) == 0 && f.mark+f.text == string(f.before) {
		return nil
	}
	if err := f.writable(); err != nil {
		return err
	}
	if grown := len(f.mark + f.text); grown > limitOf(path) { // or the edits could not be taken back
		return tooLarge(path, fmt.Sprintf("%d MiB, with svm's additions", limitOf(path)>>20))
	}
	for missing := path; !exists(missing) && missing != filepath.Dir(missing); missing = filepath.Dir(missing) {
		b.During.Made = appendNew(b.During.Made, missing)
	}
	b.Changes, b.writes = append(b.Changes, change), append(b.writes, f.save)
	return nil
}

// tidy takes away the file's shapes that hold nothing, the innermost first.
func (b *Batch) tidy(f *file) {
	b.During.Shapes = append(b.During.Shapes, f.shapes...)
	var kept []Shape
	for _, s := range slices.Backward(b.During.Shapes) {
		if s.File == f.path && !f.restore(s) {
			kept = append(kept, s)
		}
	}
	slices.Reverse(kept)
	if slices.ContainsFunc(b.After.Edits, func(e Edit) bool { return e.File == f.path }) {
		b.After.Shapes = append(b.After.Shapes, kept...)
	}
}

func (b *Batch) planLink(path string, had, wanted []Edit) {
	target, _ := os.Readlink(path)
	switch {
	case len(wanted) > 0:
		b.After.Edits = append(b.After.Edits, wanted[0])
		if target == wanted[0].Value {
			b.Changes = append(b.Changes, Change{File: path, Added: []string{wanted[0].String()}})
			b.writes = append(b.writes, func() error { return os.Remove(path) })
		}
	case !exists(path) && exists(filepath.Dir(path)):
		last := had[len(had)-1]
		b.Changes = append(b.Changes, Change{File: path, Removed: []string{last.String()}})
		b.writes = append(b.writes, func() error { return os.Symlink(last.Value, path) })
	}
}

// Commit writes the changes. Each file is replaced whole or not at all.
func (b *Batch) Commit() error {
	for _, e := range b.During.Edits {
		_ = os.Remove(target(e.File) + draftSuffix) // left by a process that was killed
	}
	for i, write := range b.writes {
		if err := write(); err != nil {
			return ir.Errorf(ir.EUsage, "cannot write %s: %v", b.Changes[i].File, cause(err)).
				Hintf("repeat the command to finish; nothing is lost")
		}
	}
	made := slices.Clone(b.After.Made)
	slices.SortFunc(made, func(a, b string) int { return len(b) - len(a) }) // the innermost first
	b.After.Made = slices.DeleteFunc(made, func(path string) bool {
		info, err := os.Lstat(path)
		return err != nil || (info.IsDir() || info.Size() == 0) && os.Remove(path) == nil
	})
	if len(b.After.Edits) == 0 {
		b.After = Ledger{} // what is left has been put to other uses
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

func limitOf(path string) int {
	if strings.HasSuffix(path, ".toml") {
		return maxTOML
	}
	return maxFile
}

func open(path string) (*file, error) {
	info, err := os.Stat(path)
	var data []byte
	limit := int64(limitOf(path))
	switch {
	case errors.Is(err, fs.ErrNotExist) && exists(path):
		err = errors.New("it is a link to nothing")
	case errors.Is(err, fs.ErrNotExist):
		return newFile(path, nil, false)
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a file")
	case info.Size() > limit:
		err = tooLarge(path, fmt.Sprintf("%d MiB", limit>>20))
	default:
		data, err = disk.Read(path, limit)
	}
	if err != nil {
		return nil, (&file{path: path}).fault(cause(err))
	}
	return newFile(path, data, true)
}

// writable refuses a read-only file, which a rename would replace all the same.
func (f *file) writable() error {
	if info, err := os.Stat(f.path); err == nil && info.Mode().Perm()&0o200 == 0 {
		return ir.Errorf(ir.EUsage, "%s is read-only", f.path).Hintf("make it writable, or leave this agent out with --agent")
	}
	return nil
}

func (f *file) save() error {
	if now, err := disk.ReadRegular(f.path, maxFile); f.exists != (err == nil) || !bytes.Equal(now, f.before) {
		return errors.New("another program has just changed it")
	}
	return Replace(f.path, []byte(f.mark+f.text))
}

const draftSuffix = ".svm-new"

func target(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Replace gives a file new content in one step. It keeps the file's mode and any
// link that leads to it; a new file is private.
func Replace(path string, data []byte) error {
	path = target(path)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// Callers hold a lock, and with one name the next write clears what a killed one left.
	draft := path + draftSuffix
	_ = os.Remove(draft)
	out, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	_, err = out.Write(data)
	if info, missing := os.Stat(path); missing == nil {
		err = errors.Join(err, out.Chmod(info.Mode().Perm()))
	}
	if err = errors.Join(err, out.Sync(), out.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
