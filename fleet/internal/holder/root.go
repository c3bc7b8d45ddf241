package holder

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"

	"github.com/svm/svm/ir"
)

// Claim returns the folder under root in which this process alone keeps runs.
// Its path is the same for every worker with that root, because a journal holds
// paths. So where another worker of this machine has it, the process starts
// again with a folder of its own mounted there, and Claim does not return.
func Claim(root string) (dir string, release func(), err error) {
	unusable := func(err error) (string, func(), error) {
		return "", nil, ir.Errorf(ir.EUsage, "cannot keep runs in %s: %v", root, err).Hintf("give every worker of the queue another --root, of its user's own")
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return unusable(err)
	}
	real, err := filepath.Abs(root)
	if err == nil {
		real, err = filepath.EvalSymlinks(real)
	}
	if err == nil {
		err = checkOwner(real)
	}
	if err != nil {
		return unusable(err)
	}
	active := filepath.Join(real, "active")
	for n, dir := 2, active; ; n, dir = n+1, filepath.Join(real, "worker-"+strconv.Itoa(n)) {
		lock := flock.New(filepath.Join(dir, "lock"))
		made := os.MkdirAll(dir, 0o700)
		switch free, err := lock.TryLock(); {
		case err != nil:
			return unusable(errors.Join(made, err))
		case free && dir == active:
			return dir, func() { lock.Close() }, nil
		case free:
			return "", nil, ir.Errorf(ir.EUsage, "another worker is using %s, and this one cannot have its own view of it: %v", active, restartWith(dir, active)).
				Hintf("run one worker on each machine or in each container, with a higher --max-runs")
		}
	}
}
