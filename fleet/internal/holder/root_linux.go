package holder

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// entered is set once the process has been given a user namespace.
const entered = "SVM_FLEET_USER_NAMESPACE"

// checkOwner refuses a folder in which another user could plant or read files.
func checkOwner(dir string) error {
	var stat unix.Stat_t
	if err := unix.Stat(dir, &stat); err != nil {
		return err
	}
	if int(stat.Uid) != os.Geteuid() || stat.Mode&0o022 != 0 {
		return errors.New("another user owns it or may write in it")
	}
	return nil
}

// restartWith starts the process again, with the same ID, seeing dir at place. It returns only if it cannot.
func restartWith(dir, place string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	runtime.LockOSThread() // the namespace is this thread's until exec makes it the process's
	err = unix.Unshare(unix.CLONE_NEWNS)
	if errors.Is(err, unix.EPERM) && os.Getenv(entered) == "" {
		// A process with threads cannot enter a user namespace, so util-linux does it.
		unshare, err := exec.LookPath("unshare")
		if err != nil {
			return err
		}
		args := append([]string{unshare, "--map-current-user", "--keep-caps", "--", self}, os.Args[1:]...)
		return syscall.Exec(unshare, args, append(os.Environ(), entered+"=1"))
	}
	if err == nil {
		err = unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, "")
	}
	if err == nil {
		err = unix.Mount(dir, place, "", unix.MS_BIND, "")
	}
	if err == nil {
		err = errors.Join(unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0), os.Unsetenv(entered))
	}
	if err != nil {
		return err
	}
	return syscall.Exec(self, os.Args, os.Environ())
}
