//go:build amd64 || arm64

package confine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/ir"
)

// layers are a sandbox's mounted [Overlay]. They live in a mount namespace that
// each step starts from, so that all steps, and svm through root, share one view.
type layers struct {
	Overlay
	root int
}

// overlay mounts the layers, and returns the way to their root.
func (s *system) overlay(o *Overlay) (string, error) {
	if s.spaces == nil {
		return "", errors.New("this system gives svm no namespaces")
	}
	if err := checkMounts(o); err != nil {
		return "", err
	}
	if err := disk.RemoveAll(o.Work); err != nil { // the kernel leaves folders there with no permissions
		return "", err
	}
	work := make([]string, len(o.Folders))
	for i := range work {
		work[i] = filepath.Join(o.Work, strconv.Itoa(i))
		if err := os.MkdirAll(work[i], 0o700); err != nil {
			return "", err
		}
	}
	fds, err := fetch(0, 2, s.spaces.fds, func(p *program) []uintptr {
		s.spaces.join(p)
		p.add("make a mount namespace", unix.SYS_UNSHARE, unix.CLONE_NEWNS)
		p.isolateMounts()
		m := mounter{program: p, system: s.base}
		// All is opened before anything is covered, since the store may lie under a layer.
		var trees []uintptr
		for i, folder := range o.Folders {
			trees = append(trees, m.overlay(folder, o.Upper+folder, work[i]))
		}
		for _, folder := range o.Real {
			trees = append(trees, m.bind(folder, 0))
		}
		for i, folder := range slices.Concat(o.Folders, o.Real) {
			at := m.pin(atCWD, folder, 0)
			p.add("cover "+folder, unix.SYS_MOVE_MOUNT, trees[i], p.text(""), at, p.text(""), unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
			p.closeFrom(at)
		}
		return []uintptr{p.open("open a namespace", unix.SYS_OPENAT, atCWD, p.text("/proc/self/ns/mnt"), unix.O_RDONLY), m.pin(atCWD, "/", 0)}
	})
	if err != nil {
		return "", err
	}
	s.spaces.fds, s.layers = append(s.spaces.fds, fds[0]), &layers{Overlay: *o, root: fds[1]}
	s.base.root = ownFile(fds[1])
	return s.base.root, nil
}

// overlay returns a detached overlay. Its folders are named by descriptor, so no path needs quoting.
func (m *mounter) overlay(lower, upper, work string) uintptr {
	what := "lay an overlay over " + lower
	fd := m.open(what, unix.SYS_FSOPEN, m.text("overlay"))
	set := func(name, value string) {
		m.add(what, unix.SYS_FSCONFIG, fd, unix.FSCONFIG_SET_STRING, m.text(name), m.text(value))
	}
	set("lowerdir", ownFile(int(m.pin(atCWD, lower, 0))))
	set("upperdir", ownFile(int(m.pin(atCWD, upper, 0))))
	set("workdir", ownFile(int(m.pin(atCWD, work, 0))))
	set("index", "off")
	// The first keeps the upper folder in its plainest form, for root too. Without
	// the second, unmounting would sync the whole file system.
	for _, flag := range []string{"userxattr", "volatile"} {
		m.add(what, unix.SYS_FSCONFIG, fd, unix.FSCONFIG_SET_FLAG, m.text(flag))
	}
	m.add(what, unix.SYS_FSCONFIG, fd, unix.FSCONFIG_CMD_CREATE)
	m.closeFrom(fd + 1)
	m.replace(fd, m.open(what, unix.SYS_FSMOUNT, fd, 0, 0))
	return fd
}

// checkMounts refuses a folder with another file system inside, which an overlay would show as empty.
func checkMounts(o *Overlay) error {
	table, err := os.ReadFile("/proc/self/mountinfo")
	if err != nil {
		return err
	}
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	for line := range strings.Lines(string(table)) {
		const mountPoint = 4
		point := unescape.Replace(strings.Fields(line)[mountPoint])
		for _, folder := range o.Folders {
			if point != folder && within(point, folder) && !withinAny(point, o.Real) {
				return fmt.Errorf("%s has another file system mounted inside it, at %s", folder, point)
			}
		}
	}
	return nil
}

func withinAny(p string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(p, dir) })
}

func (l *layers) close() {
	if l != nil {
		unix.Close(l.root)
		_ = disk.RemoveAll(l.Work) // the next sandbox tries again
	}
}

// cover refuses a view through which a real file could be changed.
func (l *layers) cover(v *view) error {
	for _, r := range v.rules {
		if l != nil && r.access == writable && !withinAny(r.path, l.Folders) && !withinAny(r.path, l.Real) {
			return ir.Errorf(ir.EUnconfined, "%s is not under the overlay", r.path)
		}
	}
	return nil
}

// joins reports whether two paths lie in one layer.
func (l *layers) joins(a, b string) bool {
	return l != nil && !withinAny(a, l.Real) && !withinAny(b, l.Real) &&
		slices.ContainsFunc(l.Folders, func(folder string) bool { return within(a, folder) && within(b, folder) })
}

// moveByParts renames a folder entry by entry. An overlay cannot rename one that
// it has from below, and programs such as git mv do not expect that.
func moveByParts(fromDir int, from string, toDir int, to string) error {
	const flags = unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_CLOEXEC
	source, err := unix.Openat(fromDir, from, flags, 0)
	if err != nil {
		return err
	}
	listing := os.NewFile(uintptr(source), from)
	defer listing.Close()
	var stat unix.Stat_t
	names, err := listing.Readdirnames(0)
	if err := cmp.Or(err, unix.Fstat(source, &stat)); err != nil {
		return err
	}
	if err := unix.Unlinkat(toDir, to, unix.AT_REMOVEDIR); err != nil && !errors.Is(err, unix.ENOENT) {
		return err
	}
	if err := unix.Mkdirat(toDir, to, 0o700); err != nil {
		return err
	}
	target, err := unix.Openat(toDir, to, flags, 0)
	if err != nil {
		return err
	}
	defer unix.Close(target)
	_ = unix.Fchmod(source, stat.Mode&0o7777|0o700) // if this was needed, the renames fail
	for _, name := range names {
		if err = unix.Renameat(source, name, target, name); errors.Is(err, unix.EXDEV) {
			err = moveByParts(source, name, target, name)
		}
		if err != nil {
			return err
		}
	}
	return cmp.Or(unix.Fchmod(target, stat.Mode&0o7777), unix.Unlinkat(fromDir, from, unix.AT_REMOVEDIR))
}
