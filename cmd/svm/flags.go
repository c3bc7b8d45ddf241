package main

import (
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// capsFlag adds --caps, and returns a function that gives its grants.
func capsFlag(cmd *cobra.Command, usage string) func() []string {
	given := cmd.Flags().StringSlice("caps", nil, usage)
	_ = cmd.RegisterFlagCompletionFunc("caps", completeCaps)
	return func() []string { return console.Grants(*given) }
}

// engineFlag adds --engine, and returns a function that applies it to the runner.
func (a *app) engineFlag(cmd *cobra.Command) func() error {
	name := cmd.Flags().String("engine", vm.Wazero, "the WebAssembly `ENGINE`: wazero, or wasmtime in a build that has it")
	_ = cmd.RegisterFlagCompletionFunc("engine", cobra.FixedCompletions([]string{vm.Wazero, vm.Wasmtime}, cobra.ShellCompDirectiveNoFileComp))
	return func() error {
		a.runner.Engine = *name
		return vm.Options{Engine: *name, CacheDir: a.runner.Store.CacheDir()}.Preload()
	}
}

// parseAge reads a duration, which may also be a number of days.
func parseAge(text string) (time.Duration, error) {
	const mostDays = 100 * 365
	age, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 64)
		age = time.Duration(min(days, mostDays)) * 24 * time.Hour
	}
	if err != nil || age < 0 {
		return 0, ir.Errorf(ir.EUsage, "%q is not an age", text).Hintf("write it as 90m, 12h or 7d")
	}
	return age, nil
}

func noPromptFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("no-prompt", false, "ask nothing, even in a terminal")
}
