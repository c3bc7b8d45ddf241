package main

import "github.com/spf13/cobra"

func (a *app) blocksCommands() []*cobra.Command { return nil }
