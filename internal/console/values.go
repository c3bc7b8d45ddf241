package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// maxValue bounds an input or an answer that is read from a file.
const maxValue = 16 << 20

// ParseInputs reads --input flags by the types of an entry's inputs. @FILE
// stands for a file only where it could not be the value itself; NAME@FILE always does.
func ParseInputs(flags []string, entry *ir.EntryInfo) (map[string]json.RawMessage, error) {
	inputs := map[string]json.RawMessage{}
	for _, flag := range flags {
		at := strings.IndexAny(flag, "=@")
		if at <= 0 {
			return nil, ir.Errorf(ir.EUsage, "--input %s has no name or no value", runner.Quote(term.Clip(flag, 40))).
				Hintf("write --input NAME=VALUE, or --input NAME@FILE")
		}
		name, text, inFile := flag[:at], flag[at+1:], flag[at] == '@'
		if inputs[name] != nil {
			return nil, ir.Errorf(ir.EInput, "input %s is given twice", name).Hintf(`give it once; a list is JSON, such as '["a","b"]'`)
		}
		t := &ir.Type{} // the run's own check refuses an unknown entry or input
		if entry != nil && entry.Inputs.Get(name) != nil {
			t = entry.Inputs.Get(name)
		}
		if !inFile && !term.TakesText(t) {
			text, inFile = strings.CutPrefix(text, "@")
		}
		var pos ir.Pos
		var err error
		if inFile {
			pos.File = text
			if text, err = readValue(text); err != nil {
				return nil, err
			}
		}
		if inputs[name], err = term.ParseValue(t, text); err != nil {
			return nil, ir.Errorf(ir.EInput, "input %s: %v", name, err).At(pos).
				Hintf("write it like --input %s=%s", runner.Quote(name), runner.Quote(sample(t, text)))
		}
	}
	return inputs, nil
}

// sample returns a value of the right kind for t. A plain word that was typed for a list of strings becomes its item.
func sample(t *ir.Type, typed string) string {
	switch {
	case t == nil:
	case t.Is("array") && t.Items.Is("string") && typed != "" && len(typed) < 200 && !strings.ContainsAny(typed, "[]{}\"',\n"):
		list, _ := json.Marshal([]string{typed}) // strings always marshal
		return string(list)
	case len(t.Enum) > 0:
		return string(t.Enum[0])
	case len(t.AnyOf) > 0:
		return sample(t.AnyOf[0], typed)
	case t.Is("array"):
		return "[" + sample(t.Items, "") + "]"
	case t.Is("object") && len(t.Properties) > 0:
		return fmt.Sprintf("{%q:%s}", t.Properties[0].Name, sample(t.Properties[0].Type, ""))
	case t.Is("object"):
		return `{"key":"text"}`
	case t.Is("boolean"):
		return "true"
	case t.Is("integer") || t.Is("number"):
		return "3"
	}
	return `"text"`
}

// parseAnswers reads the --answer flags of exec.
func parseAnswers(flags []string) (map[string][]json.RawMessage, error) {
	answers := map[string][]json.RawMessage{}
	for _, flag := range flags {
		step, text, ok := strings.Cut(flag, "=")
		if !ok || step == "" {
			return nil, ir.Errorf(ir.EUsage, "--answer %s names no step", runner.Quote(term.Clip(flag, 40))).
				Hintf("write --answer STEP=JSON; svm inspect lists the steps")
		}
		answer, err := ParseAnswer(text)
		if err != nil {
			return nil, err
		}
		answers[step] = append(answers[step], answer)
	}
	return answers, nil
}

// ParseAnswer reads JSON, @FILE or -.
func ParseAnswer(text string) (json.RawMessage, error) {
	var pos ir.Pos
	if path, inFile := strings.CutPrefix(text, "@"); inFile || text == "-" {
		var err error
		if text, err = readValue(path); err != nil {
			return nil, err
		}
		if path != "-" {
			pos.File = path
		}
	}
	if err := term.CheckJSON([]byte(text)); err != nil {
		e := ir.Errorf(ir.EUsage, "the answer is %v", err).At(pos)
		if _, value, named := strings.Cut(text, "="); named && json.Valid([]byte(value)) {
			return nil, e.Hintf("leave out the step's name: %s", runner.Quote(term.Clip(value, 200)))
		}
		if text = strings.TrimSpace(text); text == "" || len(text) > 200 || strings.ContainsAny(text[:1], `[{"`) || strings.Contains(text, "\n") {
			return nil, e.Hintf("nothing was changed; correct it and send it again")
		}
		if disk.Exists(text) {
			return nil, e.Hintf("a file's name needs an @ before it: %s", runner.Quote("@"+text))
		}
		asText, _ := vm.Bytes(text).MarshalJSON() // cannot fail
		return nil, e.Hintf("a string needs its double quotes: %s", runner.Quote(string(asText)))
	}
	return json.RawMessage(strings.TrimSpace(text)), nil
}

// readValue reads a file, or stdin for "-", in UTF-8 or as its byte order mark says.
func readValue(path string) (string, error) {
	var data []byte
	var err error
	if path == "-" {
		data, err = disk.ReadAll(os.Stdin, "stdin", maxValue)
	} else {
		data, err = disk.Read(path, maxValue)
	}
	if e, tooLarge := errors.AsType[*ir.Error](err); tooLarge {
		e.Hint = "pass the file's path, and let the skill read it"
	}
	return string(disk.Text(data)), FileError("read", path, err)
}

// FileError words the failure, if any, to read or write a file that the command line names.
func FileError(verb, path string, err error) error { return disk.Explain(ir.EUsage, verb, path, err) }
