package cycle

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
)

// validate compiles a new version's plan, which checks its types, looks for
// secrets and for paths outside top, and runs its cases. It completes the version.
func (c *Cycle) validate(ctx context.Context, v *version, skill *ir.Program, top string) (err error) {
	if len(v.Cases) == 0 {
		return errors.New("it has no case")
	}
	if err := block.Vet([]byte(withOwnPlaces(v.Plan, skill)), v.Cases, top); err != nil {
		return err
	}
	if v.Block, err = block.Compile([]byte(v.Plan), c.options); err != nil {
		return err
	}
	if err := v.pass(ctx); err != nil {
		return err
	}
	v.Class = v.Classify(v.Cases, skill)
	v.Key.Tools, v.Key.Platform, v.Key.Programs, v.Runs = v.Tools(), platform, programsOf(v.Cases), nil
	for _, c := range v.Cases {
		if !slices.Contains(v.Runs, c.Run) {
			v.Runs = append(v.Runs, c.Run)
		}
	}
	return nil
}

// withOwnPlaces writes the folders in the home that a skill itself names as it does,
// from ~. They are where it works, and no other project's.
func withOwnPlaces(plan string, skill *ir.Program) string {
	home, err := os.UserHomeDir()
	main := skill.File("SKILL.md")
	if err != nil || main == nil {
		return plan
	}
	for _, place := range regexp.MustCompile(`~/[\w.-]+/`).FindAllString(string(main.Data), -1) {
		plan = strings.ReplaceAll(plan, home+place[1:], place)
	}
	return plan
}

// pass runs a version's recorded cases.
func (v *version) pass(ctx context.Context) error {
	for _, c := range v.Cases {
		if _, err := v.Check(ctx, c, nil); err != nil {
			return fmt.Errorf("it fails the case from run %s: %w", c.Run, err)
		}
	}
	return nil
}

// put stores a validated version, and returns a standing for it.
func put(e *shelf.Edit, v *version) (*shelf.Standing, error) {
	wasm, err := v.Wasm()
	if err != nil {
		return nil, err
	}
	v.Learned = plainjson.Of(v.learned)
	if err := e.Put(v.Version, wasm); err != nil {
		return nil, err
	}
	return &shelf.Standing{ID: v.ID, State: shelf.Offered, Models: map[string]bool{}, Installations: []string{v.installation()}}, nil
}

func programsOf(cases []block.Case) (programs []string) {
	for _, c := range cases {
		for _, x := range c.Calls {
			if info, err := shell.Analyse(x.Script + x.Arg("script")); err == nil {
				programs = append(programs, info.Programs...)
			}
		}
	}
	slices.Sort(programs)
	return slices.Compact(programs)
}
