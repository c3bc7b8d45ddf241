// Embed runs a built skill with no grants: embed SKILL.wasm TASK
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/svm/svm/vm"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: embed SKILL.wasm TASK")
	}
	module := must(vm.Load(must(os.ReadFile(os.Args[1])), vm.Options{}))
	result := must(module.Run(context.Background(), vm.Config{Input: vm.Input{Task: os.Args[2]}}))
	fmt.Println(result.Outcome, string(result.Output), result.Error)
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
