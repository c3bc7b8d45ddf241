package main

import (
	"encoding/json"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// maxValue bounds an input or an answer that is read from a file.
const maxValue = 16 << 20

// parseInputs reads --input flags as svm exec does, by the types of an entry's inputs.
func parseInputs(flags []string, entry *ir.EntryInfo) (map[string]json.RawMessage, error) {
	inputs := map[string]json.RawMessage{}
	for _, flag := range flags {
		at := strings.IndexAny(flag, "=@")
		if at <= 0 {
			return nil, ir.Errorf(ir.EUsage, "--input %q has no name or no value", clip(flag, 40)).Hintf("write --input NAME=VALUE, or --input NAME@FILE")
		}
		name, text, inFile := flag[:at], flag[at+1:], flag[at] == '@'
		if inputs[name] != nil {
			return nil, ir.Errorf(ir.EInput, "input %s is given twice", name).Hintf(`give it once; a list is JSON, such as '["a","b"]'`)
		}
		t := &ir.Type{} // the run's own check refuses an unknown entry or input
		if entry != nil && entry.Inputs.Get(name) != nil {
			t = entry.Inputs.Get(name)
		}
		if !inFile && !allows(t, "string") {
			text, inFile = strings.CutPrefix(text, "@")
		}
		if inFile {
			var err error
			if text, err = readValue(text); err != nil {
				return nil, err
			}
		}
		inputs[name] = typed(t, text)
	}
	return inputs, nil
}

// typed takes text as JSON if that gives a kind of value that t allows, and else
// as a string, which the run's own check refuses if it does not fit.
func typed(t *ir.Type, text string) json.RawMessage {
	asText, _ := vm.Bytes(text).MarshalJSON() // cannot fail
	value := strings.TrimSpace(text)
	if !allows(t, "string") {
		if n, err := strconv.ParseInt(value, 10, 64); err == nil {
			value = strconv.FormatInt(n, 10)
		} else if word := strings.ToLower(value); slices.Contains([]string{"true", "yes", "y", "false", "no", "n"}, word) {
			value = strconv.FormatBool(word[0] == 't' || word[0] == 'y')
		}
	}
	isChoice := slices.ContainsFunc(t.Enum, func(choice json.RawMessage) bool { return string(choice) == string(asText) })
	if !isChoice && json.Valid([]byte(value)) && value[0] != '"' && allows(t, kindOf(value[0])) {
		return json.RawMessage(value)
	}
	return asText
}

func allows(t *ir.Type, kind string) bool {
	if t == nil || len(t.Type)+len(t.Enum)+len(t.AnyOf) == 0 {
		return true
	}
	if len(t.Type) > 0 {
		return slices.Contains(t.Type, kind) || kind == "number" && slices.Contains(t.Type, "integer")
	}
	return slices.ContainsFunc(t.Enum, func(choice json.RawMessage) bool { return kindOf(choice[0]) == kind }) ||
		slices.ContainsFunc(t.AnyOf, func(choice *ir.Type) bool { return allows(choice, kind) })
}

// kindOf tells the kind of a JSON value from its first byte.
func kindOf(first byte) string {
	if kind, ok := map[byte]string{'"': "string", '[': "array", '{': "object", 't': "boolean", 'f': "boolean", 'n': "null"}[first]; ok {
		return kind
	}
	return "number"
}

// parseAnswers reads the --answer flags of exec.
func parseAnswers(flags []string) (map[string][]json.RawMessage, error) {
	answers := map[string][]json.RawMessage{}
	for _, flag := range flags {
		step, text, ok := strings.Cut(flag, "=")
		if !ok || step == "" {
			return nil, ir.Errorf(ir.EUsage, "--answer %q names no step", clip(flag, 40)).Hintf("write --answer STEP=JSON; svm inspect lists the steps")
		}
		answer, err := parseAnswer(text)
		if err != nil {
			return nil, err
		}
		answers[step] = append(answers[step], answer)
	}
	return answers, nil
}

// parseAnswer reads JSON, @FILE or -.
func parseAnswer(text string) (answer json.RawMessage, err error) {
	if path, inFile := strings.CutPrefix(text, "@"); inFile || text == "-" {
		if text, err = readValue(path); err != nil {
			return nil, err
		}
	}
	if err := json.Unmarshal([]byte(text), &answer); err != nil {
		return nil, ir.Errorf(ir.EUsage, "the answer is not JSON: %v", err).Hintf("nothing was changed; a string needs its double quotes")
	}
	return answer, nil
}

// readValue reads a file, or stdin for "-", in UTF-8 or as its byte order mark says.
func readValue(path string) (_ string, err error) {
	file := os.Stdin
	if path != "-" {
		file, err = os.Open(path)
	}
	var data []byte
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxValue+1))
	}
	if err != nil {
		return "", ir.Errorf(ir.EUsage, "cannot %v", err).Hintf("check the path and its permissions")
	}
	if len(data) > maxValue {
		return "", ir.Errorf(ir.ELimit, "%s is over the limit of %d MiB for one value", path, maxValue>>20).Hintf("--send the file, and let the skill read it")
	}
	return string(data), nil
}
