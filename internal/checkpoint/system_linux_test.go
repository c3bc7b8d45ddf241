package checkpoint

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/svm/svm/internal/testenv"
)

func TestHolesStayHoles(t *testing.T) {
	const size = 64 << 20
	f := newFixture(t)
	stored := func(path string) int64 {
		var stat syscall.Stat_t
		f.must(syscall.Stat(path, &stat))
		return stat.Blocks * 512
	}
	file, err := os.Create(f.path("sparse"))
	f.must(err)
	_, err = file.WriteAt([]byte("middle"), size/2)
	f.must(errors.Join(err, file.Truncate(size), file.Close()))
	if stored(f.path("sparse")) > size/4 {
		testenv.Missing(t, "a file system with holes")
	}
	f.do(1, "rm sparse")
	plan, err := f.log.Plan(0)
	f.must(err)
	f.must(plan.Apply(t.Context()))

	data, err := os.ReadFile(f.path("sparse"))
	f.must(err)
	f.equal(fmt.Sprint(len(data), bytes.Index(data, []byte("middle")), bytes.Count(data, []byte{0})), fmt.Sprint(size, size/2, size-6))
	for _, path := range []string{f.path("sparse"), filepath.Join(f.dir, f.log.records[0].State.Content.File)} {
		if stored(path) > size/4 {
			t.Errorf("%s takes %d bytes", path, stored(path))
		}
	}
}
