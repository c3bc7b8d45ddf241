package vm

import (
	"encoding/json"
	"fmt"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm/internal/rawjson"
)

// The limits that docs/limits.md states.
const (
	maxModule   = 256 << 20 // bytes, and as many of its files when they are unpacked
	maxFiles    = 50_000
	maxManifest = 32 << 20
	// A value of the manifest may decode to hundreds of bytes, and each type copies the text of those within it.
	maxManifestValues = 1_000_000
	maxManifestWeight = 256 << 20

	maxInput  = 64 << 20
	maxAnswer = 16 << 20
	// maxDepth leaves room for what goes around a value, within the 1000 levels that the guest reads.
	maxDepth = 500
	// maxSpans bounds the matches of one search and their groups, which the host holds outside the guest's memory.
	maxSpans = 1_000_000
)

// flaw says why a value cannot go into a run, or returns "" if it can.
func flaw(value []byte, limit int) string {
	if len(value) > limit {
		return fmt.Sprintf("is over the limit of %d MiB", limit>>20)
	}
	switch shape := rawjson.Measure(value); {
	case shape.Depth > maxDepth:
		return fmt.Sprintf("is nested more than %d levels deep", maxDepth)
	case !json.Valid(value):
		return notJSON
	case shape.Huge:
		return "has a number that is too large"
	}
	return ""
}

const notJSON = "is not JSON"

// checkValues holds an input to its limits.
func (in *Input) checkValues() error {
	size := len(in.Task)
	for _, argument := range in.Arguments {
		size += len(argument)
	}
	check := func(what, name string, value []byte, limit int) error {
		if size += len(value); size > maxInput {
			return nil
		}
		if why := flaw(value, limit); why != "" && value != nil {
			return ir.Errorf(ir.EInput, "%s %s %s", what, name, why).Hintf("correct it, or pass a large value in a file that the skill reads")
		}
		return nil
	}
	for name, value := range in.Inputs {
		if err := check("input", name, value, maxInput); err != nil {
			return err
		}
	}
	for step, answers := range in.Answers {
		for _, answer := range answers {
			if err := check("the answer to", step, answer, maxAnswer); err != nil {
				return err
			}
		}
	}
	if size > maxInput {
		return ir.Errorf(ir.ELimit, "the run's input is over the limit of %d MiB", maxInput>>20).Hintf("pass a file's path, and let the skill read it")
	}
	return nil
}

func checkManifest(text []byte) error {
	if len(text) > maxManifest {
		return tooLarge("its manifest is over the limit of %d MiB", maxManifest>>20)
	}
	if shape := rawjson.Measure(text); shape.Values > maxManifestValues || shape.Weight > maxManifestWeight {
		return tooLarge("its manifest has over %d values, or nests them too deeply for its size", maxManifestValues)
	}
	return nil
}

func checkFiles(count int, size int64) error {
	if count > maxFiles || size > maxModule {
		return tooLarge("its files are over the limit of %d MiB or %d files", maxModule>>20, maxFiles)
	}
	return nil
}

func checkModule(wasm []byte) error {
	if len(wasm) > maxModule {
		return tooLarge("it is over the limit of %d MiB", maxModule>>20)
	}
	return nil
}

func tooLarge(format string, args ...any) error {
	return ir.Errorf(ir.ELimit, "the module is too large: "+format, args...).Hintf("divide the skill, or take large files out of its folder")
}
