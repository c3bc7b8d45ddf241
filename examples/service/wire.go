package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

var errTooLarge = ir.Errorf(ir.ELimit, "the body is over %d bytes", maxBody).Hintf("send less")

// readBody reads one JSON object. An empty body is an empty object.
func readBody(r *http.Request, into any) error {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil {
		if _, err = decoder.Token(); err == nil {
			err = errors.New("more follows the object")
		}
	}
	var tooLarge *http.MaxBytesError
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case errors.As(err, &tooLarge):
		return errTooLarge
	}
	return ir.Errorf(ir.EUsage, "the body cannot be read: %v", err).Hintf("send one JSON object")
}

// respond writes a run's result, as svm exec --json would, or an error.
func respond(w http.ResponseWriter, id string, result *vm.Result, err error) {
	var body any = struct {
		Run string `json:"run,omitempty"`
		*vm.Result
	}{id, result}
	status := http.StatusOK
	if err != nil {
		e := ir.AsError(err, ir.EInternal)
		if status = statusOf(e); status == http.StatusInternalServerError {
			log.Printf("run %q: %q", id, err) // it may name the server's files
			e = ir.Errorf(e.Code, "the service failed")
		}
		body = struct {
			Run   string    `json:"run,omitempty"`
			Error *ir.Error `json:"error"`
		}{id, e}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}

func statusOf(e *ir.Error) int {
	switch {
	case e == errNoRun:
		return http.StatusNotFound
	case e == errTooLarge:
		return http.StatusRequestEntityTooLarge
	case e == errFull || e.Code == ir.EInterrupted:
		return http.StatusServiceUnavailable
	case e.Code == ir.ERunBusy:
		return http.StatusConflict
	case e.Code == ir.EUsage || e.Code == ir.EInput || e.Code == ir.ELimit:
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}
