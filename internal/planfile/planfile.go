// Package planfile reads and writes skill.plan.yaml.
//
// [Parse] judges only the form of a plan, which [Schema] also describes. What
// the names and expressions in it mean is for package check.
package planfile

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

// Schema is the JSON Schema of plans.
//
//go:embed plan.schema.json
var Schema []byte

// Limits on a plan.
const (
	maxBytes = 4 << 20
	maxDepth = 128 // of YAML collections; a step within a step takes two
	// maxWeight bounds the text and the number of values once aliases are
	// expanded. Each value weighs its length and valueWeight.
	maxWeight   = 4 * maxBytes
	valueWeight = 16
	maxErrors   = 100
)

// Parse reads a plan. It returns either the plan or its errors, in the order of
// the file. Positions carry name as their file.
func Parse(name string, data []byte) (*plantree.Plan, []ir.Diagnostic) {
	p := &parser{name: name, reported: map[ir.Diagnostic]bool{}}
	var plan *plantree.Plan
	if root := p.load(data); root != nil {
		plan = p.plan(root)
	}
	if len(p.errors) == 0 {
		return plan, nil
	}
	slices.SortStableFunc(p.errors, func(a, b ir.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Col, b.Col))
	})
	if p.full() {
		p.errors = append(p.errors, ir.Diagnostic{
			Severity: ir.SeverityNote, Code: ir.ELimit, Pos: ir.Pos{File: name},
			Message: fmt.Sprintf("only the first %d errors are shown", maxErrors),
		})
	}
	return nil, p.errors
}

type parser struct {
	name string
	source
	errors   []ir.Diagnostic
	reported map[ir.Diagnostic]bool // an alias visits the same fault again
}

func (p *parser) full() bool { return len(p.errors) >= maxErrors }

func (p *parser) report(code string, pos ir.Pos, message, hint string) {
	d := ir.Diagnostic{Severity: ir.SeverityError, Code: code, Message: message, Hint: hint, Pos: pos}
	if !p.full() && !p.reported[d] {
		p.reported[d] = true
		p.errors = append(p.errors, d)
	}
}

func (p *parser) fail(n *yaml.Node, hint, format string, args ...any) {
	p.report(ir.EPlan, p.pos(n), fmt.Sprintf(format, args...), hint)
}
