package tree

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/svm/svm/fleet/internal/blob"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// flatten adds all that a stored folder holds to entries, by path.
func flatten(ctx context.Context, blobs *blob.Store, h blob.Handle, dir string, entries map[string]*entry) error {
	if h == "" {
		return nil
	}
	var listing []entry
	if err := blobs.GetValue(ctx, h, &listing); err != nil {
		return err
	}
	for _, e := range listing {
		name := string(e.Name)
		path := filepath.Join(dir, name)
		if !filepath.IsLocal(name) || filepath.Base(name) != name || name == "." || entries[path] != nil {
			return ir.Errorf(ir.EStore, "a stored folder has an entry named %q, which cannot be made here", name)
		}
		if entries[path] = &e; len(entries) > maxEntries {
			return tooMany()
		}
		if e.Mode.IsDir() {
			if err := flatten(ctx, blobs, e.Content, path, entries); err != nil {
				return err
			}
		}
	}
	return nil
}

// same compares two entries, either of which may be absent, by kind and content.
func same(a, b *entry) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Mode.Type() == b.Mode.Type() && (a.Mode.IsDir() || a.Content == b.Content && a.Target == b.Target)
}

// look describes what is at a path, or returns nil if nothing is.
func look(root *os.Root, path string) (*entry, error) {
	info, err := root.Lstat(path)
	if err != nil {
		return nil, unlessGone(err)
	}
	e := &entry{Mode: info.Mode()}
	switch e.Mode.Type() {
	case fs.ModeSymlink:
		target, err := root.Readlink(path)
		e.Target = vm.Bytes(target)
		return e, err
	case 0:
		file, err := open(root, path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		e.Content, err = blob.Hash(file)
		return e, err
	}
	return e, nil
}

// Apply makes in dir the changes that lead from one stored folder to another, and
// returns their paths. It changes nothing
// if that would overwrite what is in neither.
func Apply(ctx context.Context, blobs *blob.Store, dir string, from, to blob.Handle) (changed []string, err error) {
	before, after := map[string]*entry{}, map[string]*entry{}
	if err := errors.Join(flatten(ctx, blobs, from, "", before), flatten(ctx, blobs, to, "", after)); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()

	all := maps.Clone(before)
	maps.Copy(all, after)
	var conflicts, obsolete []string
	bare := map[string]bool{} // paths at which dir has no folder
	for _, path := range slices.Sorted(maps.Keys(all)) {
		old, wanted := before[path], after[path]
		if same(old, wanted) && old.Mode == wanted.Mode {
			continue
		}
		var found *entry
		if !bare[filepath.Dir(path)] { // or it would be looked for beyond a link that is to go
			if found, err = look(root, path); err != nil {
				return nil, err
			}
		}
		switch bare[path] = found == nil || !found.Mode.IsDir(); {
		case found == nil && wanted == nil, same(found, wanted) && (old == nil || found.Mode == wanted.Mode):
		case found != nil && !same(found, old) && !same(found, wanted):
			conflicts = append(conflicts, path)
		default:
			if changed = append(changed, path); found != nil && (wanted == nil || found.Mode.Type() != wanted.Mode.Type()) {
				obsolete = append(obsolete, path)
			}
		}
	}
	if len(conflicts) > 0 {
		return nil, ir.Errorf(ir.EConflict, "nothing was written to %s, since it has other content at: %.500s", dir, strings.Join(conflicts, ", ")).
			Hintf("name an empty folder")
	}
	for _, path := range slices.Backward(obsolete) {
		// A folder that holds something of the user's stays.
		if err := root.Remove(path); err != nil && (!before[path].Mode.IsDir() || after[path] != nil) {
			return nil, err
		}
	}
	return changed, write(ctx, blobs, root, changed, after)
}

// Restore fills the folder, which is empty or missing, from the store. What is
// then left as it is will not be sent back.
func (f *Folder) Restore(ctx context.Context, blobs *blob.Store, h blob.Handle) error {
	entries := map[string]*entry{}
	if err := flatten(ctx, blobs, h, "", entries); err != nil {
		return err
	}
	if err := os.MkdirAll(f.Dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(f.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	paths := slices.Sorted(maps.Keys(entries))
	f.known = map[string]*node{".": {entry: entry{Mode: fs.ModeDir, Content: h}}}
	for _, path := range paths {
		n, parent := &node{entry: *entries[path]}, f.known[filepath.Dir(path)]
		f.known[path], parent.children = n, append(parent.children, n)
	}
	return write(ctx, blobs, root, paths, entries)
}

// write makes the entries at these paths, which are sorted.
func write(ctx context.Context, blobs *blob.Store, root *os.Root, paths []string, entries map[string]*entry) error {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return entries[path] == nil })
	downloads, ctx := errgroup.WithContext(ctx)
	downloads.SetLimit(transfers)
	for _, path := range paths {
		downloads.Go(func() error {
			if e := entries[path]; !e.Mode.IsDir() {
				return place(ctx, blobs, root, path, e)
			}
			return root.MkdirAll(path, 0o777)
		})
	}
	if err := downloads.Wait(); err != nil {
		return err
	}
	// Only now, since a folder's mode may forbid writing in it.
	for _, path := range slices.Backward(paths) {
		if mode := entries[path].Mode; mode.IsDir() {
			if err := root.Chmod(path, mode.Perm()); err != nil {
				return err
			}
		}
	}
	return nil
}

// place makes a file or a link that appears whole or not at all.
func place(ctx context.Context, blobs *blob.Store, root *os.Root, path string, e *entry) error {
	err := root.MkdirAll(filepath.Dir(path), 0o777)
	if err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(path), ".svm-"+rand.Text())
	if e.Mode.IsRegular() {
		err = download(ctx, blobs, root, draft, e)
	} else {
		err = root.Symlink(string(e.Target), draft)
	}
	if err == nil {
		err = root.Rename(draft, path)
	}
	if err != nil {
		_ = root.Remove(draft) // it may never have been made
	}
	return err
}

func download(ctx context.Context, blobs *blob.Store, root *os.Root, path string, e *entry) error {
	content, err := blobs.Open(ctx, e.Content)
	if err != nil {
		return err
	}
	defer content.Close()
	file, err := root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Chmod(e.Mode.Perm()), file.Close(), root.Chtimes(path, time.Time{}, time.Unix(0, e.Time)))
}
