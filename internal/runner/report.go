package runner

import (
	"encoding/json"

	"github.com/svm/svm/internal/block/cycle"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Report is where a run stands. Its JSON form is what other programs rely on.
type Report struct {
	Run     string          `json:"run"`
	Outcome string          `json:"outcome"`
	Output  json.RawMessage `json:"output"`
	Cwd     string          `json:"cwd"`
	Request *vm.Request     `json:"request,omitempty"`
	Error   *ir.Error       `json:"error,omitempty"`
	Usage   vm.Usage        `json:"usage"`
	// Next is the command that continues a waiting or blocked run.
	Next       string  `json:"next,omitempty"`
	DryRun     *DryRun `json:"dry_run,omitempty"`
	RolledBack bool    `json:"rolled_back,omitempty"`
	// Warnings are those of this sitting. A replay has none.
	Warnings []Warning `json:"warnings,omitempty"`

	Skill *Skill `json:"-"` // nil if the run's program was not needed
	// Blocks is this sitting's news of learned blocks. A replay has none.
	Blocks []cycle.Notice `json:"-"`
}

func report(run *store.Run, skill *Skill, result *vm.Result) *Report {
	r := &Report{
		Run: run.ID, Outcome: result.Outcome, Cwd: run.Input.Cwd,
		Request: result.Request, Error: result.Error, Usage: result.Usage, Skill: skill, RolledBack: run.RolledBack,
	}
	if len(result.Output) > 0 {
		r.Output = result.Output
	}
	if q := r.Request; q != nil {
		q.Tools, q.Results = orEmpty(q.Tools), orEmpty(q.Results)
		if len(q.Schema) == 0 {
			q.Schema = json.RawMessage("{}")
		}
		if q.Kind == vm.KindConfirm && !TakesValue(q) && run.Input.Answers[q.Step] != nil && r.Error == nil {
			r.Error = ir.Errorf(ir.EUsage, "step %s takes an approval, so its --answer was not used", q.Step).
				Hintf("a person gives that in advance with --approve %s", Quote(q.Step))
		}
	}
	if run.RolledBack && r.Error != nil && r.Error.Code == ir.ECancelled {
		r.Error = rolledBack(run)
	}
	r.Next = nextCommand(r)
	return r
}

// recorded is a run's outcome by its record, for when there is no journal to ask.
func recorded(run *store.Run) *vm.Result {
	return &vm.Result{Outcome: run.Outcome, Error: run.Error, Usage: run.Usage}
}

// stopped is the outcome of a sitting that err cut short. The run can go on
// once the cause is gone, unless its journal does not fit its program.
func stopped(run *store.Run, err error) *vm.Result {
	result := &vm.Result{Outcome: vm.Blocked, Error: ir.AsError(err, ir.EInternal), Usage: run.Usage}
	if result.Error.Code == ir.EReplayDiverged {
		result.Outcome = vm.Failed
	}
	return result
}

// orEmpty makes a list marshal as [] where it would be null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
