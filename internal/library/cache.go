package library

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/disk"
)

// cacheVersion must rise when a record's form, or how any of it is worked out, changes.
const cacheVersion = 3

// A cache is the path of a file of records. Losing it costs only time, so its errors are dropped.
//
// A record is its main file's path and its texts, each after its length, and
// then its numbers; lengths and numbers take eight bytes. The texts are used where
// they lie, which loads ten thousand skills without copying their profiles.
type cache string

// cacheFor names the cache after the folders that hold the skills, so that it
// outlasts a change to any one skill and serves every project that adds none.
func cacheFor(dir string, found []place) cache {
	var folders []string
	for _, p := range found {
		if p.root.Path == p.path || p.root.Path == p.main {
			folders = append(folders, filepath.Dir(p.path))
		} else {
			folders = append(folders, p.root.Path)
		}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", slices.Compact(folders)))
	return cache(filepath.Join(dir, "library", fmt.Sprintf("%x.v%d", sum[:10], cacheVersion)))
}

func (r *record) texts() []*string {
	return []*string{&r.Sum, &r.Name, &r.Description, &r.Problem, (*string)(&r.Profile)}
}

func encode(records map[string]*record) (data []byte) {
	number := func(n int64) { data = binary.BigEndian.AppendUint64(data, uint64(n)) }
	for main, r := range records {
		for _, text := range append([]*string{&main}, r.texts()...) {
			number(int64(len(*text)))
			data = append(data, *text...)
		}
		for _, n := range r.Stamp {
			number(n)
		}
		if r.Manual {
			number(1)
		} else {
			number(0)
		}
	}
	return data
}

// decode returns nil if data is cut short.
func decode(data string) map[string]*record {
	short := false
	take := func(n int64) (taken string) {
		if short = short || n < 0 || n > int64(len(data)); !short {
			taken, data = data[:n], data[n:]
		}
		return taken
	}
	number := func() (n int64) {
		for _, b := range []byte(take(8)) {
			n = n<<8 | int64(b)
		}
		return n
	}
	records := map[string]*record{}
	for data != "" {
		r := &record{}
		records[take(number())] = r
		for _, text := range r.texts() {
			*text = take(number())
		}
		for i := range r.Stamp {
			r.Stamp[i] = number()
		}
		if r.Manual = number() != 0; short {
			return nil
		}
	}
	return records
}

func (c cache) read() map[string]*record {
	file, err := os.Open(string(c))
	if err != nil {
		return nil
	}
	defer file.Close()
	var data strings.Builder
	if info, err := file.Stat(); err == nil {
		data.Grow(int(info.Size()))
	}
	if _, err := io.Copy(&data, file); err != nil {
		return nil
	}
	return decode(data.String())
}

func (c cache) write(records map[string]*record) {
	_ = os.MkdirAll(filepath.Dir(string(c)), 0o700)
	_ = disk.Replace(string(c), encode(records), disk.Options{Mode: 0o600})
}
