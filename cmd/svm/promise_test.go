package main

import (
	"testing"

	"github.com/spf13/pflag"

	"github.com/svm/svm/internal/promise"
)

func TestCommandsAndFlagsOnlyGrow(t *testing.T) {
	var lines []string
	for commands := (&app{}).rootCommand().Commands(); len(commands) > 0; commands = commands[1:] {
		cmd := commands[0]
		commands = append(commands, cmd.Commands()...)
		lines = append(lines, cmd.CommandPath())
		add := func(flag *pflag.Flag) {
			value := " VALUE"
			if flag.NoOptDefVal != "" {
				value = ""
			}
			lines = append(lines, cmd.CommandPath()+" --"+flag.Name+value)
			if flag.Shorthand != "" {
				lines = append(lines, cmd.CommandPath()+" -"+flag.Shorthand+value)
			}
		}
		cmd.LocalFlags().VisitAll(add)
		cmd.InheritedFlags().VisitAll(add)
	}
	promise.Keep(t, "../../testdata/promised/commands.txt", lines)
}
