package main

import (
	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/console"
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
		options := vm.Options{Engine: *name, CacheDir: a.runner.Store.CacheDir()}
		options.Preload()
		return options.Check()
	}
}
