package main

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/svm/svm/vm"
)

// fileJournal is a [vm.Journal] in one file, which is replaced at each append.
// That suits short runs; a database would add a row for each entry.
type fileJournal struct {
	path    string
	entries vm.MemoryJournal
}

func (j *fileJournal) load() error {
	data, err := os.ReadFile(j.path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, &j.entries)
}

func (j *fileJournal) Entries(ctx context.Context) iter.Seq2[vm.Entry, error] {
	return j.entries.Entries(ctx)
}

func (j *fileJournal) Append(_ context.Context, entries []vm.Entry, durable bool) error {
	all := slices.Concat(j.entries, entries)
	file, err := os.Create(j.path + ".new")
	if err != nil {
		return err
	}
	// Without the sync, a power cut could leave an empty file in the old one's place.
	if err := errors.Join(json.NewEncoder(file).Encode(all), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), j.path); err != nil {
		return err
	}
	if j.entries = all; !durable {
		return nil
	}
	folder, err := os.Open(filepath.Dir(j.path))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
