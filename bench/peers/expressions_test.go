package peers

import (
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/vm"
)

// BenchmarkExpressions evaluates the same expressions, already compiled, as a
// whole run of a module and as a call in starlark-go.
func BenchmarkExpressions(b *testing.B) {
	for _, c := range []struct{ name, expr string }{
		{"arithmetic", `len([i for i in range(100000) if (i * i + 3 * i) % 7 == 0 and i // 3 > 5])`},
		{"nested", `max([a * b - a for a in range(200) for b in range(200) if a != b])`},
		{"strings", `len("".join([("item-%d" % i).upper().replace("-", "_") for i in range(10000)]))`},
		{"lines", `len([w for line in ("alpha beta gamma\n" * 5000).splitlines() for w in line.split(" ") if w.startswith("b")])`},
		{"dicts", `len([v for k, v in {str(i): i for i in range(10000)}.items() if k.endswith("7")])`},
		{"records", `len([r["id"] for r in [{"id": i, "open": i % 3 == 0} for i in range(10000)] if r["open"]])`},
		{"sorting", `sorted([(i * 7919) % 10007 for i in range(10000)], key=lambda x: -x)[0]`},
	} {
		b.Run(c.name, func(b *testing.B) {
			module := testskill.Module(b, "steps:\n  - set: |\n      "+c.expr, nil)
			function, err := starlark.ExprFuncOptions(&syntax.FileOptions{}, c.name, c.expr, nil)
			if err != nil {
				b.Fatal(err)
			}
			var want string
			row{work: "Expressions: " + c.name, peer: "starlark-go", target: timesFaster(2)}.measure(b, func() {
				result, err := module.Run(b.Context(), vm.Config{})
				if err != nil || result.Outcome != vm.Done {
					b.Fatal(result, err)
				}
				want = string(result.Output)
			}, func() {
				if got, err := starlark.Call(new(starlark.Thread), function, nil, nil); err != nil || got.String() != want {
					b.Fatalf("got %v, %v; svm gave %s", got, err, want)
				}
			})
		})
	}
}
