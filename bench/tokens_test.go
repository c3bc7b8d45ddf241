package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/svm/svm/internal/bench/report"
)

var update = flag.Bool("update", false, "write the replayed counts as the new budget")

const (
	budgetFile = "recordings/budget.json"
	// slack covers what varies between machines, such as versions and timings in commands' output.
	slack = 1.03
)

// A budget is what each recorded trial last came to.
type budget struct {
	Version int                  `json:"svm"`
	Trials  map[string]allowance `json:"trials"` // by arm and task
}

type allowance struct {
	Tokens  int  `json:"tokens"`
	Success bool `json:"success"`
}

func budgetOf(r *report.Report) budget {
	b := budget{1, map[string]allowance{}}
	for _, result := range r.Results {
		if result.Measured() {
			b.Trials[result.Arm+" "+result.Task] = allowance{result.Tokens(), result.Success}
		}
	}
	return b
}

func (b budget) regressions(r *report.Report) (faults []string) {
	for name, now := range budgetOf(r).Trials {
		switch was, known := b.Trials[name]; {
		case !known:
			faults = append(faults, name+" has no budget")
		case float64(now.Tokens) > float64(was.Tokens)*slack:
			faults = append(faults, fmt.Sprintf("%s takes %d tokens, up from %d", name, now.Tokens, was.Tokens))
		case was.Success && !now.Success:
			faults = append(faults, name+" no longer passes")
		}
	}
	return faults
}

// TestTokens replays the arms that svm's own code decides.
func TestTokens(t *testing.T) {
	t.Setenv("SVM_HOME", t.TempDir())
	r, _ := svmBench(t, 0, "suite", "--replay=recordings", "--arms=derived,written", "--trust", "--jobs=4", "--quiet")
	if *update {
		data, _ := json.MarshalIndent(budgetOf(r), "", " ")
		if err := os.WriteFile(budgetFile, append(data, '\n'), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var b budget
	data, err := os.ReadFile(budgetFile)
	if err == nil {
		err = json.Unmarshal(data, &b)
	}
	if faults := b.regressions(r); err != nil || len(faults) > 0 {
		t.Errorf("%q (%v)\nIf that is meant, run: go test ./bench -run Tokens -update", faults, err)
	}
}
