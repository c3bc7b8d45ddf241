package main

import (
	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/policy"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
)

type diagnosis struct {
	versionInfo
	Store       string         `json:"store"`
	PolicyFiles []string       `json:"policy_files"`
	Confinement confine.Report `json:"confinement"`
	Error       *ir.Error      `json:"error,omitempty"`
}

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what confinement holds here, and check the store",
		Args:  takes(),
		RunE: a.do(func(*cobra.Command, []string) error {
			d := diagnosis{versionInfo: thisVersion(), Store: a.runner.Store.Dir(), PolicyFiles: []string{}, Confinement: confine.Probe()}
			d.Confinement.Guarantees = append([]confine.Guarantee{}, d.Confinement.Guarantees...)
			if err := a.checkFiles(&d); err != nil {
				d.Error = ir.AsError(err, ir.EInternal)
			}
			if !a.json {
				a.printDiagnosis(&d)
			} else if err := a.out.JSON(d); err != nil {
				return err
			}
			if d.Error != nil {
				return console.ExitFailed
			}
			return nil
		}),
	}
}

func (a *app) checkFiles(d *diagnosis) error {
	if err := a.runner.Store.Check(); err != nil {
		return err
	}
	cwd, err := runner.WorkingFolder()
	if err != nil {
		return err
	}
	p, err := policy.Load(d.Store, cwd)
	if err == nil {
		d.PolicyFiles = append(d.PolicyFiles, p.Files...)
	}
	return err
}

func (a *app) printDiagnosis(d *diagnosis) {
	a.out.Text(d.String())
	rows := [][]any{{"store", d.Store}}
	for _, file := range d.PolicyFiles {
		rows = append(rows, []any{"policy", file})
	}
	a.out.Table("", rows)
	heading(a.out, "Confinement: "+string(d.Confinement.Tier))
	a.out.Text(d.Confinement.Reason)
	rows = nil
	for _, g := range d.Confinement.Guarantees {
		holds := term.Red.Of("no")
		if g.Holds {
			holds = term.Green.Of("yes")
		}
		rows = append(rows, []any{holds, g.Name, term.Dim.Of(g.Detail)})
	}
	a.out.Table("  ", rows)
	if d.Confinement.Tier == confine.Unconfined {
		a.out.Text("Commands are refused here unless a run is given --unconfined. All other grants hold.")
	}
	if d.Error != nil {
		console.PrintError(a.err, d.Error, runner.Sources{})
	}
}
