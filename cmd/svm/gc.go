package main

import (
	"math"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
)

func (a *app) gcCommand() *cobra.Command {
	var bounds store.Bounds
	var age, size string
	cmd := &cobra.Command{
		Use:   "gc",
		Short: "Remove old runs and caches from the store",
		Long: `Remove what has not been used for a time, and then the least recently used until
the rest fits a size: finished runs with their journals and checkpoints, large
results, programs, unpacked skills and caches. Learned blocks go by age alone,
and pinned ones stay.

Unfinished runs and all that they need stay, as do settings, plans, remembered
grants and skills' libraries. It is safe while other runs are going.`,
		Example: "  svm gc --dry-run\n  svm gc --older-than 7d --max-size 500MB",
		Args:    takes(),
	}
	cmd.Flags().StringVar(&age, "older-than", "30d", "remove what was last used before this `AGE`, such as 12h or 7d; 0 is everything")
	cmd.Flags().StringVar(&size, "max-size", "2GB", "then remove the oldest until the rest fits this `SIZE`")
	cmd.Flags().BoolVar(&bounds.DryRun, "dry-run", false, "only say what would be removed")
	cmd.RunE = a.do(func(cmd *cobra.Command, _ []string) (err error) {
		if bounds.Age, err = parseAge(age); err != nil {
			return err
		}
		bytes, err := humanize.ParseBytes(size)
		if err != nil {
			return ir.Errorf(ir.EUsage, "%q is not a size", size).Hintf("write it as 500MB or 2GB")
		}
		bounds.Bytes = int64(min(bytes, math.MaxInt64))
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		collected, err := a.runner.Collect(ctx, bounds)
		if err != nil {
			return err
		}
		if a.json {
			return a.out.JSON(collected)
		}
		a.printCollected(collected, bounds)
		return nil
	})
	return cmd
}

func (a *app) printCollected(c *store.Collected, bounds store.Bounds) {
	size := func(bytes int64) string { return humanize.Bytes(uint64(bytes)) }
	var rows [][]any
	for _, kind := range [][2]string{
		{store.KindRun, "runs"}, {store.KindBlob, "large results"}, {store.KindProgram, "programs"},
		{store.KindSkill, "unpacked skills"}, {store.KindCache, "cache entries"}, {store.KindBlock, "files of blocks"},
		{store.KindDebris, "leftovers"},
	} {
		count, bytes := 0, int64(0)
		for _, item := range c.Removed {
			if item.Kind == kind[0] {
				count, bytes = count+1, bytes+item.Bytes
			}
		}
		if count > 0 {
			rows = append(rows, []any{kind[1], strconv.Itoa(count), size(bytes)})
		}
	}
	verb := "freed"
	if bounds.DryRun {
		verb = "would free"
	}
	a.out.Printf("%s %s, leaving %s\n", verb, size(c.Freed), size(c.Kept))
	a.out.Table("  ", rows)
	if c.Kept > bounds.Bytes {
		a.note("the rest is in use, or belongs to the runs that svm runs --unfinished lists; svm cancel ends one")
	}
}
