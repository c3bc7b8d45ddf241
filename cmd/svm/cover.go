package main

import "github.com/spf13/cobra"

func (a *app) coverCommands() []*cobra.Command { return nil }
