package bench

import (
	"context"

	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/internal/judge"
)

// grade has a model judge the task's claims. It is not told the arm, and its tokens are not the arm's.
func (w *workspace) grade(ctx context.Context, grader chat.Client, answer string) (verdicts []Verdict, err error) {
	if len(w.task.Claims) == 0 {
		return nil, nil
	}
	work := judge.Work{Task: w.task.Prompt, Answer: answer, Files: judge.Files(w.work())}
	for _, claim := range w.task.Claims {
		holds, why, err := judge.Holds(ctx, grader, work, claim)
		if err != nil {
			return nil, err
		}
		verdicts = append(verdicts, Verdict{Name: claim, Passed: holds, Detail: "model-judged: " + clip(why)})
	}
	return verdicts, nil
}
