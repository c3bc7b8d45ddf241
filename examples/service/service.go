package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/svm/svm/hostcalls"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// What one request may cost. A client cannot raise any of it.
const (
	maxBody     = 1 << 20
	maxSittings = 64
	sittingTime = 30 * time.Second
	runMemory   = 32 << 20
)

type service struct {
	module   *vm.Module
	skillDir string
	runs     string // holds ID/journal.json and ID/files

	mu   sync.Mutex
	busy map[string]bool // the runs that a request is working on
}

func newService(module *vm.Module, data string) (*service, error) {
	skillDir, err := hostcalls.Unpack(module, filepath.Join(data, "skills"))
	if err != nil {
		return nil, err
	}
	runs, err := filepath.Abs(filepath.Join(data, "runs"))
	return &service{module: module, skillDir: skillDir, runs: runs, busy: map[string]bool{}}, err
}

func (s *service) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /runs", s.route(s.start))
	mux.Handle("GET /runs/{id}", s.route(s.show))
	mux.Handle("POST /runs/{id}", s.route(s.resume))
	mux.Handle("DELETE /runs/{id}", s.route(s.remove))
	return http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, maxBody))
}

// route gives a handler its run's journal, which no other request has meanwhile.
func (s *service) route(handle func(*http.Request, *fileJournal) (*vm.Result, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id, known := r.PathValue("id"), true
		if id == "" {
			id, known = rand.Text(), false
		}
		var result *vm.Result
		var kept string // the id, if there is a run to ask about later
		err := s.hold(id, func() (err error) {
			journal := &fileJournal{path: filepath.Join(s.runs, id, "journal.json")}
			if known {
				err = journal.load()
			}
			if errors.Is(err, fs.ErrNotExist) {
				return errNoRun
			} else if err != nil {
				return err
			}
			if result, err = handle(r, journal); len(journal.entries) > 0 {
				kept = id
				return err
			}
			// It was refused before it began, or is to be removed.
			return cmp.Or(err, os.RemoveAll(filepath.Dir(journal.path)))
		})
		respond(w, kept, result, err)
	}
}

var (
	errNoRun = ir.Errorf(ir.EUsage, "there is no such run").Hintf("start one with POST /runs")
	errFull  = ir.Errorf(ir.ELimit, "the service is busy").Hintf("try again shortly")
)

func (s *service) hold(id string, work func() error) error {
	if strings.Trim(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") != "" || len(id) > 64 {
		return errNoRun // it is about to name a folder
	}
	s.mu.Lock()
	taken, full := s.busy[id], len(s.busy) >= maxSittings
	if !taken && !full {
		s.busy[id] = true
	}
	s.mu.Unlock()
	switch {
	case taken:
		return ir.Errorf(ir.ERunBusy, "another request is working on the run").Hintf("try again shortly")
	case full:
		return errFull
	}
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.busy, id)
	}()
	return work()
}

func (s *service) start(r *http.Request, journal *fileJournal) (*vm.Result, error) {
	// This is not vm.Input, which would let a client set limits and approve steps.
	var body struct {
		Entry, Task string
		Inputs      map[string]json.RawMessage
	}
	if err := readBody(r, &body); err != nil {
		return nil, err
	}
	input := vm.Input{Entry: body.Entry, Task: body.Task, Inputs: body.Inputs, Memory: runMemory}
	if err := s.module.CheckInput(input); err != nil {
		return nil, err
	}
	return s.sit(r, journal, vm.Config{Input: input})
}

// resume settles the run's request or, given neither an answer nor a decision, just goes on.
func (s *service) resume(r *http.Request, journal *fileJournal) (*vm.Result, error) {
	var reply vm.Reply
	if err := readBody(r, &reply); err != nil {
		return nil, err
	}
	if reply.Answer == nil && reply.Decision == "" {
		return s.sit(r, journal, vm.Config{})
	}
	if reply.Request == "" {
		// Or a reply that was sent twice could settle the next request too.
		return nil, ir.Errorf(ir.EUsage, "the reply names no request").Hintf(`add "request" with its id`)
	}
	return s.sit(r, journal, vm.Config{Reply: &reply})
}

func (s *service) show(r *http.Request, journal *fileJournal) (*vm.Result, error) {
	return s.module.Replay(r.Context(), journal)
}

func (s *service) remove(_ *http.Request, journal *fileJournal) (*vm.Result, error) {
	journal.entries = nil
	return nil, nil
}

// sit takes a run as far as it can go.
func (s *service) sit(r *http.Request, journal *fileJournal, sitting vm.Config) (*vm.Result, error) {
	folder := filepath.Join(filepath.Dir(journal.path), "files")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	grants, err := hostcalls.ParseGrants([]string{"fs:."}, folder)
	if err != nil {
		return nil, err
	}
	// A client that hangs up must not leave an effect half done.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), sittingTime)
	defer cancel()
	sitting.Journal = journal
	return hostcalls.Run(ctx, s.module, hostcalls.Config{Grants: grants, Cwd: folder, SkillDir: s.skillDir}, sitting)
}
