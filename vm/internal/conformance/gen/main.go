// Gen writes the conformance suite into a folder. Run it from the repository's root:
//
//	go run ./vm/internal/conformance/gen DIR
package main

import (
	"context"
	"log"
	"os"

	"github.com/svm/svm/vm/internal/conformance"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./vm/internal/conformance/gen DIR")
	}
	suite, err := conformance.Build(context.Background(), "testdata")
	if err == nil {
		err = suite.Write(os.Args[1])
	}
	if err != nil {
		log.Fatal(err)
	}
}
