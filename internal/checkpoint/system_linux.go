package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// pin calls use with a name that stands for the file or folder at path, whatever
// is renamed meanwhile. It fails if any part of path is a link.
func pin(path string, use func(name string) error) error {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if errors.Is(err, unix.ENOSYS) { // such a kernel runs no confined scripts either
		return pinByName(path, use)
	} else if err != nil {
		return err
	}
	defer unix.Close(fd)
	return use("/proc/self/fd/" + strconv.Itoa(fd))
}

func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}

// reflink makes two files share their blocks, if the file system can.
func reflink(to, from *os.File) bool { return unix.IoctlFileClone(int(to.Fd()), int(from.Fd())) == nil }

// nextData returns the first stretch of a file from a place on that is no hole.
func nextData(f *os.File, at, size int64) (start, end int64) {
	start, err := f.Seek(at, unix.SEEK_DATA)
	if errors.Is(err, unix.ENXIO) {
		return size, size
	}
	if end, holeErr := f.Seek(start, unix.SEEK_HOLE); err == nil && holeErr == nil && end > at {
		return start, end
	}
	return at, size
}

func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}

func makeSpecial(name string, mode fs.FileMode) error {
	switch mode.Type() {
	case fs.ModeNamedPipe:
		return unix.Mkfifo(name, 0o600)
	case fs.ModeSocket:
		return unix.Mknod(name, unix.S_IFSOCK|0o600, 0)
	}
	return errors.ErrUnsupported
}

// mayBeWritten reports whether a process may have the file open or mapped for
// writing. The kernel grants a lease only if none has.
func mayBeWritten(path string) bool {
	err := withFile(path, os.O_RDONLY, func(f *os.File) error {
		_, err := unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
		if err == nil {
			_, err = unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
		}
		return err
	})
	return err != nil && !noFolder(err)
}

// readAttrs returns the extended attributes that a script can change.
func readAttrs(name string) map[string][]byte {
	if size, err := unix.Llistxattr(name, nil); err != nil || size == 0 {
		return nil
	}
	const limit = 64 << 10 // the kernel's, for the list and for each value
	buffer, attrs := make([]byte, limit), map[string][]byte{}
	size, _ := unix.Llistxattr(name, buffer)
	for attr := range strings.SplitSeq(string(buffer[:max(size, 0)]), "\x00") {
		if strings.HasPrefix(attr, "user.") || strings.HasPrefix(attr, "system.posix_acl_") {
			if size, err := unix.Lgetxattr(name, attr, buffer); err == nil {
				attrs[attr] = append([]byte{}, buffer[:size]...)
			}
		}
	}
	return attrs
}

func writeAttrs(name string, have, want map[string][]byte) (err error) {
	for attr := range have {
		if _, ok := want[attr]; !ok {
			err = errors.Join(err, unix.Removexattr(name, attr))
		}
	}
	for attr, value := range want {
		err = errors.Join(err, unix.Setxattr(name, attr, value, 0))
	}
	return err
}
