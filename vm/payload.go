package vm

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm/internal/engine"
	"github.com/svm/svm/vm/internal/rawjson"
)

// This file reads what the guest writes, which is always JSON with no space in it.
// What every run has is taken by hand: encoding/json would be a fifth of a small run.

// decodeCall reads what the guest sends through any import but the pure ones.
func decodeCall(program *ir.Program, sent engine.Call, call *Call) error {
	*call = Call{ID: sent.ID, Import: sent.Import, Args: newArgs(sent.Import)}
	step := 0
	for name, value := range rawjson.Members(sent.Payload) {
		var err error
		switch string(name) {
		case "key":
			call.Key, err = decodeString(value)
		case "step":
			step, err = strconv.Atoi(string(value))
		case "args":
			err = decodeArgs(value, call.Args)
		case "idempotent":
			call.Idempotent, err = decodeBool(value)
		case "by_model":
			call.ByModel, err = decodeBool(value)
		case "timeout_ms":
			var ms int64
			ms, err = strconv.ParseInt(string(value), 10, 64)
			call.Timeout = milliseconds(ms)
		case "caps":
			err = json.Unmarshal(value, &call.Caps)
		case "locks":
			err = json.Unmarshal(value, &call.Locks)
		case "handles":
			err = json.Unmarshal(value, &call.handles)
		case "visits":
		default:
			// A reader of the journal would take "Args" for the arguments, and show those.
			err = errors.New("there is no such field")
		}
		if err != nil {
			return damaged("its call to %s is malformed at %.40q: %v", sent.Import, name, err)
		}
	}
	if sent.Payload[0] != '{' {
		return damaged("its call to %s is not an object", sent.Import)
	}
	call.Step, call.Idempotent = stepAt(program, step), call.Idempotent || !needsGrant(sent.Import)
	return nil
}

func decodeArgs(text []byte, args any) error {
	switch args := args.(type) {
	case *ReadArgs:
		if path, ok := soleString(text, `{"path":`, "}"); ok {
			return args.Path.UnmarshalJSON(path)
		}
	case *WriteArgs:
		if decodeWrite(text, args) {
			return nil
		}
		*args = WriteArgs{}
	}
	return json.Unmarshal(text, args)
}

// decodeWrite reads a write of one text, and reports whether it was one.
func decodeWrite(text []byte, args *WriteArgs) (ok bool) {
	for name, value := range rawjson.Members(text) {
		switch string(name) {
		case "path":
			ok = args.Path.UnmarshalJSON(value) == nil
		case "content":
			args.Content = make([]Part, 1)
			value, ok = soleString(value, `[{"text":`, "}]")
			ok = ok && args.Content[0].Text.UnmarshalJSON(value) == nil
		default:
			ok = string(name) == "append" && string(value) == "false"
		}
		if !ok {
			break
		}
	}
	return ok
}

// soleString returns the string in text, if that is all that stands between before and after.
func soleString(text []byte, before, after string) ([]byte, bool) {
	value, ok := bytes.CutPrefix(text, []byte(before))
	if !ok || value[0] != '"' {
		return nil, false
	}
	end := rawjson.StringEnd(value, 0) + 1
	return value[:end], string(value[end:]) == after
}

// decodeResult reads how a program ended.
func decodeResult(program *ir.Program, text []byte) (*finishBody, error) {
	var result finishBody
	var failure *struct {
		Code, Message, Hint, Fault string
		Step                       *int
	}
	for name, value := range rawjson.Members(text) {
		var err error
		switch string(name) {
		case "outcome":
			result.Outcome, err = decodeString(value)
		case "output":
			result.Output = value
		case "visits":
			if string(value) != "[]" {
				err = json.Unmarshal(value, &result.Visits)
			}
		case "error":
			err = json.Unmarshal(value, &failure)
		}
		if err != nil {
			return nil, damaged("its result is malformed at %q: %v", name, err)
		}
	}
	if failure == nil && result.Outcome != Done && result.Outcome != Guidance {
		return nil, damaged("its result has no outcome")
	}
	if failure != nil {
		result.Outcome, result.Error = Failed, &ir.Error{Code: failure.Code, Message: failure.Message, Hint: failure.Hint, Fault: failure.Fault}
		if failure.Step != nil {
			result.Error = locate(result.Error, stepAt(program, *failure.Step))
		}
	}
	return &result, nil
}

func decodeString(value []byte) (string, error) {
	if isPlainString(value) {
		return string(value[1 : len(value)-1]), nil
	}
	var text string
	err := json.Unmarshal(value, &text)
	return text, err
}

func decodeBool(value []byte) (bool, error) {
	if string(value) != "true" && string(value) != "false" {
		return false, errors.New("it is not a boolean")
	}
	return value[0] == 't', nil
}
