package hostcalls_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/svm/svm/hostcalls"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
	"github.com/svm/svm/vm"
)

// A skill is built, is refused for want of a grant, and runs with one folder.
func ExampleRun() {
	source := orExit(lower.FromFiles("note", []ir.File{
		{Path: "SKILL.md", Data: []byte("Write a note.")},
		{Path: lower.PlanFile, Data: []byte("svm: 1\nsteps: [{write: out/note.txt, text: '${{ task }}'}]")},
	}))
	program, _, err := lower.Compile(source, lower.Options{})
	module := orExit(vm.New(orExit(program, err), vm.Options{}))
	dir := orExit(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)

	ctx, sitting := context.Background(), vm.Config{Input: vm.Input{Task: "hello"}}
	result := orExit(hostcalls.Run(ctx, module, hostcalls.Config{Cwd: dir}, sitting))
	fmt.Println(result.Outcome, result.Error.Code)

	grants := orExit(hostcalls.ParseGrants([]string{"fs:./out"}, dir))
	result = orExit(hostcalls.Run(ctx, module, hostcalls.Config{Cwd: dir, Grants: grants}, sitting))
	fmt.Println(result.Outcome, string(orExit(os.ReadFile(filepath.Join(dir, "out", "note.txt")))))
	// Output:
	// blocked E_CAP_MISSING
	// done hello
}

func orExit[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
