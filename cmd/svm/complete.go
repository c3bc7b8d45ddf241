package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
)

const (
	noFiles    = cobra.ShellCompDirectiveNoFileComp
	wordGoesOn = noFiles | cobra.ShellCompDirectiveNoSpace
)

// completions collects candidates. A skill chooses its own names, and shells
// expand candidates, so only those that are plain words are offered.
type completions []cobra.Completion

func (c *completions) add(word, suffix, description string) {
	if runner.Quote(word) == word {
		*c = append(*c, cobra.CompletionWithDesc(word+suffix, term.Clean(term.Clip(description, 60))))
	}
}

func completeRuns(onlyUnfinished bool) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		r, err := runner.Open("")
		if err != nil || len(args) > 0 {
			return nil, noFiles
		}
		defer r.Store.Leave()
		runs, _ := r.Runs(store.Filter{Prefix: typed, Unfinished: onlyUnfinished, Limit: 50})
		var found completions
		for _, run := range runs {
			found.add(run.Run, "", run.Outcome+", "+run.Skill)
		}
		return found, noFiles | cobra.ShellCompDirectiveKeepOrder
	}
}

func completeCaps(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	earlier := typed[:strings.LastIndexByte(typed, ',')+1]
	var found []cobra.Completion
	for _, kind := range []string{"fs:.", "fs:.:ro", "sh", "sh:git", "net:", "env:", "secret:"} {
		found = append(found, earlier+kind)
	}
	return found, wordGoesOn
}

// compileQuietly returns the skill that args begin with, or nil.
func compileQuietly(ref runner.Ref, args []string) *runner.Skill {
	r, err := runner.Open("")
	if err != nil || len(args) == 0 {
		return nil
	}
	ref.Path = args[0]
	skill, _ := r.Compile(ref)
	return skill
}

func completeTopics(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	var found completions
	if skill := compileQuietly(runner.Ref{}, args); skill != nil && len(args) == 1 {
		for _, topic := range skill.Topics() {
			found.add(topic.ID, "", topic.Title)
		}
	}
	return found, noFiles
}

// completeFromSkill completes the flags of exec whose values the skill names.
func completeFromSkill(cmd *cobra.Command, ref *runner.Ref) {
	register := func(flag string, directive cobra.ShellCompDirective, fill func(*completions, *runner.Skill)) {
		_ = cmd.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
			var found completions
			if skill := compileQuietly(*ref, args); skill != nil {
				fill(&found, skill)
			}
			return found, directive
		})
	}
	register("entry", noFiles, func(found *completions, skill *runner.Skill) {
		for _, entry := range skill.Program.Manifest.Entries {
			found.add(entry.Name, "", entry.Description)
		}
	})
	register("input", wordGoesOn, func(found *completions, skill *runner.Skill) {
		name, _ := cmd.Flags().GetString("entry")
		if entry := skill.Entry(name); entry != nil {
			for _, input := range entry.Inputs {
				found.add(input.Name, "=", ir.TypeName(input.Type))
			}
		}
	})
	register("answer", wordGoesOn, func(found *completions, skill *runner.Skill) {
		for _, step := range skill.Program.Manifest.Steps {
			if step.Kind.Owner() != ir.OwnerCode {
				found.add(step.ID, "=", step.Summary)
			}
		}
	})
	register("approve", noFiles, func(found *completions, skill *runner.Skill) {
		for _, step := range skill.Program.Manifest.Steps {
			if step.Kind == ir.Confirm {
				found.add(step.ID, "", step.Summary)
			}
		}
	})
}
