package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/svm/svm/internal/bench"
	"github.com/svm/svm/internal/bench/report"
	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/model"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
)

// openModels fills in the benchmark's models, and returns their prices.
func (a *app) openModels(f *benchFlags) (map[string]model.Price, error) {
	settings, err := a.runner.Models()
	if err != nil {
		return nil, err
	}
	for _, name := range f.models {
		m, err := bench.Live(settings, name, f.record)
		if err != nil {
			return nil, err
		}
		f.Models = append(f.Models, m)
	}
	if judge := append([]string{f.judge}, f.models...); cmp.Or(judge...) != "" {
		if f.Judge, err = settings.Client(cmp.Or(judge...)); err != nil {
			return nil, err
		}
	}
	for _, dir := range f.replays {
		m, err := bench.Recorded(dir)
		if err != nil {
			return nil, err
		}
		f.Models = append(f.Models, m)
	}
	prices := map[string]model.Price{}
	for _, m := range f.Models {
		if _, twice := prices[m.Name]; twice {
			return nil, ir.Errorf(ir.EUsage, "the model %s is given twice", m.Name).Hintf("use --repeats to try a model again")
		}
		if prices[m.Name] = (model.Price{}); f.price != nil {
			prices[m.Name] = model.Price{Input: f.price[0], CacheRead: &f.price[1], Output: f.price[2]}
		}
	}
	maps.Copy(prices, settings.Prices)
	return prices, nil
}

func (a *app) measure(ctx context.Context, f *benchFlags) error {
	prices, err := a.openModels(f)
	if err != nil {
		return err
	}
	if f.SVM, err = os.Executable(); err != nil {
		return err
	}
	f.Ledger, f.Progress = filepath.Join(a.runner.Store.Dir(), "bench"), a.noteTrial
	if f.writePlans {
		err = bench.WritePlans(ctx, f.Config, f.Models[0],
			func(skill string) { a.note("Writing a plan for %s", skill) },
			func(skill string, err error) { a.err.Printf("%s got no plan: %s\n", skill, err) })
	}
	var results []*bench.Result
	if err == nil {
		results, err = bench.Run(ctx, f.Config)
	}
	if ctx.Err() != nil {
		return ir.Errorf(ir.EInterrupted, "the benchmark was interrupted after %d trials", len(results)).Hintf("the same command goes on from here")
	} else if err != nil {
		return err
	}
	r := report.New(results, prices)
	if !a.json {
		a.printBench(r, f.markdown)
	}
	var failure *ir.Error
	if i := slices.IndexFunc(results, func(r *bench.Result) bool { return r.Trouble != "" }); i >= 0 {
		failure = ir.Errorf(ir.EStepFailed, "a trial of %s could not be measured: %s", results[i].Task, results[i].Trouble).Hintf("the same command tries it again")
	} else if len(r.Models) == 0 {
		failure = ir.Errorf(ir.EStepFailed, "no trial ran").Hintf("the results say why each was skipped")
	}
	if f.html != "" {
		var page bytes.Buffer
		if err = r.HTML(&page); err == nil {
			err = writeOutput(f.html, ".html", page.Bytes(), 0o666)
		}
		if err != nil { // the figures were costly, so they are still printed
			failure = ir.AsError(err, ir.EInternal)
			console.PrintError(a.err, failure, runner.Sources{})
		}
	}
	return a.conclude(r, failure)
}

func (a *app) noteTrial(r *bench.Result, done, total int) error {
	outcome := fmt.Sprintf("passed, %d tokens", r.Tokens())
	switch {
	case r.Skipped != "":
		return nil
	case r.Trouble != "":
		outcome = r.Trouble
	case !r.Success:
		outcome = fmt.Sprintf("failed (%s), %d tokens", r.Class, r.Tokens())
	}
	if r.Resumed {
		outcome += ", from before"
	}
	a.note("[%d/%d] %s %s: %s", done, total, r.Task, r.Arm, outcome)
	return nil
}

func (a *app) printBench(r *report.Report, markdown bool) {
	if markdown {
		a.out.Text(r.Markdown())
		return
	}
	for _, m := range r.Models {
		a.out.Printf("%s\n%s Brackets are 95%% confidence intervals.\n\n", term.Bold.Of(m.Name), m.Source())
		for _, table := range m.Tables() {
			rows := make([][]any, len(table.Rows))
			for i, row := range table.Rows {
				for _, cell := range row {
					if i == 0 {
						rows[i] = append(rows[i], term.Dim.Of(cell))
					} else {
						rows[i] = append(rows[i], cell)
					}
				}
			}
			a.out.Printf("%s\n", term.Bold.Of(table.Title))
			a.out.Table("  ", rows)
			a.out.Printf("\n")
		}
	}
	for _, note := range r.Notes() {
		a.out.Printf("%s\n", note)
	}
}
