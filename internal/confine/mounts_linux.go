//go:build amd64 || arm64

package confine

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// addMounts adds the rules that only a mount namespace can give.
func (v *view) addMounts(tmp, dir string) {
	v.set(rule{path: "/dev/shm", access: scratch, isDir: true})
	v.set(rule{path: "/dev/pts", access: readable, isDir: true})
	maps.Copy(v.links, map[string]string{
		"/dev/fd": "/proc/self/fd", "/dev/ptmx": "pts/ptmx",
		"/dev/stdin": "/proc/self/fd/0", "/dev/stdout": "/proc/self/fd/1", "/dev/stderr": "/proc/self/fd/2",
	})
	if v.at("/tmp").access != absent {
		return
	}
	// The folders that lead to a grant under the real /tmp must not pass for the
	// private one, or a write beside the grant would seem to succeed.
	for _, p := range slices.Concat(slices.Collect(maps.Keys(v.rules)), slices.Collect(maps.Keys(v.links)), []string{dir}) {
		if rest, ok := strings.CutPrefix(p, "/tmp/"); ok {
			top, _, deeper := strings.Cut(rest, "/")
			if deeper || p == dir {
				v.set(rule{path: "/tmp/" + top, access: absent, isDir: true})
			}
		}
	}
	v.set(rule{path: "/tmp", access: scratch, source: tmp, isDir: true})
}

// A mounter adds the calls that build a view as a tree of mounts.
type mounter struct {
	*program
	view, system *view
	root         uintptr
	made         map[string]bool
}

// mountView makes the view the root of the program's mount namespace. One that is
// shared leaves out what each step mounts for itself, but for /proc, without which
// an ordinary user could not mount another.
func (p *program) mountView(v, system *view, dir string, shared bool) {
	const callsPerRule = 6
	p.calls = slices.Grow(p.calls, callsPerRule*len(v.rules))
	p.isolateMounts()
	m := mounter{program: p, view: v, system: system, made: map[string]bool{}}
	// The new root goes on top of the old one. Absolute paths go on meaning the
	// host's until the pivot, while paths from m.root mean the child's.
	m.root = m.detached(v.at("/"))
	p.add("mount the root", unix.SYS_MOVE_MOUNT, m.root, p.text(""), atCWD, p.text("/"), unix.MOVE_MOUNT_F_EMPTY_PATH)
	for _, r := range v.mounts()[1:] {
		m.create(r.path, r.isDir)
		if shared && r.path != "/proc" && slices.Contains(stepMounts(), r.path) {
			continue
		}
		tree := m.detached(r)
		at, name := m.place(r.path)
		p.add("mount "+r.path, unix.SYS_MOVE_MOUNT, tree, p.text(""), at, name, unix.MOVE_MOUNT_F_EMPTY_PATH)
		p.closeFrom(tree)
	}
	for link, target := range v.links {
		if m.ours(link) {
			m.create(parent(link), true)
			at, name := m.place(link)
			p.add("link "+link, unix.SYS_SYMLINKAT, p.text(target), at, name).optional = true
			m.release(at)
		}
	}
	if !v.at(dir).access.visible() {
		m.create(dir, true)
	}
	p.add("enter the root", unix.SYS_FCHDIR, m.root)
	p.add("change the root", unix.SYS_PIVOT_ROOT, p.text("."), p.text("."))
	p.add("drop the old root", unix.SYS_UMOUNT2, p.text("."), unix.MNT_DETACH)
	p.closeFrom(m.root)
}

func (p *program) isolateMounts() {
	p.add("make mounts private", unix.SYS_MOUNT, 0, p.text("/"), 0, unix.MS_REC|unix.MS_PRIVATE)
}

// stepMounts are the mounts that no two steps share.
func stepMounts() []string { return []string{"/dev/pts", "/dev/shm", "/proc"} }

// renewMounts covers them with new ones, in a copy of a [template].
func (p *program) renewMounts(v *view) {
	m := mounter{program: p}
	for _, point := range stepMounts() {
		tree := m.detached(v.rules[point])
		p.add("mount "+point, unix.SYS_MOVE_MOUNT, tree, p.text(""), atCWD, p.text(point), unix.MOVE_MOUNT_F_EMPTY_PATH)
		p.closeFrom(tree)
	}
}

// mounts returns the root's rule, and then in order the others that take a mount.
func (v *view) mounts() []rule {
	root := v.at("/")
	root.path = "/"
	return slices.Insert(slices.DeleteFunc(v.sorted(), func(r rule) bool { return r.path == "/" || !v.needsMount(r) }), 0, root)
}

func (v *view) needsMount(r rule) bool {
	above := v.at(parent(r.path))
	if r.access.visible() {
		// One mount for nested grants, so that files can be renamed between them.
		return r.access != above.access || r.source != path.Join(above.source, strings.TrimPrefix(r.path, above.path))
	}
	if r.path == "/dev" {
		return true
	}
	if r.access == hidden && v.look(r.path) == (sight{}) {
		return false
	}
	return above.access.visible()
}

// ours reports whether a path's folder is the sandbox's rather than the host's,
// so that the path has to be made.
func (m *mounter) ours(p string) bool {
	above := m.view.at(parent(p))
	return above.source != above.path || above.source == ""
}

// create makes an empty file or folder to mount on. Nothing is made in a host's folder.
func (m *mounter) create(p string, isDir bool) {
	if p == "/" || m.made[p] || !m.ours(p) {
		return
	}
	m.made[p] = true
	m.create(parent(p), true)
	at, name := m.place(p)
	if isDir {
		m.add("make "+p, unix.SYS_MKDIRAT, at, name, 0o755).optional = true
	} else {
		m.add("make "+p, unix.SYS_MKNODAT, at, name, unix.S_IFREG|0o644).optional = true
	}
	m.release(at)
}

// place returns a descriptor and a name relative to it for a path of the child's.
// The folder is pinned first if the way there leads through one of the host's.
func (m *mounter) place(p string) (at, name uintptr) {
	if m.view.underHost(p) {
		return m.pin(m.root, parent(p), unix.RESOLVE_IN_ROOT), m.text(path.Base(p))
	}
	return m.root, m.text(p[1:])
}

// underHost reports whether the way to a path leads through a folder of the host's.
func (v *view) underHost(p string) bool {
	for p != "/" {
		if p = parent(p); v.rules[p].source != "" {
			return true
		}
	}
	return false
}

func (m *mounter) release(at uintptr) {
	if at != m.root {
		m.closeFrom(at)
	}
}

// pin opens a canonical path, and fails if a running step has put a link in it since.
func (m *mounter) pin(from uintptr, p string, resolve uint64) uintptr {
	how := &unix.OpenHow{Flags: unix.O_PATH, Resolve: resolve | unix.RESOLVE_NO_SYMLINKS}
	return m.open("open "+p, unix.SYS_OPENAT2, from, m.text(p), pointer(m.program, how), unsafe.Sizeof(*how))
}

// detached returns the mount for a rule, not yet attached. It is the first
// descriptor that the added calls leave open.
func (m *mounter) detached(r rule) uintptr {
	const inert = unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV
	switch {
	case r.path == "/proc":
		return m.freshMount("proc", inert|unix.MOUNT_ATTR_RDONLY, "hidepid", "ptraceable")
	case r.path == "/dev/pts":
		return m.freshMount("devpts", unix.MOUNT_ATTR_NOSUID, "ptmxmode", "0666")
	case r.source == "" && r.access == scratch:
		return m.freshMount("tmpfs", inert, "size", "1g")
	case r.access == hidden && !r.isDir:
		return m.bind(os.DevNull, inert|unix.MOUNT_ATTR_RDONLY) // a device that cannot be opened
	case r.source == "":
		return m.freshMount("tmpfs", inert, "mode", "0755")
	case slices.Contains(devices(), r.path):
		return m.bind(r.source, unix.MOUNT_ATTR_RDONLY)
	case r.access == readable:
		return m.bind(r.source, inert|unix.MOUNT_ATTR_RDONLY)
	}
	return m.bind(r.source, inert)
}

func (m *mounter) bind(source string, attributes uint64) uintptr {
	const whole = unix.AT_EMPTY_PATH | unix.AT_RECURSIVE
	var fd uintptr
	if _, ok := m.system.rules[source]; ok || slices.Contains(devices(), source) { // nothing to swap
		fd = m.open("bind "+source, unix.SYS_OPEN_TREE, atCWD, m.text(source), whole|unix.OPEN_TREE_CLONE)
	} else {
		fd = m.pin(atCWD, source, 0)
		m.replace(fd, m.open("bind "+source, unix.SYS_OPEN_TREE, fd, m.text(""), whole|unix.OPEN_TREE_CLONE))
	}
	attr := &unix.MountAttr{Attr_set: attributes}
	m.add("restrict "+source, unix.SYS_MOUNT_SETATTR, fd, m.text(""), whole, pointer(m.program, attr), unsafe.Sizeof(*attr))
	return fd
}

// freshMount makes a new file system with options given as names and values.
func (p *program) freshMount(kind string, attributes uintptr, options ...string) uintptr {
	what := "mount " + kind
	fd := p.open(what, unix.SYS_FSOPEN, p.text(kind))
	for option := range slices.Chunk(options, 2) {
		p.add(what, unix.SYS_FSCONFIG, fd, unix.FSCONFIG_SET_STRING, p.text(option[0]), p.text(option[1]))
	}
	p.add(what, unix.SYS_FSCONFIG, fd, unix.FSCONFIG_CMD_CREATE)
	p.replace(fd, p.open(what, unix.SYS_FSMOUNT, fd, 0, attributes))
	return fd
}

// replace moves the last descriptor to the place of an earlier one.
func (p *program) replace(earlier, last uintptr) {
	p.add("move a descriptor", unix.SYS_DUP3, last, earlier)
	p.closeFrom(last)
}
