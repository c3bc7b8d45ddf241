package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/svm/svm/cmd/svm/internal/term"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// maxValue bounds an input or an answer that is read from a file.
const maxValue = 16 << 20

// skillFlags adds the flags that say what goes into a program.
func skillFlags(cmd *cobra.Command, ref *runner.Ref) {
	cmd.Flags().StringVar(&ref.Plan, "plan", "", "take the plan from this `FILE`")
	cmd.Flags().StringArrayVar(&ref.With, "with", nil, "a `SKILL` that the plan calls; may be repeated")
	_ = cmd.MarkFlagFilename("plan", "yaml", "yml")
}

// capsFlag adds --caps, and returns a function that gives its grants.
func capsFlag(cmd *cobra.Command, usage string) func() []string {
	given := cmd.Flags().StringSlice("caps", nil, usage)
	_ = cmd.RegisterFlagCompletionFunc("caps", completeCaps)
	return func() (caps []string) {
		for _, capability := range *given {
			if capability = strings.TrimSpace(capability); capability != "" {
				caps = append(caps, capability)
			}
		}
		return caps
	}
}

// engineFlag adds --engine, and returns a function that applies it to the runner.
func (a *app) engineFlag(cmd *cobra.Command) func() error {
	name := cmd.Flags().String("engine", vm.Wazero, "the WebAssembly `ENGINE`: wazero, or wasmtime in a build that has it")
	_ = cmd.RegisterFlagCompletionFunc("engine", cobra.FixedCompletions([]string{vm.Wazero, vm.Wasmtime}, cobra.ShellCompDirectiveNoFileComp))
	return func() error {
		a.runner.Engine = *name
		options := vm.Options{Engine: *name, CacheDir: a.runner.Store.CacheDir()}
		options.Preload()
		return options.Check()
	}
}

func identityFlags(cmd *cobra.Command, agent, conversation *string) {
	cmd.Flags().StringVar(agent, "agent", "", "the `NAME` of the calling agent, for policy")
	cmd.Flags().StringVar(conversation, "conversation", "", "the `ID` of the agent's conversation, for policy and budgets")
}

// parseInputs reads --input flags by the types of an entry's inputs. @FILE
// stands for a file only where it could not be the value itself; NAME@FILE always does.
func parseInputs(flags []string, entry *ir.EntryInfo) (map[string]json.RawMessage, error) {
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
				Hintf("write it like --input %s=%s", runner.Quote(name), runner.Quote(sample(t)))
		}
	}
	return inputs, nil
}

// sample returns a value of the right kind for t.
func sample(t *ir.Type) string {
	switch {
	case t == nil:
	case len(t.Enum) > 0:
		return string(t.Enum[0])
	case len(t.AnyOf) > 0:
		return sample(t.AnyOf[0])
	case t.Is("array"):
		return "[" + sample(t.Items) + "]"
	case t.Is("object") && len(t.Properties) > 0:
		return fmt.Sprintf("{%q:%s}", t.Properties[0].Name, sample(t.Properties[0].Type))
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
		answer, err := parseAnswer(text)
		if err != nil {
			return nil, err
		}
		answers[step] = append(answers[step], answer)
	}
	return answers, nil
}

// parseAnswer reads JSON, @FILE or -.
func parseAnswer(text string) (json.RawMessage, error) {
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
		if text = strings.TrimSpace(text); text == "" || len(text) > 200 || strings.ContainsAny(text[:1], `[{"`) {
			return nil, e.Hintf("nothing was changed; correct it and send it again")
		}
		asText, _ := vm.Bytes(text).MarshalJSON() // cannot fail
		return nil, e.Hintf("a string needs its double quotes: %s", runner.Quote(string(asText)))
	}
	return json.RawMessage(strings.TrimSpace(text)), nil
}

// readValue reads a file, or stdin for "-", in UTF-8 or as its byte order mark says.
func readValue(path string) (string, error) {
	file, err := os.Stdin, error(nil)
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return "", fileError("read", path, err)
		}
		defer file.Close()
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxValue+1))
	if err != nil {
		return "", fileError("read", path, err)
	}
	if len(data) > maxValue {
		return "", ir.Errorf(ir.ELimit, "%s is over the limit of %d MiB for one value", path, maxValue>>20).
			Hintf("pass the file's path, and let the skill read it")
	}
	return string(data), nil
}

func fileError(verb, path string, err error) error {
	if cause := (*fs.PathError)(nil); errors.As(err, &cause) {
		err = cause.Err
	}
	return ir.Errorf(ir.EUsage, "cannot %s %s: %v", verb, path, err).Hintf("check the path and its permissions")
}
