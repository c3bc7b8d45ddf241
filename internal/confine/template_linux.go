//go:build amd64 || arm64

package confine

import (
	"errors"
	"maps"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// maxTemplates bounds the views that a sandbox keeps. Most runs have one or two.
const maxTemplates = 4

// A template is a mount namespace that holds a view, and in which nothing runs.
// Copying it for a step costs a fraction of making its mounts again.
type template struct {
	view      *view
	dir       string
	mounts    []rule
	made      func() []mark // for each of the mounts
	namespace int
	root      int
	// hostMounts is svm's own table of mounts, which polls as changed once it has.
	hostMounts int
}

// A mark identifies a mount and the file that it shows. The zero mark is no mount.
type mark struct {
	mount uint64
	shown fileID
}

// templates are those of one sandbox, the last used first.
type templates struct {
	mu   sync.Mutex
	kept []*template
}

func (s *system) prepare(spec Spec) {
	if s.spaces == nil {
		return
	}
	v := s.view(spec)
	if fd, err := s.mountsFor(v, v.canonical(spec.Dir)); err == nil && fd >= 0 {
		unix.Close(fd)
	}
}

// mountsFor returns a new descriptor for a mount namespace that holds the view,
// or -1 if the step has to make its own mounts.
func (s *system) mountsFor(v *view, dir string) (int, error) {
	if !v.suitsTemplate(dir) {
		return -1, nil
	}
	mounts, all := v.mounts(), &s.templates
	all.mu.Lock()
	defer all.mu.Unlock()
	var t *template
	if i := slices.IndexFunc(all.kept, func(t *template) bool { return t.madeFor(v, dir, mounts) }); i >= 0 {
		t, all.kept = all.kept[i], slices.Concat(all.kept[:i], all.kept[i+1:])
		if !t.current(v) {
			t.close()
			t = nil
		}
	}
	if t == nil {
		var err error
		if t, err = s.newTemplate(v, dir, mounts); err != nil {
			return -1, err
		}
	}
	if all.kept = slices.Insert(all.kept, 0, t); len(all.kept) > maxTemplates {
		all.kept[maxTemplates].close()
		all.kept = all.kept[:maxTemplates]
	}
	return unix.FcntlInt(uintptr(t.namespace), unix.F_DUPFD_CLOEXEC, 0)
}

// suitsTemplate reports whether nothing lies under the mounts that each step makes afresh.
func (v *view) suitsTemplate(dir string) bool {
	covered := func(p string) bool { return p != "/" && withinAny(parent(p), stepMounts()) }
	for p := range v.rules {
		if covered(p) {
			return false
		}
	}
	for p := range v.links {
		if covered(p) {
			return false
		}
	}
	return !covered(dir) && !slices.ContainsFunc(stepMounts(), func(p string) bool { return v.rules[p].access == hidden })
}

func (s *system) newTemplate(v *view, dir string, mounts []rule) (*template, error) {
	hostMounts, err := unix.Open("/proc/self/mountinfo", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	fds, err := fetch(0, 2, s.spaces.fds, func(p *program) []uintptr {
		s.spaces.join(p)
		// An ordinary user can mount /proc only for processes of a namespace of its own.
		p.add("make namespaces", callHandOver, unix.CLONE_PARENT|unix.CLONE_NEWNS|unix.CLONE_NEWPID)
		namespace := p.open("open a namespace", unix.SYS_OPENAT, atCWD, p.text("/proc/self/ns/mnt"), unix.O_RDONLY)
		p.mountView(v, s.base, dir, true)
		return []uintptr{namespace, p.open("open the root", unix.SYS_OPENAT, atCWD, p.text("/"), unix.O_PATH)}
	})
	if err != nil {
		unix.Close(hostMounts)
		return nil, err
	}
	t := &template{view: v, dir: dir, mounts: mounts, namespace: fds[0], root: fds[1], hostMounts: hostMounts}
	t.made = sync.OnceValue(func() (marks []mark) {
		for _, r := range mounts {
			marks = append(marks, t.markAt(r.path))
		}
		return marks
	})
	go t.made() // while the first step starts
	return t, nil
}

func (t *template) madeFor(v *view, dir string, mounts []rule) bool {
	return t.dir == dir && slices.Equal(t.mounts, mounts) && maps.Equal(t.view.rules, v.rules) && maps.Equal(t.view.links, v.links)
}

// current reports whether making the mounts again would give the same. Replacing
// a file leaves its mount showing the old one, and takes a mount that hid it away.
func (t *template) current(v *view) bool {
	if t.hostChanged() {
		return false
	}
	for i, made := range t.made() {
		r := t.mounts[i]
		if slices.Contains(stepMounts(), r.path) {
			continue
		}
		// Only a mount that stands in a folder of the host's can be taken away.
		if made.mount == 0 || v.underHost(r.path) && t.markAt(r.path) != made || r.source != "" && v.look(r.source).id != made.shown {
			return false
		}
	}
	// Links in the run's own /tmp are there for a step to remove.
	for link, target := range v.links {
		if above := v.at(parent(link)); above.source != "" && above.source != above.path {
			if now, _ := os.Readlink(ownFile(t.root) + link); now != target {
				return false
			}
		}
	}
	return true
}

func (t *template) hostChanged() bool {
	for {
		if n, err := unix.Poll([]unix.PollFd{{Fd: int32(t.hostMounts), Events: unix.POLLPRI}}, 0); !errors.Is(err, unix.EINTR) {
			return n != 0 || err != nil
		}
	}
}

func (t *template) markAt(p string) mark {
	var stat unix.Statx_t
	err := unix.Statx(t.root, p[1:], unix.AT_SYMLINK_NOFOLLOW|unix.AT_EMPTY_PATH, unix.STATX_INO|unix.STATX_MNT_ID, &stat)
	if err != nil || stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT == 0 {
		return mark{}
	}
	return mark{stat.Mnt_id, fileID{unix.Mkdev(stat.Dev_major, stat.Dev_minor), stat.Ino}}
}

func (t *template) close() {
	t.made() // which needs the root
	closeFDs(t.root, t.namespace, t.hostMounts)
}

func (all *templates) close() {
	for _, t := range all.kept {
		t.close()
	}
}
