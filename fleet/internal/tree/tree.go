// Package tree keeps folders in a blob store. A file is a blob, and a folder is a
// blob that lists its entries, so storing a folder again costs only what changed.
//
// A run's scripts may be at work in the folder, and a stored one may have come
// from anyone, so every path is opened through an [os.Root].
package tree

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/svm/svm/fleet/internal/blob"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const (
	maxEntries = 500_000
	transfers  = 16 // at once
	// A file that changed less than a clock's tick ago may change again unnoticed.
	tick = 50 * time.Millisecond
)

// An entry is a file, a folder or a symbolic link.
type entry struct {
	Name    vm.Bytes    `json:"name"`
	Mode    fs.FileMode `json:"mode"`
	Time    int64       `json:"time,omitempty"`    // a file's last change, in nanoseconds since 1970
	Content blob.Handle `json:"content,omitempty"` // none for an empty folder
	Target  vm.Bytes    `json:"target,omitempty"`
}

func tooMany() error {
	return ir.Errorf(ir.ELimit, "a run's folder may hold at most %d files and folders", maxEntries).Hintf("send less, or pack the files in an archive")
}

// A Folder is one on this machine that is stored time and again. It is for one goroutine at a time.
type Folder struct {
	Dir string
	// Skip, if set, names what is left out, by its path in Dir.
	Skip func(path string) bool

	known map[string]*node // by path, as last stored or restored
}

type node struct {
	entry
	stamp    stamp // zero unless it vouches for Content
	children []*node
}

// Store returns the handle of the folder as it is now, which is empty if the
// folder is empty or missing. Pipes, sockets and devices are left out.
func (f *Folder) Store(ctx context.Context, blobs *blob.Store) (blob.Handle, error) {
	root, err := os.OpenRoot(f.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer root.Close()
	s := &scan{Folder: f, blobs: blobs, root: root, seen: map[string]*node{}, began: time.Now()}
	s.uploads.SetLimit(transfers)
	top := &node{entry: entry{Mode: fs.ModeDir}}
	if err := errors.Join(s.walk(ctx, ".", top), s.uploads.Wait()); err != nil {
		return "", err
	}
	if err := s.list(ctx, ".", top); err != nil {
		return "", err
	}
	f.known = s.seen
	return top.Content, nil
}

type scan struct {
	*Folder
	blobs   *blob.Store
	root    *os.Root
	uploads errgroup.Group
	seen    map[string]*node
	began   time.Time
}

// open does not wait on a pipe that has taken a file's place.
func open(root *os.Root, path string) (*os.File, error) {
	return root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// unlessGone lets a scan pass over what a running script has just removed.
func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (s *scan) walk(ctx context.Context, path string, parent *node) error {
	s.seen[path] = parent
	dir, err := open(s.root, path)
	if err != nil {
		return unlessGone(err)
	}
	infos, err := dir.Readdir(-1)
	dir.Close()
	if err != nil {
		return unlessGone(err)
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	for _, info := range infos {
		path := filepath.Join(path, info.Name())
		if s.Skip != nil && s.Skip(path) {
			continue
		}
		n := &node{entry: entry{Name: vm.Bytes(info.Name()), Mode: info.Mode() & (fs.ModeType | fs.ModePerm)}}
		switch n.Mode.Type() {
		case fs.ModeDir:
			err = s.walk(ctx, path, n)
		case fs.ModeSymlink:
			var target string
			target, err = s.root.Readlink(path)
			n.Target = vm.Bytes(target)
		case 0:
			s.file(ctx, path, n, info)
		default:
			continue
		}
		if err = unlessGone(err); err != nil {
			return err
		}
		if s.seen[path] = n; len(s.seen) > maxEntries {
			return tooMany()
		}
		parent.children = append(parent.children, n)
	}
	return ctx.Err()
}

func (s *scan) file(ctx context.Context, path string, n *node, info fs.FileInfo) {
	n.Time, n.stamp = info.ModTime().UnixNano(), stampOf(info, s.began.Add(-tick))
	old := s.known[path]
	if old != nil && old.stamp == n.stamp && n.stamp != (stamp{}) && old.Content != "" {
		n.Content = old.Content
		return
	}
	s.uploads.Go(func() error {
		file, err := open(s.root, path)
		if err != nil {
			return unlessGone(err)
		}
		defer file.Close()
		if old != nil { // reading it here is cheaper than sending it
			if n.Content, err = blob.Hash(io.NewSectionReader(file, 0, math.MaxInt64)); err != nil || n.Content == old.Content {
				return err
			}
		}
		n.Content, err = s.blobs.Put(ctx, file)
		return err
	})
}

// list stores the listings of a folder and of those within it, where they have changed.
func (s *scan) list(ctx context.Context, path string, n *node) (err error) {
	for _, child := range n.children {
		if child.Mode.IsDir() {
			if err := s.list(ctx, filepath.Join(path, string(child.Name)), child); err != nil {
				return err
			}
		}
	}
	entries := n.entries()
	if old := s.known[path]; old != nil && old.Mode.IsDir() && slices.Equal(old.entries(), entries) {
		n.Content = old.Content
	} else if len(entries) > 0 {
		n.Content, err = s.blobs.PutValue(ctx, entries)
	}
	return err
}

func (n *node) entries() (entries []entry) {
	for _, child := range n.children {
		if child.Mode.IsDir() || child.Content != "" || child.Target != "" { // else it went before it was read
			entries = append(entries, child.entry)
		}
	}
	return entries
}
