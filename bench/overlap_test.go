package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/vm"
)

// BenchmarkSixteenSteps runs sixteen confined scripts of 200 ms, as the compiler
// schedules them and held to one at a time.
func BenchmarkSixteenSteps(b *testing.B) {
	steps := strings.Repeat("{run: sleep 0.2}, ", 16)
	for _, c := range []struct{ name, option string }{{"overlapped", ""}, {"serial", "parallel: 1,"}} {
		b.Run(c.name, func(b *testing.B) {
			dir := b.TempDir()
			module := testskill.Module(b, fmt.Sprintf("steps: [{%s steps: [%s]}]", c.option, steps), nil)
			grants, err := grant.ParseSet([]string{"fs:.", "sh"}, dir)
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				host, err := effects.New(effects.Config{Grants: grants, Program: module.Program(), Cwd: dir})
				if err != nil {
					b.Fatal(err)
				}
				runDone(b, module, vm.Config{Effects: host, Journal: new(vm.MemoryJournal)})
				host.Close()
			}
		})
	}
}
