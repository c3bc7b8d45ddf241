// Command gohost is the Go end of the tests that hand a run from one host to the
// other. It reads a sitting as JSON, and prints its result and journal.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/vm"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	var sitting struct {
		Module  string // a path
		Caps    []string
		Input   vm.Input
		Reply   *vm.Reply
		Journal vm.MemoryJournal
	}
	if err := json.NewDecoder(os.Stdin).Decode(&sitting); err != nil {
		return err
	}
	wasm, err := os.ReadFile(sitting.Module)
	if err != nil {
		return err
	}
	module, err := vm.Load(wasm, vm.Options{})
	if err != nil {
		return err
	}
	grants, err := grant.ParseSet(sitting.Caps, "/work")
	if err != nil {
		return err
	}
	host, err := effects.New(effects.Config{Grants: grants, Cwd: "/work", Program: module.Program()})
	if err != nil {
		return err
	}
	defer host.Close()
	result, err := module.Run(context.Background(), vm.Config{Input: sitting.Input, Effects: host, Reply: sitting.Reply, Journal: &sitting.Journal})
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{"result": result, "outputJSON": string(result.Output), "journal": sitting.Journal})
}
