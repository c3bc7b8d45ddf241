package vm

import (
	"encoding/json"
	"regexp"
	"unicode/utf8"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm/internal/engine"
)

// pure answers a call whose result depends only on its arguments and the program.
func (m *Module) pure(call engine.Call) (reply []byte, ok bool) {
	switch call.Import {
	case ir.ImportFile:
		return m.file(call.Payload), true
	case ir.ImportRegexp:
		return match(call.Payload), true
	}
	return nil, false
}

// file gives a span of a packed file or, without a path, the outline of them all.
func (m *Module) file(payload []byte) []byte {
	var args struct {
		Path  string
		Start int
		End   *int
	}
	if json.Unmarshal(payload, &args) != nil || args.Path == "" {
		return m.outline()
	}
	var data []byte
	if f := m.program.File(args.Path); f != nil {
		data = f.Data
	}
	if args.End == nil && (len(data) > MaxInline || !utf8.Valid(data)) {
		return marshal("(this file is binary or very large; scripts can use it from the skill's folder)")
	}
	if args.End != nil {
		data = data[:min(max(*args.End, 0), len(data))]
	}
	return marshal(Bytes(data[min(max(args.Start, 0), len(data)):]))
}

func outline(p *ir.Program) []byte {
	files := make([]string, len(p.Files))
	for i, f := range p.Files {
		files[i] = f.Path
	}
	return marshal(map[string]any{"files": files, "sections": append([]ir.Section{}, p.Manifest.Sections...)})
}

// match gives the byte offsets of a pattern's matches and of their groups.
func match(payload []byte) []byte {
	var args struct {
		Pattern, Text Bytes
		Max           int
	}
	var re *regexp.Regexp
	err := json.Unmarshal(payload, &args)
	if err == nil {
		re, err = regexp.Compile(string(args.Pattern))
	}
	if err != nil {
		return marshal(reply{Error: ir.Errorf(ir.EStepFailed, "%v", err).Hintf("patterns have RE2's syntax, without look-around or back references")})
	}
	most := maxSpans / (re.NumSubexp() + 1)
	if args.Max < 0 || args.Max > most {
		args.Max = most + 1
	}
	found := re.FindAllStringSubmatchIndex(string(args.Text), args.Max)
	if len(found) > most {
		return marshal(reply{Error: ir.Errorf(ir.ELimit, "the pattern has more than %d matches", most).Hintf("search less text at a time, or in a run step")})
	}
	return valueReply(marshal(append([][]int{}, found...)), 0)
}
