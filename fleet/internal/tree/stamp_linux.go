package tree

import (
	"io/fs"
	"syscall"
	"time"
)

// A stamp differs once a file has been written to. Unlike the time of
// modification, the time of change is not for a script to set.
type stamp struct {
	inode   uint64
	size    int64
	changed syscall.Timespec
}

// stampOf returns a file's stamp, or none if it has changed since the given time.
func stampOf(info fs.FileInfo, since time.Time) stamp {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || stat.Ctim.Nano() >= since.UnixNano() {
		return stamp{}
	}
	return stamp{stat.Ino, stat.Size, stat.Ctim}
}
