// Package cycle gives learned blocks their life: it drafts them from finished
// runs, offers them to models, promotes those that models keep agreeing with, lets
// these answer slots, and retires the ones that go wrong.
//
// A run takes part through a [Sitting]. A person, or a repair, goes through the
// other methods of [Cycle].
package cycle

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const platform = runtime.GOOS + "/" + runtime.GOARCH

// caller names the model that is whoever started the run.
const caller = "caller"

// Cycle works on the blocks of one store. It is safe for concurrent use.
type Cycle struct {
	shelf   *shelf.Shelf
	options vm.Options
}

// Open returns the cycle of the blocks in dir. Nothing is read or created until it is needed.
func Open(dir string, o vm.Options) *Cycle { return &Cycle{shelf.Open(dir), o} }

// version is a stored version, verified and ready to play.
type version struct {
	*shelf.Version
	*block.Block
	learned
}

// learned is a [shelf.Version.Learned].
type learned struct {
	Kind     string       `json:"kind"` // of the slot
	Work     string       `json:"work"`
	Cases    []block.Case `json:"cases"`
	Class    block.Class  `json:"class"`
	Unproven string       `json:"unproven,omitempty"`
	Asks     bool         `json:"asks,omitempty"`
	// Sources is a list of [source], which only a later draft needs decoded.
	Sources json.RawMessage `json:"sources,omitempty"`
}

func (c *Cycle) load(id string) (*version, error) {
	stored, err := c.shelf.Version(id)
	if err != nil {
		return nil, err
	}
	wasm, err := c.shelf.Module(stored)
	if err != nil {
		return nil, err
	}
	v := &version{Version: stored}
	if err := json.Unmarshal(stored.Learned, &v.learned); err != nil {
		return nil, ir.Errorf(ir.EStore, "the cases of block %s cannot be read: %v", id, err).Hintf("upgrade svm")
	}
	v.Block, err = block.Load(wasm, c.options)
	return v, err
}

// installation stands for the files that a version's programs are, so that an
// upgrade or a replacement shows.
func (v *version) installation() string {
	var files []string
	for _, name := range v.Key.Programs {
		path, _ := exec.LookPath(name) // one that is missing is left out
		if info, err := os.Stat(path); err == nil {
			files = append(files, fmt.Sprint(name, info.Size(), info.ModTime().Unix()))
		}
	}
	return shelf.Digest(files...)[:16]
}

// Run is what the cycle needs to know of a run.
type Run struct {
	ID        string
	Program   *ir.Program
	ProgramID string
	Origin    string // of the skill
	Entry     string
	Cwd       string
	Model     string // as it is named
	// DryRun lets blocks answer, and keeps their standing as it is.
	DryRun     bool
	Unattended bool
	// Promised is a step that the caller may be at work on, which no block takes from it.
	Promised string
}

// Notice is news of a block, for the person who started a run.
type Notice struct {
	Text    string
	Problem *ir.Error // in place of Text: a block could not be loaded or learned
}

// Sitting is the part that blocks play in one stretch of a run.
type Sitting struct {
	cycle   *Cycle
	run     Run
	project func() project
	inner   vm.Model // nil for the caller

	mu       sync.Mutex
	versions map[string]*version // nil for one that cannot be loaded
	notices  []Notice
	handed   *handover
	left     []leftSlot
}

// Sit returns the blocks' part in a sitting, or nil if the program has no slot.
func (c *Cycle) Sit(run Run) *Sitting {
	if !slices.ContainsFunc(run.Program.Manifest.Steps, isSlot) {
		return nil
	}
	return &Sitting{cycle: c, run: run, versions: map[string]*version{}, project: sync.OnceValue(func() project { return projectOf(run.Cwd) })}
}

func isSlot(step ir.StepInfo) bool { return step.Kind == ir.Ask || step.Kind == ir.Agent }

// slot returns the name of a step's ledger, and false if a called skill has a slot with the same id.
func (s *Sitting) slot(step string) (shelf.Slot, bool) {
	namesakes := 0
	for _, other := range s.run.Program.Manifest.Steps {
		if isSlot(other) && other.ID == step && (other.Entry == s.run.Entry || other.Skill != "") {
			namesakes++
		}
	}
	return shelf.Slot{Program: s.run.ProgramID, Entry: s.run.Entry, Step: step}, namesakes <= 1
}

// version loads a version once. If it cannot, it says so once and returns nil.
func (s *Sitting) version(id string) *version {
	s.mu.Lock()
	v, known := s.versions[id]
	s.mu.Unlock()
	if known {
		return v
	}
	v, err := s.cycle.load(id)
	if err != nil {
		v = nil
		s.report(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.versions[id] = v
	return v
}

// sees reports whether the run may be shown a version.
func (s *Sitting) sees(v *version) bool {
	return v != nil && v.Key.Platform == platform && v.Key.Folder == s.project().folder && v.Key.Project == s.project().id
}

func (s *Sitting) report(err error) {
	if err != nil {
		s.add(Notice{Problem: ir.AsError(err, ir.EInternal)})
	}
}

func (s *Sitting) add(n Notice) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.ContainsFunc(s.notices, func(old Notice) bool {
		return old.Text == n.Text && (n.Problem == nil || old.Problem.Error() == n.Problem.Error())
	}) {
		s.notices = append(s.notices, n)
	}
}

// Notices returns the news so far.
func (s *Sitting) Notices() []Notice {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.notices)
}
