package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/svm/svm/internal/codegen"
	"github.com/svm/svm/vm/internal/engine"
	"github.com/svm/svm/vm/internal/link"
)

// MachineCase is all that passes between a guest and its host. Input, payloads,
// replies and the result are JSON, kept as text so that they compare exactly.
type MachineCase struct {
	Name   string `json:"name"`
	Module string `json:"module"`
	Input  string `json:"input"`
	Fuel   uint64 `json:"fuel"`
	Memory uint32 `json:"memory"`
	Turns  []Turn `json:"turns"`
	Result string `json:"result,omitempty"`
	Fault  *Fault `json:"fault,omitempty"`
}

// Turn is the calls made before every task waited, and the replies then given.
type Turn struct {
	Calls   []Call  `json:"calls"`
	Replies []Reply `json:"replies"`
}

// Call is a request of the guest's.
type Call struct {
	ID       uint32 `json:"id"`
	Import   string `json:"import"`
	Payload  string `json:"payload"`
	Unlinked bool   `json:"unlinked,omitempty"`
}

// Reply answers a [Call].
type Reply struct {
	ID    uint32 `json:"id"`
	Reply string `json:"reply"`
}

// Fault is how a guest trapped.
type Fault struct {
	Kind   string   `json:"kind"`
	Thrown string   `json:"thrown,omitempty"`
	Stack  []string `json:"stack"` // the innermost keptFrames
}

const (
	caseFuel   = 20_000_000
	caseMemory = 32 << 20
	keptFrames = 8

	writtenModule = "machine.wasm"
)

// Host chooses the replies of a turn, given the calls that are waiting.
type Host func(waiting []Call) []Reply

// Record runs the case's input, and returns the case with what came of it.
func (c MachineCase) Record(ctx context.Context, m *engine.Module, host Host) (MachineCase, error) {
	c.Turns, c.Result, c.Fault = []Turn{}, "", nil
	instance, err := m.Start(ctx, []byte(c.Input), engine.Limits{Fuel: c.Fuel, Memory: c.Memory})
	if err == nil {
		defer instance.Close()
		err = c.drive(ctx, instance, host)
	}
	var fault *engine.Fault
	if !errors.As(err, &fault) || fault.Kind == engine.FaultTrap {
		return c, err
	}
	c.Fault = &Fault{Kind: fault.Kind, Stack: append([]string{}, fault.Stack[:min(len(fault.Stack), keptFrames)]...)}
	if fault.Kind == engine.FaultThrown {
		c.Fault.Thrown = fault.Message
	}
	return c, nil
}

func (c *MachineCase) drive(ctx context.Context, instance *engine.Instance, host Host) error {
	var waiting []Call
	for {
		turn, err := instance.Run(ctx)
		if err != nil || turn.Done {
			c.Result = string(turn.Result)
			return err
		}
		calls := []Call{}
		for _, call := range turn.Calls {
			calls = append(calls, Call{call.ID, call.Import, string(call.Payload), !call.Linked})
		}
		waiting = append(waiting, calls...)
		replies := host(slices.Clone(waiting))
		if len(replies) == 0 {
			return errors.New("the guest waits, and the host has no reply")
		}
		c.Turns = append(c.Turns, Turn{calls, replies})
		for _, r := range replies {
			waiting = slices.DeleteFunc(waiting, func(call Call) bool { return call.ID == r.ID })
			if err := instance.Deliver(r.ID, []byte(r.Reply)); err != nil {
				return err
			}
		}
	}
}

// A bundle is many cases in one module, since a module takes a host far longer
// to compile than a case takes to run. The input chooses among them.
const bundleMain = `]
def main(input):
  result, thrown = catch(lambda: repr(CASES[input]()))
  return result if thrown == None else "error: " + repr(thrown)
`

// addBundle adds a module of functions, given as the lines of their bodies, and
// returns it on the reference engine: the guest as plain Go, which no host runs.
func (s *Suite) addBundle(ctx context.Context, file string, bodies [][]string, unlinked ...string) (*engine.Module, error) {
	var source, names strings.Builder
	for i, lines := range bodies {
		source.WriteString(function("case"+strconv.Itoa(i), lines))
		fmt.Fprintf(&names, "case%d, ", i)
	}
	library, err := codegen.NewLibrary(nil)
	if err != nil {
		return nil, err
	}
	code, err := library.Compile(source.String() + "CASES = [" + names.String() + bundleMain)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	imports := slices.DeleteFunc(slices.Clone(code.Imports), func(name string) bool { return slices.Contains(unlinked, name) })
	s.Modules[file] = link.Link(code, imports, nil)
	return engine.Load(ctx, code, imports, engine.Options{Native: true})
}

// function defines a function that returns the last of the lines.
func function(name string, lines []string) string {
	last := len(lines) - 1
	return "def " + name + "():\n  " + strings.Join(append(lines[:last:last], "return "+lines[last]), "\n  ") + "\n"
}

func (s *Suite) addMachineCase(ctx context.Context, m *engine.Module, name, file string, index int, host Host) (MachineCase, error) {
	c := MachineCase{Name: name, Module: file, Input: strconv.Itoa(index), Fuel: caseFuel, Memory: caseMemory}
	c, err := c.Record(ctx, m, host)
	if err != nil {
		return c, fmt.Errorf("%s: %w", name, err)
	}
	s.Machine = append(s.Machine, c)
	return c, nil
}

// addWritten adds the cases that testdata/machine/README.md describes.
func (s *Suite) addWritten(ctx context.Context, dir string) error {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.txt"))
	if len(paths) == 0 {
		return fmt.Errorf("no cases in %s", dir)
	}
	var names, wants []string
	var bodies [][]string
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		for i, line := range strings.Split(string(data), "\n") {
			source, want, ok := strings.Cut(strings.TrimSpace(line), " => ")
			if !ok {
				source, want, ok = strings.Cut(source, " ~> ")
			}
			// What does not compile never reaches a host.
			if ok && source[0] != '#' && !strings.HasPrefix(want, "refused: ") {
				names, wants = append(names, fmt.Sprintf("%s:%d", filepath.Base(path), i+1)), append(wants, want)
				bodies = append(bodies, strings.Split(source, "¶"))
			}
		}
	}
	m, err := s.addBundle(ctx, writtenModule, bodies)
	if err != nil {
		return err
	}
	for i, name := range names {
		c, err := s.addMachineCase(ctx, m, name, writtenModule, i, echo)
		if err != nil {
			return err
		}
		if !c.gives(wants[i]) {
			return fmt.Errorf("%s: got %s %v, want %s", name, c.Result, c.Fault, wants[i])
		}
	}
	return nil
}

// echo answers every call, last first, with its id and payload.
func echo(waiting []Call) (replies []Reply) {
	for _, call := range slices.Backward(waiting) {
		replies = append(replies, Reply{call.ID, fmt.Sprintf("[%d, %s]", call.ID, call.Payload)})
	}
	return replies
}

func (c MachineCase) gives(want string) bool {
	var got string
	if c.Fault != nil {
		got = "fault: " + c.Fault.Kind
	} else if json.Unmarshal([]byte(c.Result), &got) != nil {
		return false
	}
	text, fails := strings.CutPrefix(want, "error: ")
	return got == want || fails && strings.HasPrefix(got, "error: ") && strings.Contains(strings.ReplaceAll(got, `\"`, `"`), text)
}
