package shelf

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"
)

// Slot names a step of one version of a skill.
type Slot struct {
	Program string `json:"program"` // the skill's identity
	Entry   string `json:"entry,omitempty"`
	Step    string `json:"step"`
}

// Ledger says where the blocks of one slot stand.
type Ledger struct {
	Slot
	Skill  string   `json:"skill"`  // its name
	Origin string   `json:"origin"` // where it was last loaded from
	Blocks []*Block `json:"blocks"`
}

// Block is one job that a slot is given again and again.
type Block struct {
	Name string    `json:"name"` // of the operator that offers it
	Top  string    `json:"top"`  // the folder of the project that it was learned in
	Used time.Time `json:"used"`
	// Idle counts the slot's other jobs since this one last came up.
	Idle     int         `json:"idle,omitempty"`
	Versions []*Standing `json:"versions"` // the oldest first
}

// States of a version.
const (
	Offered    = "offered"    // a model may call it, and the model's work is compared with it
	Ready      = "ready"      // it has earned promotion, which only a person can give it
	Probation  = "probation"  // it replaces the model, until its first failure
	Promoted   = "promoted"   // it replaces the model
	Superseded = "superseded" // a later version has taken its place
	Retired    = "retired"
)

// Standing is what changes about a version.
type Standing struct {
	ID    string `json:"id"`
	State string `json:"state"`
	Why   string `json:"why,omitempty"` // it is in this state
	// Good is true once it has been promoted, so that it may come back.
	Good     bool `json:"good,omitempty"`
	Pinned   bool `json:"pinned,omitempty"`
	ByPerson bool `json:"by_person,omitempty"` // who promoted or retired it

	// Evidence has the runs whose own work it was made from or agreed with.
	Evidence []Evidence `json:"evidence"`
	// Models says of each model that has tried its cases whether it passed.
	Models map[string]bool `json:"models"`
	// Judges says of each model that was tested whether it can tell the version's job from a near miss.
	Judges map[string]bool `json:"judges,omitempty"`
	// Installations has a digest for each state of its key's programs that it is known to work with.
	Installations []string `json:"installations"`
	// Heard has, by project and model, the wordings that the model said were its job.
	Heard map[string][]string `json:"heard,omitempty"`

	Counts
	// Recent has a letter for each of the latest times that its job came up.
	Recent string `json:"recent,omitempty"`
	// Unchecked counts the hits since a model last did the job, and Doubts the
	// times since then that its result was put in question.
	Unchecked int       `json:"unchecked,omitempty"`
	Doubts    int       `json:"doubts,omitempty"`
	Triggers  []Trigger `json:"triggers,omitempty"`
}

// Evidence is one slot of a run in which a model did a block's job.
type Evidence struct {
	Run    string `json:"run"`
	Model  string `json:"model"`
	Tokens int    `json:"tokens"`
	Calls  int    `json:"model_calls"`
	// Values has a digest of each parameter's value.
	Values map[string]string `json:"values,omitempty"`
}

// Counts sum up a version's use.
type Counts struct {
	Hits        int `json:"hits"`
	Misses      int `json:"misses"` // it declined a job that was its own
	Failures    int `json:"failures"`
	Checks      int `json:"checks"`
	TokensSaved int `json:"tokens_saved"`
	CallsSaved  int `json:"model_calls_saved"`
}

// Trigger records a time that a version went wrong, which a repair may start from.
type Trigger struct {
	Kind   string    `json:"kind"`
	Run    string    `json:"run"`
	Step   string    `json:"step,omitempty"` // of the block's plan
	Detail string    `json:"detail"`
	Time   time.Time `json:"time"`
}

func ledgerFolder(program string) string { return "ledgers/" + Digest(program)[:20] }

func ledgerName(slot Slot) string {
	return ledgerFolder(slot.Program) + "/" + Digest(slot.Entry, slot.Step)[:20]
}

// Has reports whether any slot of a program has a ledger. It reads nothing.
func (s *Shelf) Has(program string) bool {
	_, err := os.Stat(s.path(ledgerFolder(program)))
	return err == nil
}

// Ledger returns a slot's ledger, which is empty if nothing was learned there.
func (s *Shelf) Ledger(slot Slot) (*Ledger, error) {
	ledger := &Ledger{Slot: slot}
	if err := s.readSigned(ledgerName(slot), ledger); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return ledger, nil
}

// Ledgers returns every ledger that can be trusted, and why each other cannot.
func (s *Shelf) Ledgers() (ledgers []*Ledger, problems []error) {
	for _, name := range s.names("ledgers/*/*") {
		ledger := new(Ledger)
		if err := s.readSigned(name, ledger); err == nil {
			ledgers = append(ledgers, ledger)
		} else if !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, err)
		}
	}
	return ledgers, problems
}

func (s *Shelf) names(pattern string) []string {
	names, _ := fs.Glob(os.DirFS(s.dir), pattern) // the patterns are well formed
	return names
}

// Edit is a ledger that nobody else is changing.
type Edit struct {
	*Ledger
	shelf *Shelf
}

// Update lets change alter a slot's ledger, and stores the result unless it fails.
func (s *Shelf) Update(slot Slot, change func(*Edit) error) error {
	release, err := s.lock()
	if err != nil {
		return err
	}
	defer release()
	ledger, err := s.Ledger(slot)
	if err != nil {
		return err
	}
	before, _ := json.Marshal(ledger) // holds nothing that can fail to marshal
	if err := change(&Edit{ledger, s}); err != nil {
		return err
	}
	if after, _ := json.Marshal(ledger); bytes.Equal(before, after) {
		return nil
	}
	return s.save(ledger)
}

func (s *Shelf) save(ledger *Ledger) error {
	name := ledgerName(ledger.Slot)
	if len(ledger.Blocks) > 0 {
		return s.writeSigned(name, ledger)
	}
	return s.remove(name)
}

func (s *Shelf) remove(name string) error {
	if err := os.Remove(s.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s.fail(err)
	}
	if folder := path.Dir(name); path.Dir(folder) == "ledgers" {
		_ = os.Remove(filepath.Dir(s.path(name))) // only if it is empty
	}
	return nil
}
