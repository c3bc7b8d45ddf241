package runner

import (
	"context"
	"slices"
	"sync"

	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/vm"
)

const maxWarnings = 10

// A Warning says that the sandbox kept something from a script that went on all
// the same, as a pipe does when a file is refused. The script's result may be wrong.
type Warning struct {
	Step    string `json:"step"`
	Message string `json:"message"`
}

// warnings gathers those of one sitting. A model's own calls have none, since it is told.
type warnings struct {
	mu   sync.Mutex
	list []Warning
}

func (w *warnings) watch(next effects.Handler) effects.Handler {
	return func(ctx context.Context, call *vm.Call) (any, error) {
		value, err := next(ctx, call)
		result, _ := value.(vm.ShellResult)
		if args, ok := call.Args.(*vm.ShellArgs); ok && result.Hint != "" && !call.ByModel && call.Step != nil &&
			(result.Code == 0 || args.AnyOK || slices.Contains(args.OK, result.Code)) {
			w.add(Warning{call.Step.ID, result.Hint})
		}
		return value, err
	}
}

func (w *warnings) add(warning Warning) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.list) < maxWarnings && !slices.Contains(w.list, warning) {
		w.list = append(w.list, warning)
	}
}
