package block

import (
	"cmp"
	"encoding/json"
	"strings"
)

// StepQuestion asks whether a task is the block's job. If so, its answer is [Yes]
// and each parameter's value, with [Bar] between them.
const (
	StepQuestion = StepJob + "_asked"
	Yes          = "yes"
	Bar          = "|"
)

const maxWording = 300 // bytes

// wording returns a request with holes in place of the values that a model found
// in it, or "" if it is not clear where they stand.
func (b *Block) wording(values map[string]string, answer json.RawMessage) string {
	var said string
	text, given := cmp.Or(values["task"], values["arguments"]), b.entry().Inputs.Get(InputGiven)
	if json.Unmarshal(answer, &said) != nil || given == nil || len(text) > maxWording || strings.ContainsAny(text, "{}") || Secret(text) != "" {
		return ""
	}
	var holes []string
	parts := strings.Split(said, Bar)[1:]
	for i, param := range given.Properties {
		if i >= len(parts) || strings.Count(text, strings.TrimSpace(parts[i])) != 1 {
			return ""
		}
		holes = append(holes, strings.TrimSpace(parts[i]), "{"+param.Name+"}")
	}
	if text = strings.NewReplacer(holes...).Replace(text); strings.Count(text, "{") != len(given.Properties) {
		return ""
	}
	return text
}
