package conformance

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/svm/svm/internal/codegen/exprgen"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm/internal/engine"
)

const (
	generatedPrograms = 1000
	programsPerModule = 250
	meteredEvery      = 40
)

var (
	generatedImports = []string{ir.ImportRead, ir.ImportWrite, ir.ImportShell, ir.ImportFetch, ir.ImportEnv, ir.ImportTool, ir.ImportAsk}
	// Replies that engines or hosts could plausibly mishandle. The last two are not JSON.
	generatedReplies = []string{
		`null`, `true`, `false`, `0`, `-7`, `9007199254740993`, `-0.0`, `1e-320`, `0.1`, `""`, `"text"`, `"é€😀"`, `"\ud83d\ude00\u0000"`,
		`"\udc80\udcff"`, `[]`, `[1, [2.5, "x"]]`, `{"b": 1, "2": 2, "1": 3}`, `{"__proto__": {"value": null}}`, ` [ ] `, `{"cut`, ``,
	}
)

// addGenerated adds programs whose tasks compute, call the host and throw, and a
// host that answers some of their calls at a time, in any order.
func (s *Suite) addGenerated(ctx context.Context) error {
	for bundle := range generatedPrograms / programsPerModule {
		first := uint64(bundle * programsPerModule)
		bodies := make([][]string, programsPerModule)
		for i := range bodies {
			bodies[i] = generateProgram(first + uint64(i))
		}
		// Each module is linked without one import more than the last.
		file := fmt.Sprintf("generated-%d.wasm", bundle)
		m, err := s.addBundle(ctx, file, bodies, generatedImports[:bundle]...)
		if err != nil {
			return err
		}
		for i := range bodies {
			seed := first + uint64(i)
			c, err := s.addMachineCase(ctx, m, fmt.Sprint("program ", seed), file, i, erraticHost(seed))
			if err == nil && seed%meteredEvery == 0 {
				err = s.addFuelEdge(ctx, m, c, seed)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// addFuelEdge adds a program with just enough fuel, and with one unit less, so
// that hosts must agree on exactly what it spends.
func (s *Suite) addFuelEdge(ctx context.Context, m *engine.Module, c MachineCase, seed uint64) error {
	starved, fed := c, c
	for starved.Fuel = 0; fed.Fuel-starved.Fuel > 1; {
		c.Fuel = (starved.Fuel + fed.Fuel) / 2
		got, err := c.Record(ctx, m, erraticHost(seed))
		if err != nil {
			return err
		}
		if got.Name = fmt.Sprint(c.Name, " with fuel ", c.Fuel); got.Fault != nil && got.Fault.Kind == engine.FaultFuel {
			starved = got
		} else {
			fed = got
		}
	}
	s.Machine = append(s.Machine, starved, fed)
	return nil
}

func erraticHost(seed uint64) Host {
	random := rand.New(rand.NewPCG(seed, 2))
	return func(waiting []Call) (replies []Reply) {
		for _, i := range random.Perm(len(waiting))[:1+random.IntN(len(waiting))] {
			replies = append(replies, Reply{waiting[i].ID, pick(random, generatedReplies)})
		}
		return replies
	}
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// generateProgram returns the lines of a function's body. All its tasks append
// their replies to one list, and each payload says how long that is, so the order
// in which tasks ran shows in the calls and in the result.
func generateProgram(seed uint64) []string {
	const values = 2
	random, expressions := rand.New(rand.NewPCG(seed, 1)), exprgen.New(seed)
	lines := []string{"seen = []", "def note(x):", " seen.append(x)", " return x"}
	for i := range values {
		lines = append(lines, strings.Split(strings.TrimSpace(function(fmt.Sprint("value", i), expressions.Body())), "\n")...)
	}
	call := func() string {
		payload := pick(random, []string{
			fmt.Sprintf("catch(lambda: repr(value%d()))", random.IntN(values)), "seen[-1:]", "context()", `"é"[:1]`,
		})
		return fmt.Sprintf("note(host(%q, [len(seen), %s]))", pick(random, generatedImports), payload)
	}
	var task func(depth int) string
	task = func(depth int) string {
		if depth == 0 {
			return call()
		}
		a, b, limit := task(depth-1), task(random.IntN(depth)), 1+random.IntN(4)
		return pick(random, []string{
			fmt.Sprintf("[%s, %s]", a, b),
			fmt.Sprintf("(%s or %s)", a, b),
			fmt.Sprintf("catch(lambda: [%s, throw(%s)])", a, b),
			fmt.Sprintf("[set_context(%s), %s]", b, a),
			fmt.Sprintf("sorted([2, 1], key=lambda _: repr(%s))", a),
			fmt.Sprintf("parallel([lambda: catch(lambda: %s), lambda: catch(lambda: %s)], %d)", a, b, limit),
			fmt.Sprintf("parallel([lambda: catch(lambda: %s) for _ in range(3)], %d)", a, limit),
			fmt.Sprintf("parallel([lambda: catch(lambda: %s), lambda: %s, lambda: len(seen)], %d)", a, b, limit),
		})
	}
	return append(lines, fmt.Sprintf("[%s, seen]", task(2+random.IntN(2))))
}
