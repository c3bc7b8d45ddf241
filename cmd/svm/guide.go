package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
)

func (a *app) guideCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "guide SKILL [SECTION]",
		Short:             "Print one section of a skill, or list them",
		Long:              "Print a section of a skill with its subsections, or one of its files. Without SECTION, list them.",
		Example:           "  svm guide examples/tidy-json\n  svm guide tidy-json.wasm repair-a-file",
		Args:              takes("SKILL", "[SECTION]"),
		ValidArgsFunction: completeTopics,
		RunE: a.do(func(_ *cobra.Command, args []string) error {
			skill, err := a.runner.Compile(runner.Ref{Path: a.locate(args[0])})
			if err != nil {
				return err
			}
			if len(args) == 1 {
				return a.printTopics(skill.Topics())
			}
			cwd, err := runner.WorkingFolder()
			if err != nil {
				return err
			}
			text, err := a.runner.Guide(skill, args[1], cwd)
			if err != nil {
				return err
			}
			if a.json {
				return a.out.JSON(map[string]string{"section": args[1], "text": text})
			}
			a.out.Text(text)
			return nil
		}),
	}
}

func (a *app) printTopics(topics []runner.Topic) error {
	if a.json {
		return a.out.JSON(map[string]any{"sections": topics})
	}
	for _, topic := range topics {
		indent := strings.Repeat(" ", min(max(topic.Level, 0), 6))
		a.out.Printf("%s%s %s\n", indent, term.OneLine(topic.ID), term.Dim.Of(fmt.Sprintf("(%d bytes)", topic.Bytes)))
	}
	return nil
}
