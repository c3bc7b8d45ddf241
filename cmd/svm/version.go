package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

// version is set by the linker for a release.
var version string

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

type versionInfo struct {
	Version   string `json:"version"`
	Go        string `json:"go"`
	Platform  string `json:"platform"`
	Semantics int    `json:"semantics"`
	Plan      int    `json:"plan_format"`
}

func thisVersion() versionInfo {
	return versionInfo{buildVersion(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH, ir.Semantics, plantree.Version}
}

func (v versionInfo) String() string {
	return fmt.Sprintf("svm %s (%s, %s)", v.Version, v.Go, v.Platform)
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print svm's version",
		Args:  takes(),
		RunE: a.do(func(*cobra.Command, []string) error {
			if a.json {
				return a.out.JSON(thisVersion())
			}
			a.out.Text(thisVersion().String())
			return nil
		}),
	}
}
