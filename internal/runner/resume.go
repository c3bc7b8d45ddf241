package runner

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Answer continues a run with no more than a model may give.
type Answer struct {
	Request string          // if set, it must be the current request's ID
	Value   json.RawMessage // for an ask or agent request; nil only goes on, or shows the request again
	Model   string          // if set, it fills the run's slots from now on
	Observe func(vm.Event)
}

// Approval continues a run on a person's word.
type Approval struct {
	Request string // if set, it must be the current request's ID
	// Decision settles a confirm or uncertain request. It is empty if the
	// approval only widens what the run may do.
	Decision   string
	Value      json.RawMessage // for a confirm request with a schema
	Caps       []string        // added to the run's grants; relative paths start at the run's folder
	Unconfined bool
	Observe    func(vm.Event)
}

// Resume continues a run. It can neither settle a confirm or uncertain request nor widen a grant.
func (r *Runner) Resume(ctx context.Context, id string, a Answer) (*Report, error) {
	return r.proceed(ctx, id, a.Observe, func(s *sitting) error {
		if a.Value != nil {
			s.reply = &vm.Reply{Request: a.Request, Answer: a.Value}
		}
		if err := s.accept(a.Request); err != nil || s.stale != nil || a.Model == "" || s.run.Finished() {
			return err
		}
		if _, err := r.model(a.Model); err != nil {
			return err
		}
		s.run.Model = a.Model
		return nil
	})
}

// Approve continues a run with a person's decision or with wider grants.
func (r *Runner) Approve(ctx context.Context, id string, a Approval) (*Report, error) {
	return r.proceed(ctx, id, a.Observe, func(s *sitting) error {
		run := s.run
		grants, err := grant.ParseSet(slices.Concat(run.Grants, a.Caps), run.Input.Cwd)
		if err != nil {
			return err
		}
		if a.Decision != "" {
			s.reply = &vm.Reply{Request: a.Request, Decision: a.Decision, Answer: a.Value}
		}
		if err := s.accept(a.Request); err != nil || s.stale != nil {
			return err
		}
		if run.Finished() {
			s.stale = ir.Errorf(ir.EStale, "run %s has ended, so nothing was granted", run.ID).Hintf("start a new run, with all that it needs in --caps")
			return nil
		}
		run.Grants, run.Unconfined = grants.Strings(), run.Unconfined || a.Unconfined
		s.repeat = a.Decision == ""
		return nil
	})
}

// proceed takes a stored run, lets prepare say how it goes on, and sits.
func (r *Runner) proceed(ctx context.Context, id string, observe func(vm.Event), prepare func(*sitting) error) (*Report, error) {
	if _, err := r.find(id); err != nil {
		return nil, err
	}
	lock, run, err := r.take(ctx, id)
	if err != nil {
		return busy(run, err)
	}
	if run == nil { // it has just been collected
		lock.Release(true)
		return r.proceed(ctx, id, observe, prepare)
	}
	defer func() { lock.Release(run.Finished()) }()
	s := &sitting{run: run, lock: lock, observe: observe}
	if s.skill, err = r.skillOf(run); err != nil {
		return nil, err
	}
	if err := prepare(s); err != nil {
		return nil, err
	}
	return r.sitAndCompare(ctx, s)
}

// accept checks the sitting's reply against what the run last waited on. After
// a crash the record may not say, and the machine, which checks too, decides.
func (s *sitting) accept(request string) error {
	run, pending := s.run, s.run.Request
	switch {
	case s.reply == nil && request == "", run.Outcome == store.Running && s.reply != nil:
		return nil
	case run.Outcome == vm.Blocked && run.Error != nil && run.Error.Begun && request == "" && s.reply.Decision != "":
	case pending != nil && request != "" && request != pending.ID:
		s.stale = ir.Errorf(ir.EStale, "request %s is not the current one", request)
	case pending == nil && (request != "" || run.Finished()):
		s.stale = ir.Errorf(ir.EStale, "run %s is not waiting for an answer, so nothing was changed", run.ID).
			Hintf("svm trace %s shows what it did", run.ID)
	case pending == nil:
		return ir.Errorf(ir.EUsage, "run %s is %s, and has no request to settle", run.ID, run.Outcome).
			Hintf("%s", unblockCommand(run.ID, run.Error))
	case s.reply == nil:
	case s.reply.Decision == "" && forPerson(pending.Kind):
		return ir.Errorf(ir.EUsage, "request %s is for a person, and only approve settles it", pending.ID).
			Hintf("ask the user, who can run: svm approve %s --request %s", run.ID, Quote(pending.ID))
	case s.reply.Decision != "" && !forPerson(pending.Kind):
		return ir.Errorf(ir.EUsage, "request %s needs an answer, not an approval", pending.ID).
			Hintf("svm resume %s --request %s --answer JSON", run.ID, Quote(pending.ID))
	}
	if s.stale != nil {
		// The machine refuses this too, and then shows the current request.
		s.reply = &vm.Reply{Request: request}
	}
	return nil
}

func forPerson(kind string) bool { return kind == vm.KindConfirm || kind == vm.KindUncertain }
