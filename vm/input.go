package vm

import (
	"slices"
	"strconv"
)

// encode returns the input as the guest and the journal have it. It is what
// encoding/json would write, but that its strings are [Bytes]: an argument may be any file's name.
func (in *Input) encode() ([]byte, error) {
	out := append(make([]byte, 0, 128), '{')
	text := func(name, value string) {
		if value != "" {
			out = append(Bytes(value).appendJSON(append(out, name...)), ',')
		}
	}
	texts := func(name string, values []string) {
		if len(values) > 0 {
			out = append(out, name...)
			for _, value := range values {
				out = append(Bytes(value).appendJSON(out), ',')
			}
			out = append(out[:len(out)-1], "],"...)
		}
	}
	text(`"entry":`, in.Entry)
	if len(in.Inputs) > 0 {
		names := make([]string, 0, 8)
		for name := range in.Inputs {
			names = append(names, name)
		}
		slices.Sort(names)
		out = append(out, `"inputs":{`...)
		for _, name := range names {
			value, err := encode(in.Inputs[name])
			if err != nil {
				return nil, err
			}
			out = append(append(append(Bytes(name).appendJSON(out), ':'), value...), ',')
		}
		out = append(out[:len(out)-1], "},"...)
	}
	text(`"task":`, in.Task)
	texts(`"arguments":[`, in.Arguments)
	text(`"cwd":`, in.Cwd)
	text(`"skill_dir":`, in.SkillDir)
	if len(in.Answers) > 0 {
		answers, err := encode(in.Answers)
		if err != nil {
			return nil, err
		}
		out = append(append(append(out, `"answers":`...), answers...), ',')
	}
	texts(`"approve":[`, in.Approve)
	out = strconv.AppendUint(append(out, `"fuel":`...), in.Fuel, 10)
	out = strconv.AppendUint(append(out, `,"memory":`...), uint64(in.Memory), 10)
	return append(out, '}'), nil
}
