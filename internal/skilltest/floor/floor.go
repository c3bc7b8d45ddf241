// Package floor keeps the record of what a skill's tests have promised: which
// graders judge it, and which cases pass. The promise grows freely, and shrinks
// only with a person's name and reason.
package floor

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/ir"
)

// File is the record's name in a tests folder.
const File = "floor.json"

const version = 1

// A Promise is what the tests stand at.
type Promise struct {
	Graders map[string]string `json:"graders,omitempty"` // SHA-256 by path
	// Cases holds, for each passing case, a digest of each of its assertions.
	Cases map[string][]string `json:"cases,omitempty"`
}

// An Entry is one change of the promise.
type Entry struct {
	Time    time.Time `json:"time"`
	By      string    `json:"by,omitempty"`
	Lowered string    `json:"lowered,omitempty"` // the person's reason
	Promise
	Hash string `json:"hash"` // of the entry before it and of this one
}

// A Record is the content of [File]. The zero Record promises nothing.
type Record struct {
	Version int     `json:"svm"`
	History []Entry `json:"history"`
}

// Digest names a grader's content or, shortened, an assertion.
func Digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (e Entry) digest(previous string) string {
	e.Hash = previous
	data, _ := json.Marshal(e) // a time that fails here gives a hash that fits nothing
	return Digest(data)
}

// Parse reads a record, and refuses one that was edited.
func Parse(data []byte) (*Record, error) {
	const restore = "restore it from version control; only svm test --pin and --lower change it"
	unreadable := ir.Errorf(ir.EConflict, "the floor's record cannot be read").Hintf(restore)
	var file struct {
		Version int `json:"svm"`
		History json.RawMessage
	}
	err := json.Unmarshal(disk.Text(data), &file)
	// Entries are checked as they are decoded, since a few bytes can stand for a whole one.
	entries := json.NewDecoder(bytes.NewReader(file.History))
	if file.Version > version {
		return nil, ir.Errorf(ir.EUsage, "the floor has format %d, and this svm reads format %d", file.Version, version).Hintf("upgrade svm")
	} else if open, _ := entries.Token(); err != nil || file.Version != version || open != json.Delim('[') || !entries.More() {
		return nil, unreadable
	}
	r := &Record{Version: version}
	for i := 0; entries.More(); i++ {
		e, last := Entry{}, r.Last()
		if entries.Decode(&e) != nil {
			return nil, unreadable
		}
		if e.Hash != e.digest(last.Hash) {
			return nil, ir.Errorf(ir.EConflict, "the floor's record was edited: entry %d does not match its hash", i+1).Hintf(restore)
		}
		if e.Lowered == "" && !last.Lost(e.Promise).None() {
			return nil, ir.Errorf(ir.EConflict, "entry %d lowers the floor and gives no reason", i+1).Hintf(restore)
		}
		r.History = append(r.History, e)
	}
	return r, nil
}

// Marshal writes the record so that a change reads well as a diff.
func (r *Record) Marshal() []byte {
	data, _ := json.MarshalIndent(Record{version, r.History}, "", "  ") // Parse has marshalled each entry
	return append(data, '\n')
}

// Last returns the entry that is in force.
func (r *Record) Last() Entry {
	if len(r.History) == 0 {
		return Entry{}
	}
	return r.History[len(r.History)-1]
}

// Holds reports whether the record is, or grew from, the one that ended in this hash.
func (r *Record) Holds(hash string) bool {
	return slices.ContainsFunc(r.History, func(e Entry) bool { return e.Hash == hash })
}

// Add puts a promise in force. It needs a reason if anything is lost.
func (r *Record) Add(p Promise, by, lowered string) {
	e := Entry{Time: time.Now().UTC().Truncate(time.Second), By: by, Lowered: lowered, Promise: p}
	e.Hash = e.digest(r.Last().Hash)
	r.History = append(r.History, e)
}

// Loss is the part of a promise that another does not keep.
type Loss struct {
	Graders []string // changed or gone
	Cases   []string // not passing, gone, or without one of their assertions
}

// None reports whether all is kept.
func (l Loss) None() bool { return len(l.Graders)+len(l.Cases) == 0 }

// Lost returns what p promises and now lacks.
func (p Promise) Lost(now Promise) (l Loss) {
	for _, name := range slices.Sorted(maps.Keys(p.Graders)) {
		if now.Graders[name] != p.Graders[name] {
			l.Graders = append(l.Graders, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Cases)) {
		kept, passes := now.Cases[name]
		kept = slices.Sorted(slices.Values(kept))
		lacks := func(digest string) bool { _, found := slices.BinarySearch(kept, digest); return !found }
		if !passes || slices.ContainsFunc(p.Cases[name], lacks) {
			l.Cases = append(l.Cases, name)
		}
	}
	return l
}
