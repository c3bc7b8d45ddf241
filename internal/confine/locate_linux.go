//go:build amd64 || arm64

package confine

import (
	"errors"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A name is how a system call refers to a file.
type name struct {
	dir     int    // the caller's descriptor that a relative path starts from
	address uint64 // of the path
	flags   int    // AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH
	isFile  bool   // there is no path, and dir is the file
}

func (r *request) path(i int) name { return name{dir: unix.AT_FDCWD, address: r.args[i]} }
func (r *request) at(i int) name   { return name{dir: r.int(i), address: r.args[i+1]} }
func (r *request) file() name      { return name{dir: r.int(0), isFile: true} }

func (r *request) atOrFile() name {
	if r.args[1] == 0 {
		return r.file()
	}
	return r.at(0)
}

func (n name) with(flags int) name {
	n.flags = flags
	return n
}

// ownFiles is where a process finds its descriptors.
const ownFiles = "/proc/self/fd/"

func ownFile(fd int) string { return ownFiles + strconv.Itoa(fd) }

// absolute returns the path that a name stands for, with its links unresolved.
func (r *request) absolute(n name) (string, error) {
	var text string
	var err error
	if !n.isFile {
		if text, err = r.readString(n.address); err != nil || strings.HasPrefix(text, "/") {
			return text, err
		}
	}
	start := ownFile(n.dir)
	if n.dir == unix.AT_FDCWD {
		start = "/proc/self/cwd"
	}
	switch {
	case text != "":
		return start + "/" + text, nil
	case n.isFile || n.flags&unix.AT_EMPTY_PATH != 0:
		return start, nil
	}
	return "", unix.ENOENT
}

// resolve returns the canonical form of a path as the caller sees it. If the
// path ends at one of the caller's descriptors, so does the result.
func (r *request) resolve(p string, followLast bool) (string, error) {
	var buffer [unix.PathMax]byte
	start := "/" // a folder as the kernel names it, and so with no link on the way
	return resolve(p, func(step string, last bool) (string, error) {
		if step == "/proc/thread-self" {
			return "self", nil
		}
		if step == "/proc" || step == "/proc/self" || step+"/" == ownFiles {
			return "", nil
		}
		if own, ok := strings.CutPrefix(step, "/proc/self/"); ok {
			if own != "cwd" && (last || !strings.HasPrefix(own, "fd/")) {
				return "", nil
			}
			target, err := os.Readlink(r.proc(own))
			if err == nil && !path.IsAbs(target) {
				err = unix.ENOTDIR
			}
			start = target
			return target, err
		}
		if last && !followLast || within(start, step) {
			return "", nil
		}
		size, err := unix.Readlinkat(r.root, step[1:], buffer[:])
		switch {
		case err == nil:
			return string(buffer[:size]), nil
		case errors.Is(err, unix.EINVAL), errors.Is(err, unix.ENOENT):
			return "", nil // if it is missing, opening it will tell
		}
		return "", err
	})
}

// pin opens a canonical path of the step's without following any link, so that
// what is judged by its path is what gets changed.
func (r *request) pin(p string, flags uint64) (int, error) {
	return r.hold(unix.Openat2(r.root, p, &unix.OpenHow{
		Flags:   flags | unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC,
		Resolve: unix.RESOLVE_IN_ROOT | unix.RESOLVE_NO_SYMLINKS,
	}))
}

// An entry is a place in a folder, which may be empty.
type entry struct {
	path string // canonical
	dir  int
	base string // with a final slash if the caller gave one
	kind uint32 // S_IFREG and so on, or 0 if nothing is there
}

func (r *request) entry(n name) (entry, error) {
	p, err := r.absolute(n)
	if err != nil {
		return entry{}, err
	}
	trimmed := strings.TrimRight(p, "/")
	base := trimmed[strings.LastIndexByte(trimmed, '/')+1:]
	real, err := r.resolve("/"+trimmed, false)
	if err != nil {
		return entry{}, err
	}
	e, err := r.entryAt(real)
	if base == "." || base == ".." || base == "" {
		e.base = "." // which the kernel neither creates, moves nor removes
	} else if trimmed != p {
		e.base += "/"
	}
	return e, err
}

func (r *request) entryAt(p string) (entry, error) {
	e := entry{path: p, base: path.Base(p)}
	var err error
	if e.dir, err = r.pin(parent(p), unix.O_DIRECTORY); err != nil {
		return e, r.missing(p, err)
	}
	var stat unix.Stat_t
	if unix.Fstatat(e.dir, e.base, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil {
		e.kind = stat.Mode & unix.S_IFMT
	}
	return e, nil
}

// missing notes a refusal if a path was not found because it lies outside the view.
func (r *request) missing(p string, err error) error {
	if errors.Is(err, unix.ENOENT) && r.view.at(p).access == absent {
		_ = r.refuse(Refusal{Path: p})
	}
	return err
}

// An object is an existing file.
type object struct {
	fd   int
	stat unix.Stat_t
	path string // canonical, or empty if the file has none in the view
}

func (o *object) kind() uint32 { return o.stat.Mode & unix.S_IFMT }

// locate returns the canonical path of the file that a name refers to.
func (r *request) locate(n name) (real string, wantsFolder bool, err error) {
	p, err := r.absolute(n)
	if err != nil {
		return "", false, err
	}
	wantsFolder = strings.HasSuffix(p, "/")
	real, err = r.resolve(p, wantsFolder || n.flags&unix.AT_SYMLINK_NOFOLLOW == 0)
	return real, wantsFolder, err
}

func (r *request) objectAt(p string) (o object, err error) {
	number, isDescriptor := strings.CutPrefix(p, ownFiles)
	if !isDescriptor {
		if o.fd, err = r.pin(p, 0); err != nil {
			return o, err
		}
		o.path = p
		return o, unix.Fstat(o.fd, &o.stat)
	}
	if strings.Contains(number, "/") {
		return o, unix.ENOTDIR
	}
	if o.fd, err = r.hold(unix.Open(r.proc("fd/"+number), unix.O_PATH|unix.O_CLOEXEC, 0)); err != nil {
		return o, err
	}
	if err := unix.Fstat(o.fd, &o.stat); err != nil || !r.waiting() {
		return o, unix.EBADF
	}
	// A descriptor from outside has a path that may mean another file inside.
	if claimed, _ := os.Readlink(ownFile(o.fd)); path.IsAbs(claimed) && !within(claimed, "/proc") {
		if same, err := r.objectAt(claimed); err == nil && idOf(&same.stat) == idOf(&o.stat) {
			o.path = claimed
		}
	}
	return o, nil
}

// nameless reports whether a file is in no folder: deleted, in memory, a pipe or a socket.
func (o *object) nameless() bool {
	if o.stat.Nlink == 0 {
		return true
	}
	claimed, err := os.Readlink(ownFile(o.fd))
	return err == nil && !path.IsAbs(claimed)
}
