package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/vm"
)

// skillFlags adds the flags that say what goes into a program.
func skillFlags(cmd *cobra.Command, ref *runner.Ref) {
	cmd.Flags().StringVar(&ref.Plan, "plan", "", "take the plan from this `FILE`")
	cmd.Flags().StringArrayVar(&ref.With, "with", nil, "a `SKILL` that the plan calls; may be repeated")
	_ = cmd.MarkFlagFilename("plan", "yaml", "yml")
}

// capsFlag adds --caps, and returns a function that gives its grants.
func capsFlag(cmd *cobra.Command, usage string) func() []string {
	given := cmd.Flags().StringSlice("caps", nil, usage)
	_ = cmd.RegisterFlagCompletionFunc("caps", completeCaps)
	return func() (caps []string) {
		for _, capability := range *given {
			if capability = strings.TrimSpace(capability); capability != "" {
				caps = append(caps, capability)
			}
		}
		return caps
	}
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

func identityFlags(cmd *cobra.Command, agent, conversation *string) {
	cmd.Flags().StringVar(agent, "agent", "", "the `NAME` of the calling agent, for policy")
	cmd.Flags().StringVar(conversation, "conversation", "", "the `ID` of the agent's conversation, for policy and budgets")
}
