package store

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/svm/svm/internal/disk"
)

// Kinds of [Item].
const (
	KindRun     = "run" // with its journal, private folders and checkpoints
	KindBlob    = "blob"
	KindProgram = "program"
	KindSkill   = "skill" // a program's files, unpacked
	KindCache   = "cache"
	KindBlock   = "block"  // a file of a learned block
	KindDebris  = "debris" // left by a process that died
)

// An Item is something that [Store.Collect] may remove.
type Item struct {
	Kind  string    `json:"kind"`
	Name  string    `json:"name"`
	Bytes int64     `json:"bytes"`
	Used  time.Time `json:"used"`

	path    string
	run     *Run
	users   []*Item // the runs that need it
	pinned  bool
	removed bool
}

// An inventory lists all that can grow in a store, runs first.
type inventory struct {
	store *Store
	items []*Item
	runs  map[int64]*Item
	// settled is a time before which every file that a journal will name is named in it already.
	settled time.Time
}

func (s *Store) inventory() (*inventory, error) {
	const clockSlack = 2 * time.Second // of file systems
	in := &inventory{store: s, runs: map[int64]*Item{}, settled: time.Now()}
	if err := in.addRuns(); err != nil {
		return nil, err
	}
	in.settled = in.settled.Add(-clockSlack)
	blobUsers, err := in.blobUsers()
	if err != nil {
		return nil, err
	}
	programUsers, folders := map[string][]*Item{}, map[string]bool{}
	for _, item := range in.items {
		for _, name := range []string{item.run.Program + ".wasm", fileKey(item.run.Program)} {
			programUsers[name] = append(programUsers[name], item)
		}
		folders[filepath.Base(item.path)] = true
	}
	return in, s.fail(errors.Join(
		in.addFolder(KindBlob, "blobs", blobUsers, nil),
		in.addFolder(KindProgram, "programs", programUsers, nil),
		in.addFolder(KindSkill, "skills", programUsers, nil),
		in.addFolder(KindCache, "cache", nil, func(name string) bool { return name == "tools" || name == "results" }),
		in.addFolder(KindCache, "cache/tools", nil, nil),
		in.addFolder(KindCache, "cache/results", nil, nil),
		in.addFolder(KindDebris, "runs", nil, func(name string) bool { return folders[name] }),
	))
}

func (in *inventory) addRuns() error {
	s := in.store
	runs, err := s.Runs(Filter{})
	if err != nil {
		return err
	}
	// A conversation's budget counts all its runs, so they go together.
	conversations := map[[2]string][]*Item{}
	for _, run := range runs {
		item := &Item{Kind: KindRun, Name: run.ID, Used: run.Updated, path: s.RunDir(run.ID), run: run, pinned: !run.Finished()}
		item.Bytes, _ = measure(item.path)
		if run.Outcome == Running && run.Updated.Before(in.settled) && s.Held(run.ID) {
			in.settled = run.Updated
		}
		in.items, in.runs[run.number] = append(in.items, item), item
		if key := [2]string{run.Agent, run.Conversation}; run.Conversation != "" {
			conversations[key] = append(conversations[key], item)
		}
	}
	for _, items := range conversations {
		var whole Item
		whole.follow(items)
		for _, item := range items {
			item.Used, item.pinned = whole.Used, whole.pinned
		}
	}
	_, err = collect(s, func(rows *sql.Rows) (none struct{}, err error) {
		var number, size int64
		if err = rows.Scan(&number, &size); in.runs[number] != nil {
			in.runs[number].Bytes += size
		}
		return none, err
	}, "SELECT position >> 32, sum(octet_length(body) + length(hash)) FROM entries GROUP BY 1")
	return err
}

// follow makes an item as recently used, and as firmly kept, as any of runs.
func (item *Item) follow(runs []*Item) {
	for _, run := range runs {
		if item.pinned = item.pinned || run.pinned; run.Used.After(item.Used) {
			item.Used = run.Used
		}
	}
}

// blobUsers returns the runs whose journals name each blob.
func (in *inventory) blobUsers() (map[string][]*Item, error) {
	named, users := regexp.MustCompile(`"hash":\s*"([0-9a-f]{64})"`), map[string][]*Item{}
	_, err := collect(in.store, func(rows *sql.Rows) (none struct{}, err error) {
		var number int64
		var body []byte
		err = rows.Scan(&number, &body)
		for _, match := range named.FindAllSubmatch(body, -1) {
			if run := in.runs[number]; run != nil { // a newer run names only newer files
				users[string(match[1])] = append(users[string(match[1])], run)
			}
		}
		return none, err
	}, `SELECT position >> 32, body FROM entries WHERE instr(body, '"hash":')`)
	return users, err
}

func (in *inventory) addFolder(kind, folder string, users map[string][]*Item, skip func(name string) bool) error {
	const abandoned = time.Hour
	entries, err := os.ReadDir(in.store.path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		name := entry.Name()
		if skip != nil && skip(name) {
			continue
		}
		item := &Item{Kind: kind, Name: folder + "/" + name, path: in.store.path(folder, name), users: users[name]}
		item.Bytes, item.Used = measure(item.path)
		if strings.HasPrefix(name, disk.DraftPrefix) {
			item.Kind, item.pinned = KindDebris, time.Since(item.Used) < abandoned
		}
		if folder == "cache" {
			// The compiled interpreter is small, and every process that starts needs it.
			item.pinned = time.Since(item.Used) < 24*time.Hour
		}
		if item.Kind == KindBlob || item.Kind == KindDebris {
			item.pinned = item.pinned || item.Used.After(in.settled)
			item.Used = time.Time{} // it is of use only to the runs that name it
		}
		item.follow(item.users)
		in.items = append(in.items, item)
	}
	return err
}

// measure returns the size of the files at path, and when the last was written.
func measure(path string) (size int64, last time.Time) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err != nil {
			return nil // what is gone or closed is not counted
		}
		if info.Mode().IsRegular() {
			size += info.Size()
		}
		if info.ModTime().After(last) {
			last = info.ModTime()
		}
		return nil
	})
	return size, last
}
