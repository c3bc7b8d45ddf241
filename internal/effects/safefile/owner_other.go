//go:build !unix

package safefile

import (
	"io/fs"
	"os"
)

// keepOwner does nothing where a new file inherits its folder's access rules.
func keepOwner(*os.File, fs.FileInfo) {}
