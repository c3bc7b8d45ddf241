package bench

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/skill"
)

const ledgerVersion = 1

// A ledger keeps finished trials, one to a file, until their benchmark ends. A
// file's name stands for all that went into the trial, so an edit is measured anew.
type ledger struct {
	config *Config
	skills map[string][]byte // digests, by folder
}

// path returns the file for a job, or "" if it is not worth keeping.
func (l *ledger) path(j job) string {
	if l.config.Ledger == "" || j.model.Open == nil || j.task.Skip != "" || j.series != nil { // a result alone would not bring back a series' store
		return ""
	}
	if l.skills[j.task.Skill] == nil {
		h := sha256.New()
		if s, err := skill.Load(j.task.Skill); err == nil { // the trial reports a skill that cannot be read
			_ = json.NewEncoder(h).Encode(s.Files)
		}
		l.skills[j.task.Skill] = h.Sum(nil)
	}
	plan, _ := disk.ReadRegular(l.config.writtenPlan(j.task), maxPlan) // the trial reports one that cannot be read
	key, _ := json.Marshal([]any{ledgerVersion, j.model.Name, j.model.Recording, j.arm.Name, j.repeat, j.task, l.skills[j.task.Skill], plan})
	return filepath.Join(l.config.Ledger, fmt.Sprintf("%.16x.json", sha256.Sum256(key)))
}

// recall returns the result kept at path, or nil. One that was cut short is measured again.
func recall(path string) *Result {
	r := new(Result)
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, r) != nil {
		return nil
	}
	r.Resumed = true
	return r
}

func keep(path string, r *Result) error {
	if path == "" || !r.Measured() {
		return nil
	}
	data, err := json.Marshal(r)
	return errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
}

func forget(paths []string) error {
	for _, path := range paths {
		if err := os.Remove(path); path != "" && err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
