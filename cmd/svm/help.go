package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/svm/svm/internal/suggest"
	"github.com/svm/svm/ir"
)

// guesses are the words that people try for a command.
var guesses = map[string][]string{
	"exec": {"run", "start"}, "build": {"compile"}, "inspect": {"show", "info"}, "examples": {"init", "new"},
	"resume": {"continue", "answer"}, "cancel": {"stop", "kill"}, "rollback": {"undo", "revert"},
	"runs": {"status", "history"}, "trace": {"log", "logs"}, "list": {"ls", "skills"}, "gc": {"clean", "prune"}, "serve": {"mcp"},
}

// A flagGroup is a heading in a command's help, and the flags under it with spaces between.
type flagGroup struct{ title, names string }

// groupFlags has a command's help list some flags under headings, after the rest.
func groupFlags(cmd *cobra.Command, groups ...flagGroup) {
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		cmd.Printf("Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
		listed := map[string]bool{}
		var sections []string
		for _, group := range append(groups, flagGroup{title: "Flags"}) {
			set := &pflag.FlagSet{}
			cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
				if !listed[flag.Name] && (group.names == "" || slices.Contains(strings.Fields(group.names), flag.Name)) {
					listed[flag.Name] = true
					set.AddFlag(flag)
				}
			})
			sections = append(sections, "\n"+group.title+":\n"+set.FlagUsages())
		}
		cmd.Print(sections[len(groups)], strings.Join(sections[:len(groups)], ""), "\nGlobal Flags:\n", cmd.InheritedFlags().FlagUsages())
		return nil
	})
}

// addHelpCommands puts cobra's own commands in a group, and has them refuse a word that they do not know.
func addHelpCommands(root *cobra.Command, group string) {
	root.SetHelpCommandGroupID(group)
	root.SetCompletionCommandGroupID(group)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Short = "Describe a command"
			cmd.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		case "completion":
			cmd.Short = "Print a script that completes commands in a shell"
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() } // or cobra would not check its arguments
		}
	}
}

// usageError words what cobra and pflag found wrong.
func usageError(cmd *cobra.Command, err error) *ir.Error {
	e := ir.AsError(err, ir.EUsage)
	message, suggestions, _ := strings.Cut(e.Message, "\n\nDid you mean this?")
	e.Message = message
	unknown, isFlag := strings.CutPrefix(message, "unknown flag: ")
	var flags []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { flags = append(flags, "--"+flag.Name) })
	switch near := suggest.Nearest(unknown, flags); {
	case e.Hint != "":
	case suggestions != "":
		e.Hint = "did you mean " + strings.Join(strings.Fields(suggestions), " or ") + "?"
	case cmd.Name() == "resume" && slices.Contains([]string{"--caps", "--deny", "--retry", "--skip", "--unconfined"}, unknown):
		e.Hint = "that is for a person to decide, with svm approve"
	case isFlag && near != "":
		e.Hint = "did you mean " + near + "?"
	default:
		e.Hint = "see " + cmd.CommandPath() + " --help"
	}
	return e
}

// takes checks a command's arguments against their names. One in brackets is
// optional, and one that ends in dots may be repeated.
func takes(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		var e *ir.Error
		switch {
		case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
			e = ir.Errorf(ir.EUsage, "%s is missing", strings.TrimSuffix(names[len(args)], "..."))
		case len(args) > len(names) && (len(names) == 0 || !strings.HasSuffix(names[len(names)-1], "...")):
			e = ir.Errorf(ir.EUsage, "unexpected argument %q", args[len(names)])
		case slices.Contains(args, ""):
			e = ir.Errorf(ir.EUsage, "an argument is empty")
		default:
			return nil
		}
		return e.Hintf("usage: %s", cmd.UseLine())
	}
}
