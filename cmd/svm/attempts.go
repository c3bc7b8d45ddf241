package main

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/evidence/gather"
	"github.com/svm/svm/ir"
)

// evidenceFlags say which attempts a command looks at.
type evidenceFlags struct {
	gather.Selection
	age string
}

func (f *evidenceFlags) add(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	cmd.Flags().StringArrayVar(&f.From, "from", nil, "read only this `SOURCE`: runs, a bundle, or transcripts (default runs and all agents' transcripts)")
	cmd.Flags().StringVar(&f.age, "since", "", "only the attempts of the last `AGE`, such as 12h or 30d")
}

// gather visits the attempts that the command line selects. If that names a skill's files, include gets them first.
func (a *app) gather(cmd *cobra.Command, f *evidenceFlags, args []string, include func(*ir.Program), visit func(gather.Item)) ([]evidence.Gap, error) {
	if f.age != "" {
		age, err := parseAge(f.age)
		if err != nil {
			return nil, err
		}
		f.Since = time.Now().Add(-age)
	}
	for _, name := range args {
		program, err := f.Name(a.runner, a.locate(name))
		if err != nil {
			return nil, err
		} else if program != nil && include != nil {
			include(program)
		}
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	gaps, err := gather.Each(ctx, a.runner, f.Selection, visit)
	for _, gap := range gaps {
		a.note("Left out: %s", gap.Why)
	}
	return append([]evidence.Gap{}, gaps...), err
}

func noAttempts(args []string) error {
	return ir.Errorf(ir.EUsage, "no attempt%s was found", strings.Join(append([]string{""}, args...), " of ")).
		Hintf("name a skill's folder, or see svm runs and svm audit for what there is")
}
