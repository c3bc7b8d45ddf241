package runner

import (
	"context"
	"encoding/json"
	"path/filepath"

	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// DryRun is what a dry run would have done so far.
type DryRun struct {
	Changes  []effects.FileChange `json:"changes"`
	Withheld []Effect             `json:"withheld"`
}

// An Effect is something that reaches beyond the files of a checkpoint.
type Effect struct {
	Step string `json:"step,omitempty"`
	Kind string `json:"kind"` // request, tool, network, unobserved or file
	What string `json:"what"`
}

// effectKind returns the kind of the outward effects of an import.
func effectKind(name string) string {
	switch name {
	case ir.ImportFetch:
		return "request"
	case ir.ImportTool:
		return "tool"
	}
	return "network"
}

// dryRunDir returns where a run's changes go, or "" if they are real.
func (r *Runner) dryRunDir(run *store.Run) string {
	if !run.DryRun {
		return ""
	}
	return filepath.Join(r.Store.RunDir(run.ID), "dry-run")
}

// sitAndCompare is sit, with a dry run's changes added to the report.
func (r *Runner) sitAndCompare(ctx context.Context, s *sitting) (*Report, error) {
	report, err := r.sit(ctx, s)
	if err != nil || !s.run.DryRun {
		return report, err
	}
	host, err := r.host(s.run, s.skill, "", nil)
	if err != nil {
		return nil, err
	}
	defer host.Close()
	report.DryRun = &DryRun{Changes: host.DryRunChanges(), Withheld: []Effect{}}
	for event, err := range vm.Events(context.WithoutCancel(ctx), s.skill.Program, r.Store.Journal(s.run)) {
		if err != nil {
			break // the sitting read the same journal, and has reported it
		}
		for _, note := range event.Notes {
			if effect := (Effect{Kind: effectKind(event.Import)}); note.Kind == effects.WithheldNote && json.Unmarshal(note.Data, &effect.What) == nil {
				effect.Step = event.Step.ID
				report.DryRun.Withheld = append(report.DryRun.Withheld, effect)
			}
		}
	}
	return report, nil
}
