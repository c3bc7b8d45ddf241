package skilltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/skilltest/assertion"
	"github.com/svm/svm/internal/skilltest/casefile"
	"github.com/svm/svm/internal/skilltest/floor"
	"github.com/svm/svm/ir"
)

const shortDigest = 12

// Floor is where the tests' record stands.
type Floor struct {
	Cases int    `json:"cases"` // that must pass
	Head  string `json:"head"`  // for --trust
	// Lowered lists each time that a person lowered it.
	Lowered []Lowering `json:"lowered,omitempty"`
}

// A Lowering is one such time.
type Lowering struct {
	Date   string `json:"date"`
	By     string `json:"by"`
	Reason string `json:"reason,omitempty"`
}

// readFloor opens the record, and holds it and the graders against what is known of them.
func (t *tester) readFloor() error {
	t.record = &floor.Record{}
	data, err := readFile(t.suite.root, floor.File, maxFile)
	if err == nil {
		t.record, err = floor.Parse(data)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err == nil && t.Trust != nil && !slices.ContainsFunc(t.Trust, t.record.Holds) {
		err = ir.Errorf(ir.EConflict, "the floor's record does not hold the entry that you trust").Hintf("it was removed, cut short or written again; restore it from version control")
	}
	if err != nil {
		return t.suite.unreadable(floor.File, err)
	}
	t.now = floor.Promise{Graders: map[string]string{}, Cases: map[string][]string{}}
	for name, data := range t.graders {
		t.now.Graders[name] = floor.Digest(data)
	}
	promised := t.record.Last().Promise
	kept := promised.Lost(t.now).Graders == nil
	t.pinned = t.Lower != "" || kept && (t.Pin || len(promised.Graders) == len(t.graders))
	return nil
}

func (t *tester) floorPos() ir.Pos { return ir.Pos{File: filepath.Join(t.suite.dir, floor.File)} }

// promise notes a case that has passed.
func (t *tester) promise(c *casefile.Case) {
	var digests []string
	for _, a := range c.Expect {
		digests = append(digests, floor.Digest([]byte(a.Text))[:shortDigest])
	}
	slices.Sort(digests)
	t.now.Cases[c.Name] = slices.Compact(digests)
}

// settleFloor reports what has fallen below the floor, and moves it if that was asked for.
func (t *tester) settleFloor(report *Report) error {
	last := t.record.Last()
	loss := last.Lost(t.now)
	if t.Case != "" { // the others did not run
		loss.Cases = slices.DeleteFunc(loss.Cases, func(name string) bool { return slug(name) != slug(t.Case) })
	}
	var lost []*ir.Error
	conflict := func(what string, names []string) {
		if len(names) > 0 {
			lost = append(lost, ir.Errorf(ir.EConflict, "%s: %s", what, t.list(names)).At(t.floorPos()).
				Hintf("put that right; or, if it is meant, a person records why with svm test --lower REASON"))
		}
	}
	conflict("pinned graders have changed or gone", loss.Graders)
	conflict("below the floor, since they do not pass, are gone or have lost an assertion", loss.Cases)
	if seen := t.lastSeen(); seen.Hash != "" && !t.record.Holds(seen.Hash) {
		off := seen.Lost(t.memorable(last.Promise))
		conflict("the floor is lower than when this machine last saw it, and its record does not say why", append(off.Graders, off.Cases...))
	}
	switch changed := !t.now.Lost(last.Promise).None(); {
	case t.Lower != "" && lost != nil && t.Confirm(lost):
		t.record.Add(t.now, userName(), t.Lower)
		lost = nil
	case t.Pin && lost == nil && changed:
		t.record.Add(t.now, userName(), "")
	case lost == nil && !t.pinned:
		unpinned := slices.DeleteFunc(slices.Sorted(maps.Keys(t.graders)), func(name string) bool { return last.Graders[name] != "" })
		report.Problems = append(report.Problems, ir.Errorf(ir.EConflict, "graders are not pinned: %s", t.list(unpinned)).
			At(t.floorPos()).Hintf("read them, then run svm test --pin"))
	}
	report.Problems = append(report.Problems, lost...)
	if t.record.Last().Hash != last.Hash {
		if err := t.suite.write(floor.File, t.record.Marshal()); err != nil {
			return err
		}
	}
	if last = t.record.Last(); last.Hash == "" {
		return nil
	}
	report.Floor = t.describeFloor()
	if t.HeldOut != "" && len(last.Cases) > 0 {
		report.Verdict = assertion.Pass // held-out cases may be hard; the floor says how many must pass
	}
	if lost != nil {
		return nil
	}
	last.Promise, last.Lowered = t.memorable(last.Promise), ""
	return t.remember(last)
}

func (t *tester) describeFloor() *Floor {
	f := &Floor{Cases: len(t.record.Last().Cases), Head: t.record.Last().Hash}
	for _, e := range t.record.History {
		if e.Lowered != "" {
			if t.HeldOut != "" {
				e.Lowered = "" // it may name a case
			}
			f.Lowered = append(f.Lowered, Lowering{e.Time.Format("2006-01-02"), e.By, e.Lowered})
		}
	}
	return f
}

// list names cases or graders, or only counts held-out ones.
func (t *tester) list(names []string) string {
	if t.HeldOut != "" {
		return fmt.Sprint(len(names))
	}
	return strings.Join(names, ", ")
}

// memory is the file in which the store keeps the last entry that it saw of this suite's record.
func (t *tester) memory() string {
	dir, _ := filepath.Abs(t.suite.dir) // it has been opened
	return filepath.Join(t.runner.Store.Dir(), "floors", floor.Digest([]byte(grant.Real(dir)))+".json")
}

// lastSeen returns the zero entry if there is none.
func (t *tester) lastSeen() floor.Entry {
	var seen floor.Record
	if data, err := os.ReadFile(t.memory()); err != nil || json.Unmarshal(data, &seen) != nil {
		return floor.Entry{}
	}
	return seen.Last()
}

func (t *tester) remember(e floor.Entry) error {
	if t.lastSeen().Hash == e.Hash {
		return nil
	}
	seen := floor.Record{History: []floor.Entry{e}}
	if err := errors.Join(os.MkdirAll(filepath.Dir(t.memory()), 0o700), disk.Replace(t.memory(), seen.Marshal(), disk.Options{Mode: 0o600})); err != nil {
		return ir.Errorf(ir.EStore, "cannot remember the floor: %v", err).Hintf("svm doctor checks the store")
	}
	return nil
}

// memorable returns a promise as the store may hold it: of held-out tests, only totals.
func (t *tester) memorable(p floor.Promise) floor.Promise {
	if t.HeldOut == "" {
		return p
	}
	totals := floor.Promise{Cases: map[string][]string{}}
	for i := range len(p.Cases) {
		totals.Cases[fmt.Sprint(i+1)] = nil
	}
	return totals
}

func userName() string {
	if u, err := user.Current(); err == nil {
		return u.Username
	}
	return "unknown"
}
