package main

import (
	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/library"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
)

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list [FOLDER...]",
		Short: "List the skills in the agents' folders, or in others",
		Args:  takes("[FOLDER]..."),
		RunE: a.do(func(_ *cobra.Command, args []string) error {
			l, err := a.openLibrary(args)
			if err != nil {
				return err
			}
			return a.printSkills(l.Skills(), "No skills found. Agents keep them in folders such as .agents/skills and ~/.claude/skills.")
		}),
	}
}

func (a *app) printSkills(skills []*library.Skill, none string) error {
	if a.json {
		return a.out.JSON(map[string]any{"skills": append([]*library.Skill{}, skills...)})
	}
	if len(skills) == 0 {
		a.note("%s", none)
	}
	cwd, _ := runner.WorkingFolder() // without it, paths are shown whole
	for _, s := range skills {
		about := any(term.Clip(s.Description, 160))
		if s.Problem != "" {
			about = term.Red.Of("cannot be read: " + term.OneLine(s.Problem))
		}
		a.out.Printf("%s  %s\n  %s\n", term.Bold.Of(term.OneLine(s.Name)), term.Dim.Of(term.OneLine(grant.Short(s.Path, cwd))), about)
	}
	return nil
}
