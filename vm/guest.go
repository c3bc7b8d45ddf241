package vm

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm/internal/engine"
)

// guest drives one instance. It answers pure calls itself, unjournalled, since
// their results follow from the program; the rest queue up in calls.
type guest struct {
	module   *Module
	instance *engine.Instance
	calls    []engine.Call
	result   *finishBody // set once the program has ended
}

func startGuest(ctx context.Context, m *Module, linked *engine.Module, input []byte, in Input) (*guest, error) {
	g := &guest{module: m}
	var err error
	g.instance, err = linked.Start(ctx, input, engine.Limits{Fuel: cmp.Or(in.Fuel, DefaultFuel), Memory: cmp.Or(in.Memory, DefaultMemory)})
	if err == nil {
		err = g.advance(ctx)
	}
	if err = g.absorb(ctx, err); err != nil {
		g.close()
		return nil, err
	}
	return g, nil
}

func (g *guest) close() {
	if g.instance != nil {
		g.instance.Close()
	}
}

// deliver hands over one reply and runs until every task waits again. Replies
// always go in one at a time, so their order alone fixes the run.
func (g *guest) deliver(ctx context.Context, id uint32, reply []byte) error {
	err := g.instance.Deliver(id, reply)
	if err == nil {
		err = g.advance(ctx)
	}
	return g.absorb(ctx, err)
}

func (g *guest) advance(ctx context.Context) error {
	for again := true; again; {
		turn, err := g.instance.Run(ctx)
		if err != nil {
			return err
		}
		if turn.Done {
			g.calls = nil
			g.result, err = decodeResult(g.module.program, turn.Result)
			return err
		}
		again = false
		for _, call := range turn.Calls {
			reply, pure := g.module.pure(call)
			if !pure {
				g.calls = append(g.calls, call)
				continue
			}
			if err := g.instance.Deliver(call.ID, reply); err != nil {
				return err
			}
			again = true
		}
	}
	return nil
}

// absorb turns a fault of the guest into the run's result.
func (g *guest) absorb(ctx context.Context, err error) error {
	fault, _ := errors.AsType[*engine.Fault](err)
	switch {
	case err == nil:
		return nil
	case fault == nil && ctx.Err() != nil:
		return interrupted()
	case fault == nil:
		return ir.AsError(err, ir.EInternal)
	}
	e := ir.Errorf(ir.ELimit, "%s", fault.Message)
	switch fault.Kind {
	case engine.FaultFuel:
		e.Message, e.Hint = "the step computed for too long and ran out of fuel", "look for a loop that does not end, or move heavy work into a run step"
	case engine.FaultMemory:
		e.Message, e.Hint = "the step needs more memory than a run may have", "build smaller values, or move heavy work into a run step"
	case engine.FaultDepth:
		e.Hint = "look for a value that contains itself, or one nested too deeply"
	default:
		e.Code, e.Hint = ir.EModule, "build the module again from its skill"
	}
	for _, function := range fault.Stack {
		// The functions that compute part of a step are named _ROLE_INDEX, as in _step_3.
		if index, err := strconv.Atoi(function[strings.LastIndexByte(function, '_')+1:]); err == nil && function[0] == '_' {
			e = locate(e, stepAt(g.module.program, index))
			break
		}
	}
	g.calls, g.result = nil, &finishBody{Outcome: Failed, Error: e}
	return nil
}

func interrupted() *ir.Error {
	return ir.Errorf(ir.EInterrupted, "the run was interrupted").Hintf("go on with svm resume")
}

// stepAt returns a step of the source map. The index comes from the guest, so
// one that is out of range gives a blank step.
func stepAt(p *ir.Program, index int) *ir.StepInfo {
	if index < 0 || index >= len(p.Manifest.Steps) {
		return &ir.StepInfo{Parent: -1}
	}
	return &p.Manifest.Steps[index]
}

// locate points an error at a step and at its line of the skill.
func locate(e *ir.Error, step *ir.StepInfo) *ir.Error {
	e.Step = step.ID
	if e.File == "" {
		e.Pos = step.Where()
	}
	return e
}
