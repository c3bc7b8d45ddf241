// Service runs one built skill over HTTP. Each run has a folder of its own and
// nothing else, and a run that waits is a file, so it outlives the process.
//
//	service [-listen ADDRESS] [-data FOLDER] SKILL.wasm
//
// It has no accounts: whoever knows a run's id may read, answer and approve it.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/svm/svm/vm"
)

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the `ADDRESS` to listen on")
	data := flag.String("data", "service-data", "the `FOLDER` that keeps the runs")
	flag.Parse()
	if err := serve(*address, *data, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func serve(address, data string, args []string) error {
	if len(args) != 1 {
		return errors.New("usage: service [-listen ADDRESS] [-data FOLDER] SKILL.wasm")
	}
	wasm, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	module, err := vm.Load(wasm, vm.Options{})
	if err != nil {
		return err
	}
	s, err := newService(module, data)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	log.Printf("serving %q on http://%s", module.Program().Manifest.Name, listener.Addr())

	server := &http.Server{Handler: s.handler(), ReadTimeout: 30 * time.Second, WriteTimeout: 2 * sittingTime}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.Background()) // sittings are bounded, so this ends
	}
}
