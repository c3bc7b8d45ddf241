package main

import "github.com/spf13/cobra"

func (a *app) optimizeCommands() []*cobra.Command { return nil }
