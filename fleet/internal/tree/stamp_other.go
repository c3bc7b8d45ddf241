//go:build !linux

package tree

import (
	"io/fs"
	"time"
)

// Nothing vouches for a file's content here, so every file is read each time.
type stamp struct{}

func stampOf(fs.FileInfo, time.Time) stamp { return stamp{} }
