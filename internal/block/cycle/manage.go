package cycle

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Entry describes one version of a block.
type Entry struct {
	shelf.Standing
	Name    string    `json:"name"`
	Job     string    `json:"job"` // a task with {holes}
	Skill   string    `json:"skill"`
	Origin  string    `json:"origin"`
	Project string    `json:"project"` // the folder of the one that it was learned in
	Key     shelf.Key `json:"key"`
	Parent  string    `json:"parent,omitempty"`
	Reason  string    `json:"reason"`
	Runs    []string  `json:"runs"`
	Used    time.Time `json:"used"`

	Class   block.Class     `json:"class"`
	Params  json.RawMessage `json:"params"`
	Imports []string        `json:"imports"`
	Module  string          `json:"module"` // its SHA-256

	// Only [Cycle.Show] gives these.
	Plan  string       `json:"plan,omitempty"`
	Cases []block.Case `json:"cases,omitempty"`
}

// Active reports whether the version replaces the model.
func (e *Entry) Active() bool { return e.State == shelf.Promoted || e.State == shelf.Probation }

// Listing is the blocks of a store.
type Listing struct {
	Blocks []*Entry `json:"blocks"`
	// Rejected says of each file that is not loaded why not.
	Rejected []*ir.Error `json:"rejected"`
}

// Filter selects what [Cycle.List] gives.
type Filter struct {
	Skill string // a name, an origin or a program's identity
	// All lists every version. Otherwise a block has those in use, or else its
	// last, and the counts of its first entry cover the versions that are left out.
	All bool
}

// List describes blocks, by skill and step.
func (c *Cycle) List(f Filter) *Listing {
	list := &Listing{Blocks: []*Entry{}, Rejected: []*ir.Error{}}
	ledgers, problems := c.shelf.Ledgers()
	slices.SortFunc(ledgers, func(a, b *shelf.Ledger) int {
		return cmp.Or(cmp.Compare(a.Skill, b.Skill), cmp.Compare(a.Step, b.Step))
	})
	for _, ledger := range ledgers {
		if !slices.Contains([]string{"", ledger.Skill, ledger.Origin, ledger.Program}, f.Skill) {
			continue
		}
		for _, b := range ledger.Blocks {
			for _, s := range b.Versions {
				if !f.All && s != current(b) && s != candidate(b) {
					continue
				}
				v, err := c.load(s.ID)
				if err != nil {
					problems = append(problems, err)
					continue
				}
				e := entryOf(ledger, b, s, v)
				if !f.All && s == current(b) {
					e.Counts = total(b)
				}
				list.Blocks = append(list.Blocks, e)
			}
		}
	}
	for _, err := range problems {
		if e := ir.AsError(err, ir.EStore); !slices.ContainsFunc(list.Rejected, func(old *ir.Error) bool { return old.Error() == e.Error() }) {
			list.Rejected = append(list.Rejected, e)
		}
	}
	return list
}

// current returns the version that stands for a block.
func current(b *shelf.Block) *shelf.Standing {
	return cmp.Or(active(b), candidate(b), b.Versions[len(b.Versions)-1])
}

func total(b *shelf.Block) (sum shelf.Counts) {
	for _, s := range b.Versions {
		sum.Hits, sum.Misses, sum.Failures, sum.Checks = sum.Hits+s.Hits, sum.Misses+s.Misses, sum.Failures+s.Failures, sum.Checks+s.Checks
		sum.TokensSaved, sum.CallsSaved = sum.TokensSaved+s.TokensSaved, sum.CallsSaved+s.CallsSaved
	}
	return sum
}

func entryOf(ledger *shelf.Ledger, b *shelf.Block, s *shelf.Standing, v *version) *Entry {
	key := v.Key
	key.Slot = ledger.Slot // an upgrade moves a ledger to another program
	return &Entry{
		Standing: *s, Name: b.Name, Job: v.Description(), Skill: ledger.Skill, Origin: ledger.Origin, Project: b.Top,
		Key: key, Parent: v.Parent, Reason: v.Reason, Runs: v.Runs, Used: b.Used,
		Class: v.Class, Params: v.Params(), Imports: append([]string{}, v.Program().Code.Imports...), Module: v.Module,
	}
}

// found is a version in its place.
type found struct {
	ledger   *shelf.Ledger
	block    *shelf.Block
	standing *shelf.Standing
}

func (c *Cycle) find(reference string) (found, error) {
	const minPrefix = 4
	prefix := strings.TrimPrefix(reference, vm.ByBlock)
	var matches []found
	var ids []string
	ledgers, problems := c.shelf.Ledgers()
	for _, ledger := range ledgers {
		for _, b := range ledger.Blocks {
			for _, s := range b.Versions {
				if b.Name == reference && s == current(b) || len(prefix) >= minPrefix && strings.HasPrefix(s.ID, prefix) {
					matches, ids = append(matches, found{ledger, b, s}), append(ids, fmt.Sprintf("%s (step %s of %s)", s.ID, ledger.Step, ledger.Skill))
				}
			}
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return found{}, ir.Errorf(ir.EUsage, "%q could be any of %s", reference, strings.Join(ids, ", ")).Hintf("give one of those")
	case len(problems) > 0:
		return found{}, problems[0]
	}
	return found{}, ir.Errorf(ir.EUsage, "there is no block %.80q", reference).Hintf("svm blocks --all lists them")
}

// Show describes a version in full, and returns its module. A reference is a
// version's ID or the start of one, or a block's name for its current version.
func (c *Cycle) Show(reference string) (*Entry, []byte, error) {
	f, err := c.find(reference)
	if err != nil {
		return nil, nil, err
	}
	v, err := c.load(f.standing.ID)
	if err != nil {
		return nil, nil, err
	}
	e := entryOf(f.ledger, f.block, f.standing, v)
	e.Plan, e.Cases = v.Plan, v.Cases
	wasm, err := c.shelf.Module(v.Version)
	return e, wasm, err
}

// change applies a decision to a version, and describes the version that decide names.
func (c *Cycle) change(reference string, decide func(*shelf.Edit, found, *version) (*shelf.Standing, error)) (*Entry, error) {
	f, err := c.find(reference)
	if err != nil {
		return nil, err
	}
	id := f.standing.ID
	v, err := c.load(id)
	if err != nil {
		return nil, err
	}
	err = c.shelf.Update(f.ledger.Slot, func(e *shelf.Edit) error {
		b, s := standingOf(e.Ledger, id)
		if s == nil {
			return ir.Errorf(ir.EUsage, "block %s has just been removed", id).Hintf("svm blocks lists the others")
		}
		b.Used = time.Now()
		changed, err := decide(e, found{e.Ledger, b, s}, v)
		if err == nil {
			id = changed.ID
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	e, _, err := c.Show(id)
	return e, err
}

// Promote is a person's word that a version may replace the model. It must still
// pass its cases. A pinned version is not retired, replaced or sampled by svm.
func (c *Cycle) Promote(ctx context.Context, reference string, pin bool) (*Entry, error) {
	return c.change(reference, func(_ *shelf.Edit, f found, v *version) (*shelf.Standing, error) {
		if err := v.pass(ctx); err != nil {
			return nil, ir.Errorf(ir.EStepFailed, "block %s cannot be promoted: %v", v.ID, err).Hintf("retire it, and let the job be learned again")
		}
		s := f.standing
		activate(f.block, s, shelf.Promoted, "by a person")
		s.ByPerson, s.Pinned, s.Unchecked = true, pin, 0
		vouch(s, v)
		return s, nil
	})
}

// Retire is a person's word against a version, after which the last good one
// comes back. Given a block's name it retires every version, and that work is not learned again.
func (c *Cycle) Retire(reference string) (*Entry, error) {
	return c.change(reference, func(_ *shelf.Edit, f found, _ *version) (*shelf.Standing, error) {
		for _, s := range f.block.Versions {
			if s == f.standing || reference == f.block.Name {
				retire(f.block, s, "by a person", true)
			}
		}
		return f.standing, nil
	})
}

// Proposal is a new plan for a version, such as a repair.
type Proposal struct {
	Version string
	Plan    string
	Cases   []block.Case // that the plan must pass, in place of the version's
	Reason  string
	Skill   *ir.Program // the one that the version belongs to
}

// Propose validates a proposal like any new version, and refuses one that could
// do more than the old. If the old was ever promoted, the new one takes over on
// probation, or waits for a person where its kind needs one.
func (c *Cycle) Propose(ctx context.Context, p Proposal) (*Entry, error) {
	return c.change(p.Version, func(e *shelf.Edit, f found, old *version) (*shelf.Standing, error) {
		v := &version{
			Version: &shelf.Version{Key: old.Key, Parent: old.ID, Reason: p.Reason, Plan: p.Plan},
			learned: learned{Kind: old.Kind, Work: old.Work, Cases: p.Cases, Unproven: old.Unproven},
		}
		err := c.validate(ctx, v, p.Skill, f.block.Top)
		if err == nil {
			err = widens(v, old)
		}
		if err == nil && f.standing.State == shelf.Retired && f.standing.ByPerson {
			err = errors.New("a person retired it")
		}
		if err != nil {
			return nil, ir.Errorf(ir.EPolicyDenied, "the new version of block %s is refused: %v", old.ID, err).Hintf("svm blocks show %s shows the one that stands", old.ID)
		}
		v.Asks = old.Asks
		s, err := put(e, v)
		if err != nil {
			return nil, err
		}
		if _, twin := standingOf(e.Ledger, s.ID); twin != nil {
			return nil, ir.Errorf(ir.EPolicyDenied, "that version was proposed before, and is %s", twin.State).Hintf("svm blocks show %s", s.ID)
		}
		s.Evidence, s.Models[old.Key.Model] = f.standing.Evidence, true
		if addVersion(f.block, s); f.standing.Good || f.standing.State == shelf.Probation {
			admit(f.block, s, v, p.Reason)
		} else {
			s.Evidence = nil
			consider(f.block, s, v)
		}
		return s, nil
	})
}

// widens says what a version can do that the old one could not.
func widens(v, old *version) error {
	was, is := old.Class, v.Class
	for _, lists := range [][2][]string{{v.Key.Tools, old.Key.Tools}, {is.Unknown, was.Unknown}} {
		for _, name := range lists[0] {
			if !slices.Contains(lists[1], name) {
				return fmt.Errorf("it would use %s", name)
			}
		}
	}
	if is.Writes && !was.Writes || is.Deletes && !was.Deletes || is.Sends && !was.Sends || is.Permissions && !was.Permissions {
		return fmt.Errorf("it %s, and the old one %s", is, was)
	}
	return nil
}

// Collect removes the blocks that have not been used within age, and files that
// are rejected or no longer named. It keeps what a person has pinned or retired,
// and the blocks of programs that are busy.
func (c *Cycle) Collect(age time.Duration, busy func(program string) bool, dryRun bool) (removed []shelf.File, kept int64, err error) {
	return c.shelf.Collect(func(ledger *shelf.Ledger, b *shelf.Block) bool {
		return time.Since(b.Used) < age || busy(ledger.Program) ||
			slices.ContainsFunc(b.Versions, func(s *shelf.Standing) bool { return s.Pinned || s.ByPerson && s.State == shelf.Retired })
	}, dryRun)
}
